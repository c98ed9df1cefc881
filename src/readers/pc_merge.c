#include "readers/pc_merge.h"

#include "objects/maps/shared/map.h"

// From a module's first section or symbol to the end of its last, as it runs.
static struct extent span_of(const struct source *source)
{
    const struct module *module = source->module;
    struct extent span = {UINT64_MAX, 0};
    for (size_t i = 0; i < module->loaded_section_count; i++) {
        const struct section *section = &module->sections.at[i];
        if (!address_is_unplaced(section->address))
            span = (struct extent){MIN(span.start, section->address),
                                   MAX(span.end, range_end(section->address, section->size))};
    }
    if (!module->loaded_section_count && module->symtab.starts.count)
        span = (struct extent){module->symtab.starts.at[0],
                               symtab_extent(&module->symtab, *vec_last(&module->symtab.starts)).end};
    return (struct extent){span.start + source->bias, span.end + source->bias};
}

bool pc_may_merge(const struct catalog *catalog)
{
    enum { MOST_SOURCES = 64 };
    struct extent spans[MOST_SOURCES];
    bool any_merges = false;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        if (i == MOST_SOURCES || catalog->sources.at[i]->base_kind == BASE_AUTO || !catalog->sources.at[i]->is_given)
            return false;
        any_merges |= !catalog->sources.at[i]->module->lines;
        spans[i] = span_of(catalog->sources.at[i]);
        for (size_t j = 0; j < i; j++)
            if (spans[i].start - spans[j].start < spans[j].end - spans[j].start ||
                spans[j].start - spans[i].start < spans[i].end - spans[i].start)
                return false;
    }
    return any_merges;
}

void pc_functions_at(const struct catalog *catalog, const uint64_t *addresses, size_t count, struct extent *functions)
{
    uint64_t link_addresses[PC_BATCH];
    struct extent found[PC_BATCH];
    for (size_t i = 0; i < count; i++)
        functions[i] = (struct extent){addresses[i], addresses[i] + 1};
    vec_each (source, &catalog->sources) {
        uint64_t bias = (*source)->bias;
        if ((*source)->module->lines || !count) // lines may tell of inlined functions
            continue;
        for (size_t i = 0; i < count; i++)
            link_addresses[i] = addresses[i] - bias;
        symtab_extents(&(*source)->module->symtab, link_addresses, count, found);
        for (size_t i = 0; i < count; i++)
            if (found[i].symbol && found[i].symbol->kind == SYMBOL_CODE)
                functions[i] = (struct extent){found[i].start + bias, found[i].end + bias, found[i].symbol};
    }
}
