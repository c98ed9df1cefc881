// The state of reading callgrind files. header.c takes the lines that start with "key:", and body.c the rest.
#pragma once

#include "base/scan.h"
#include "readers/callgrind/events.h"
#include "readers/formats.h"

enum { MOST_POSITIONS = 3 };

// What all files share.
struct callgrind {
    struct events events;
    struct numbering arcs; // by caller and callee
    bool has_uncounted_calls;
};

// "(12) name" makes "(12)" stand for the name. Objects, files and functions are numbered apart.
enum name_kind { OBJECT_NAME, FILE_NAME, FUNCTION_NAME, NAME_KINDS };

struct aliases {
    struct numbering ids;
    vec_u32 values;
};

// An image, and two strings of the profile.
struct function_key {
    uint32_t object, file, name;
};

// One file.
struct callgrind_parser {
    struct reading *reading;
    struct callgrind *all;

    // From the header.
    uint64_t process_id;
    uint32_t root; // ROOT, or the node of the part's thread
    size_t position_count, address_column, line_column;
    enum { OTHER_WRITER, CALLGRIND, CACHEGRIND } writer;
    bool awaits_totals; // these two end each part with them

    // From the body.
    struct aliases aliases[NAME_KINDS];
    struct function_key function, callee; // the callee's object and file are NONE for "as here"
    uint32_t object, function_file, file; // from ob=, fl=, and fl=, fi= or fe=
    uint32_t site, node;                  // of the function, or of the last position; NONE until needed
    uint64_t positions[MOST_POSITIONS];
    bool is_in_call; // the next cost line belongs to a call
    uint64_t call_count;
    int64_t part_cost; // in the first event
};

struct error *callgrind_read_header(struct callgrind_parser *parser, struct str line);

// Sets the object to the unknown one.
struct error *callgrind_begin_body(struct callgrind_parser *parser);

// A line of the form "key=value", which says what the costs after it belong to.
struct error *callgrind_read_specification(struct callgrind_parser *parser, struct str line);
struct error *callgrind_read_costs(struct callgrind_parser *parser, struct str line);

static ALWAYS_INLINE bool scan_number(struct str *text, uint64_t *value)
{
    return text->size > 2 && (text->at[1] | 0x20) == 'x' ? scan_hex(text, value) : scan_decimal(text, value);
}

// Nearly always one space, for which scan_blanks is slow.
static ALWAYS_INLINE bool scan_separator(struct str *line)
{
    size_t count = 0;
    while (count < line->size && is_blank(line->at[count]))
        count++;
    *line = str_drop(*line, count);
    return count || !line->size;
}

// Cachegrind has written 0 as a dot. Differences and Xdebug's memory figures can be negative.
static ALWAYS_INLINE bool scan_cost(struct str *line, int64_t *cost)
{
    uint64_t value = 0;
    bool is_negative = str_strip_prefix(line, "-");
    if (!(scan_number(line, &value) || str_strip_prefix(line, ".")) || value > INT64_MAX)
        return false;
    *cost = is_negative ? -(int64_t)value : (int64_t)value;
    return scan_separator(line);
}
