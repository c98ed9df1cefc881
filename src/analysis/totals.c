#include "analysis/totals.h"

#include "base/sort.h"

struct edge_sums {
    struct numbering pairs; // of caller and callee
    VEC(struct edge_sum {
        int64_t total, calls;
        uint32_t on_path;
    }) sums; // by pair
};

static uint32_t enter_edge(struct edge_sums *edges, uint32_t caller, const struct branch *branch)
{
    uint32_t index = numbering_add(&edges->pairs, pair_key(caller, branch->row));
    struct edge_sum *sum = vec_slot(&edges->sums, index);
    sum->calls += branch->calls;
    sum->total += sum->on_path++ ? 0 : branch->total;
    return index;
}

static void list_edges(const struct edge_sums *edges, struct view *view)
{
    AUTO_FREE struct keyed *order = NEW(struct keyed, edges->sums.count);
    for (size_t i = 0; i < edges->sums.count; i++)
        order[i] = (struct keyed){edges->pairs.keys.at[i], i};
    sort_keyed(order, edges->sums.count);
    for (size_t i = 0; i < edges->sums.count; i++) {
        const struct edge_sum *sum = &edges->sums.at[order[i].index];
        vec_push(&view->edges, (struct edge){order[i].key >> 32, (uint32_t)order[i].key, sum->total, sum->calls});
    }
}

void totals_sum(struct view *view)
{
    bool with_edges = view->shows & SHOWS_EDGES;
    if (view->selection.only_tree && !with_edges)
        return;
    const struct branch *branches = view->tree.branches.at;
    AUTO_FREE uint32_t *order = depth_first_order(branches, view->tree.branches.count, sizeof *branches);
    AUTO_FREE uint32_t *on_path = NEW(uint32_t, view->rows.count);
    struct edge_sums edges = {};
    SCOPED_VEC(struct step { uint32_t branch, row, edge; }) path = {};
    vec_push(&path, (struct step){0, NONE, NONE});
    for (size_t i = 1; i < view->tree.branches.count; i++) {
        const struct branch *branch = &branches[order[i]];
        prefetch_record(&branches[order[i + LOOK_AHEAD]]);
        for (const struct step *left; (left = vec_last(&path))->branch != branch->parent; path.count--) {
            on_path[left->row]--;
            if (left->edge != NONE)
                edges.sums.at[left->edge].on_path--;
        }
        view->rows.at[branch->row].total += on_path[branch->row]++ ? 0 : branch->total;
        uint32_t edge = with_edges && branch->parent ? enter_edge(&edges, vec_last(&path)->row, branch) : NONE;
        vec_push(&path, (struct step){order[i], branch->row, edge});
    }
    list_edges(&edges, view);
    numbering_free(&edges.pairs);
    vec_free(&edges.sums);
}
