// The difference between two sets of runs, in which a change has a verdict only if it is beyond noise.
#include "analysis/diff.h"
#include "analysis/join.h"
#include "analysis/noise.h"
#include "base/parallel.h"

#include <math.h>
#include <stdatomic.h>

// The chance of a false verdict anywhere in one comparison.
constexpr double false_alarm_chance = 0.005;
// With one timed run on each side noise cannot be measured, so a change must reach these shares of its row and of all.
constexpr double least_timed_change = 0.05;
constexpr double least_timed_share = 0.005;
// Fewer samples than this could not make a significant difference, so such a figure does not count as a comparison.
constexpr double least_samples = 8;

struct figure {
    struct runs sides[2];
};

// One run, summed by the groups of the join.
struct tally {
    int64_t *selves, *totals;
    double unit, sample_weight; // in the diff's unit
};

struct comparison {
    struct diff *diff;
    const struct view *const *views;
    size_t count;
    struct join join;
    struct tally *tallies; // by run
    struct diff_row *rows; // by group
    vec_u32 unnamed;       // groups
    struct figure whole;
    double drift;              // of the whole; 0 for exact counts, which no machine disturbs
    atomic_size_t comparisons; // among which the chance of a false alarm is shared
};

static unsigned side_of(const struct comparison *work, size_t run)
{
    return run >= work->diff->run_counts[0];
}

// A function and its clones are one row now, so a total must count a call from one to another only once.
static void deduct_calls_within_groups(const struct view *view, const uint32_t *groups, size_t group_count,
                                       int64_t *totals)
{
    if (!(view->profile->knows & KNOWS_STACKS) && !(view->estimated & SHOWS_SELF)) {
        vec_each (edge, &view->edges)
            if (edge->caller != edge->callee && groups[edge->caller] == groups[edge->callee] && edge->total != ABSENT &&
                !view->rows.at[edge->caller].cycle)
                totals[groups[edge->caller]] -= edge->total;
        return;
    }
    memset(totals, 0, group_count * sizeof *totals);
    AUTO_FREE uint32_t *on_path = NEW(uint32_t, group_count);
    for (struct walk walk = {}; tree_walk(&view->tree, &walk);) {
        const struct branch *branch = &view->tree.branches.at[walk.branch];
        if (walk.is_leaving)
            on_path[groups[branch->row]]--;
        else if (!on_path[groups[branch->row]]++)
            totals[groups[branch->row]] += branch->total;
    }
}

// Runs can differ in their divisors and in their rates.
static double unit_of(const struct comparison *work, const struct view *view)
{
    double seconds = work->diff->metric->seconds;
    return (double)work->diff->divisor / (double)view->metric->divisor *
           (seconds > 0 && view->metric->seconds > 0 ? view->metric->seconds / seconds : 1);
}

static bool is_unnamed(const struct view *view, const struct row *row)
{
    const struct function *function = row_function(view, row);
    return (function && function->cause != NONE) || (grain_needs_lines(view->selection.by) && !row->file);
}

static void tally_run(struct comparison *work, size_t run, const uint32_t *groups)
{
    const struct view *view = work->views[run];
    size_t count = work->join.names.count;
    unsigned side = side_of(work, run);
    double unit = unit_of(work, view), weight = view_sample_weight(view) * unit;
    struct tally tally = work->tallies[run] = (struct tally){NEW(int64_t, count), NEW(int64_t, count), unit, weight};
    bool has_clones = false;
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct function *function = row_function(view, &view->rows.at[i]);
        struct diff_row *row = &work->rows[groups[i]];
        has_clones |= tally.totals[groups[i]] != 0;
        tally.selves[groups[i]] += view->rows.at[i].self;
        tally.totals[groups[i]] += work->diff->has_totals ? view->rows.at[i].total : 0;
        *(side ? &row->in_new : &row->in_old) = true;
        if (!row->is_unnamed && is_unnamed(view, &view->rows.at[i])) {
            row->is_unnamed = true;
            vec_push(&work->unnamed, groups[i]);
        }
        if (function)
            diff_row_offer_symbol(row, function->symbol);
    }
    if (has_clones)
        deduct_calls_within_groups(view, groups, count, tally.totals);
    runs_add(&work->whole.sides[side], (double)view->total * unit, weight);
    work->diff->sample_counts[side] += weight > 0 ? (double)view->total * unit / weight : 0;
}

static inline struct figure figure_of(const struct comparison *work, size_t group, bool is_total)
{
    struct figure figure = {{{work->diff->run_counts[0]}, {work->diff->run_counts[1]}}};
    for (size_t run = 0; run < work->count; run++) {
        const struct tally *tally = &work->tallies[run];
        runs_add(&figure.sides[side_of(work, run)],
                 (double)(is_total ? tally->totals : tally->selves)[group] * tally->unit, tally->sample_weight);
    }
    return figure;
}

static int64_t mean_of(const struct runs *runs)
{
    return llround(fmax(-9e18, fmin(9e18, runs->sum / (double)runs->count)));
}

static bool is_comparison(const struct comparison *work, const struct figure *figure)
{
    return fabs(figure->sides[0].sum) + fabs(figure->sides[1].sum) >
           least_samples * work->tallies[work->count - 1].sample_weight;
}

static struct change judge(const struct comparison *work, struct figure figure)
{
    const struct diff *diff = work->diff;
    struct change change = {mean_of(&figure.sides[0]), mean_of(&figure.sides[1])};
    double difference = fabs((double)change.new - (double)change.old);
    bool is_real =
        change.new != change.old && is_comparison(work, &figure) &&
        noise_chance(&figure.sides[0], &figure.sides[1], work->drift) * (double)work->comparisons < false_alarm_chance;
    if (diff->metric->basis == BASIS_TIMED && work->count == 2)
        is_real &= difference >= least_timed_change * (double)change.old &&
                   difference >= least_timed_share * work->whole.sides[0].sum;
    change.verdict = !is_real ? VERDICT_SAME : change.new > change.old ? VERDICT_MORE : VERDICT_LESS;
    return change;
}

static const char *rule_of(const struct comparison *work)
{
    bool is_repeated = work->count > 2;
    if (work->diff->metric->basis == BASIS_SAMPLED)
        return is_repeated ? "A verdict needs a change beyond both the sampling noise and the spread between runs, "
                             "with a 0.5% chance of any false one."
                           : "A verdict needs a change beyond the sampling noise, with a 0.5% chance of any false one. "
                             "Repeat the runs to allow for a noisy machine too.";
    if (is_repeated)
        return "A verdict needs a change beyond the spread between runs, with a 0.5% chance of any false one.";
    return work->diff->metric->basis == BASIS_COUNTED
               ? "These counts are exact, so every change has a verdict."
               : "One timed run on each side cannot show its noise, so a verdict needs a change of 5%, and of 0.5% of "
                 "the total. Repeat the runs for a finer one.";
}

static void count_comparisons(void *context, size_t start, size_t end, unsigned)
{
    struct comparison *work = context;
    size_t count = 0;
    for (size_t group = start; group < end; group++) {
        struct figure self = figure_of(work, group, false), total = figure_of(work, group, true);
        bool has_callees = total.sides[0].sum != self.sides[0].sum || total.sides[1].sum != self.sides[1].sum;
        count += is_comparison(work, &self) + (has_callees && is_comparison(work, &total));
    }
    work->comparisons += count;
}

static void judge_rows(void *context, size_t start, size_t end, unsigned)
{
    const struct comparison *work = context;
    for (size_t group = start; group < end; group++) {
        work->rows[group].name = work->join.names.at[group];
        work->rows[group].self = judge(work, figure_of(work, group, false));
        work->rows[group].total = judge(work, figure_of(work, group, true));
    }
}

static struct change *change_of(struct diff_row *row, bool is_total)
{
    return is_total ? &row->total : &row->self;
}

static struct change judge_unnamed(const struct comparison *work, bool is_total)
{
    struct figure figure = {{{work->diff->run_counts[0]}, {work->diff->run_counts[1]}}};
    for (size_t run = 0; run < work->count; run++) {
        const struct tally *tally = &work->tallies[run];
        double sum = 0;
        vec_each (group, &work->unnamed)
            sum += (double)(is_total ? tally->totals : tally->selves)[*group];
        runs_add(&figure.sides[side_of(work, run)], sum * tally->unit, tally->sample_weight);
    }
    return judge(work, figure);
}

// A row that one side lacks may be there without its name, if that side's extra unnamed cost is half of it or more.
static void withhold_verdicts(struct comparison *work, bool is_total)
{
    struct change hidden = judge_unnamed(work, is_total);
    double room = fabs((double)hidden.new - (double)hidden.old);
    bool new_hides = hidden.verdict == VERDICT_MORE, any = false;
    for (struct diff_row *row = work->rows; hidden.verdict && row < work->rows + work->join.names.count; row++) {
        struct change *change = change_of(row, is_total);
        if (change->verdict && !row->is_unnamed && !(new_hides ? row->in_new : row->in_old) &&
            (double)(new_hides ? change->old : change->new) <= 2 * room) {
            change->verdict = VERDICT_UNKNOWN;
            any = true;
        }
    }
    if (!any)
        return;
    vec_each (group, &work->unnamed)
        if (change_of(&work->rows[*group], is_total)->verdict)
            change_of(&work->rows[*group], is_total)->verdict = VERDICT_UNKNOWN;
    work->diff->doubt = new_hides ? "The new side has more unnamed cost, which may hold the rows that it lacks. "
                                    "Pass its symbols after --new; `hotsym top` says which are missing."
                                  : "The old side has more unnamed cost, which may hold the rows that it lacks. "
                                    "Pass its symbols after --old; `hotsym top` says which are missing.";
}

static void judge_all(struct comparison *work)
{
    enum { ROWS_PER_TASK = 8192 };
    work->comparisons = 1;
    parallel_ranges(work->join.names.count, ROWS_PER_TASK, count_comparisons, work);
    if (work->diff->metric->basis != BASIS_COUNTED)
        work->drift = noise_drift(&work->whole.sides[0], &work->whole.sides[1]);
    work->diff->whole = judge(work, work->whole);
    work->diff->rule = rule_of(work);
    parallel_ranges(work->join.names.count, ROWS_PER_TASK, judge_rows, work);
    withhold_verdicts(work, false);
    withhold_verdicts(work, true);
}

static void merge_trees(struct comparison *work, const uint32_t *row_of_group)
{
    struct diff *diff = work->diff;
    SCOPED_VEC(int64_t) old_self = {};
    const uint32_t *groups = work->join.groups;
    tree_init(&diff->tree);
    for (size_t run = 0; run < work->count; groups += work->views[run++]->rows.count) {
        const struct tree *tree = &work->views[run]->tree;
        double unit = work->tallies[run].unit / (double)diff->run_counts[side_of(work, run)];
        AUTO_FREE uint32_t *merged = NEW(uint32_t, tree->branches.count);
        for (size_t i = 1; i < tree->branches.count; i++) {
            const struct branch *branch = &tree->branches.at[i];
            merged[i] = tree_child(&diff->tree, merged[branch->parent], row_of_group[groups[branch->row]]);
            *(side_of(work, run) ? &diff->tree.branches.at[merged[i]].self : vec_slot(&old_self, merged[i])) +=
                llround((double)branch->self * unit);
        }
    }
    tree_finish(&diff->tree);
    size_t count = diff->tree.branches.count;
    diff->old_self = ARENA_NEW(&diff->arena, int64_t, count);
    diff->old_total = ARENA_NEW(&diff->arena, int64_t, count);
    for (size_t i = count; i-- > 0;) {
        diff->old_total[i] += diff->old_self[i] = i < old_self.count ? old_self.at[i] : 0;
        if (i)
            diff->old_total[diff->tree.branches.at[i].parent] += diff->old_total[i];
    }
}

static struct error *settle_metric(struct comparison *work)
{
    struct diff *diff = work->diff;
    const struct metric *first = diff->metric = work->views[0]->metric;
    diff->has_totals = true;
    for (size_t run = 0; run < work->count; run++) {
        const struct view *view = work->views[run];
        const struct metric *metric = view->metric;
        struct str file = view->profile->files.count ? view->profile->files.at[0] : STR("a run");
        TRY(error_context(view_require(view, SHOWS_SELF, "a comparison"), "%.*s", STR_ARG(file)));
        // Folded stacks do not say what they count.
        bool is_vague =
            strcmp(view->profile->format, "folded") == 0 || strcmp(work->views[0]->profile->format, "folded") == 0;
        struct str a = str_take(first->name, str_find_last_byte(first->name, ':')),
                   b = str_take(metric->name, str_find_last_byte(metric->name, ':'));
        if (!(first->seconds > 0 && metric->seconds > 0) && !str_equal(a, b) &&
            !(is_vague && str_equal(first->unit, metric->unit)))
            return error_hint(error_new(ERROR_MISMATCH, "%.*s counts %.*s, which cannot be compared with %.*s",
                                        STR_ARG(file), STR_ARG(metric->name), STR_ARG(first->name)),
                              "choose with --metric something that both count");
        diff->divisor = MAX(diff->divisor, metric->divisor);
        diff->has_totals &= (view->shows & SHOWS_TOTAL) != 0;
        diff->totals_are_estimates |= (view->estimated & SHOWS_TOTAL) != 0;
    }
    if (work->count > 2 && diff->divisor == 1 && first->magnitude < INT64_MAX / 1000000) // means have fractions
        diff->divisor = 1000;
    return nullptr;
}

static void add_rows_to_join(struct join *join, const struct view *view, uint32_t run)
{
    vec_reserve(&join->items, join->items.count + view->rows.count);
    vec_each (row, &view->rows) {
        const struct function *function = view->selection.by == BY_FUNCTION ? row_function(view, row) : nullptr;
        const struct thread *thread = row->thread == NONE ? nullptr : &view->profile->threads.at[row->thread];
        vec_push(&join->items, (struct join_item){thread && thread->name.size ? thread->name : row->name,
                                                  .function = function, .run = run});
    }
}

struct error *diff_profiles(const struct view *const *views, size_t old_count, size_t new_count, struct diff *diff)
{
    *diff = (struct diff){.divisor = 1, .run_counts = {old_count, new_count}};
    struct comparison work = {diff, views, old_count + new_count, .whole = {{{old_count}, {new_count}}},
                              .join.arena = &diff->arena};
    TRY(settle_metric(&work));
    bool has_trees = true;
    for (size_t run = 0; run < work.count; run++) {
        has_trees &= (views[run]->shows & SHOWS_TREE) != 0;
        add_rows_to_join(&work.join, views[run], run);
    }
    join_run(&work.join);
    AUTO_FREE struct tally *tallies = work.tallies = NEW(struct tally, work.count);
    AUTO_FREE struct diff_row *rows = work.rows = NEW(struct diff_row, work.join.names.count);
    for (size_t run = 0, first = 0; run < work.count; first += views[run++]->rows.count)
        tally_run(&work, run, work.join.groups + first);
    judge_all(&work);
    AUTO_FREE uint32_t *row_of_group = diff_keep_rows(diff, rows, work.join.names.count);
    if (has_trees)
        merge_trees(&work, row_of_group);
    for (size_t run = 0; run < work.count; run++) {
        free(tallies[run].selves);
        free(tallies[run].totals);
    }
    vec_free(&work.unnamed);
    join_deinit(&work.join);
    return nullptr;
}
