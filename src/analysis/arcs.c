#include "analysis/arcs.h"

uint32_t *edges_by_caller(const struct view *view)
{
    uint32_t *starts = NEW(uint32_t, view->rows.count + 1);
    vec_each (edge, &view->edges)
        starts[edge->caller + 1]++;
    for (size_t i = 0; i < view->rows.count; i++)
        starts[i + 1] += starts[i];
    return starts;
}

struct callers edges_by_callee(const struct view *view)
{
    struct callers callers = {NEW(uint32_t, view->rows.count + 2), NEW(uint32_t, view->edges.count)};
    vec_each (edge, &view->edges)
        callers.starts[edge->callee + 2]++;
    for (size_t i = 0; i < view->rows.count; i++)
        callers.starts[i + 2] += callers.starts[i + 1];
    for (size_t i = 0; i < view->edges.count; i++)
        callers.list[callers.starts[view->edges.at[i].callee + 1]++] = i;
    return callers;
}

void callers_free(struct callers *callers)
{
    free(callers->starts);
    free(callers->list);
}

// `known` has, by site, its row plus one.
static inline uint32_t row_of_site(struct grouping *grouping, uint32_t *known, uint32_t site)
{
    if (site == NONE)
        return NONE;
    const struct frame_run *run = &grouping->view->names->sites[site];
    if (!known[site] && run->count)
        known[site] = grouping_frame(grouping, site, run->first) + 1;
    return known[site] - 1;
}

// The indexes of the arcs, on the heap, by the row of their caller. Those without a caller come first.
static uint32_t *sort_arcs(struct grouping *grouping, uint32_t *known, size_t most_rows)
{
    const struct profile *profile = grouping->view->profile;
    AUTO_FREE uint32_t *places = NEW(uint32_t, most_rows + 2);
    vec_each (arc, &profile->arcs)
        places[row_of_site(grouping, known, arc->caller) + 2]++;
    for (size_t i = 1; i < most_rows + 2; i++)
        places[i] += places[i - 1];
    uint32_t *order = NEW(uint32_t, profile->arcs.count + LOOK_AHEAD);
    vec_each (arc, &profile->arcs)
        order[places[row_of_site(grouping, known, arc->caller) + 1]++] = arc - profile->arcs.at;
    return order;
}

static void merge_arcs(struct grouping *grouping)
{
    struct view *view = grouping->view;
    const struct profile *profile = view->profile;
    size_t most_rows = view->rows.count + profile->sites.count;
    AUTO_FREE uint32_t *known = NEW(uint32_t, profile->sites.count);
    AUTO_FREE uint32_t *order = sort_arcs(grouping, known, most_rows);
    AUTO_FREE struct callee {
        int64_t calls;
        uint32_t edge; // the latest into it, plus one
        bool is_called;
    } *callees = NEW(struct callee, most_rows);
    view->edges.at = NEW(struct edge, profile->arcs.count);
    view->edges.capacity = profile->arcs.count;
    size_t earlier_edges = 0; // those of other callers
    for (size_t i = 0; i < profile->arcs.count; i++) {
        uint32_t coming = known[profile->arcs.at[order[i + LOOK_AHEAD]].callee];
        __builtin_prefetch(&callees[MAX(coming, 1) - 1]);
        const struct arc *arc = &profile->arcs.at[order[i]];
        uint32_t caller = row_of_site(grouping, known, arc->caller), row = row_of_site(grouping, known, arc->callee);
        if (row == NONE)
            continue;
        struct callee *callee = &callees[row];
        callee->calls += arc->calls;
        callee->is_called = true;
        if (caller == NONE)
            continue;
        if (view->edges.count && vec_last(&view->edges)->caller != caller)
            earlier_edges = view->edges.count;
        if (callee->edge <= earlier_edges)
            callee->edge = ++view->edges.count;
        struct edge *edge = &view->edges.at[callee->edge - 1];
        edge->caller = caller;
        edge->callee = row;
        edge->calls += arc->calls;
        edge->total += value_at(&view->metric->arc_cost, order[i]);
        edge->is_uncertain |= arc->is_uncertain;
    }
    for (size_t i = 0; i < view->rows.count; i++)
        view->rows.at[i].calls = callees[i].is_called ? callees[i].calls : ABSENT;
}

// Tarjan's algorithm, without recursion. It finishes the components callees first, which is the order to sum them in.
struct propagation {
    struct view *view;
    uint32_t *starts;
    struct vertex {
        uint32_t low;       // 0 until visited
        uint32_t component; // its first row plus one; 0 until finished
        double per_call;    // what one call from outside the component costs
    } *vertices;
    VEC(struct visit { uint32_t row, edge, number; }) path;
    vec_u32 open;
    uint32_t visited, cycles;
};

static int64_t rounded(double value)
{
    return (int64_t)MAX(-9e18, MIN(9e18, value + (value < 0 ? -0.5 : 0.5)));
}

static void finish_component(struct propagation *work, const uint32_t *members, size_t count)
{
    struct view *view = work->view;
    bool has_costs = view->profile->knows & KNOWS_ARC_COSTS;
    uint32_t component = members[0] + 1;
    for (size_t i = 0; i < count; i++)
        work->vertices[members[i]].component = component;
    work->cycles += count > 1;
    double cost = 0;
    int64_t calls_from_outside = 0;
    for (size_t i = 0; i < count; i++) {
        struct row *row = &view->rows.at[members[i]];
        row->cycle = count > 1 ? work->cycles : 0;
        row->total = row->self;
        calls_from_outside += row->calls == ABSENT ? 0 : row->calls;
        for (size_t j = work->starts[members[i]]; j < work->starts[members[i] + 1]; j++) {
            struct edge *edge = &view->edges.at[j];
            const struct vertex *callee = &work->vertices[edge->callee];
            bool is_inside = callee->component == component;
            if (!has_costs)
                edge->total = is_inside ? ABSENT : rounded(callee->per_call * (double)edge->calls);
            calls_from_outside -= is_inside ? edge->calls : 0;
            row->total += is_inside ? 0 : edge->total;
        }
        cost += (double)row->total;
    }
    for (size_t i = 0; i < count && calls_from_outside > 0; i++)
        work->vertices[members[i]].per_call = cost / (double)calls_from_outside;
}

static void enter(struct propagation *work, uint32_t row)
{
    work->vertices[row].low = ++work->visited;
    vec_push(&work->path, (struct visit){row, work->starts[row], work->visited});
    vec_push(&work->open, row);
    __builtin_prefetch(&work->view->rows.at[row].self);
    for (size_t i = work->starts[row]; i < work->starts[row + 1]; i++) {
        __builtin_prefetch(&work->vertices[work->view->edges.at[i].callee]);
        __builtin_prefetch(&work->starts[work->view->edges.at[i].callee]);
    }
}

static void search_from(struct propagation *work, uint32_t root)
{
    for (enter(work, root); work->path.count;) {
        struct visit *visit = vec_last(&work->path);
        struct vertex *vertex = &work->vertices[visit->row];
        if (visit->edge < work->starts[visit->row + 1]) {
            uint32_t callee = work->view->edges.at[visit->edge].callee;
            if (!work->vertices[callee].low) {
                enter(work, callee); // the edge is looked at again on the way back
                continue;
            }
            if (!work->vertices[callee].component)
                vertex->low = MIN(vertex->low, work->vertices[callee].low);
            visit->edge++;
            continue;
        }
        if (vertex->low == visit->number) {
            size_t end = work->open.count;
            while (work->open.at[--work->open.count] != visit->row) {
            }
            finish_component(work, work->open.at + work->open.count, end - work->open.count);
        }
        work->path.count--;
    }
}

// With measured costs, a member of a cycle has at most its own cost and that of its calls, which is exact unless it was
// on the stack twice; and at most the cost of the whole cycle.
static void bound_cycle_totals(struct grouping *grouping, uint32_t cycles)
{
    struct view *view = grouping->view;
    AUTO_FREE int64_t *cycle_costs = NEW(int64_t, cycles + 1);
    vec_each (row, &view->rows)
        cycle_costs[row->cycle] += row->total;
    vec_each (edge, &view->edges) {
        struct row *caller = &view->rows.at[edge->caller];
        if (caller->cycle && caller->cycle == view->rows.at[edge->callee].cycle && edge->caller != edge->callee)
            caller->total = MIN(caller->total + edge->total, cycle_costs[caller->cycle]);
    }
    if (view->selection.by != BY_FUNCTION)
        return;
    AUTO_FREE uint32_t *known = NEW(uint32_t, view->profile->sites.count);
    vec_each (recursion, &view->profile->recursions) {
        uint32_t outer = row_of_site(grouping, known, recursion->outer);
        uint32_t index = row_of_site(grouping, known, recursion->inner);
        struct row *inner = &view->rows.at[index];
        if (inner->cycle)
            inner->total = MAX(inner->self, MIN(inner->total, view->rows.at[outer].total - view->rows.at[outer].self));
    }
}

void arcs_gather(struct grouping *grouping)
{
    struct view *view = grouping->view;
    merge_arcs(grouping);
    AUTO_FREE uint32_t *starts = edges_by_caller(view);
    AUTO_FREE struct vertex *vertices = NEW(struct vertex, view->rows.count);
    struct propagation work = {view, starts, vertices};
    for (size_t i = 0; i < view->rows.count; i++)
        if (!vertices[i].low)
            search_from(&work, i);
    vec_free(&work.path);
    vec_free(&work.open);
    bool has_costs = view->profile->knows & KNOWS_ARC_COSTS;
    if (has_costs && work.cycles)
        bound_cycle_totals(grouping, work.cycles);
    if (!has_costs || work.cycles)
        view->estimated |= view->shows & SHOWS_TOTAL;
}
