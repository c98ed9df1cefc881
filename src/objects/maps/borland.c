// Delphi and C++Builder:
//
//     0001:00401000 00002D08H .text CODE
//     0001:00002B44 00000105 C=CODE S=.text G=(none) M=SysInit ACBP=A9
//     0001:00002C4C output.MaxArray
#include "objects/maps/shared/segments.h"

// Up to Delphi 7 the table has offsets, not addresses, and only the place of the first segment is known.
enum { USUAL_FIRST_SEGMENT = 0x401000 };

static enum match borland_probe(struct str text)
{
    text = map_from_line_with(str_take(text, MAP_HEAD_BYTES), "Start ");
    struct str line;
    return scan_line(&text, &line) && line_has_words(line, "Start Length Name Class") ? MATCH_YES : MATCH_NO;
}

static void add_segment(struct module *module, const struct segment_row *row, bool has_addresses, segment_spans *spans)
{
    uint32_t number = row->start.number;
    struct segment_span *span = vec_slot(spans, number);
    if (!span->address)
        span->address = has_addresses && row->start.offset >= PE_ALIGNMENT ? row->start.offset
                        : number == 1                                      ? USUAL_FIRST_SEGMENT
                                                                           : unplaced_address(number);
    uint64_t address =
        span->address <= UINT32_MAX && has_addresses ? row->start.offset : span->address + row->start.offset;
    span->size = MAX(span->size, address + row->size - span->address);
    vec_push(&module->sections,
             (struct section){address, row->size, address, row->name, .number = address == span->address ? number : 0,
                              .flags = segment_flags(row->class, row->name)});
}

static void read_segments(struct module *module, struct str *text, segment_spans *spans)
{
    bool has_addresses = false;
    struct segment_row row;
    for (struct str line, rest = *text; scan_line(&rest, &line); *text = rest) {
        if (!segment_row_parse(line, &row)) {
            if (module->sections.count && str_trim(line).size)
                return;
            continue;
        }
        if (!module->sections.count) {
            has_addresses = row.start.offset >= PE_ALIGNMENT;
            module->base = has_addresses ? row.start.offset - row.start.offset % PE_ALIGNMENT : USUAL_FIRST_SEGMENT;
            module->alignment = PE_ALIGNMENT;
        }
        add_segment(module, &row, has_addresses, spans);
    }
}

// The value of " S=" or " M=", which may hold spaces.
static struct str detail(struct str line, const char *key)
{
    size_t start = str_find(line, key);
    line = str_drop(line, start == NOT_FOUND ? start : start + strlen(key));
    line = str_take(line, str_find(line, " G="));
    line = str_take(line, str_find(line, " M="));
    line = str_take(line, str_find(line, " ACBP="));
    return str_trim(str_take(line, str_find(line, " ALIGN=")));
}

static void read_details(struct module *module, struct str text, const segment_spans *spans)
{
    struct segmented place;
    for (struct str line; scan_line(&text, &line);) {
        uint64_t size;
        if (!scan_segmented(&line, &place) || !scan_hex_word(&line, &size) || size > UINT32_MAX ||
            place.number >= spans->count || !spans->at[place.number].size)
            continue;
        struct piece piece = {spans->at[place.number].address + place.offset, size, detail(line, " S="),
                              module_unit(module, detail(line, " M="), STR(""))};
        vec_push(&module->pieces, piece);
    }
}

static void read_publics(struct module *part, struct str block, const void *spans)
{
    struct segmented place;
    uint64_t address;
    for (struct str line; scan_line(&block, &line);)
        if (scan_segmented(&line, &place) && segmented_address(spans, place, &address) && scan_blanks(&line) &&
            str_trim(line).size)
            module_add_symbol(part, symbol_make(str_trim(line), address, 0, SYMBOL_BY_SECTION, 0, 0));
}

static struct error *borland_read(struct module *module)
{
    struct str text = module->input->window;
    AUTO_FREE segment_spans spans = {};
    read_segments(module, &text, &spans);
    struct str by_name = map_from_line_with(text, " Publics by "),
               by_value = map_from_line_with(by_name, " Publics by Value");
    struct str publics = by_value.size ? by_value : by_name, lines = map_from_line_with(publics, LINES_HEADING);
    read_details(module, str_before(text, by_name), &spans);
    map_read_rows(module, str_before(publics, lines), (struct map_rows){read_publics, .context = &spans});
    segments_read_lines(module, lines, &spans);
    module->naming = NAMING_DEMANGLED;
    return map_finish(module, "choose a detailed map file in the linker's options: -GD for dcc32, -s for ilink32");
}

const struct symbol_format borland_map_format = {"borland-map", "Delphi or C++Builder map", borland_probe,
                                                 borland_read};
