// What the fields of a list of sampled addresses mean. A header row says so; otherwise the first rows decide.
#pragma once

#include "objects/spelling.h"

enum field_role { FIELD_ADDRESS, FIELD_CALLER, FIELD_COUNT, FIELD_THREAD, FIELD_OTHER };
enum { MOST_HEADED_FIELDS = 256 };

struct pc_layout {
    struct str header; // its line; empty if there is none
    char separator;    // of the header's fields; 0 for blanks
    bool has_callers;  // which come after the other addresses, whatever the order of the columns
    size_t role_count;
    uint8_t roles[MOST_HEADED_FIELDS];
    // Without a header, every field between these two is an address.
    enum field_role first, last;
    bool is_outermost_first; // as in folded stacks, whose frames are parted by semicolons
};

void pc_layout_detect(struct str head, struct pc_layout *layout);

// A line without its comment, and without the label that a debugger puts before the address. It may be empty.
struct str pc_line_bare(struct str line);

bool pc_scan_quoted_field(struct str *line, char separator, struct str *field);

static inline bool pc_is_parting(char c)
{
    return is_blank(c) || c == ',' || c == ';';
}

// The next field, without quotes. False at the end of the line. A `separator` of 0 is any blank, comma or semicolon.
static ALWAYS_INLINE bool pc_scan_field(struct str *line, char separator, struct str *field)
{
    struct str rest = *line;
    while (rest.size && (separator ? rest.at[0] == ' ' : pc_is_parting(rest.at[0])))
        rest = str_drop(rest, 1);
    *line = rest;
    if (!rest.size)
        return false;
    if (rest.at[0] == '"')
        return pc_scan_quoted_field(line, separator, field);
    size_t size = 0;
    while (rest.size - size >= 8) {
        uint64_t bytes = eight_bytes(rest.at + size),
                 stops = bytes_between(bytes, 0, ',') | bytes_between(bytes, ';', ';');
        size += zero_bytes_before(stops);
        if (stops)
            break;
    }
    while (size < rest.size && !(separator ? rest.at[size] == separator : pc_is_parting(rest.at[size])))
        size++;
    *line = str_drop(rest, size + (separator != 0));
    while (size && is_space(rest.at[size - 1]))
        size--;
    *field = str_take(rest, size);
    return true;
}

// How well the text fits the layout that was detected from it.
enum match pc_layout_match(struct str head, const struct pc_layout *layout);
