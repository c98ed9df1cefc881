#include "analysis/estimate.h"

#include "analysis/arcs.h"

// A cost below 1/FINEST of the total, or this many calls up from its function, follows only the heaviest callers.
enum { FINEST = 20000, MOST_SPLITS = 64 };

struct estimate {
    const struct view *view;
    struct tree *tree;
    struct callers callers;
    struct state {
        uint32_t finished;    // its place in the order in which a depth-first search leaves the rows, from 1
        uint32_t main_branch; // at the end of its chain of heaviest callers
        uint32_t heaviest;    // of the edges into it; NONE if there is none
        double weight;        // of all those edges
    } *states;
    int64_t least;
    uint32_t suffix[MOST_SPLITS]; // the rows that have been climbed from
};

static void search_from(struct estimate *work, const uint32_t *starts, uint32_t *next_edge, uint32_t root,
                        vec_u32 *order)
{
    SCOPED_VEC(uint32_t) path = {};
    next_edge[root] = starts[root];
    for (vec_push(&path, root); path.count;) {
        uint32_t row = *vec_last(&path);
        if (next_edge[row] == starts[row + 1]) {
            work->states[row].finished = vec_push(order, path.at[--path.count]) + 1;
            continue;
        }
        uint32_t callee = work->view->edges.at[next_edge[row]++].callee;
        if (next_edge[callee] == NONE) {
            next_edge[callee] = starts[callee];
            vec_push(&path, callee);
        }
    }
}

// Callees first. The search starts from the rows that nothing calls, so that cycles are cut at their far end.
static vec_u32 finishing_order(struct estimate *work)
{
    size_t count = work->view->rows.count;
    AUTO_FREE uint32_t *starts = edges_by_caller(work->view), *next_edge = NEW(uint32_t, count);
    memset(next_edge, 0xff, count * sizeof *next_edge);
    vec_u32 order = {};
    for (int pass = 0; pass < 2; pass++)
        for (size_t row = 0; row < count; row++)
            if (next_edge[row] == NONE && (pass || work->callers.starts[row] == work->callers.starts[row + 1]))
                search_from(work, starts, next_edge, row, &order);
    return order;
}

// Negative for an edge that is left out.
static double edge_weight(const struct estimate *work, const struct edge *edge)
{
    if (work->states[edge->caller].finished <= work->states[edge->callee].finished)
        return -1;
    return (double)MAX(0, work->view->profile->knows & KNOWS_ARC_COSTS ? edge->total : edge->calls);
}

static void lay_main_branch(struct estimate *work, uint32_t row)
{
    const struct view *view = work->view;
    struct state *state = &work->states[row];
    double most = -1;
    state->heaviest = NONE;
    for (size_t i = work->callers.starts[row]; i < work->callers.starts[row + 1]; i++) {
        double weight = edge_weight(work, &view->edges.at[work->callers.list[i]]);
        state->weight += MAX(weight, 0);
        if (weight > most) {
            most = weight;
            state->heaviest = work->callers.list[i];
        }
    }
    uint32_t parent = state->heaviest == NONE ? 0 : work->states[view->edges.at[state->heaviest].caller].main_branch;
    state->main_branch = tree_child(work->tree, parent, row);
    work->tree->branches.at[state->main_branch].calls =
        view->rows.at[row].calls == ABSENT ? 0 : view->rows.at[row].calls;
}

static void share_out(struct estimate *work, uint32_t row, int64_t cost, size_t depth)
{
    const struct state *state = &work->states[row];
    if (cost < work->least || state->weight <= 0 || depth == MOST_SPLITS) {
        uint32_t branch = state->main_branch;
        while (depth)
            branch = tree_child(work->tree, branch, work->suffix[--depth]);
        work->tree->branches.at[branch].self += cost;
        return;
    }
    work->suffix[depth] = row;
    int64_t left = cost;
    double weight = 0;
    for (size_t i = work->callers.starts[row]; i < work->callers.starts[row + 1]; i++) {
        const struct edge *edge = &work->view->edges.at[work->callers.list[i]];
        if (work->callers.list[i] == state->heaviest || edge_weight(work, edge) <= 0)
            continue;
        weight += edge_weight(work, edge); // summed, so that many small shares do not all round to nothing
        int64_t part = MIN(left, (int64_t)MIN(9e18, (double)cost * weight / state->weight) - (cost - left));
        if (part > 0 && part >= work->least / 16) {
            share_out(work, edge->caller, part, depth + 1);
            left -= part;
        }
    }
    if (left)
        share_out(work, work->view->edges.at[state->heaviest].caller, left, depth + 1);
}

void tree_estimate(const struct view *view, struct tree *tree)
{
    AUTO_FREE struct state *states = NEW(struct state, view->rows.count);
    struct estimate work = {view, tree, edges_by_callee(view), states, .least = MAX(view->total / FINEST, 1)};
    tree_init(tree);
    vec_u32 order = finishing_order(&work);
    while (order.count)
        lay_main_branch(&work, order.at[--order.count]);
    vec_free(&order);
    for (size_t row = 0; row < view->rows.count; row++)
        if (view->rows.at[row].self)
            share_out(&work, row, view->rows.at[row].self, 0);
    tree_finish(tree);
    callers_free(&work.callers);
}
