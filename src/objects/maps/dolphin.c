// Dolphin's symbol maps, and the bare lists of addresses and names that it also loads. See layout.h for the rows.
#include "objects/maps/shared/layout.h"

static bool fits(struct str line)
{
    return layout_heading(line).size || layout_is_row(line);
}

static bool is_heading(struct str line)
{
    return layout_heading(line).size;
}

static enum match dolphin_probe(struct str text)
{
    if (!fit_is_good(map_fit(text, fits)))
        return MATCH_NO;
    return map_fit(text, is_heading).rows ? MATCH_YES : MATCH_MAYBE;
}

// It also reads a CodeWarrior map. An empty map is what Dolphin saves before any function is known, so it is no error.
static struct error *dolphin_read(struct module *module)
{
    module->machine = MACHINE_POWERPC;
    module->word_size = 4;
    module->big_endian = true;
    module->better_symbols = "use Symbols > Generate Symbols From in Dolphin, and save the map again";
    layout_read(module, module->input->window);
    messages_demote(module->messages, error_context(map_finish(module, module->better_symbols), "%s", module->path));
    return nullptr;
}

const struct symbol_format dolphin_map_format = {"dolphin-map", "Dolphin symbol map", dolphin_probe, dolphin_read};
