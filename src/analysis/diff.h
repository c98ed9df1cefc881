// What changed between two sets of runs, or two binaries. Rows are joined by name, never by address.
// The result points into its inputs, which must outlive it.
#pragma once

#include "analysis/size.h"
#include "analysis/view.h"

// A verdict is unknown where the change may lie only in which side has the names.
enum verdict { VERDICT_SAME, VERDICT_MORE, VERDICT_LESS, VERDICT_UNKNOWN };

// The means of the old and the new runs, times the diff's divisor.
struct change {
    int64_t old, new;
    enum verdict verdict;
};

struct diff_row {
    struct str name; // no two rows share one
    struct str symbol;
    struct change self, total; // sizes are in `self`
    bool in_old, in_new;
    bool is_unnamed; // it may hold what has no name, or no line or file where rows are those
};

struct diff {
    const struct metric *metric; // null for sizes
    int64_t divisor;
    size_t run_counts[2];
    double sample_counts[2]; // of each side, for a sampled metric
    bool has_totals, totals_are_estimates;
    const char *rule;  // how the verdicts were reached, in a sentence
    const char *doubt; // why some are unknown, and the remedy; or null
    struct change whole;
    VEC(struct diff_row) rows; // largest change first

    // If the views have trees: all of them in one, over the rows. Its self and total are those of the new side.
    struct tree tree;
    int64_t *old_self, *old_total; // by branch
    struct arena arena;
};

// The views of the old runs, and then those of the new. `diff` needs diff_deinit even after an error.
struct error *diff_profiles(const struct view *const *views, size_t old_count, size_t new_count, struct diff *diff);
void diff_sizes(const struct sizes *old, const struct sizes *new, struct diff *diff);
void diff_deinit(struct diff *diff);

// For those two. Of a function and its clones, the shortest symbol is the function's own.
static inline void diff_row_offer_symbol(struct diff_row *row, struct str symbol)
{
    if (!row->symbol.size || symbol.size <= row->symbol.size)
        row->symbol = symbol;
}

// For those two. Keeps the rows that have a side, largest change first, and gives the place of each, on the heap.
uint32_t *diff_keep_rows(struct diff *diff, const struct diff_row *rows, size_t count);

// "slower", "faster", "within noise", "unknown"; for sizes "larger", "smaller", "unchanged".
const char *verdict_name(const struct diff *diff, enum verdict verdict);
