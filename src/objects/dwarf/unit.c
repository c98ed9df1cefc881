#include "objects/dwarf/unit.h"

#include <dwarf.h>

struct dwarf_unit *unit_create(struct dwarf_file *file, uint64_t offset)
{
    struct dwarf_unit *unit = NEW(struct dwarf_unit, 1);
    unit->file = file;
    unit->offset = offset;
    unit->skeleton = unit;
    return unit;
}

void unit_destroy(struct dwarf_unit *unit)
{
    if (!unit)
        return;
    unit_destroy(unit->split);
    dwarf_file_close(unit->split_file);
    line_table_deinit(&unit->lines);
    unit_functions_deinit(&unit->functions);
    free(unit);
}

static struct str string_at(const struct dwarf_file *file, enum debug_section section, uint64_t offset)
{
    if (!file)
        return STR("");
    struct cursor in = dwarf_file_cursor(file, section, offset);
    struct str text = cursor_string(&in);
    if (in.failed)
        dwarf_file_damaged(file, section, offset);
    return text;
}

// Item `index` of an array of `size`-byte words at `base`. A failure fails `*blame`.
static uint64_t word_at(const struct dwarf_file *file, enum debug_section section, uint64_t base, uint64_t index,
                        unsigned size, struct cursor *blame)
{
    struct cursor in = dwarf_file_cursor(file, section, base);
    cursor_take(&in, cursor_holds(&in, index, size) ? index * size : UINT64_MAX);
    uint64_t word = cursor_word(&in, size);
    if (in.failed)
        cursor_fail(blame);
    return word;
}

struct str unit_string(const struct dwarf_unit *unit, struct value value)
{
    struct cursor blame = {};
    switch (value.kind) {
    case VALUE_TEXT:
        return str_of(value.text);
    case VALUE_STR:
        return string_at(unit->file, DEBUG_STR, value.number);
    case VALUE_LINE_STR:
        return string_at(unit->file, DEBUG_LINE_STR, value.number);
    case VALUE_SHARED_STR:
        return string_at(dwarf_supplement(unit->file->dwarf), DEBUG_STR, value.number);
    case VALUE_STR_INDEX:
        value.number = word_at(unit->file, DEBUG_STR_OFFSETS, unit->str_offsets_base, value.number,
                               unit->shape.offset_size, &blame);
        if (!blame.failed)
            return string_at(unit->file, DEBUG_STR, value.number);
        dwarf_file_damaged(unit->file, DEBUG_STR_OFFSETS, unit->str_offsets_base);
        return STR("");
    default:
        return STR("");
    }
}

uint64_t unit_indexed_address(const struct dwarf_unit *unit, uint64_t index, struct cursor *blame)
{
    const struct dwarf_unit *skeleton = unit->skeleton;
    return word_at(skeleton->file, DEBUG_ADDR, entry_number(&skeleton->root, AT_ADDR_BASE), index,
                   unit->shape.address_size, blame);
}

static uint64_t address_of(const struct dwarf_unit *unit, struct value value, struct cursor *blame)
{
    return value.kind == VALUE_ADDRESS_INDEX ? unit_indexed_address(unit, value.number, blame) : value.number;
}

// Most units are opened only to learn their addresses, so this reads no more abbreviations than the root needs.
static bool read_root(struct dwarf_unit *unit, struct cursor *in)
{
    struct cursor ahead = *in;
    SCOPED(abbrevs_deinit) struct abbrevs table = {};
    abbrevs_read(&table, dwarf_file_cursor(unit->file, DEBUG_ABBREV, unit->abbrev_offset), unit->shape,
                 cursor_uleb(&ahead));
    const struct abbrev *abbrev = entry_begin(&table, in);
    if (!abbrev || abbrev->role != ROLE_UNIT)
        return false;
    entry_read(&table, abbrev, in, &unit->root);
    return true;
}

// A split unit states no bases: its tables start straight after their headers.
static void settle_bases(struct dwarf_unit *unit, struct cursor *in)
{
    if (!unit->file->is_split) {
        unit->str_offsets_base = entry_number(&unit->root, AT_STR_OFFSETS_BASE);
        unit->rnglists_base = entry_number(&unit->root, AT_RNGLISTS_BASE);
        unit->base_address = address_of(unit, entry_value(&unit->root, AT_LOW_PC), in);
        unit->folder = unit_string(unit, entry_value(&unit->root, AT_COMP_DIR));
    } else if (unit->shape.version >= 5) {
        unit->str_offsets_base += 2 * unit->shape.offset_size;
        unit->rnglists_base += 2 * unit->shape.offset_size + 4;
    }
    if (entry_has(&unit->root, AT_DWO_ID))
        unit->dwo_id = entry_number(&unit->root, AT_DWO_ID);
}

bool unit_open(struct dwarf_unit *unit)
{
    if (once_begin(&unit->opened)) {
        struct unit_header header = unit_header_read(unit->file, unit->offset);
        struct cursor rest = dwarf_file_info(unit->file, header.body, header.end - header.body);
        struct cursor in = cursor_part(&rest, header.is_sound ? header.end - header.body : UINT64_MAX);
        unit->shape = header.shape;
        unit->abbrev_offset += header.abbrev_offset;
        unit->dwo_id = header.dwo_id;
        bool is_wanted = !header.is_of_type && !in.failed && read_root(unit, &in);
        if (is_wanted)
            settle_bases(unit, &in);
        if (in.failed)
            dwarf_file_damaged(unit->file, DEBUG_INFO, unit->offset);
        unit->entries = in;
        unit->is_usable = is_wanted && !in.failed;
        once_end(&unit->opened);
    }
    return unit->is_usable;
}

const struct abbrevs *unit_abbrevs(struct dwarf_unit *unit)
{
    if (!unit->abbrevs)
        unit->abbrevs = dwarf_file_abbrevs(unit->file, unit->abbrev_offset, unit->shape);
    return unit->abbrevs;
}

struct range_reader {
    const struct dwarf_unit *unit;
    struct cursor in;
    uint32_t item;
    vec_span *spans;
};

static void add_range(const struct range_reader *reader, uint64_t start, uint64_t end)
{
    if (start < end)
        vec_push(reader->spans, (struct span){start, end, reader->item});
}

// Linkers overwrite the addresses of code that they drop, some with -1 or -2. Offsets from those must not wrap.
static void add_offsets(const struct range_reader *reader, uint64_t base, uint64_t start, uint64_t end)
{
    add_range(reader, range_end(base, start), range_end(base, end));
}

// DWARF 2 to 4, section 2.17.3.
static void read_pairs(struct range_reader *reader)
{
    unsigned size = reader->unit->shape.address_size;
    for (uint64_t base = reader->unit->skeleton->base_address;;) {
        uint64_t start = cursor_word(&reader->in, size), end = cursor_word(&reader->in, size);
        if (!start && !end)
            return;
        if (start == UINT64_MAX >> (64 - 8 * size))
            base = end;
        else
            add_offsets(reader, base, start, end);
    }
}

static uint64_t read_list_address(struct range_reader *reader, bool is_indexed)
{
    struct cursor *in = &reader->in;
    return is_indexed ? unit_indexed_address(reader->unit, read_uleb(in), in)
                      : cursor_word(in, reader->unit->shape.address_size);
}

// DWARF 5, section 2.17.3.
static void read_list(struct range_reader *reader)
{
    uint64_t base = reader->unit->skeleton->base_address;
    for (uint8_t kind; (kind = cursor_u8(&reader->in)) != DW_RLE_end_of_list;) {
        bool is_indexed = kind < DW_RLE_offset_pair;
        uint64_t first = kind == DW_RLE_offset_pair ? read_uleb(&reader->in) : read_list_address(reader, is_indexed);
        if (kind == DW_RLE_offset_pair)
            add_offsets(reader, base, first, read_uleb(&reader->in));
        else if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            base = first;
        else if (kind == DW_RLE_start_length || kind == DW_RLE_startx_length)
            add_offsets(reader, first, 0, read_uleb(&reader->in));
        else if (kind == DW_RLE_start_end || kind == DW_RLE_startx_endx)
            add_range(reader, first, read_list_address(reader, is_indexed));
        else
            cursor_fail(&reader->in);
    }
}

static void read_ranges(struct range_reader *reader, struct value value)
{
    const struct dwarf_unit *unit = reader->unit, *skeleton = unit->skeleton;
    if (unit->shape.version < 5) {
        uint64_t base = unit == skeleton ? 0 : entry_number(&skeleton->root, AT_GNU_RANGES_BASE);
        reader->in = dwarf_file_cursor(skeleton->file, DEBUG_RANGES, base + value.number);
        read_pairs(reader);
        return;
    }
    if (value.kind == VALUE_LIST_INDEX)
        value.number = unit->rnglists_base + word_at(unit->file, DEBUG_RNGLISTS, unit->rnglists_base, value.number,
                                                     unit->shape.offset_size, &reader->in);
    if (!reader->in.failed) {
        reader->in = dwarf_file_cursor(unit->file, DEBUG_RNGLISTS, value.number);
        read_list(reader);
    }
}

bool unit_ranges(const struct dwarf_unit *unit, const struct entry *entry, uint32_t item, vec_span *spans)
{
    struct range_reader reader = {unit, .item = item, .spans = spans};
    if (entry_has(entry, AT_RANGES)) {
        read_ranges(&reader, entry->values[AT_RANGES]);
    } else if (entry_has(entry, AT_LOW_PC) && entry_has(entry, AT_HIGH_PC)) {
        uint64_t start = address_of(unit, entry->values[AT_LOW_PC], &reader.in);
        struct value end = entry->values[AT_HIGH_PC];
        add_range(&reader, start,
                  end.kind == VALUE_NUMBER ? range_end(start, end.number) : address_of(unit, end, &reader.in));
    }
    return !reader.in.failed;
}
