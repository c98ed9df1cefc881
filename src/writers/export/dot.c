// A call graph for Graphviz: the costliest functions, coloured by their totals, and the edges between them.
#include "writers/export/export.h"
#include "writers/picture.h"
#include "writers/view_sheet.h"

#include <math.h>

enum {
    NAME_WIDTH = 48,
    SMALLEST_NODE = 200,  // when pruning, a function below this part of the whole is left out
    SMALLEST_EDGE = 1000, // likewise
};

struct graph {
    const struct view *view;
    bool is_pruned;
    bool has_costs; // else calls decide
    int64_t whole;
    uint32_t *node_of_row; // from 1; 0 if it is left out
};

// Graphviz reads backslashes and HTML entities in a label.
static void write_text(struct str text, size_t width, struct out *out)
{
    SCOPED(out_free) struct out fitted = {};
    name_write_fitted(text, width, &fitted);
    for (size_t i = 0; i < fitted.size; i++) {
        char c = fitted.buffer[i];
        if (c == '"' || c == '\\')
            out_byte(out, '\\');
        out_str(out, c == '&' ? STR("&amp;") : c == '<' ? STR("&lt;") : (struct str){&c, 1});
    }
}

static double share_of(const struct graph *graph, int64_t total, int64_t calls)
{
    int64_t weight = graph->has_costs ? total : calls;
    return weight > 0 && graph->whole > 0 ? fmin((double)weight / (double)graph->whole, 1) : 0;
}

// From a neutral colour through amber to red.
static void write_color(const char *attribute, double share, const uint8_t stops[3][3], struct out *out)
{
    double place = 2 * sqrt(share);
    size_t from = place >= 1;
    out_printf(out, ", %s=\"#", attribute);
    for (size_t i = 0; i < 3; i++)
        out_hex(out, lround(stops[from][i] + (place - (double)from) * (stops[from + 1][i] - stops[from][i])), 2);
    out_byte(out, '"');
}

static const uint8_t fill_colors[3][3] = {{0xf4, 0xf3, 0xf1}, {0xfd, 0xd9, 0x8e}, {0xf5, 0x8a, 0x6b}};
static const uint8_t line_colors[3][3] = {{0xa8, 0xa5, 0xa0}, {0xd0, 0x8c, 0x1c}, {0xc2, 0x36, 0x16}};

static void write_cost(const struct view *view, const char *label, int64_t cost, struct out *out)
{
    out_printf(out, "%s%s", label, cell_words(view_cost_cell(view, cost)).text);
    if (view->total)
        out_printf(out, " (%s)", cell_words(cell_ratio(CELL_SHARE, cost, view->total)).text);
}

static void write_calls(int64_t calls, struct out *out)
{
    out_printf(out, "%s call%s", cell_words(cell_unsigned(CELL_COUNT, calls)).text, PLURAL(calls));
}

static void write_node(const struct graph *graph, const struct row *row, uint32_t node, struct out *out)
{
    const struct view *view = graph->view;
    double share = share_of(graph, row->total, row->calls);
    out_printf(out, "  n%" PRIu32 " [label=\"", node);
    write_text(row->name, NAME_WIDTH, out);
    if (view->shows & SHOWS_TOTAL && row->total != ABSENT)
        write_cost(view, "\\ntotal ", row->total, out);
    if (view->shows & SHOWS_SELF && row->self != ABSENT)
        write_cost(view, "\\nself ", row->self, out);
    if (view->shows & SHOWS_CALLS && row->calls > 0) {
        out_cstr(out, "\\n");
        write_calls(row->calls, out);
    }
    out_cstr(out, "\", tooltip=\"");
    write_text(row->name, 1000, out);
    out_printf(out, "\", fontsize=%ld", 11 + lround(14 * sqrt(share_of(graph, row->self, row->calls))));
    write_color("fillcolor", share, fill_colors, out);
    write_color("color", share, line_colors, out);
    out_cstr(out, "];\n");
}

static void write_edge(const struct graph *graph, const struct edge *edge, struct out *out)
{
    const struct view *view = graph->view;
    uint32_t caller = graph->node_of_row[edge->caller], callee = graph->node_of_row[edge->callee];
    bool has_total = graph->has_costs && edge->total != ABSENT;
    double share = share_of(graph, edge->total, edge->calls);
    if (!caller || !callee || (graph->is_pruned && has_total && caller != callee && share * SMALLEST_EDGE < 1))
        return;
    out_printf(out, "  n%" PRIu32 " -> n%" PRIu32 " [label=\" ", caller, callee);
    if (has_total)
        write_cost(view, "", edge->total, out);
    if (view->shows & SHOWS_EDGE_CALLS) {
        out_cstr(out, has_total ? "\\n " : "");
        write_calls(edge->calls, out);
    }
    out_cstr(out, "\", penwidth=");
    out_rounded(out, 1 + 4 * share, 1);
    out_printf(out, ", weight=%ld%s", 1 + lround(100 * share), edge->is_uncertain ? ", style=dashed" : "");
    write_color("color", share, line_colors, out);
    out_cstr(out, "];\n");
}

static void write_caption(const struct view *view, size_t shown, struct out *out)
{
    out_cstr(out, "  label=\"");
    write_text(view_title(view), 100, out);
    out_cstr(out, "\\n");
    if (view->shows & SHOWS_SELF) {
        write_text(view->metric->name, NAME_WIDTH, out);
        out_printf(out, ": %s; ", cell_words(view_cost_cell(view, view->total)).text);
    }
    out_printf(out, "%zu of %zu shown%s\";\n}\n", shown, view->rows.count,
               view->estimated & SHOWS_TOTAL ? "; totals are estimated from call counts" : "");
}

static struct error *write_dot(const struct export_job *job, struct out *out)
{
    const struct view *view = job->view;
    AUTO_FREE uint32_t *node_of_row = NEW(uint32_t, view->rows.count);
    bool has_costs = view->shows & SHOWS_TOTAL && (view->total > 0 || !(view->shows & SHOWS_CALLS));
    struct graph graph = {view, job->most_nodes && view->rows.count > job->most_nodes, has_costs, view->total,
                          node_of_row};
    AUTO_FREE uint32_t *order = view_order(view, has_costs ? SORT_TOTAL : SORT_CALLS);
    if (!has_costs && view->rows.count)
        graph.whole = view->rows.at[order[0]].calls;
    out_cstr(out, "digraph profile {\n"
                  "  graph [fontname=Helvetica, fontsize=14, labelloc=t, nodesep=0.2, ranksep=0.3];\n"
                  "  node [fontname=Helvetica, shape=box, style=\"filled,rounded\"];\n"
                  "  edge [fontname=Helvetica, fontsize=10, fontcolor=\"#555555\"];\n");
    size_t shown = 0;
    for (; shown < (graph.is_pruned ? job->most_nodes : view->rows.count); shown++) {
        const struct row *row = &view->rows.at[order[shown]];
        if (graph.is_pruned && has_costs && shown && share_of(&graph, row->total, 0) * SMALLEST_NODE < 1)
            break;
        node_of_row[order[shown]] = shown + 1;
        write_node(&graph, row, shown + 1, out);
    }
    vec_each (edge, &view->edges)
        write_edge(&graph, edge, out);
    write_caption(view, shown, out);
    return nullptr;
}

const struct export_format dot_export = {
    .name = "dot",
    .what = "a call graph",
    .suffixes = {".dot", ".gv"},
    .needs = SHOWS_EDGES,
    .selection = {.wants_edges = true},
    .write = write_dot,
};
