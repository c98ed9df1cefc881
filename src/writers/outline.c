#include "writers/outline.h"

#include "base/sort.h"

enum { MOST_INDENT = 64 }; // deeper lines say their depth instead

struct outline {
    const struct view *view;
    const struct tree *tree;
    VEC(struct item {
        uint32_t branch, depth, parent; // an item; NONE at the top
        bool is_last;                   // of its parent's items
    }) items;
};

static int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

// The smallest total that lets at most `most_rows` branches through, ties aside.
static int64_t least_total(const struct tree *tree, size_t most_rows)
{
    if (!most_rows || tree->branches.count < 2 || tree->branches.count - 1 <= most_rows)
        return 0;
    SCOPED_VEC(uint64_t) totals = {};
    for (size_t i = 1; i < tree->branches.count; i++)
        vec_push(&totals, magnitude(tree->branches.at[i].total));
    vec_sort_by_key(&totals);
    return (int64_t)totals.at[totals.count - most_rows];
}

// Says whether anything was left out.
static bool list_items(struct outline *outline, const struct outline_style *style)
{
    const struct tree *tree = outline->tree;
    int64_t least = least_total(tree, style->most_rows);
    size_t ties_left = style->most_rows ? style->most_rows : SIZE_MAX;
    for (size_t i = 1; style->most_rows && i < tree->branches.count; i++)
        ties_left -= magnitude(tree->branches.at[i].total) > least;
    SCOPED_VEC(uint32_t) latest = {}; // by depth
    vec_push(&latest, NONE);
    for (struct walk walk = {}; tree_walk(tree, &walk);) {
        if (walk.is_leaving)
            continue;
        int64_t total = magnitude(tree->branches.at[walk.branch].total);
        if (total < least || (total == least && !ties_left) || (style->most_depth && walk.depth > style->most_depth)) {
            walk.is_leaving = true;
            continue;
        }
        ties_left -= total == least;
        if (walk.depth < latest.count)
            outline->items.at[latest.at[walk.depth]].is_last = false;
        latest.count = walk.depth;
        uint32_t item = vec_push(&outline->items, (struct item){walk.branch, walk.depth, *vec_last(&latest), true});
        vec_push(&latest, item);
    }
    return outline->items.count + 1 < tree->branches.count;
}

enum { NAME, SYMBOL, DEPTH, PARENT, SHARE, BAR, TOTAL_SHOWN, SELF_SHOWN, SELF, TOTAL, CALLS };

static void fill_item(const void *context, size_t index, struct cell *cells)
{
    const struct outline *outline = context;
    const struct view *view = outline->view;
    const struct item *item = &outline->items.at[index];
    const struct branch *branch = &outline->tree->branches.at[item->branch];
    const struct row *row = &view->rows.at[branch->row];
    cells[NAME] = cell_text(row->name);
    if (row_function(view, row))
        cells[SYMBOL] = cell_text(row_function(view, row)->symbol);
    cells[DEPTH] = cell_unsigned(CELL_ID, item->depth - 1);
    if (item->parent != NONE)
        cells[PARENT] = cell_unsigned(CELL_ID, item->parent);
    cells[SHARE] = cell_ratio(CELL_SHARE, branch->total, view->total);
    cells[BAR] = cell_ratio(CELL_BAR, branch->total, view->total);
    cells[BAR].style = STYLE_RED;
    cells[TOTAL_SHOWN] = view_cost_cell(view, branch->total);
    cells[SELF_SHOWN] = view_cost_cell(view, branch->self ? branch->self : ABSENT);
    cells[SELF] = cell_amount(branch->self, view->metric->divisor);
    cells[TOTAL] = cell_amount(branch->total, view->metric->divisor);
    cells[CALLS] = cell_amount(row->thread == NONE ? branch->calls : ABSENT, 1);
}

static void draw_lines(const struct outline *outline, const struct item *item, bool is_own, struct out *out)
{
    if (item->parent == NONE)
        return;
    draw_lines(outline, &outline->items.at[item->parent], false, out);
    out_cstr(out, is_own ? (item->is_last ? "└ " : "├ ") : item->is_last ? "  " : "│ ");
}

static void indent_item(const void *context, size_t index, struct out *out)
{
    const struct outline *outline = context;
    const struct item *item = &outline->items.at[index];
    if (item->depth > MOST_INDENT) {
        out_repeat(out, ' ', 2 * MOST_INDENT);
        out_printf(out, "(%" PRIu32 ") ", item->depth - 1);
    } else if (out->columns) {
        draw_lines(outline, item, true, out);
    } else {
        out_repeat(out, ' ', 2 * (item->depth - 1));
    }
}

// Only so many branches of an inverted tree can be this costly, so the rest need not be built.
static int64_t least_worth_inverting(const struct view *view, size_t most_rows)
{
    if (!most_rows || view->rows.count <= most_rows)
        return 0;
    AUTO_FREE uint32_t *order = view_order(view, SORT_SELF);
    return view->rows.at[order[most_rows]].self;
}

void outline_write(struct view *view, const struct outline_style *style, const struct messages *messages,
                   struct out *out)
{
    SCOPED(tree_deinit) struct tree inverted = {};
    if (style->inverted)
        tree_invert(&view->tree, least_worth_inverting(view, style->most_rows), &inverted);
    struct tree *tree = style->inverted ? &inverted : &view->tree;
    tree_sort(tree, nullptr);
    struct outline outline = {view, tree};
    SCOPED(sheet_deinit) struct sheet sheet = {};
    if (list_items(&outline, style))
        sheet_note(&sheet,
                   "Smaller or deeper branches are left out, and count in their parents' totals; -n 0 shows all.");
    view_describe(view, &sheet);
    struct table table = {
        .columns = {[NAME] = {"name", style->inverted ? "Function and its callers" : grain_title(view->selection.by),
                              COLUMN_NAME},
                    [SYMBOL] = {"symbol"},
                    [DEPTH] = {"depth"},
                    [PARENT] = {"parent"},
                    [SHARE] = {nullptr, "Total %"},
                    [BAR] = {nullptr, "", COLUMN_TERMINAL},
                    [TOTAL_SHOWN] = {nullptr, "Total"},
                    [SELF_SHOWN] = {nullptr, style->inverted ? nullptr : "Self"},
                    [SELF] = {"self"},
                    [TOTAL] = {"total"}},
        .row_count = outline.items.count,
        .fill = fill_item,
        .indent = indent_item,
        .context = &outline};
    if (view->shows & SHOWS_TREE_CALLS && !style->inverted)
        table.columns[CALLS] = (struct column){"calls", "Calls"};
    sheet_write(&sheet, &table, style->format, messages, out);
    vec_free(&outline.items);
}
