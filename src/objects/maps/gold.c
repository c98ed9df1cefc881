// GNU gold. Its rows (see gnu_rows.h) follow the heading "Memory map", and it lists what it makes itself as "** ...".
#include "objects/maps/shared/gnu_rows.h"

// The heading may be translated, and then the first thing that gold made must do.
static struct str from_memory_map(struct str text)
{
    struct str rows = map_from_heading(text, "Memory map");
    if (rows.size)
        return rows;
    rows = map_from_line_with(text, " ** ");
    return str_starts(rows, " ** ") ? rows : str_drop(text, text.size);
}

static enum match gold_probe(struct str text)
{
    enum { NEAR = 1024 };
    struct str rows = str_take(from_memory_map(text), NEAR);
    return str_contains(rows, " ** ") && str_contains(rows, "  0x0") ? MATCH_YES : MATCH_NO;
}

static struct error *gold_read(struct module *module)
{
    struct str text = module->input->window, rows = from_memory_map(text);
    gnu_read_members(module, str_before(text, rows));
    gnu_read_sections(module, rows);
    if (!module_section_named(module, ".shstrtab"))
        map_warn_cut_short(module);
    return gnu_finish(module);
}

const struct symbol_format gold_map_format = {"gold-map", "map of GNU gold", gold_probe, gold_read};
