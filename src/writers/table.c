// Tables as JSON, CSV and Markdown.
#include "writers/table.h"

#include "base/json.h"

enum { ROWS_PER_TASK = 1024 };

static bool column_is_used(const struct table *table, unsigned column)
{
    struct cell cells[MOST_COLUMNS];
    cells[column] = table->widest ? table->widest[column] : (struct cell){};
    for (size_t row = 0; !table->widest && row < table->row_count && !cells[column].kind; row++)
        (table->fill_unsorted ? table->fill_unsorted : table->fill)(table->context, row, cells);
    return cells[column].kind;
}

struct columns table_columns(const struct table *table, bool for_people, bool on_terminal)
{
    struct columns columns = {};
    for (unsigned i = 0; i < MOST_COLUMNS; i++) {
        const struct column *column = &table->columns[i];
        if (for_people ? column->title && (on_terminal || !(column->flags & COLUMN_TERMINAL)) &&
                             (!(column->flags & COLUMN_SPARSE) || column_is_used(table, i))
                       : column->key != nullptr)
            columns.at[columns.count++] = i;
    }
    return columns;
}

struct rendering {
    const struct table *table;
    struct columns columns;
};

static void write_json_rows(void *context, size_t start, size_t end, struct out *out)
{
    const struct rendering *rendering = context;
    struct cell cells[MOST_COLUMNS];
    for (size_t row = start; row < end; row++) {
        table_fill(rendering->table, &rendering->columns, row, cells);
        out_str(out, row ? STR(",\n  {") : STR("\n  {"));
        bool is_first = true;
        for (unsigned i = 0; i < rendering->columns.count; i++) {
            const struct column *column = &rendering->table->columns[rendering->columns.at[i]];
            const struct cell *cell = &cells[rendering->columns.at[i]];
            if (!cell->kind && column->flags & COLUMN_SPARSE)
                continue;
            out_str(out, is_first ? STR("\"") : STR(", \""));
            out_cstr(out, column->key);
            out_cstr(out, "\": ");
            cell_write_json(*cell, out);
            is_first = false;
        }
        out_byte(out, '}');
    }
}

static void write_csv_rows(void *context, size_t start, size_t end, struct out *out)
{
    const struct rendering *rendering = context;
    struct cell cells[MOST_COLUMNS];
    for (size_t row = start; row < end; row++) {
        table_fill(rendering->table, &rendering->columns, row, cells);
        for (unsigned i = 0; i < rendering->columns.count; i++) {
            cell_write_csv(cells[rendering->columns.at[i]], out);
            out_byte(out, i + 1 < rendering->columns.count ? ',' : '\n');
        }
    }
}

void markdown_write_text(struct str text, struct out *out)
{
    size_t done = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.at[i] && strchr("\\`*_[]<>|~&$@", text.at[i])) {
            out_safe(out, str_drop(str_take(text, i), done));
            out_byte(out, '\\');
            done = i;
        }
    }
    out_safe(out, str_drop(text, done));
}

// In a code span nothing is a link or a mention. Only the table's own bar needs escaping there.
static void write_markdown_name(struct str name, struct out *out)
{
    if (str_find_byte(name, '`') != NOT_FOUND || str_find_byte(name, '\\') != NOT_FOUND) {
        markdown_write_text(name, out);
        return;
    }
    out_byte(out, '`');
    for (size_t bar; (bar = str_find_byte(name, '|')) != NOT_FOUND; name = str_drop(name, bar + 1)) {
        out_safe(out, str_take(name, bar));
        out_cstr(out, "\\|");
    }
    out_safe(out, name);
    out_byte(out, '`');
}

static void write_markdown_rows(void *context, size_t start, size_t end, struct out *out)
{
    const struct rendering *rendering = context;
    const struct table *table = rendering->table;
    struct cell cells[MOST_COLUMNS];
    SCOPED(out_free) struct out indent = {};
    for (size_t row = start; row < end; row++) {
        table_fill(table, &rendering->columns, row, cells);
        for (unsigned i = 0; i < rendering->columns.count; i++) {
            const struct cell *cell = &cells[rendering->columns.at[i]];
            bool is_name = table->columns[rendering->columns.at[i]].flags & COLUMN_NAME;
            out_cstr(out, i ? " | " : "| ");
            indent.size = 0;
            if (is_name && table->indent)
                table->indent(table->context, row, &indent);
            for (size_t j = 0; j < indent.size; j++)
                out_str(out, indent.buffer[j] == ' ' ? STR("&nbsp;") : (struct str){&indent.buffer[j], 1});
            if (cell->kind != CELL_TEXT)
                cell_write_for_people(*cell, out);
            else
                (is_name ? write_markdown_name : markdown_write_text)(cell->text, out);
        }
        out_cstr(out, " |\n");
    }
}

static void write_header(const struct rendering *rendering, enum format format, struct out *out)
{
    const struct columns *columns = &rendering->columns;
    for (unsigned i = 0; i < columns->count; i++) {
        const struct column *column = &rendering->table->columns[columns->at[i]];
        if (format == FORMAT_CSV) {
            out_printf(out, "%s%c", column->key, i + 1 < columns->count ? ',' : '\n');
        } else {
            out_cstr(out, "| ");
            markdown_write_text(str_of(column->title), out);
            out_cstr(out, i + 1 < columns->count ? " " : " |\n");
        }
    }
    for (unsigned i = 0; format == FORMAT_MARKDOWN && i < columns->count; i++)
        out_printf(out, "|%s%s",
                   rendering->table->columns[columns->at[i]].flags & (COLUMN_LEFT | COLUMN_NAME) ? ":--" : "--:",
                   i + 1 < columns->count ? "" : "|\n");
}

void table_write(const struct table *table, enum format format, struct out *out)
{
    if (format == FORMAT_TEXT) {
        table_write_text(table, out);
        return;
    }
    struct rendering rendering = {table, table_columns(table, format == FORMAT_MARKDOWN, false)};
    if (format == FORMAT_JSON) {
        out_byte(out, '[');
        out_parallel(out, table->row_count, ROWS_PER_TASK, write_json_rows, &rendering);
        out_byte(out, ']');
    } else {
        write_header(&rendering, format, out);
        out_parallel(out, table->row_count, ROWS_PER_TASK, format == FORMAT_CSV ? write_csv_rows : write_markdown_rows,
                     &rendering);
    }
}
