#include "writers/html/comparison.h"

#include "base/sort.h"
#include "writers/html/page.h"
#include "writers/picture.h"
#include "writers/view_sheet.h"

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

struct comparison {
    const struct diff *diff;
    const struct sheet *sheet;
    uint32_t *order, *places;
    struct tree trees[SIDE_COUNT]; // the same branches, with each side's costs
    int64_t *totals[SIDE_COUNT];   // by branch
};

enum {
    NAME,
    OLD,
    NEW_VALUE,
    CHANGE,
    SHARE,
    VERDICT,
    OLD_TOTAL,
    NEW_TOTAL,
    TOTAL_CHANGE,
    TOTAL_VERDICT,
    STATUS,
    SYMBOL
};

static struct cell change_cell(const struct diff *diff, struct change change)
{
    return (struct cell){CELL_CHANGE, .value = change.new - change.old, .divisor = diff->divisor};
}

static void fill_row(const void *context, size_t place, struct cell *cells)
{
    const struct comparison *comparison = context;
    const struct diff *diff = comparison->diff;
    const struct diff_row *row = &diff->rows.at[comparison->order[place]];
    cells[NAME] = cell_text(row->name);
    cells[SYMBOL] = cell_text(str_equal(row->symbol, row->name) ? STR("") : row->symbol);
    cells[OLD] = cell_amount(row->self.old, diff->divisor);
    cells[NEW_VALUE] = cell_amount(row->self.new, diff->divisor);
    cells[CHANGE] = change_cell(diff, row->self);
    cells[SHARE] = cell_ratio(CELL_SHARE_CHANGE, row->self.new - row->self.old, row->self.old);
    cells[VERDICT] = cell_text(str_of(verdict_name(diff, row->self.verdict)));
    cells[STATUS] = cell_text(!row->in_old ? STR("new") : !row->in_new ? STR("gone") : STR(""));
    if (!diff->has_totals)
        return;
    cells[OLD_TOTAL] = cell_amount(row->total.old, diff->divisor);
    cells[NEW_TOTAL] = cell_amount(row->total.new, diff->divisor);
    cells[TOTAL_CHANGE] = change_cell(diff, row->total);
    cells[TOTAL_VERDICT] = cell_text(str_of(verdict_name(diff, row->total.verdict)));
}

static void add_rows(struct page *page, const struct comparison *comparison, size_t count)
{
    bool has_totals = comparison->diff->has_totals;
    struct table table = {.columns = {[NAME] = {"name", "Name"},
                                      [OLD] = {"old", has_totals ? "Old self" : "Old"},
                                      [NEW_VALUE] = {"new", has_totals ? "New self" : "New"},
                                      [CHANGE] = {"change", "Change"},
                                      [SHARE] = {"relative", "Relative"},
                                      [VERDICT] = {"verdict", "Verdict"},
                                      [OLD_TOTAL] = {"old_total", "Old total", COLUMN_SPARSE},
                                      [NEW_TOTAL] = {"new_total", "New total", COLUMN_SPARSE},
                                      [TOTAL_CHANGE] = {"total_change", "Total change"},
                                      [TOTAL_VERDICT] = {"total_verdict", "Total verdict"},
                                      [STATUS] = {"status", "Status"},
                                      [SYMBOL] = {"symbol", "Symbol", COLUMN_SPARSE}},
                          .row_count = count,
                          .fill = fill_row,
                          .context = comparison};
    page_table(page, PAGE_TABLES, "table", STR("Table"), &table);
}

static void add_summary(struct page *page, const struct comparison *comparison)
{
    const struct diff *diff = comparison->diff;
    const struct metric scale = {.seconds = diff->metric ? diff->metric->seconds : 0, .divisor = diff->divisor};
    struct change whole = diff->whole;
    page_pair(page, PAGE_STATS, "old", "%s", cell_words(metric_cell(&scale, whole.old)).text);
    page_pair(page, PAGE_STATS, "new", "%s", cell_words(metric_cell(&scale, whole.new)).text);
    if (whole.old)
        page_pair(page, PAGE_STATS, "change", "%s",
                  cell_words(cell_ratio(CELL_SHARE_CHANGE, whole.new - whole.old, whole.old)).text);
    page_pair(page, PAGE_STATS, "verdict", "%s", verdict_name(diff, whole.verdict));
    struct str metric = diff->metric ? diff->metric->name : STR("bytes");
    page_pair(page, PAGE_FACTS, "Metric", "%.*s", STR_ARG(metric));
    page_notes(page, comparison->sheet);
    if (diff->totals_are_estimates) {
        page_text(page, PAGE_ESTIMATED, "graph");
        page_text(page, PAGE_ESTIMATED, "total_change");
    }
}

static void fill_comparison(const void *context, struct page *page)
{
    static const struct page_graph models[] = {
        [SIDE_OLD] = {"old", "Old", "Widths are those of the old side, so this shows what is gone"},
        [SIDE_NEW] = {"new", "New", "Widths are those of the new side"},
    };
    const struct comparison *comparison = context;
    size_t count = page_row_count(page, comparison->diff->rows.count);
    add_summary(page, comparison);
    add_rows(page, comparison, count);
    for (int side = SIDE_NEW; side >= SIDE_OLD && comparison->diff->tree.branches.count; side--) {
        struct page_graph graph = models[side];
        graph.tree = &comparison->trees[side];
        graph.place_of_row = comparison->places;
        graph.place_count = count;
        graph.old = comparison->totals[SIDE_OLD];
        graph.new = comparison->totals[SIDE_NEW];
        page_graph(page, &graph);
    }
}

static void take_side(struct comparison *comparison, enum side side)
{
    const struct diff *diff = comparison->diff;
    struct tree *tree = &comparison->trees[side];
    vec_append(&tree->branches, diff->tree.branches.at, diff->tree.branches.count);
    comparison->totals[side] = NEW(int64_t, tree->branches.count);
    for (size_t i = 0; i < tree->branches.count; i++) {
        if (side == SIDE_OLD) {
            tree->branches.at[i].self = diff->old_self[i];
            tree->branches.at[i].total = diff->old_total[i];
        }
        comparison->totals[side][i] = tree->branches.at[i].total;
    }
    tree_sort(tree, nullptr);
}

// The diff's own order is by change. The graphs need the costliest rows, changed or not.
static bool row_key(const void *context, uint32_t index, unsigned level, uint64_t *key)
{
    const struct diff *diff = context;
    const struct diff_row *row = &diff->rows.at[index];
    *key = diff->tree.branches.count ? key_falling(MAX(row->total.old, row->total.new)) : index;
    return !level;
}

void comparison_write(const struct diff *diff, struct str title, const struct sheet *sheet,
                      const struct messages *messages, struct out *out)
{
    AUTO_FREE uint32_t *order = order_by_levels(diff->rows.count, row_key, diff);
    AUTO_FREE uint32_t *places = order_ranks(order, diff->rows.count);
    struct comparison comparison = {diff, sheet, order, places};
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        take_side(&comparison, side);
    const struct metric *metric = diff->metric;
    page_write(&(struct page_plan){"diff", title, metric ? metric_noun(metric) : STR("bytes"),
                                   metric ? metric->seconds : 0, diff->whole.new, diff->divisor, messages,
                                   fill_comparison, &comparison},
               out);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        tree_deinit(&comparison.trees[side]);
        free(comparison.totals[side]);
    }
}
