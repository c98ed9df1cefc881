#include "objects/maps/shared/segments.h"

#include "objects/maps/shared/line_table.h"
#include "objects/maps/shared/section_names.h"

bool segment_row_parse(struct str line, struct segment_row *row)
{
    if (!scan_segmented(&line, &row->start))
        return false;
    struct str size = scan_word(&line);
    row->name = scan_word(&line);
    row->class = scan_word(&line);
    return (str_strip_suffix(&size, "H") || str_strip_suffix(&size, "h")) && parse_hex(size, &row->size) &&
           row->size <= UINT32_MAX && row->name.size;
}

unsigned segment_flags(struct str class, struct str name)
{
    if (str_ends(class, "CODE"))
        return SECTION_CODE;
    if (str_ends(class, "BSS") || str_is(class, "STACK"))
        return SECTION_WRITABLE | SECTION_ZEROED;
    unsigned flags = section_name_flags(name);
    return flags ? flags & (SECTION_WRITABLE | SECTION_ZEROED) : 0;
}

static struct str source_of_heading(struct str heading)
{
    struct str source;
    heading = str_take(heading, str_find_last(heading, " segment "));
    return scan_last_parentheses(&heading, &source) ? source : heading;
}

static bool heads_lines(struct str line, const void *)
{
    scan_blanks(&line);
    return str_starts(line, LINES_HEADING);
}

static void read_lines(struct module *part, struct str block, const void *spans)
{
    struct str file = {};
    for (struct str line; scan_line(&block, &line);) {
        scan_blanks(&line);
        if (str_strip_prefix(&line, LINES_HEADING)) {
            file = source_of_heading(line);
            continue;
        }
        struct segmented place;
        for (uint64_t number, address; scan_decimal_word(&line, &number) && scan_segmented(&line, &place);)
            if (segmented_address(spans, place, &address))
                line_table_add(part, address, file, number);
    }
}

void segments_read_lines(struct module *module, struct str text, const segment_spans *spans)
{
    map_read_rows(module, text, (struct map_rows){read_lines, heads_lines, spans});
    line_table_seal(module);
}
