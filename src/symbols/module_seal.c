// module_seal: puts what a format has listed in order, and tells the symbols what the sections and pieces know.
#include "symbols/module.h"

#include "base/sort.h"

static void sort_sections(struct module *module)
{
    SCOPED_VEC(struct section) others = {};
    size_t count = 0;
    vec_each (section, &module->sections) {
        if (section->flags & SECTION_UNLOADED || !section->size)
            vec_push(&others, *section);
        else
            module->sections.at[count++] = *section;
    }
    module->sections.count = module->loaded_section_count = count;
    vec_sort_by_key(&module->sections);
    vec_append(&module->sections, others.at, others.count);
}

static void sort_pieces(struct module *module)
{
    size_t count = 0;
    vec_each (piece, &module->pieces)
        if (piece->size)
            module->pieces.at[count++] = *piece;
    module->pieces.count = count;
    vec_sort_by_key(&module->pieces);
}

// Where pieces and sections start and end, rising.
static vec_u64 collect_limits(const struct module *module)
{
    SCOPED_VEC(uint64_t) of_sections = {};
    for (size_t i = 0; i < module->loaded_section_count; i++) {
        vec_push(&of_sections, module->sections.at[i].address);
        vec_push(&of_sections, range_end(module->sections.at[i].address, module->sections.at[i].size));
    }
    vec_sort_by_key(&of_sections);
    vec_u64 limits = {};
    size_t merged = 0;
    for (size_t i = 0; i < 2 * module->pieces.count; i++) {
        const struct piece *piece = &module->pieces.at[i / 2];
        uint64_t limit = range_end(piece->address, i % 2 ? piece->size : 0);
        while (merged < of_sections.count && of_sections.at[merged] <= limit)
            vec_push(&limits, of_sections.at[merged++]);
        if (!limits.count || *vec_last(&limits) != limit)
            vec_push(&limits, limit);
    }
    while (merged < of_sections.count)
        vec_push(&limits, of_sections.at[merged++]);
    vec_sort_by_key(&limits); // there is work for it only if pieces overlap
    return limits;
}

static bool has_unsized_symbol(const struct symtab *symtab)
{
    vec_each (symbol, &symtab->symbols)
        if (!symbol->size)
            return true;
    return false;
}

static void decide_kinds(struct module *module)
{
    const struct section *section = nullptr;
    vec_each (symbol, &module->symtab.symbols) {
        if (symbol->kind != SYMBOL_BY_SECTION)
            continue;
        if (!section || symbol->address - section->address >= section->size)
            section = module_section_at(module, symbol->address);
        symbol->kind = !section ? SYMBOL_BOUNDARY : section->flags & SECTION_CODE ? SYMBOL_CODE : SYMBOL_DATA;
    }
}

// Both are in order: a JIT's map, whose symbols are not, has no pieces.
static void take_units_from_pieces(struct module *module)
{
    const struct piece *piece = module->pieces.at, *last = vec_last(&module->pieces);
    vec_each (symbol, &module->symtab.symbols) {
        while (piece < last && piece[1].address <= symbol->address)
            piece++;
        if (!symbol->unit && symbol->address - piece->address < piece->size)
            symbol->unit = piece->unit;
    }
}

static void seal(struct module *module, bool may_defer)
{
    struct symtab *symtab = &module->symtab;
    sort_sections(module);
    sort_pieces(module);
    decide_kinds(module);
    AUTO_FREE vec_u64 limits = has_unsized_symbol(symtab) ? collect_limits(module) : (vec_u64){};
    if (may_defer && symtab->symbols.count && !symtab->later_row_wins && !module->pieces.count)
        symtab_defer(symtab, limits.at, limits.count);
    else
        symtab_seal(symtab, limits.at, limits.count);
    if (module->pieces.count)
        take_units_from_pieces(module);
}

void module_seal(struct module *module)
{
    seal(module, false);
}

void module_seal_for_few(struct module *module)
{
    seal(module, true);
}
