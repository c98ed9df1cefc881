// One cell in each notation.
#include "writers/cell.h"
#include "base/json.h"

#include <math.h>

// Numbers are written backwards from the end of a buffer. Each of these gives the new start.
static ALWAYS_INLINE char *put_text(char *at, const char *text)
{
    struct str bytes = str_of(text);
    return memcpy(at - bytes.size, bytes.at, bytes.size);
}

static inline char *put_grouped(char *at, uint64_t value)
{
    for (; value >= 1000; value /= 1000) {
        unsigned group = value % 1000;
        *--at = (char)('0' + group % 10);
        *--at = (char)('0' + group / 10 % 10);
        *--at = (char)('0' + group / 100);
        *--at = ',';
    }
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    return at;
}

static char *put_in_base(char *at, uint64_t value, unsigned base)
{
    do
        *--at = "0123456789abcdef"[value % base];
    while (value /= base);
    return at;
}

static inline char *put_rounded(char *at, double magnitude, unsigned decimals)
{
    static const double scales[] = {1, 10, 100};
    double scaled = magnitude * scales[decimals] + 0.5;
    uint64_t digits = scaled < 9.2e18 ? (uint64_t)(int64_t)scaled : INT64_MAX;
    for (unsigned i = 0; i < decimals; i++, digits /= 10)
        *--at = (char)('0' + digits % 10);
    return put_grouped(decimals ? put_text(at, ".") : at, digits);
}

static inline char *put_sign(char *at, double value, bool with_plus)
{
    return value < 0 ? put_text(at, "-") : value > 0 && with_plus ? put_text(at, "+") : at;
}

// Three significant digits.
static char *put_seconds(char *at, double magnitude, bool aligned)
{
    static const char prefixes[] = {' ', 'm', 'u', 'n'};
    if (magnitude == 0)
        return aligned ? put_text(at, "0   ") : put_text(at, "0 s");
    size_t unit = 0;
    for (; magnitude < 0.9995 && unit + 1 < COUNT_OF(prefixes); unit++)
        magnitude *= 1000;
    at = aligned && !unit ? put_text(at, "s ") : put_text(at, "s");
    if (unit)
        *--at = prefixes[unit];
    *--at = ' ';
    return put_rounded(at, magnitude, magnitude < 9.995 ? 2 : magnitude < 99.95 ? 1 : 0);
}

static char *put_share(char *at, double magnitude)
{
    at = put_text(at, "%");
    return magnitude > 0 && magnitude < 0.0005 ? put_text(at, "<0.1") : put_rounded(at, 100 * magnitude, 1);
}

char *cell_put_number(const struct cell *cell, bool aligned, char *end)
{
    switch (cell->kind) {
    case CELL_AMOUNT:
    case CELL_CHANGE:
        end = cell->divisor > 1 ? put_rounded(end, fabs((double)cell->value) / (double)cell->divisor, 2)
                                : put_grouped(end, cell->value < 0 ? -(uint64_t)cell->value : (uint64_t)cell->value);
        return put_sign(end, (double)cell->value, cell->kind == CELL_CHANGE);
    case CELL_COUNT:
        return put_grouped(end, cell->count);
    case CELL_ID:
        return put_in_base(end, cell->count, 10);
    case CELL_ADDRESS:
        return put_text(put_in_base(end, cell->count, 16), "0x");
    case CELL_SHARE:
        return put_sign(put_share(end, fabs(cell->real)), cell->real, false);
    case CELL_SHARE_CHANGE:
        return put_sign(put_rounded(put_text(end, "%"), 100 * fabs(cell->real), 1), cell->real, true);
    case CELL_SECONDS:
    case CELL_SECONDS_CHANGE:
        return put_sign(put_seconds(end, fabs(cell->real), aligned), cell->real, cell->kind == CELL_SECONDS_CHANGE);
    case CELL_FLAG:
        return put_text(end, cell->count ? "yes" : "no");
    default:
        return end;
    }
}

struct cell_words cell_words(struct cell cell)
{
    char buffer[NUMBER_BYTES];
    char *end = buffer + sizeof buffer, *start = cell_put_number(&cell, false, end);
    struct cell_words words = {};
    memcpy(words.text, start, (size_t)(end - start));
    return words;
}

static void write_bar(double fraction, struct out *out)
{
    static const char *const tips[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned eighths = (unsigned)(fmin(1, fabs(fraction)) * BAR_COLUMNS * 8 + 0.5);
    for (unsigned i = 0; i < eighths / 8; i++)
        out_cstr(out, "█");
    out_cstr(out, tips[eighths % 8]);
    out_repeat(out, ' ', BAR_COLUMNS - (eighths + 7) / 8);
}

// The cell's symbol may itself be an alias.
static const struct symbol *first_name(const struct cell *cell)
{
    const struct symbol *first = cell->symbol;
    while (first->flags & SYMBOL_ALIAS)
        first--;
    return first;
}

static size_t alias_count(const struct cell *cell)
{
    return cell->symbol ? symbol_alias_count(first_name(cell)) : 0;
}

static void write_aliases(const struct cell *cell, const char *separator, void (*write)(struct out *, struct str),
                          struct out *out)
{
    const struct symbol *first = cell->symbol ? first_name(cell) : nullptr;
    for (size_t i = 0, count = alias_count(cell); i < count; i++) {
        out_cstr(out, i ? separator : "");
        write(out, symbol_name(first + i + (first + i >= cell->symbol)));
    }
}

void cell_write_for_people(struct cell cell, struct out *out)
{
    if (cell.kind == CELL_TEXT)
        out_safe(out, cell.text);
    else if (cell.kind == CELL_BAR)
        write_bar(cell.real, out);
    else if (cell.kind == CELL_ALIASES)
        write_aliases(&cell, ", ", out_safe, out);
    else
        out_cstr(out, cell_words(cell).text);
}

static void write_exact_number(const struct cell *cell, struct out *out)
{
    if (cell->kind == CELL_AMOUNT || cell->kind == CELL_CHANGE)
        out_fixed(out, cell->value, MAX(cell->divisor, 1));
    else if (cell->kind == CELL_COUNT || cell->kind == CELL_ID)
        out_unsigned(out, cell->count);
    else if (cell->kind == CELL_ADDRESS)
        out_address(out, cell->count);
    else if (cell->kind == CELL_FLAG)
        out_cstr(out, cell->count ? "true" : "false");
    else
        out_rounded(out, isfinite(cell->real) ? cell->real : 0,
                    cell->kind == CELL_SECONDS || cell->kind == CELL_SECONDS_CHANGE ? 9 : 6);
}

void cell_write_json(struct cell cell, struct out *out)
{
    switch (cell.kind) {
    case CELL_ABSENT:
        out_cstr(out, "null");
        break;
    case CELL_TEXT:
        json_string(out, cell.text);
        break;
    case CELL_ALIASES:
        out_byte(out, '[');
        write_aliases(&cell, ", ", json_string, out);
        out_byte(out, ']');
        break;
    case CELL_ADDRESS:
        out_byte(out, '"');
        write_exact_number(&cell, out);
        out_byte(out, '"');
        break;
    default:
        write_exact_number(&cell, out);
    }
}

// A spreadsheet runs a cell that starts with one of =+-@ as a formula, unless an apostrophe comes first.
static void write_csv_text(struct out *out, struct str text)
{
    struct str trimmed = str_trim(text);
    bool is_quoted = str_find_byte(text, ',') != NOT_FOUND || str_find_byte(text, '"') != NOT_FOUND ||
                     str_find_byte(text, ';') != NOT_FOUND;
    out_cstr(out, is_quoted ? "\"" : "");
    out_cstr(out, trimmed.size && trimmed.at[0] && strchr("=+-@", trimmed.at[0]) ? "'" : "");
    for (size_t quote; (quote = str_find_byte(text, '"')) != NOT_FOUND; text = str_drop(text, quote + 1)) {
        out_safe(out, str_take(text, quote + 1));
        out_byte(out, '"');
    }
    out_safe(out, text);
    out_cstr(out, is_quoted ? "\"" : "");
}

void cell_write_csv(struct cell cell, struct out *out)
{
    if (cell.kind == CELL_TEXT) {
        write_csv_text(out, cell.text);
    } else if (cell.kind == CELL_ALIASES) {
        SCOPED(out_free) struct out joined = {};
        write_aliases(&cell, " ", out_str, &joined);
        write_csv_text(out, out_text(&joined));
    } else if (cell.kind != CELL_ABSENT) {
        write_exact_number(&cell, out);
    }
}
