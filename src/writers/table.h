// The one model of rows and columns, and its four renderings. A table holds no data: it asks for each row's cells.
#pragma once

#include "writers/cell.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };
#define FORMAT_NAMES "text|json|csv|markdown"

static inline bool format_is_for_people(enum format format)
{
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

enum column_flag {
    COLUMN_LEFT = 1 << 0,     // aligned left, as text is
    COLUMN_NAME = 1 << 1,     // in text it comes last, and is shortened to fit a terminal
    COLUMN_TERMINAL = 1 << 2, // only on a terminal that has room for it
    COLUMN_SPARSE = 1 << 3,   // JSON omits an absent cell instead of writing null; people see the column only if used
};

// Without a key, machines do not see the column; without a title, people do not.
struct column {
    const char *key, *title;
    unsigned flags;
};

enum { MOST_COLUMNS = 48 };

struct table {
    struct column columns[MOST_COLUMNS];
    size_t row_count;
    // Sets cells[i] for column i; they start absent. Any thread may call it, and more than once for a row.
    void (*fill)(const void *context, size_t row, struct cell *cells);
    // Optional: what goes before the name in text, such as the lines of a tree.
    void (*indent)(const void *context, size_t row, struct out *out);
    // Optional: a row's worth of cells that no row is wider than. It saves measuring every row.
    const struct cell *widest;
    const void *context;
    // Optional: the same rows in an order that is quicker to read, for measuring. Clear it if rows are cut off.
    void (*fill_unsorted)(const void *context, size_t row, struct cell *cells);
};

// The indexes of the columns that one audience sees.
struct columns {
    unsigned at[MOST_COLUMNS], count;
};

struct columns table_columns(const struct table *table, bool for_people, bool on_terminal);

static inline void table_fill(const struct table *table, const struct columns *columns, size_t row, struct cell *cells)
{
    for (unsigned i = 0; i < columns->count; i++)
        cells[columns->at[i]] = (struct cell){};
    table->fill(table->context, row, cells);
}

// JSON gives an array of objects.
void table_write(const struct table *table, enum format format, struct out *out);

// Text that Markdown shows as it is.
void markdown_write_text(struct str text, struct out *out);

// The renderer behind FORMAT_TEXT.
void table_write_text(const struct table *table, struct out *out);

// A name within `width` columns (0: any): template arguments go first, then the middle.
void name_write_fitted(struct str name, size_t width, struct out *out);
