#include "objects/maps/shared/map.h"

#include "base/sort.h"

uint32_t map_unit(struct module *module, struct str file)
{
    struct str member;
    return scan_last_parentheses(&file, &member) ? module_unit(module, member, file)
                                                 : module_unit(module, file, STR(""));
}

void map_clear_thumb_bits(struct module *module)
{
    vec_each (symbol, &module->symtab.symbols)
        if (symbol->kind == SYMBOL_CODE)
            symbol->address &= ~UINT64_C(1);
}

// Only 32-bit x86 lacks .pdata and puts an underscore before every C name.
void map_notice_x86_windows(struct module *module)
{
    enum { ENOUGH_SYMBOLS = 1000 };
    int lead = 0;
    for (size_t i = 0; i < MIN(module->symtab.symbols.count, ENOUGH_SYMBOLS); i++) {
        const struct symbol *symbol = &module->symtab.symbols.at[i];
        if (symbol->kind == SYMBOL_CODE && str_find_byte(symbol_name(symbol), '(') == NOT_FOUND)
            lead += (symbol->name_at[0] == '_') - is_letter(symbol->name_at[0]);
    }
    if (module->base <= UINT32_MAX && !module_section_named(module, ".pdata") && lead >= 0) {
        module->machine = MACHINE_X86;
        module->naming |= NAMING_UNDERSCORE;
    }
}

void map_drop_stray_labels(struct module *module)
{
    if (!module->pieces.count)
        return;
    vec_sort_by_key(&module->pieces);
    vec_each (symbol, &module->symtab.symbols)
        if (!symbol->size && !module_piece_at(module, symbol->address))
            symbol->kind = SYMBOL_BOUNDARY;
}

void map_add_region(struct module *module, struct region region)
{
    if (module->regions.count < LIMIT_REGIONS)
        vec_push(&module->regions, region);
    else
        messages_warn(module->messages, "%s: only the first %d memory regions are read", module->path, LIMIT_REGIONS);
}

void map_warn_cut_short(struct module *module)
{
    messages_warn(module->messages,
                  "%s: the map is cut short, so names are missing and the last may reach too far; "
                  "link again, or copy the whole file",
                  module->path);
}

// Overlays take turns at one address, and nothing in an address says whose turn it was.
static void warn_of_overlays(struct module *module)
{
    SCOPED_VEC(struct section) code = {};
    vec_each (section, &module->sections)
        if (section->size && (section->flags & (SECTION_CODE | SECTION_UNLOADED)) == SECTION_CODE)
            vec_push(&code, *section);
    vec_sort_by_key(&code);
    for (size_t i = 1; i < code.count; i++) {
        if (code.at[i].address - code.at[i - 1].address < code.at[i - 1].size) {
            messages_warn(module->messages,
                          "%s: sections %.*s and %.*s both lie at 0x%" PRIx64 ", so a name there may be the other's; "
                          "list the symbols of the overlay that ran with nm",
                          module->path, STR_ARG(code.at[i - 1].name), STR_ARG(code.at[i].name), code.at[i].address);
            return;
        }
    }
}

struct error *map_finish(struct module *module, const char *remedy)
{
    warn_of_overlays(module);
    vec_each (symbol, &module->symtab.symbols)
        if (symbol->kind != SYMBOL_BOUNDARY)
            return nullptr;
    return error_hint(error_new(ERROR_MALFORMED, "no symbols in this %s", symbol_format_named(module->format)->summary),
                      "%s", remedy);
}
