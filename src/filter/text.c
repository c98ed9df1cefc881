#include "filter/text.h"

enum { PIECE_BYTES = 256, LONGEST_COLOR = 32 };

// A piece at a time, since a log may have only one of the two.
size_t find_line_break(struct str text)
{
    for (size_t start = 0; start < text.size; start += PIECE_BYTES) {
        struct str piece = str_take(str_drop(text, start), PIECE_BYTES);
        size_t feed = str_find_byte(piece, '\n'), found = MIN(str_find_byte(str_take(piece, feed), '\r'), feed);
        if (found != NOT_FOUND)
            return start + found;
    }
    return NOT_FOUND;
}

struct str last_line(struct str text)
{
    for (size_t end = text.size; end;) {
        size_t start = end - MIN(end, PIECE_BYTES);
        struct str piece = str_drop(str_take(text, end), start);
        piece = str_drop(piece, str_find_last_byte(piece, '\n') + 1);
        piece = str_drop(piece, str_find_last_byte(piece, '\r') + 1);
        if (piece.size < end - start)
            return str_drop(text, end - piece.size);
        end = start;
    }
    return text;
}

static bool is_color_parameter(char byte)
{
    return is_digit(byte) || byte == ';';
}

size_t color_length(struct str text)
{
    if (!str_starts(text, "\33["))
        return 0;
    size_t length = 2;
    while (length < MIN(text.size, LONGEST_COLOR) && is_color_parameter(text.at[length]))
        length++;
    return length < text.size && (text.at[length] == 'm' || text.at[length] == 'K') ? length + 1 : 0;
}

struct str last_run(struct str text, bool (*fits)(char byte))
{
    size_t start = text.size;
    while (start && fits(text.at[start - 1]))
        start--;
    return str_drop(text, start);
}

struct str last_word(struct str text, bool (*fits)(char byte))
{
    struct str run = last_run(text, fits);
    size_t start = text.size - run.size, from = start - MIN(start, LONGEST_COLOR);
    size_t escape = str_find_last_byte(str_drop(text, from), '\33');
    if (escape == NOT_FOUND)
        return run;
    return str_drop(text, MAX(start, from + escape + color_length(str_drop(text, from + escape))));
}

struct str without_end_colors(struct str text)
{
    for (;;) {
        struct str rest = text;
        if (!str_strip_suffix(&rest, "m") && !str_strip_suffix(&rest, "K"))
            return text;
        rest.size -= last_run(rest, is_color_parameter).size;
        if (!str_strip_suffix(&rest, "\33["))
            return text;
        text = rest;
    }
}

struct str without_end_gap(struct str text)
{
    for (size_t size = SIZE_MAX; size != text.size;) {
        size = text.size;
        text = without_end_colors(text);
        while (text.size && is_blank(text.at[text.size - 1]))
            text.size--;
    }
    return text;
}

bool scan_gap(struct str *text)
{
    size_t blanks = scan_blanks(text);
    for (size_t color; (color = color_length(*text)); blanks += scan_blanks(text))
        *text = str_drop(*text, color);
    return blanks;
}

bool strip_last_word(struct str *text, const char *word)
{
    struct str rest = without_end_gap(*text);
    if (!str_strip_suffix(&rest, word))
        return false;
    rest = without_end_colors(rest);
    if (is_identifier(word[0]) && rest.size && is_identifier(rest.at[rest.size - 1]))
        return false;
    *text = rest;
    return true;
}

bool ends_with_frame_number(struct str text, uint64_t *number)
{
    text = without_end_gap(text);
    struct str digits = last_run(text, is_digit);
    text.size -= digits.size;
    return str_ends(text, "#") && parse_decimal(digits, number);
}

bool scan_build_id(struct str *text, struct identity *identity)
{
    struct str rest = *text;
    if (!str_strip_prefix(&rest, " (BuildId: ") || str_find_byte(rest, ')') == NOT_FOUND)
        return false;
    *identity = identity_from_hex(IDENTITY_BUILD_ID, scan_until(&rest, ')'));
    *text = rest;
    return true;
}

bool is_symbol_byte(char byte)
{
    return is_identifier(byte) || byte == '.' || byte == '$';
}

bool is_plain_symbol(struct str text)
{
    return text.size && last_run(text, is_symbol_byte).size == text.size;
}
