#include "writers/graph.h"

#include "analysis/arcs.h"
#include "base/json.h"
#include "base/sort.h"

// A line of the text: the costliest caller stands next to its function, and so does the costliest callee.
struct entry {
    uint32_t edge;
    uint32_t row; // the one that a line of text names
    enum { ENTRY_BLANK, ENTRY_CALLER, ENTRY_ROW, ENTRY_CALLEE } kind;
};

struct graph {
    const struct view *view;
    uint32_t *ranks;
    VEC(struct entry) entries;
    VEC(struct keyed) edges; // being sorted
};

static uint64_t edge_key(const struct view *view, const struct edge *edge)
{
    return key_falling(view->shows & SHOWS_TOTAL && edge->total ? edge->total : edge->calls - INT64_MAX);
}

static void add_sorted_edges(struct graph *graph, int kind)
{
    sort_keyed(graph->edges.at, graph->edges.count);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct keyed *edge = &graph->edges.at[kind == ENTRY_CALLER ? graph->edges.count - 1 - i : i];
        vec_push(&graph->entries, (struct entry){edge->index, edge->extra, kind});
    }
    graph->edges.count = 0;
}

static void list_blocks(struct graph *graph, const uint32_t *order, size_t count)
{
    const struct view *view = graph->view;
    AUTO_FREE uint32_t *starts = edges_by_caller(view);
    SCOPED(callers_free) struct callers callers = edges_by_callee(view);
    for (size_t place = 0; place < count; place++) {
        uint32_t row = order[place], next = order[MIN(place + 2, count - 1)];
        __builtin_prefetch(callers.list + callers.starts[order[MIN(place + PREFETCH_STEP, count - 1)]]);
        for (size_t i = callers.starts[next]; i < callers.starts[next + 1]; i++)
            __builtin_prefetch(&view->edges.at[callers.list[i]]);
        if (starts[next] < view->edges.count)
            __builtin_prefetch(&view->edges.at[starts[next]]);
        vec_push(&graph->entries, (struct entry){0, row, ENTRY_BLANK});
        for (size_t i = callers.starts[row]; i < callers.starts[row + 1]; i++)
            vec_push(&graph->edges, (struct keyed){edge_key(view, &view->edges.at[callers.list[i]]), callers.list[i],
                                                   view->edges.at[callers.list[i]].caller});
        add_sorted_edges(graph, ENTRY_CALLER);
        vec_push(&graph->entries, (struct entry){0, row, ENTRY_ROW});
        for (size_t i = starts[row]; i < starts[row + 1]; i++)
            vec_push(&graph->edges, (struct keyed){edge_key(view, &view->edges.at[i]), i, view->edges.at[i].callee});
        add_sorted_edges(graph, ENTRY_CALLEE);
    }
}

// The edges whose caller is among the first `count` rows; for JSON their callee must be too.
static void list_edges(struct graph *graph, size_t count, bool both_ends)
{
    vec_each (edge, &graph->view->edges)
        if (graph->ranks[edge->caller] < count && (!both_ends || graph->ranks[edge->callee] < count))
            vec_push(&graph->edges, (struct keyed){edge_key(graph->view, edge), edge - graph->view->edges.at});
    add_sorted_edges(graph, ENTRY_CALLEE);
}

enum { CALLER_RANK, CALLEE_RANK, CALLER, CALLEE, SHARE, TOTAL_SHOWN, SELF_SHOWN, CALLS, TOTAL, UNCERTAIN, CYCLE, NAME };

static void fill_figures(const struct view *view, int64_t total, int64_t calls, struct cell *cells)
{
    cells[SHARE] = cell_ratio(CELL_SHARE, total, view->total);
    cells[TOTAL_SHOWN] = view_cost_cell(view, total);
    cells[CALLS] = cell_amount(calls, 1);
}

static void fill_edge(const void *context, size_t index, struct cell *cells)
{
    const struct graph *graph = context;
    const struct view *view = graph->view;
    const struct edge *edge = &view->edges.at[graph->entries.at[index].edge];
    cells[CALLER_RANK] = cell_unsigned(CELL_ID, graph->ranks[edge->caller]);
    cells[CALLEE_RANK] = cell_unsigned(CELL_ID, graph->ranks[edge->callee]);
    cells[CALLER] = cell_text(view->rows.at[edge->caller].name);
    cells[CALLEE] = cell_text(view->rows.at[edge->callee].name);
    fill_figures(view, edge->total, edge->calls, cells);
    cells[TOTAL] = cell_amount(edge->total, view->metric->divisor);
    if (edge->is_uncertain)
        cells[UNCERTAIN] = cell_unsigned(CELL_FLAG, true);
}

PREFETCHER prefetch_entries(const struct graph *graph, size_t index)
{
    if (index + 2 * PREFETCH_STEP >= graph->entries.count)
        return;
    const struct view *view = graph->view;
    struct entry far = graph->entries.at[index + 2 * PREFETCH_STEP];
    prefetch_record(&view->rows.at[far.row]);
    if (view->edges.count)
        __builtin_prefetch(&view->edges.at[far.edge]);
    __builtin_prefetch(view->rows.at[graph->entries.at[index + PREFETCH_STEP].row].name.at);
}

static void fill_line(const void *context, size_t index, struct cell *cells)
{
    const struct graph *graph = context;
    const struct view *view = graph->view;
    prefetch_entries(graph, index);
    struct entry entry = graph->entries.at[index];
    if (entry.kind == ENTRY_ROW) {
        const struct row *row = &view->rows.at[entry.row];
        fill_figures(view, row->total, row->calls, cells);
        cells[SELF_SHOWN] = view_cost_cell(view, row->self);
        cells[CYCLE] = row->cycle ? cell_unsigned(CELL_ID, row->cycle) : (struct cell){};
        cells[NAME] = cell_text(row->name);
        cells[NAME].style = cells[SHARE].style = STYLE_BOLD;
    } else if (entry.kind != ENTRY_BLANK) {
        const struct edge *edge = &view->edges.at[entry.edge];
        cells[TOTAL_SHOWN] = view_cost_cell(view, edge->total);
        cells[CALLS] = cell_amount(view->shows & SHOWS_EDGE_CALLS ? edge->calls : ABSENT, 1);
        cells[NAME] = cell_text(view->rows.at[entry.row].name);
    }
}

static void indent_line(const void *context, size_t index, struct out *out)
{
    const struct graph *graph = context;
    struct entry entry = graph->entries.at[index];
    if (entry.kind == ENTRY_ROW)
        return;
    out_str(out, entry.kind == ENTRY_CALLER ? STR("  from ") : STR("    to "));
    if (graph->view->edges.at[entry.edge].is_uncertain)
        out_cstr(out, "(uncertain) ");
}

static struct table graph_table(const struct graph *graph, enum format format)
{
    unsigned shows = graph->view->shows;
    bool is_text = format == FORMAT_TEXT;
    struct table table = {.row_count = graph->entries.count, .fill = is_text ? fill_line : fill_edge, .context = graph};
    if (shows & SHOWS_TOTAL) {
        table.columns[SHARE].title = "Total %";
        table.columns[TOTAL_SHOWN].title = "Total";
        table.columns[TOTAL].key = "total";
        table.columns[SELF_SHOWN].title = is_text ? "Self" : nullptr;
    }
    if (shows & (is_text ? SHOWS_CALLS : SHOWS_EDGE_CALLS))
        table.columns[CALLS] = (struct column){"calls", "Calls"};
    if (is_text) {
        table.indent = indent_line;
        table.columns[CYCLE] = (struct column){nullptr, "Cycle", COLUMN_SPARSE};
        table.columns[NAME] = (struct column){nullptr, grain_title(graph->view->selection.by), COLUMN_NAME};
    } else {
        table.columns[format == FORMAT_JSON ? CALLER_RANK : CALLER] = (struct column){"caller", "Caller", COLUMN_NAME};
        table.columns[format == FORMAT_JSON ? CALLEE_RANK : CALLEE] = (struct column){"callee", "Callee", COLUMN_NAME};
        table.columns[UNCERTAIN] = (struct column){"uncertain", "Uncertain", COLUMN_SPARSE};
    }
    return table;
}

// No edge has a larger figure than the rows have.
static void fill_widest(const struct view *view, struct cell *cells)
{
    struct row most = {};
    vec_each (row, &view->rows)
        most = (struct row){.total = MAX(most.total, row->total),
                            .calls = MAX(most.calls, row->calls),
                            .cycle = MAX(most.cycle, row->cycle)};
    fill_figures(view, most.total, most.calls, cells);
    cells[SELF_SHOWN] = cells[TOTAL_SHOWN];
    cells[CYCLE] = most.cycle ? cell_unsigned(CELL_ID, most.cycle) : (struct cell){};
}

void graph_write(const struct view_rows *rows, size_t most_rows, enum format format, const struct messages *messages,
                 struct out *out)
{
    const struct view *view = rows->view;
    SCOPED(sheet_deinit) struct sheet sheet = {};
    view_describe(view, &sheet);
    struct table row_table = view_table(rows);
    sheet_limit(&sheet, &row_table, most_rows);
    AUTO_FREE uint32_t *ranks = order_ranks(rows->order, view->rows.count);
    struct graph graph = {view, .ranks = ranks};
    if (format == FORMAT_TEXT)
        list_blocks(&graph, rows->order, row_table.row_count);
    else
        list_edges(&graph, row_table.row_count, format == FORMAT_JSON);
    struct table table = graph_table(&graph, format);
    struct cell widest[MOST_COLUMNS] = {};
    if (format == FORMAT_TEXT) {
        fill_widest(view, widest);
        table.widest = widest;
    }
    sheet_begin(&sheet, format, messages, out);
    if (format == FORMAT_JSON) {
        json_key(out, "rows");
        table_write(&row_table, format, out);
        json_key(out, "edges");
    }
    table_write(&table, format, out);
    sheet_end(&sheet, format, out);
    vec_free(&graph.entries);
    vec_free(&graph.edges);
}
