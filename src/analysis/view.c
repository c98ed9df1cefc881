// Decides what a view of this profile can show, and which way it is built.
#include "analysis/view.h"

#include "analysis/arcs.h"
#include "analysis/estimate.h"
#include "analysis/stacks.h"
#include "analysis/totals.h"
#include "base/out.h"
#include "base/scan.h"

struct error *grain_parse(const char *text, enum grain *by)
{
    struct str names = STR(GRAIN_NAMES);
    for (*by = 0; names.size; ++*by)
        if (str_is(scan_until(&names, '|'), text))
            return nullptr;
    return error_hint(error_new(ERROR_USAGE, "--by cannot be '%s' for profiles", text), "the choices are " GRAIN_NAMES);
}

void selection_settle(struct selection *selection)
{
    if (selection->by == BY_THREAD && selection->wants_tree) { // a tree of threads is their stacks under each
        selection->by = BY_FUNCTION;
        selection->split_threads = true;
    }
}

enum detail selection_detail(const struct selection *selection, const struct profile *profile)
{
    // Counts and durations of calls describe real functions.
    bool is_sampled = !(profile->knows & (KNOWS_ARCS | KNOWS_STORED_TOTALS));
    bool wants_lines = grain_needs_lines(selection->by);
    if ((selection->by == BY_MODULE || selection->by >= BY_THREAD) && !selection_cuts_stacks(selection))
        return DETAIL_SYMBOLS;
    if (!selection->no_inlines && (is_sampled || selection->by == BY_LINE || selection->by == BY_ADDRESS))
        return DETAIL_INLINES;
    return wants_lines || selection->wants_files || selection_cuts_stacks(selection) ? DETAIL_OUTER : DETAIL_SYMBOLS;
}

// Letter case and perf's modifiers, as in cycles:u, need not be typed.
static int metric_fit(const struct metric *metric, const char *wanted)
{
    struct str bare = str_take(metric->name, str_find_last_byte(metric->name, ':'));
    return str_is(metric->name, wanted)                            ? 3
           : str_equal_ignoring_case(metric->name, str_of(wanted)) ? 2
                                                                   : str_is(bare, wanted);
}

static struct error *choose_metric(struct view *view)
{
    const struct profile *profile = view->profile;
    const char *wanted = view->selection.metric;
    view->metric = &profile->metrics.at[profile->default_metric];
    if (!wanted)
        return nullptr;
    SCOPED(out_free) struct out names = {};
    int best = 0, ties = 0;
    vec_each (metric, &profile->metrics) {
        int fit = metric_fit(metric, wanted);
        ties = fit > best ? 0 : ties + (fit == best);
        view->metric = fit > best ? metric : view->metric;
        best = MAX(best, fit);
        out_printf(&names, "%s%.*s", names.size ? ", " : "", STR_ARG(metric->name));
    }
    if (best && !ties)
        return nullptr;
    return error_hint(error_new(ERROR_USAGE, "--metric %s: %s", wanted,
                                best ? "that fits several" : "this profile does not count that"),
                      "it has %.*s", STR_ARG(out_text(&names)));
}

static bool threads_have_totals(const struct profile *profile)
{
    return profile->threads.count && profile->threads.at[0].has_totals;
}

static bool grain_has_arcs(enum grain by)
{
    return by == BY_FUNCTION || by == BY_FILE || by == BY_MODULE;
}

static struct error *not_recorded(const struct view *view, const char *what, const char *remedy)
{
    return error_hint(error_new(ERROR_UNSUPPORTED, "this %s profile does not record %s", view->profile->format, what),
                      "%s", remedy);
}

static struct error *check_selection(const struct view *view)
{
    const struct selection *selection = &view->selection;
    const struct profile *profile = view->profile;
    if ((selection->by == BY_THREAD || selection->thread) && !profile->threads.count)
        return not_recorded(view, "threads", "leave out --thread and --by thread");
    if (threads_have_totals(profile) &&
        (selection->by == BY_THREAD ? selection_cuts_stacks(selection) : !!selection->thread))
        return not_recorded(view, "which thread ran which function", "--by thread shows each thread's totals");
    if (selection->by == BY_TYPE && !(profile->knows & KNOWS_TYPES))
        return not_recorded(view, "types", "--by type is for allocation logs");
    if (profile->knows & KNOWS_ARCS && selection_cuts_stacks(selection) &&
        (!grain_has_arcs(selection->by) || selection->thread))
        return not_recorded(view, "stacks, which --focus, --ignore, --hide and --show need at this grain",
                            "use them with --by function");
    return nullptr;
}

// What can be shown of the profile's own nodes.
static unsigned shows_of_nodes(const struct view *view)
{
    const struct selection *selection = &view->selection;
    unsigned knows = view->profile->knows, shows = knows & KNOWS_COST ? SHOWS_SELF : 0;
    bool whole_calls = selection->by == BY_FUNCTION && view->metric == view->profile->metrics.at;
    if (knows & KNOWS_CALLS && !(knows & KNOWS_ARCS) && selection->by != BY_TYPE)
        shows |= SHOWS_CALLS;
    if (knows & KNOWS_DURATIONS && whole_calls && (!selection_cuts_stacks(selection) || !(knows & KNOWS_STACKS)))
        shows |= SHOWS_DURATIONS;
    // A module's total is then the plain sum of its functions', as in the recorder's own report.
    if (knows & KNOWS_STORED_TOTALS && (whole_calls || selection->by == BY_MODULE))
        shows |= SHOWS_TOTAL | (knows & KNOWS_CALLS_FROM ? SHOWS_CALLS_FROM : 0);
    if (knows & KNOWS_STACKS)
        shows |= SHOWS_TOTAL | (selection->wants_tree ? SHOWS_TREE : 0) | (selection->wants_edges ? SHOWS_EDGES : 0) |
                 (shows & SHOWS_CALLS && selection->by <= BY_ADDRESS ? SHOWS_EDGE_CALLS | SHOWS_TREE_CALLS : 0);
    return shows;
}

static void gather_thread_totals(struct grouping *grouping, const struct marks *marks)
{
    struct view *view = grouping->view;
    view->shows = SHOWS_SELF | SHOWS_CALLS;
    view->whole = 0;
    for (size_t i = 0; i < view->profile->threads.count; i++) {
        const struct thread *thread = &view->profile->threads.at[i];
        view->whole += thread->self;
        if (!((marks->of_root | marks->of_thread[i]) & MARK_WANTED_THREAD))
            continue;
        uint32_t row = grouping_thread(grouping, i), branch = tree_child(&view->tree, 0, row);
        view->tree.branches.at[branch].self = view->rows.at[row].self = thread->self;
        view->rows.at[row].calls = thread->calls;
        view->total += thread->self;
    }
    tree_finish(&view->tree);
}

static void gather_nodes(struct grouping *grouping, const struct marks *marks)
{
    static const vec_i64 no_calls;
    struct view *view = grouping->view;
    const struct profile *profile = view->profile;
    view->shows = shows_of_nodes(view);
    struct paths paths = {profile->nodes.at, profile->nodes.count, &view->metric->self,
                          view->shows & SHOWS_CALLS ? &profile->calls : &no_calls, profile->knows & KNOWS_STACKS};
    stacks_gather(grouping, marks, &paths);
    if (paths.are_stacks)
        totals_sum(view);
}

static void gather_arcs(struct grouping *grouping, const struct marks *marks)
{
    struct view *view = grouping->view;
    bool has_cost = view->profile->knows & KNOWS_COST, wants_tree = view->selection.wants_tree && has_cost;
    view->estimated = wants_tree ? SHOWS_TREE : 0;
    gather_nodes(grouping, marks);
    view->shows |= (has_cost ? SHOWS_TOTAL : 0) | SHOWS_EDGES | (wants_tree ? SHOWS_TREE : 0) |
                   (view->profile->knows & KNOWS_CALLS ? SHOWS_CALLS | SHOWS_EDGE_CALLS : 0);
    arcs_gather(grouping);
    if (wants_tree) {
        tree_deinit(&view->tree);
        tree_estimate(view, &view->tree);
    }
}

// Filters act on stacks, so a source of arcs is filtered through the tree that is estimated from them.
static struct error *gather_estimated_stacks(struct grouping *grouping, const struct marks *marks,
                                             struct messages *messages)
{
    struct view *view = grouping->view;
    const struct names *names = view->names;
    SCOPED(view_deinit) struct view graph = {};
    TRY(view_build(view->profile, names, &(struct selection){view->selection.metric, .wants_tree = true}, messages,
                   &graph));
    if (!(graph.shows & SHOWS_TREE))
        return not_recorded(view, "costs, so there is nothing to filter",
                            "leave out --focus, --ignore, --hide and --show");
    AUTO_FREE uint32_t *site_of_function = NEW(uint32_t, names->functions.count);
    for (size_t i = 0; i < view->profile->sites.count; i++)
        if (names->sites[i].count)
            site_of_function[names->frames.at[names->sites[i].first].function] = i;
    size_t count = graph.tree.branches.count;
    AUTO_FREE struct node *nodes = NEW(struct node, count);
    vec_i64 self = {}, calls = {};
    for (size_t i = 1; i < count; i++) {
        const struct branch *branch = &graph.tree.branches.at[i];
        uint32_t function = graph.rows.at[branch->row].function;
        nodes[i] = (struct node){branch->parent, function == NONE ? 0 : site_of_function[function]};
        *vec_slot(&self, function == NONE ? ROOT : i) += branch->self;
        *vec_slot(&calls, i) = view->selection.focus || view->selection.ignore ? 0 : branch->calls;
    }
    view->estimated = SHOWS_SELF | SHOWS_TOTAL | SHOWS_TREE;
    view->shows = SHOWS_SELF | SHOWS_TOTAL | (view->selection.wants_tree ? SHOWS_TREE : 0) |
                  (view->selection.wants_edges ? SHOWS_EDGES : 0) |
                  (view->selection.focus || view->selection.ignore ? 0 : graph.shows & SHOWS_CALLS);
    stacks_gather(grouping, marks, &(struct paths){nodes, count, &self, &calls, .are_stacks = true});
    totals_sum(view);
    vec_each (row, &view->rows)
        row->calls = row->calls ? row->calls : ABSENT;
    vec_free(&self);
    vec_free(&calls);
    return nullptr;
}

static void warn_of_doubts(const struct view *view, struct messages *messages)
{
    if (view->selection.by != BY_FUNCTION || !view->doubtful)
        return;
    vec_each (row, &view->rows) {
        const struct function *function = row_function(view, row);
        if (function && row->self && function_may_hide(function)) {
            const struct module *module = function->source->module;
            messages_warn(
                messages, "%s: a row that is marked uncertain is that function or an unlisted static after it%s%s",
                module->path, module->better_symbols ? "; " : "", module->better_symbols ? module->better_symbols : "");
            return;
        }
    }
}

struct error *view_build(const struct profile *profile, const struct names *names, const struct selection *selection,
                         struct messages *messages, struct view *view)
{
    *view = (struct view){profile, names, .selection = *selection,
                          .unnamed_by_cause = NEW(int64_t, names->causes.keys.count)};
    tree_init(&view->tree);
    TRY(choose_metric(view));
    TRY(check_selection(view));
    vec_each (value, &view->metric->self)
        view->whole += *value;
    SCOPED(marks_deinit) struct marks marks = {};
    TRY(marks_init(&marks, view, messages));
    SCOPED(grouping_deinit) struct grouping grouping;
    grouping_init(&grouping, view);
    if (selection->by == BY_THREAD && threads_have_totals(profile))
        gather_thread_totals(&grouping, &marks);
    else if (!(profile->knows & KNOWS_ARCS) || !grain_has_arcs(selection->by) || selection->thread)
        gather_nodes(&grouping, &marks);
    else if (selection_cuts_stacks(selection))
        TRY(gather_estimated_stacks(&grouping, &marks, messages));
    else
        gather_arcs(&grouping, &marks);
    vec_resize(&view->durations, view->shows & SHOWS_DURATIONS ? view->rows.count : 0);
    vec_resize(&view->calls_from, view->shows & SHOWS_CALLS_FROM ? view->rows.count : 0);
    view->self_is_whole = view->metric->divisor > 1;
    for (size_t i = 0; view->self_is_whole && i < view->rows.count; i++)
        view->self_is_whole = view->rows.at[i].self % view->metric->divisor == 0;
    warn_of_doubts(view, messages);
    return nullptr;
}

void view_deinit(struct view *view)
{
    free(view->unnamed_by_cause);
    vec_free(&view->rows);
    vec_free(&view->durations);
    vec_free(&view->calls_from);
    vec_free(&view->function_counts);
    vec_free(&view->edges);
    tree_deinit(&view->tree);
    free(view->branch_of_node);
    arena_free(&view->arena);
}

struct error *view_require(const struct view *view, unsigned needs, const char *what)
{
    static const struct {
        unsigned shows;
        const char *lack;
    } lacks[] = {
        {SHOWS_SELF, "costs"},
        {SHOWS_TREE | SHOWS_TOTAL, "stacks"},
        {SHOWS_EDGES, "callers"},
        {SHOWS_CALLS | SHOWS_EDGE_CALLS | SHOWS_TREE_CALLS, "counts of calls"},
        {SHOWS_CALLS_FROM, "counts of the calls that each function made"},
        {SHOWS_DURATIONS, "the durations of single calls"},
    };
    bool is_plain = view->selection.by == BY_FUNCTION && !selection_cuts_stacks(&view->selection);
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        if (needs & ~view->shows & lacks[i].shows)
            return error_hint(error_new(ERROR_UNSUPPORTED, "%s needs %s, which this %s profile does not %s", what,
                                        lacks[i].lack, view->profile->format,
                                        is_plain ? "record" : "have with this grouping or filter"),
                              "`hotsym top` shows what it has, and `hotsym info` what it records");
    return nullptr;
}

int64_t *view_branch_values(const struct view *view, const struct metric *metric)
{
    int64_t *values = NEW(int64_t, view->tree.branches.count);
    for (size_t i = 0; i < metric->self.count; i++)
        if (view->branch_of_node[i] != NONE)
            values[view->branch_of_node[i]] += metric->self.at[i];
    return values;
}
