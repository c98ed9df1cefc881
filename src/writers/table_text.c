// Tables as aligned text.
#include "base/parallel.h"
#include "writers/table.h"

enum { ROWS_PER_TASK = 1024, GAP = 2, MOST_TEXT_COLUMNS = 40, LEAST_NAME_COLUMNS = 24 };

struct layout {
    const struct table *table;
    struct columns columns;                    // with the name last
    size_t widths[MOST_WORKERS][MOST_COLUMNS]; // by each worker as it measures; then all in the first
};

static size_t cell_width(const struct cell *cell)
{
    char buffer[NUMBER_BYTES];
    char *end = buffer + sizeof buffer;
    if (cell->kind == CELL_TEXT)
        return MIN(safe_width(cell->text), MOST_TEXT_COLUMNS);
    if (cell->kind == CELL_BAR)
        return BAR_COLUMNS;
    return (size_t)(end - cell_put_number(cell, true, end));
}

// Neither is negative, and the bits of a double rise with it as those of an integer do.
static bool is_no_larger(const struct cell *cell, const struct cell *other)
{
    return cell->kind == other->kind && cell->kind != CELL_TEXT && cell->kind != CELL_ALIASES &&
           cell->kind != CELL_FLAG && cell->count <= other->count && other->count <= INT64_MAX &&
           cell->divisor == other->divisor;
}

// A smaller figure can take more room than a larger one.
static size_t least_width(enum cell_kind kind)
{
    return kind == CELL_SECONDS || kind == CELL_SECONDS_CHANGE ? strlen("1.23 ms")
           : kind == CELL_SHARE                                ? strlen("<0.1%")
                                                               : 0;
}

// `measured` holds, by column, the last cell that had to be written to learn its width.
static void measure_cells(const struct layout *layout, const struct cell *cells, struct cell *measured, size_t *widths)
{
    for (unsigned i = 0; i < layout->columns.count; i++) {
        const struct cell *cell = &cells[layout->columns.at[i]];
        if (!cell->kind || layout->table->columns[layout->columns.at[i]].flags & COLUMN_NAME ||
            is_no_larger(cell, &measured[i]))
            continue;
        measured[i] = *cell;
        size_t width = cell_width(cell), least = least_width(cell->kind);
        if (MAX(width, least) > widths[i])
            widths[i] = MAX(width, least);
    }
}

static void measure_rows(void *context, size_t start, size_t end, unsigned worker)
{
    struct layout *layout = context;
    struct cell cells[MOST_COLUMNS], measured[MOST_COLUMNS] = {};
    struct table table = *layout->table;
    table.fill = table.fill_unsorted ? table.fill_unsorted : table.fill;
    for (size_t row = start; row < end; row++) {
        table_fill(&table, &layout->columns, row, cells);
        measure_cells(layout, cells, measured, layout->widths[worker]);
    }
}

static void lay_out(struct layout *layout)
{
    const struct table *table = layout->table;
    struct columns *columns = &layout->columns;
    for (unsigned i = 0; i + 1 < columns->count; i++) {
        unsigned column = columns->at[i];
        if (table->columns[column].flags & COLUMN_NAME) {
            columns->at[i] = columns->at[i + 1];
            columns->at[i + 1] = column;
        }
    }
    if (table->widest)
        measure_cells(layout, table->widest, (struct cell[MOST_COLUMNS]){}, layout->widths[0]);
    else
        parallel_ranges(table->row_count, 4 * ROWS_PER_TASK, measure_rows, layout);
    for (unsigned i = 0; i < columns->count; i++) {
        size_t width = safe_width(str_of(table->columns[columns->at[i]].title));
        for (size_t worker = 0; worker < MOST_WORKERS; worker++)
            width = MAX(width, layout->widths[worker][i]);
        layout->widths[0][i] = width;
    }
}

// Blanks are owed until something follows them, so that no line ends in any.
struct line {
    struct out *out;
    size_t blanks, used;
};

static void pay_blanks(struct line *line, size_t more)
{
    out_repeat(line->out, ' ', line->blanks + more);
    line->used += line->blanks + more;
    line->blanks = 0;
}

static void write_name(const struct layout *layout, size_t row, const struct cell *cell, struct line *line)
{
    struct out *out = line->out;
    pay_blanks(line, 0);
    size_t before = out->size; // rows are written to memory, so nothing is flushed in between
    if (layout->table->indent)
        layout->table->indent(layout->table->context, row, out);
    size_t room = 0;
    if (out->columns) {
        size_t used = line->used + safe_width(str_drop(out_text(out), before));
        room = MAX(out->columns, used + LEAST_NAME_COLUMNS) - used;
    }
    if (cell->style)
        out_style(out, cell->style);
    name_write_fitted(cell->text, room, out);
}

static void write_cell(const struct cell *cell, size_t width, bool is_left, struct line *line)
{
    char buffer[NUMBER_BYTES];
    char *end = buffer + sizeof buffer, *start = cell_put_number(cell, true, end);
    size_t size = cell->kind == CELL_TEXT  ? safe_width(cell->text)
                  : cell->kind == CELL_BAR ? BAR_COLUMNS
                                           : (size_t)(end - start);
    size_t padding = width - MIN(width, size);
    pay_blanks(line, is_left ? 0 : padding);
    if (cell->style)
        out_style(line->out, cell->style);
    if (start == end)
        cell_write_for_people(*cell, line->out);
    else
        out_str(line->out, str_between(start, end));
    line->used += size;
    line->blanks = is_left ? padding : 0;
}

static void write_line(const struct layout *layout, size_t row, const struct cell *cells, bool is_header,
                       struct out *out)
{
    struct line line = {out};
    for (unsigned i = 0; i < layout->columns.count; i++, line.blanks += GAP) {
        const struct cell *cell = &cells[layout->columns.at[i]];
        unsigned flags = layout->table->columns[layout->columns.at[i]].flags;
        if (!cell->kind)
            line.blanks += layout->widths[0][i];
        else if (flags & COLUMN_NAME && !is_header)
            write_name(layout, row, cell, &line);
        else
            write_cell(cell, layout->widths[0][i], flags & (COLUMN_LEFT | COLUMN_NAME), &line);
        if (cell->kind && cell->style)
            out_style(out, STYLE_PLAIN);
    }
    out_byte(out, '\n');
}

static void write_rows(void *context, size_t start, size_t end, struct out *out)
{
    const struct layout *layout = context;
    struct cell cells[MOST_COLUMNS];
    for (size_t row = start; row < end; row++) {
        table_fill(layout->table, &layout->columns, row, cells);
        write_line(layout, row, cells, false, out);
    }
}

static size_t least_line_width(const struct layout *layout)
{
    size_t width = 0;
    for (unsigned i = 0; i < layout->columns.count; i++) {
        bool is_name = layout->table->columns[layout->columns.at[i]].flags & COLUMN_NAME;
        width += (i ? GAP : 0) + (is_name ? LEAST_NAME_COLUMNS : layout->widths[0][i]);
    }
    return width;
}

void table_write_text(const struct table *table, struct out *out)
{
    struct layout layout = {table, .columns = table_columns(table, true, out->columns)};
    lay_out(&layout);
    if (out->columns && least_line_width(&layout) > out->columns) { // the bars give way before the rows wrap
        layout = (struct layout){table, .columns = table_columns(table, true, false)};
        lay_out(&layout);
    }
    struct cell titles[MOST_COLUMNS];
    for (unsigned i = 0; i < MOST_COLUMNS; i++) {
        titles[i] = cell_text(str_of(table->columns[i].title));
        titles[i].style = STYLE_BOLD;
    }
    write_line(&layout, 0, titles, true, out);
    out_parallel(out, table->row_count, ROWS_PER_TASK, write_rows, &layout);
}
