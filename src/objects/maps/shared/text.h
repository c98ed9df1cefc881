// Finding the parts of a map, and the words of its rows.
#pragma once

#include "base/scan.h"

// Dialects that announce themselves do so within this many bytes.
enum { MAP_HEAD_BYTES = 4096 };

// How many of the first lines that are not blank pass `fits`, and how many do not.
struct fit {
    size_t rows, others;
};
struct fit map_fit(struct str text, bool (*fits)(struct str line));

// Nearly all, leaving room for a title and a last line that is cut.
static inline bool fit_is_good(struct fit fit)
{
    return fit.rows && fit.others <= 1 + fit.rows / 8;
}

// Whether the words of `line` are exactly these, however they are spaced.
bool line_has_words(struct str line, const char *words);

typedef bool line_test(struct str line, const void *context);

// Each gives the text from the start of the first such line; or nothing, at the text's end. A long search uses all
// cores.
struct str map_from_line_where(struct str text, line_test *test, const void *context);
struct str map_from_line_with(struct str text, const char *part);
struct str map_from_heading(struct str text, const char *heading); // the line is just that, blanks aside

// Whether a line starts in the first column.
bool line_is_flush(struct str line, const void *unused);

// What lies before `tail`, which is a part of `text`.
static inline struct str str_before(struct str text, struct str tail)
{
    return str_take(text, (size_t)(tail.at - text.at));
}

// The next word, if it is a whole number. Otherwise the text and the value stay as they are.
static ALWAYS_INLINE bool scan_number_word(struct str *text, bool is_hex, uint64_t *value)
{
    struct str rest = *text;
    uint64_t number;
    scan_blanks(&rest);
    if (!(is_hex ? scan_hex(&rest, &number) : scan_decimal(&rest, &number)) || (rest.size && !is_blank(rest.at[0])))
        return false;
    *value = number;
    *text = rest;
    return true;
}

static ALWAYS_INLINE bool scan_hex_word(struct str *text, uint64_t *value)
{
    return scan_number_word(text, true, value);
}

static ALWAYS_INLINE bool scan_decimal_word(struct str *text, uint64_t *value)
{
    return scan_number_word(text, false, value);
}

// The same for a number that must start with 0x.
static ALWAYS_INLINE bool scan_0x_word(struct str *text, uint64_t *value)
{
    struct str rest = *text;
    scan_blanks(&rest);
    if (!str_starts(rest, "0x") || !scan_hex_word(&rest, value))
        return false;
    *text = rest;
    return true;
}

// Takes a name, which may hold spaces, off the front of the text: all that precedes " 0x".
struct str scan_name_before_0x(struct str *text);

// Takes the last word off the text.
struct str scan_last_word(struct str *text);

// Takes "(inner)" off the end of the text, minding nested parentheses. False if it does not end so.
bool scan_last_parentheses(struct str *text, struct str *inner);
