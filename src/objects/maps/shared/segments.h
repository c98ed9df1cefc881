// The maps of Microsoft, Borland and Watcom, which place things at SEGMENT:OFFSET, and their tables of source lines.
#pragma once

#include "objects/maps/shared/map.h"

enum { MOST_SEGMENTS = 0xffff };

struct segmented {
    uint32_t number;
    uint64_t offset;
};

// The next word, if it starts with SSSS:OOOOOOOO.
static ALWAYS_INLINE bool scan_segmented(struct str *text, struct segmented *place)
{
    struct str rest = *text;
    uint64_t number;
    scan_blanks(&rest);
    if (!scan_hex_digits(&rest, &number) || number > MOST_SEGMENTS || !str_strip_prefix(&rest, ":") ||
        !scan_hex_digits(&rest, &place->offset) || place->offset > UINT32_MAX)
        return false;
    place->number = number;
    *text = rest;
    return true;
}

// A row of the segment table: SSSS:START LENGTHH name class
struct segment_row {
    struct segmented start;
    uint64_t size;
    struct str name, class;
};

bool segment_row_parse(struct str line, struct segment_row *row);

// The section flags for a class such as CODE, ICODE, BSS or STACK, and for a section of that name.
unsigned segment_flags(struct str class, struct str name);

// Where offset 0 of each segment lies, and which offsets it has. A segment that the map lacks has none.
struct segment_span {
    uint64_t address, size;
};
typedef VEC(struct segment_span) segment_spans;

// False if the place is outside every segment.
static inline bool segmented_address(const segment_spans *spans, struct segmented place, uint64_t *address)
{
    if (place.number >= spans->count || place.offset >= spans->at[place.number].size)
        return false;
    *address = spans->at[place.number].address + place.offset;
    return true;
}

#define LINES_HEADING "Line numbers for "

// Reads the blocks headed "Line numbers for OBJECT(SOURCE) segment NAME".
void segments_read_lines(struct module *module, struct str text, const segment_spans *spans);
