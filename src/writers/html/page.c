#include "writers/html/page.h"

#include "base/json.h"
#include "writers/assets.h"
#include "writers/encode.h"
#include "writers/picture.h"

enum {
    MOST_PLAIN_BYTES = 1 << 20, // larger data is compressed
    FEWEST_ITEMS = 1000,
};

struct out *page_item(struct page *page, enum page_list list)
{
    struct out *out = &page->lists[list];
    out_cstr(out, out->size ? ",\n" : "");
    return out;
}

void page_text(struct page *page, enum page_list list, const char *format, ...)
{
    AUTO_FREE char *text = nullptr;
    FORMAT_INTO(text, format);
    json_string(page_item(page, list), str_trim(str_of(text)));
}

void page_pair(struct page *page, enum page_list list, const char *label, const char *format, ...)
{
    AUTO_FREE char *text = nullptr;
    FORMAT_INTO(text, format);
    struct out *out = page_item(page, list);
    out_byte(out, '[');
    json_string(out, str_of(label));
    out_byte(out, ',');
    json_string(out, str_of(text));
    out_byte(out, ']');
}

void page_meter(struct page *page, struct str name, uint64_t used, uint64_t size)
{
    struct out *out = page_item(page, PAGE_METERS);
    out_byte(out, '[');
    json_string(out, name);
    out_printf(out, ",%" PRIu64 ",%" PRIu64 "]", used, size);
}

void page_notes(struct page *page, const struct sheet *sheet)
{
    for (size_t i = 1; i < sheet->headings.count; i++)
        page_text(page, PAGE_NOTES, "%s", sheet->headings.at[i]);
    vec_each (note, &sheet->notes)
        if (!str_starts(str_of(*note), "Unnamed: none")) // a tile says that
            page_text(page, PAGE_NOTES, "%s", *note);
}

size_t page_row_count(struct page *page, size_t count)
{
    if (count > page->most_items)
        page_text(page, PAGE_NOTES, "The page has the largest %s of %s rows. The rest stay in every total.",
                  cell_words(cell_unsigned(CELL_COUNT, page->most_items)).text,
                  cell_words(cell_unsigned(CELL_COUNT, count)).text);
    return MIN(count, page->most_items);
}

static const char *kind_name(enum cell_kind kind)
{
    static const char *const names[] = {
        [CELL_AMOUNT] = "amount", [CELL_CHANGE] = "change", [CELL_COUNT] = "count",
        [CELL_ID] = "id",         [CELL_SHARE] = "share",   [CELL_SHARE_CHANGE] = "share-change",
    };
    return kind < COUNT_OF(names) && names[kind] ? names[kind] : "text";
}

// A column's values so far, each after a comma.
struct column_values {
    struct out json;
    enum cell_kind kind;
    size_t count; // absent ones are written only once a value follows
};

static void add_value(struct column_values *column, size_t row, struct cell cell, struct out *scratch)
{
    if (cell.kind == CELL_ALIASES) {
        scratch->size = 0;
        cell_write_for_people(cell, scratch);
        cell = cell_text(out_text(scratch));
    }
    if (cell.kind == CELL_ABSENT)
        return;
    for (; column->count++ < row;)
        out_cstr(&column->json, ",null");
    out_byte(&column->json, ',');
    cell_write_json(cell, &column->json);
    column->kind = cell.kind;
}

static void write_column(const struct column *column, const struct column_values *values, size_t rows, struct out *out)
{
    out_cstr(out, "\n{\"key\": ");
    json_string(out, str_of(column->key));
    json_key(out, "title");
    json_string(out, str_of(column->title));
    out_printf(out, ", \"kind\": \"%s\", \"isDetail\": %s, \"values\": [", kind_name(values->kind),
               !column->title || column->flags & COLUMN_SPARSE ? "true" : "false");
    out_str(out, str_drop(out_text(&values->json), 1));
    for (size_t row = values->count; row < rows; row++)
        out_cstr(out, ",null");
    out_cstr(out, "]}");
}

void page_table(struct page *page, enum page_list list, const char *key, struct str title, const struct table *table)
{
    struct columns columns = table_columns(table, false, false);
    struct column_values values[MOST_COLUMNS] = {};
    struct cell cells[MOST_COLUMNS];
    SCOPED(out_free) struct out scratch = {};
    for (size_t row = 0; row < table->row_count; row++) {
        table_fill(table, &columns, row, cells);
        for (unsigned i = 0; i < columns.count; i++)
            add_value(&values[i], row, cells[columns.at[i]], &scratch);
    }
    struct out *out = page_item(page, list);
    out_printf(out, "{\"key\": \"%s\", \"count\": %zu, \"title\": ", key, table->row_count);
    json_string(out, title);
    out_cstr(out, ", \"columns\": [");
    for (unsigned i = 0, written = 0; i < columns.count; i++) {
        if (values[i].count) {
            out_cstr(out, written++ ? "," : "");
            write_column(&table->columns[columns.at[i]], &values[i], table->row_count, out);
        }
        out_free(&values[i].json);
    }
    out_cstr(out, "]}");
}

struct drawn {
    uint32_t branch, depth;
};

enum box_field { BOX_ROW, BOX_DEPTH, BOX_CALLS, BOX_TOTAL, BOX_SELF, BOX_OLD, BOX_NEW, BOX_FIELD_COUNT };

static int64_t box_field(const struct page_graph *graph, struct drawn box, enum box_field field)
{
    const struct branch *branch = &graph->tree->branches.at[box.branch];
    switch (field) {
    case BOX_ROW:
        return box.branch ? (int32_t)graph->place_of_row[branch->row] : -1;
    case BOX_DEPTH:
        return box.depth;
    case BOX_CALLS:
        return branch->calls;
    case BOX_TOTAL:
        return branch->total;
    case BOX_SELF:
        return branch->self;
    default:
        return (field == BOX_OLD ? graph->old : graph->new)[box.branch];
    }
}

bool page_graph(struct page *page, const struct page_graph *graph)
{
    static const char *const keys[] = {"row", "depth", "calls", "total", "self", "old", "new"};
    const struct branch *branches = graph->tree->branches.at;
    if (branches[0].total <= 0)
        return false;
    SCOPED_VEC(struct drawn) boxes = {};
    vec_push(&boxes, (struct drawn){});
    int64_t least = tree_cutoff(graph->tree, page->most_items), shown = branches[0].self;
    for (struct walk walk = {}; tree_walk_drawn(graph->tree, least, &walk);) {
        walk.is_leaving = (int32_t)graph->place_of_row[branches[walk.branch].row] >= (int64_t)graph->place_count;
        if (!walk.is_leaving) {
            vec_push(&boxes, (struct drawn){walk.branch, walk.depth});
            shown += branches[walk.branch].self;
        }
    }
    struct out *out = page_item(page, PAGE_GRAPHS);
    out_printf(out, "{\"key\": \"%s\", \"title\": \"%s\", \"hint\": \"%s\"", graph->key, graph->title, graph->hint);
    for (enum box_field field = BOX_ROW; field < (graph->old ? BOX_FIELD_COUNT : BOX_OLD); field++) {
        if (field == BOX_CALLS && !graph->has_calls)
            continue;
        json_key(out, keys[field]);
        vec_each (box, &boxes) {
            out_byte(out, box->branch ? ',' : '[');
            out_fixed(out, box_field(graph, *box, field), field >= BOX_TOTAL ? page->divisor : 1);
        }
        out_byte(out, ']');
    }
    out_byte(out, '}');
    return shown != branches[0].total;
}

static void write_data(const struct page_plan *plan, size_t most_items, struct out *out)
{
    static const char *const keys[] = {"estimated", "stats",  "facts",  "records", "meters", "notes",
                                       "warnings",  "tables", "graphs", "sources", "edges"};
    static_assert(COUNT_OF(keys) == PAGE_LIST_COUNT, "every list has a key");
    struct page page = {most_items, plan->divisor};
    plan->fill(plan->context, &page);
    page_pair(&page, PAGE_FACTS, "Written by", "hotsym " HOTSYM_VERSION);
    vec_each (message, &plan->messages->list)
        page_text(&page, message->is_warning ? PAGE_WARNINGS : PAGE_NOTES, "%s", message->text);
    out_printf(out, "{\"kind\": \"%s\", \"title\": ", plan->kind);
    json_string(out, plan->title);
    out_printf(out, ", \"unit\": {\"seconds\": %.12g, \"name\": ", plan->seconds);
    json_string(out, plan->unit);
    out_cstr(out, "}, \"total\": ");
    out_fixed(out, plan->total, plan->divisor);
    for (size_t i = 0; i < PAGE_LIST_COUNT; i++) {
        out_printf(out, ",\n\"%s\": [", keys[i]);
        out_str(out, out_text(&page.lists[i]));
        out_byte(out, ']');
        out_free(&page.lists[i]);
    }
    out_byte(out, '}');
}

static void write_data_element(const struct page_plan *plan, struct out *out)
{
    SCOPED(out_free) struct out json = {}, packed = {};
    for (size_t most = LIMIT_PAGE_ITEMS;; most /= 2) {
        json.size = packed.size = 0;
        write_data(plan, most, &json);
        if (json.size > MOST_PLAIN_BYTES)
            out_gzip(&packed, out_text(&json));
        if (packed.size / 3 * 4 <= LIMIT_PAGE_BYTES || most < FEWEST_ITEMS)
            break;
    }
    out_printf(out, "<script id=\"data\" type=\"application/%s\">", packed.size ? "gzip" : "json");
    if (packed.size)
        out_base64(out, out_text(&packed));
    else
        out_str(out, out_text(&json));
    out_cstr(out, "</script>\n");
}

void page_write(const struct page_plan *plan, struct out *out)
{
    out_cstr(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                  "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
                  "<link rel=\"icon\" href=\"data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' "
                  "viewBox='0 0 24 24'%3E%3Cpath d='M3 4h18M3 10h10m6 0h2M3 16h6M3 22h1' stroke='%23e8601c' "
                  "stroke-width='4' stroke-linecap='round'/%3E%3C/svg%3E\">\n<title>");
    out_markup(out, plan->title);
    out_cstr(out, " · hotsym</title>\n<style>\n");
    out_str(out, page_style);
    out_cstr(out, "</style>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n");
    write_data_element(plan, out);
    out_cstr(out, "<script type=\"module\">\n");
    out_str(out, page_script);
    out_cstr(out, "</script>\n</html>\n");
}
