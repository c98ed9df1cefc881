// A profile as one question sees it: one metric, filtered, grouped into rows, with the edges and the tree between them.
// Every report and export is written from a view. It points into the profile and its names, which must outlive it.
#pragma once

#include "analysis/tree.h"
#include "profile/symbolize.h"

enum grain { BY_FUNCTION, BY_LINE, BY_ADDRESS, BY_FILE, BY_MODULE, BY_THREAD, BY_TYPE };
#define GRAIN_NAMES "function|line|address|file|module|thread|type"

struct error *grain_parse(const char *text, enum grain *by);

static inline bool grain_needs_lines(enum grain by)
{
    return by == BY_LINE || by == BY_ADDRESS || by == BY_FILE;
}

// All zeros is the default.
struct selection {
    const char *metric;
    const char *focus, *ignore, *hide, *show, *thread; // patterns, as in pprof
    enum grain by;
    bool no_inlines;
    bool split_threads; // each thread is a row, at the top of its stacks
    bool wants_tree, wants_edges;
    bool only_rows;   // instead of those; the tree may then be left empty, which saves time and memory
    bool only_tree;   // the rows' totals are not wanted, which saves summing them
    bool wants_files; // the source file of each function, even where only debug data has it
    bool all_metrics; // keep what has a cost in any metric, for view_branch_values
};

// A figure that the source does not give for this row.
constexpr int64_t ABSENT = INT64_MIN;

// Costs are in the metric's unit, times its divisor.
struct row {
    struct str name; // no two rows share one
    int64_t self, total, calls;
    uint32_t function;   // by function, line or address; else NONE
    uint32_t thread;     // in the row of a thread; else NONE
    uint32_t site;       // by address; else NONE
    uint32_t file, line; // by line, address or file: a string of the profile, and a number; 0 if unknown
    uint32_t cycle;      // numbered from 1; 0 if it is in none
};

struct edge {
    uint32_t caller, callee; // rows
    int64_t total;
    int64_t calls : 63;
    bool is_uncertain : 1;
};

// What a view has. The rest is absent from reports.
enum shows {
    SHOWS_SELF = 1 << 0,
    SHOWS_TOTAL = 1 << 1,
    SHOWS_CALLS = 1 << 2,
    SHOWS_CALLS_FROM = 1 << 3,
    SHOWS_DURATIONS = 1 << 4,
    SHOWS_EDGES = 1 << 5, // if they were wanted
    SHOWS_EDGE_CALLS = 1 << 6,
    SHOWS_TREE = 1 << 7, // if it was wanted. Without it, the tree is one level deep.
    SHOWS_TREE_CALLS = 1 << 8,
};

struct view {
    const struct profile *profile;
    const struct names *names;
    const struct metric *metric;
    struct selection selection;
    unsigned shows;
    unsigned estimated; // which of SHOWS_SELF, SHOWS_TOTAL and SHOWS_TREE are estimates from arcs

    int64_t total; // of the rows' self values
    int64_t whole; // the same before any filter
    int64_t unnamed;
    int64_t *unnamed_by_cause; // beside names->causes
    int64_t doubtful;          // in functions that may hide a static one
    bool self_is_whole;        // the metric allows fractions, but no row's self has one

    VEC(struct row) rows;            // in no order
    VEC(struct durations) durations; // by row, with SHOWS_DURATIONS
    vec_i64 calls_from;              // by row, with SHOWS_CALLS_FROM
    vec_i64 function_counts;         // by row, where rows are modules
    VEC(struct edge) edges;          // one for each pair, by caller
    struct tree tree;
    uint32_t *branch_of_node; // with a tree that is no estimate; NONE for a node whose own cost a filter dropped
    struct arena arena;
};

// Call it once the user's choices and the writer's are both in.
void selection_settle(struct selection *selection);

// What to ask of symbolize for this selection.
enum detail selection_detail(const struct selection *selection, const struct profile *profile);

// `view` must be all zeros, and needs view_deinit even after an error.
struct error *view_build(const struct profile *profile, const struct names *names, const struct selection *selection,
                         struct messages *messages, struct view *view);
void view_deinit(struct view *view);

// Fails, with the reason, unless the view shows all of `needs`. `what` names the output: "a flame graph".
struct error *view_require(const struct view *view, unsigned needs, const char *what);

// The self value of each branch in another metric, on the heap. Only where there is a `branch_of_node`.
int64_t *view_branch_values(const struct view *view, const struct metric *metric);

// Null for a row that is no function or part of one.
static inline const struct function *row_function(const struct view *view, const struct row *row)
{
    return row->function == NONE ? nullptr : &view->names->functions.at[row->function];
}

enum sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_CALLS,
    SORT_CALLS_FROM,
    SORT_SELF_AVERAGE,
    SORT_SELF_MIN,
    SORT_SELF_MAX,
    SORT_TOTAL_AVERAGE,
    SORT_TOTAL_MIN,
    SORT_TOTAL_MAX,
    SORT_NAME,
};
#define SORT_NAMES "self|total|calls|calls-from|self-avg|self-min|self-max|total-avg|total-min|total-max|name"

// What a view must show to be sorted so.
unsigned sort_key_needs(enum sort_key key);

// A row's figure for any key but SORT_NAME; or ABSENT.
int64_t view_figure(const struct view *view, uint32_t row, enum sort_key key);

// The indexes of the rows, on the heap: largest first, names rising. Ties keep a fixed order.
uint32_t *view_order(const struct view *view, enum sort_key key);

// For each row its place in such an order, on the heap.
uint32_t *order_ranks(const uint32_t *order, size_t count);
