#include "objects/dwarf/index.h"

#include "base/parallel.h"
#include "objects/dwarf/liveness.h"
#include "objects/dwarf/unit.h"

enum { MOST_PADDING = 64 }; // ranges this close are joined; a unit that claims too much is only asked in vain

// DWARF 5, section 6.1.2. A set that cannot be used is left out, and its unit is then found among the unlisted.
static void read_set(struct dwarf_file *file, struct cursor *section, struct unit_index *index)
{
    uint8_t offset_size;
    size_t start = cursor_offset(section), first = index->spans.count;
    struct cursor in = take_table(section, &offset_size);
    uint16_t version = cursor_u16(&in);
    uint64_t unit_offset = cursor_word(&in, offset_size);
    unsigned size = cursor_u8(&in), segment_size = cursor_u8(&in);
    if (version != 2 || segment_size || !size || unit_offset >= file->sections.bytes[DEBUG_INFO].size)
        return;
    cursor_take(&in, (start - cursor_offset(&in)) % (2 * size));
    while (cursor_holds(&in, 2, size)) {
        uint64_t address = cursor_word(&in, size), end = range_end(address, cursor_word(&in, size));
        if (index->spans.count > first && address < end && address - vec_last(&index->spans)->end < MOST_PADDING)
            vec_last(&index->spans)->end = end;
        else if (range_may_be_live(file->dwarf->module, address, end))
            vec_push(&index->spans, (struct span){address, end, index->units.count});
    }
    if (index->spans.count > first)
        vec_push(&index->units, dwarf_file_unit(file, unit_offset));
}

const struct unit_index *dwarf_listed_units(struct dwarf *dwarf)
{
    struct unit_index *index = &dwarf->listed;
    if (once_begin(&index->built)) {
        struct dwarf_file *file = dwarf_main_file(dwarf);
        for (struct cursor in = dwarf_file_cursor(file, DEBUG_ARANGES, 0); cursor_left(&in);)
            read_set(file, &in, index);
        spans_seal(&index->spans);
        once_end(&index->built);
    }
    return index;
}

static void open_units(void *context, size_t start, size_t end, unsigned)
{
    const struct unit_index *index = context;
    for (size_t i = start; i < end; i++)
        unit_open(index->units.at[i]);
}

static void add_unit_spans(struct unit_index *index, uint32_t item)
{
    struct dwarf_unit *unit = index->units.at[item];
    size_t first = index->spans.count, kept = first;
    if (!unit_ranges(unit, &unit->root, item, &index->spans)) {
        dwarf_file_damaged(unit->file, DEBUG_INFO, unit->offset);
        index->spans.count = first;
    }
    // Before DWARF 3, a unit in several sections had no way to state its addresses.
    if (entry_has(&unit->root, AT_LOW_PC) && !entry_has(&unit->root, AT_HIGH_PC) && !entry_has(&unit->root, AT_RANGES))
        vec_each (span, &unit_lines(unit)->spans)
            vec_push(&index->spans, (struct span){span->start, span->end, item});
    for (size_t i = first; i < index->spans.count; i++)
        if (range_may_be_live(unit->file->dwarf->module, index->spans.at[i].start, index->spans.at[i].end))
            index->spans.at[kept++] = index->spans.at[i];
    index->spans.count = kept;
}

const struct unit_index *dwarf_unlisted_units(struct dwarf *dwarf)
{
    enum { UNITS_PER_TASK = 256 };
    struct unit_index *index = &dwarf->unlisted;
    if (once_begin(&index->built)) {
        struct dwarf_file *file = dwarf_main_file(dwarf);
        vec_each (unit, &dwarf_listed_units(dwarf)->units)
            (*unit)->is_listed = true;
        vec_each (start, unit_starts(file)) {
            struct dwarf_unit *unit = dwarf_file_unit(file, *start);
            if (!unit->is_listed)
                vec_push(&index->units, unit);
        }
        parallel_ranges(index->units.count, UNITS_PER_TASK, open_units, index);
        for (size_t i = 0; i < index->units.count; i++)
            if (index->units.at[i]->is_usable)
                add_unit_spans(index, i);
        spans_seal(&index->spans);
        once_end(&index->built);
    }
    return index;
}
