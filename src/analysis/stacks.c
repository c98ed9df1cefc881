#include "analysis/stacks.h"

// Beside the marks of its frames, which it inherits, a node has these.
enum { NODE_KEPT = 1 << 6, NODE_LIVE = 1 << 7 /* it or a descendant has something to show */ };

// Where a path has led.
struct position {
    uint32_t branch;
    uint32_t function; // of its innermost frame that is not hidden; or NONE
};

struct gathering {
    struct grouping *grouping;
    struct view *view;
    const struct marks *marks;
    const struct paths *paths;
    uint8_t *states;
    int64_t *self_of_function;
    bool merges; // equal paths share a branch
};

static uint8_t site_marks(const struct gathering *work, uint32_t index)
{
    const struct site *site = &work->view->profile->sites.at[index];
    if (site->kind == SITE_THREAD)
        return work->marks->of_thread[site->address];
    struct frame_run run = work->view->names->sites[index];
    uint8_t marks = 0;
    for (uint32_t frame = run.first; frame < run.first + run.count; frame++)
        marks |= work->marks->of_function[work->view->names->frames.at[frame].function];
    return marks & ~MARK_HIDDEN;
}

static bool has_figures(const struct gathering *work, size_t node)
{
    const struct profile *profile = work->view->profile;
    bool any =
        value_at(work->paths->self, node) || value_at(work->paths->calls, node) ||
        (node && profile->knows & KNOWS_STORED_TOTALS && work->view->names->sites[work->paths->nodes[node].site].count);
    if (work->view->selection.all_metrics && work->paths->nodes == profile->nodes.at)
        vec_each (metric, &profile->metrics)
            any |= value_at(&metric->self, node) != 0;
    return any;
}

static void choose_nodes(struct gathering *work)
{
    const struct selection *selection = &work->view->selection;
    const struct node *nodes = work->paths->nodes;
    bool filters = selection->focus || selection->ignore || selection->thread;
    work->states[ROOT] = work->marks->of_root;
    for (size_t i = 1; i < work->paths->count; i++)
        work->states[i] =
            filters ? work->states[nodes[i].parent] | site_marks(work, nodes[i].site) : work->marks->of_root;
    for (size_t i = work->paths->count; i-- > 0;) {
        if ((work->states[i] & ~NODE_LIVE) == (MARK_FOCUSED | MARK_WANTED_THREAD))
            work->states[i] |= NODE_KEPT | (has_figures(work, i) ? NODE_LIVE : 0);
        if (i)
            work->states[nodes[i].parent] |= work->states[i] & NODE_LIVE;
    }
}

static uint32_t descend(struct gathering *work, uint32_t parent, uint32_t row)
{
    struct tree *tree = &work->view->tree;
    return work->merges ? tree_child(tree, parent, row) : vec_push(&tree->branches, (struct branch){parent, row});
}

// Follows the frames of a site. Says whether its innermost one is shown.
static bool follow_frames(struct gathering *work, uint32_t site, struct position *position)
{
    const struct view *view = work->view;
    enum grain by = view->selection.by;
    struct frame_run run = view->names->sites[site];
    uint32_t innermost = NONE;
    for (uint32_t frame = run.first; frame < run.first + run.count; frame++) {
        uint32_t function = view->names->frames.at[frame].function;
        if (selection_hides(&view->selection) && work->marks->of_function[function] & MARK_HIDDEN)
            continue;
        innermost = frame;
        position->function = function;
        if (!work->paths->are_stacks || by >= BY_THREAD)
            continue;
        uint32_t row = grouping_frame(work->grouping, site, frame);
        if (by < BY_FILE || row != view->tree.branches.at[position->branch].row)
            position->branch = descend(work, position->branch, row);
    }
    if (!work->paths->are_stacks && by < BY_THREAD && innermost != NONE)
        position->branch = descend(work, position->branch, grouping_frame(work->grouping, site, innermost));
    return run.count && innermost == run.first + run.count - 1;
}

static bool follow_site(struct gathering *work, uint32_t index, struct position *position)
{
    const struct view *view = work->view;
    if (view->names->sites[index].count)
        return follow_frames(work, index, position);
    const struct site *site = &view->profile->sites.at[index];
    if (site->kind == SITE_THREAD && (view->selection.by == BY_THREAD || view->selection.split_threads))
        position->branch = descend(work, position->branch, grouping_thread(work->grouping, site->address));
    else if (site->kind == SITE_TYPE && view->selection.by == BY_TYPE)
        position->branch =
            descend(work, position->branch, grouping_named(work->grouping, profile_text(view->profile, site->name)));
    return false;
}

static void add_call_figures(struct gathering *work, size_t node, uint32_t index)
{
    struct view *view = work->view;
    const struct profile *profile = view->profile;
    struct branch *branch = &view->tree.branches.at[index];
    branch->calls += value_at(work->paths->calls, node);
    view->rows.at[branch->row].calls += value_at(work->paths->calls, node);
    if (view->shows & SHOWS_DURATIONS && node < profile->durations.count)
        durations_merge(vec_slot(&view->durations, branch->row), &profile->durations.at[node]);
    if (view->shows & SHOWS_TOTAL && node < profile->stored_totals.count) {
        view->rows.at[branch->row].total += profile->stored_totals.at[node].total;
        *vec_slot(&view->calls_from, branch->row) += profile->stored_totals.at[node].calls_from;
    }
}

// The branch that takes a kept node's own cost; NONE if every frame of its stack is hidden.
static uint32_t owner_of_cost(struct gathering *work, size_t node, uint32_t branch, uint32_t function)
{
    const struct view *view = work->view;
    enum grain by = view->selection.by;
    if (function == NONE && selection_hides(&view->selection))
        return NONE;
    if ((by >= BY_THREAD ? branch : function != NONE) || !has_figures(work, node))
        return branch;
    struct str name = by == BY_THREAD ? STR("[no thread]") : by == BY_TYPE ? STR("[no type]") : STR("[no stack]");
    return descend(work, branch, grouping_named(work->grouping, name));
}

static void add_cost(struct gathering *work, uint32_t index, uint32_t function, int64_t value)
{
    struct view *view = work->view;
    struct branch *branch = &view->tree.branches.at[index];
    branch->self += value;
    view->rows.at[branch->row].self += value;
    view->total += value;
    if (function != NONE)
        work->self_of_function[function] += value;
}

static void count_unnamed(const struct gathering *work)
{
    struct view *view = work->view;
    vec_each (function, &view->names->functions) {
        int64_t value = work->self_of_function[function - view->names->functions.at];
        if (function->cause != NONE) {
            view->unnamed += value;
            view->unnamed_by_cause[function->cause] += value;
        } else if (value && function_may_hide(function) && !(view->profile->knows & KNOWS_STARTS)) {
            view->doubtful += value;
        }
    }
}

// Moves `position` from a node's parent to the node, and gives the branch that took its cost; or NONE.
static inline uint32_t place_node(struct gathering *work, size_t node, struct position *position)
{
    if (node && follow_site(work, work->paths->nodes[node].site, position) && position->branch &&
        work->view->shows & (SHOWS_CALLS | SHOWS_DURATIONS))
        add_call_figures(work, node, position->branch);
    uint32_t owner =
        work->states[node] & NODE_KEPT ? owner_of_cost(work, node, position->branch, position->function) : NONE;
    if (owner != NONE && value_at(work->paths->self, node))
        add_cost(work, owner, position->function, value_at(work->paths->self, node));
    return owner;
}

static void gather_tree(struct gathering *work)
{
    struct view *view = work->view;
    const struct paths *paths = work->paths;
    AUTO_FREE struct position *positions = NEW(struct position, paths->count);
    vec_reserve(&view->tree.branches, paths->count);
    if (view->selection.wants_tree && !(view->estimated & SHOWS_TREE))
        view->branch_of_node = NEW(uint32_t, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        positions[i] = i ? positions[paths->nodes[i].parent] : (struct position){0, NONE};
        uint32_t owner = work->states[i] & NODE_LIVE ? place_node(work, i, &positions[i]) : NONE;
        if (view->branch_of_node)
            view->branch_of_node[i] = owner;
    }
    tree_finish(&view->tree);
}

// Takes branches off the end of a tree that is one path. The outermost of a row gives it its total.
static inline void leave_branches(struct view *view, size_t kept, uint32_t *on_path)
{
    struct branch *branches = view->tree.branches.at;
    for (size_t i = view->tree.branches.count; i-- > kept;) {
        int64_t total = branches[i].total + branches[i].self;
        branches[branches[i].parent].total += total;
        view->rows.at[branches[i].row].total += --on_path[branches[i].row] ? 0 : total;
    }
    view->tree.branches.count = kept;
}

// Each of these records is found through the one before, so each is asked for a few steps after that.
PREFETCHER prefetch_nodes(const struct gathering *work, const uint32_t *coming)
{
    const struct paths *paths = work->paths;
    const struct names *names = work->view->names;
    uint32_t far = coming[LOOK_AHEAD], middle = coming[LOOK_AHEAD * 2 / 3], near = coming[LOOK_AHEAD / 3];
    __builtin_prefetch(&paths->nodes[far]);
    __builtin_prefetch(&work->states[far]);
    if (far < paths->self->count)
        __builtin_prefetch(&paths->self->at[far]);
    if (middle)
        __builtin_prefetch(&names->sites[paths->nodes[middle].site]);
    if (near && names->frames.count)
        __builtin_prefetch(&names->frames.at[names->sites[paths->nodes[near].site].first]);
}

// Goes through the nodes depth first, so the tree need hold only the way to the present one.
static void gather_rows(struct gathering *work)
{
    struct view *view = work->view;
    const struct paths *paths = work->paths;
    AUTO_FREE uint32_t *order = depth_first_order(paths->nodes, paths->count, sizeof *paths->nodes);
    SCOPED_VEC(struct step {
        uint32_t branch, node, function; // apart, or the compiler reloads two fresh stores as one word, and stalls
    }) steps = {};
    AUTO_FREE vec_u32 on_path = {}; // by row
    vec_push(&steps, (struct step){0, NONE, NONE});
    for (size_t i = 0; i < paths->count; i++) {
        uint32_t node = order[i], parent = node ? paths->nodes[node].parent : NONE;
        prefetch_nodes(work, &order[i]);
        if (!(work->states[node] & NODE_LIVE))
            continue;
        while (vec_last(&steps)->node != parent)
            steps.count--;
        struct position position = {vec_last(&steps)->branch, vec_last(&steps)->function};
        size_t kept = position.branch + 1;
        leave_branches(view, kept, on_path.at);
        place_node(work, node, &position);
        for (size_t added = kept; added < view->tree.branches.count; added++)
            ++*vec_slot(&on_path, view->tree.branches.at[added].row);
        vec_push(&steps, (struct step){position.branch, node, position.function});
    }
    leave_branches(view, 1, on_path.at);
}

void stacks_gather(struct grouping *grouping, const struct marks *marks, const struct paths *paths)
{
    struct view *view = grouping->view;
    AUTO_FREE uint8_t *states = NEW(uint8_t, paths->count);
    AUTO_FREE int64_t *self_of_function = NEW(int64_t, view->names->functions.count);
    bool merges = view->selection.wants_tree || view->selection.by == BY_TYPE;
    struct gathering work = {grouping, view, marks, paths, states, self_of_function, merges};
    choose_nodes(&work);
    if (view->selection.only_rows && paths->are_stacks && !merges)
        gather_rows(&work);
    else
        gather_tree(&work);
    count_unnamed(&work);
}
