// One value of a table, which knows how each format writes it.
#pragma once

#include "base/out.h"
#include "symbols/symtab.h"

// Machines get exact numbers; people get separators, units and rounding.
enum cell_kind {
    CELL_ABSENT,
    CELL_TEXT,
    CELL_AMOUNT, // value / divisor
    CELL_CHANGE, // the same, with its sign
    CELL_COUNT,  // unsigned
    CELL_ID,     // unsigned, without separators
    CELL_ADDRESS,
    CELL_SHARE,        // a fraction, shown as a percentage
    CELL_SHARE_CHANGE, // the same, with its sign
    CELL_BAR,          // a fraction, drawn
    CELL_SECONDS,      // shown in the unit that suits it
    CELL_SECONDS_CHANGE,
    CELL_FLAG,
    CELL_ALIASES,
};

struct cell {
    enum cell_kind kind;
    enum style style;
    union {
        struct str text;
        struct {
            int64_t value, divisor;
        };
        uint64_t count;
        double real;
        const struct symbol *symbol; // or null
    };
};

// These set one field at a time: GCC builds a literal with a union on the stack, and the copy from there stalls.

// An empty text is absent, and so is an amount of INT64_MIN.
static inline struct cell cell_text(struct str text)
{
    struct cell cell;
    cell.kind = text.size ? CELL_TEXT : CELL_ABSENT;
    cell.style = STYLE_PLAIN;
    cell.text.at = text.at;
    cell.text.size = text.size;
    return cell;
}

static inline struct cell cell_amount(int64_t value, int64_t divisor)
{
    struct cell cell;
    cell.kind = value == INT64_MIN ? CELL_ABSENT : CELL_AMOUNT;
    cell.style = STYLE_PLAIN;
    cell.value = value;
    cell.divisor = divisor;
    return cell;
}

// For CELL_COUNT, CELL_ID, CELL_ADDRESS and CELL_FLAG.
static inline struct cell cell_unsigned(enum cell_kind kind, uint64_t count)
{
    struct cell cell = cell_amount((int64_t)count, 1);
    cell.kind = kind;
    return cell;
}

static inline struct cell cell_real(enum cell_kind kind, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return cell_unsigned(kind, bits);
}

// For the shares and the bar. Absent if there is no whole.
static inline struct cell cell_ratio(enum cell_kind kind, int64_t part, int64_t whole)
{
    return cell_real(whole && part != INT64_MIN ? kind : CELL_ABSENT, whole ? (double)part / (double)whole : 0);
}

void cell_write_for_people(struct cell cell, struct out *out);
void cell_write_json(struct cell cell, struct out *out);
void cell_write_csv(struct cell cell, struct out *out);

enum { NUMBER_BYTES = 47, BAR_COLUMNS = 10 };

// Writes a number for people so that it ends at `end`, and gives its start. `aligned` pads units to one width.
char *cell_put_number(const struct cell *cell, bool aligned, char *end);

// A cell as people read it, for a sentence. Not for text cells.
struct cell_words {
    char text[NUMBER_BYTES + 1];
};
struct cell_words cell_words(struct cell cell);
