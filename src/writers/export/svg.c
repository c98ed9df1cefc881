// A flame graph. It is whole without its script, as an image in a page must be; the script adds zoom and search.
#include "writers/assets.h"
#include "writers/encode.h"
#include "writers/export/export.h"
#include "writers/picture.h"
#include "writers/view_sheet.h"

enum {
    WIDTH = 1200,
    ROW_HEIGHT = 17,
    HEAD_HEIGHT = 64,
    FOOT_HEIGHT = 34,
    LETTER_WIDTH = 7,
    NARROWEST = 12000, // a box below this part of the whole is left out
    MOST_BOXES = 30000,
};

struct box {
    uint32_t branch, depth;
    int64_t start;
    struct str name;
};

struct flame {
    const struct view *view;
    VEC(struct box) boxes; // depth first
    uint32_t depth;
};

static int by_falling_name(const void *a, const void *b)
{
    return str_compare(((const struct box *)b)->name, ((const struct box *)a)->name);
}

// Only what is drawn gets sorted. False if that is too much.
static bool lay_out(struct flame *flame, int64_t least)
{
    const struct view *view = flame->view;
    const struct branch *branches = view->tree.branches.at;
    SCOPED_VEC(struct box) waiting = {};
    vec_push(&waiting, (struct box){.name = STR("all")});
    flame->boxes.count = flame->depth = 0;
    while (waiting.count && flame->boxes.count <= MOST_BOXES) {
        struct box box = waiting.at[--waiting.count];
        vec_push(&flame->boxes, box);
        flame->depth = MAX(flame->depth, box.depth);
        size_t first = waiting.count;
        for (uint32_t i = branches[box.branch].first_child; i; i = branches[i].next_sibling)
            if (branches[i].total >= least && box.depth < LIMIT_DRAWN_DEPTH)
                vec_push(&waiting, (struct box){i, box.depth + 1, .name = view->rows.at[branches[i].row].name});
        qsort(waiting.at + first, waiting.count - first, sizeof box, by_falling_name);
        for (size_t i = waiting.count; i-- > first; box.start += branches[waiting.at[i].branch].total)
            waiting.at[i].start = box.start;
    }
    return !waiting.count;
}

// A warm colour that depends only on the name; grey for what has none.
static uint32_t color_of(const struct view *view, const struct row *row)
{
    const struct function *function = row ? row_function(view, row) : nullptr;
    if (!row || row->thread != NONE || (function && function->cause != NONE))
        return 0xd5d3cf;
    uint64_t hash = hash_bytes(row->name.at, row->name.size);
    uint32_t red = 243 + hash % 13, green = 140 + (hash >> 8) % 80, blue = 85 + (hash >> 24) % 35;
    return red << 16 | green << 8 | blue;
}

static void write_percentage(struct out *out, const char *attribute, double share)
{
    out_cstr(out, attribute);
    out_rounded(out, 100 * share, 4);
    out_cstr(out, "%\"");
}

static void write_cost(const struct view *view, int64_t cost, struct out *out)
{
    struct cell cell = view_cost_cell(view, cost);
    out_markup(out, str_of(cell_words(cell).text));
    if (cell.kind != CELL_SECONDS) {
        out_byte(out, ' ');
        out_markup(out, metric_noun(view->metric));
    }
}

// Each box is a viewport of its own, which clips its label.
static void write_box(const struct flame *flame, const struct box *box, struct out *label, struct out *out)
{
    const struct view *view = flame->view;
    const struct branch *branch = &view->tree.branches.at[box->branch];
    const struct row *row = box->branch ? &view->rows.at[branch->row] : nullptr;
    double whole = (double)view->tree.branches.at[0].total, share = (double)branch->total / whole;
    write_percentage(out, "<svg x=\"", (double)box->start / whole);
    write_percentage(out, " width=\"", share);
    out_cstr(out, " y=\"");
    out_unsigned(out, (flame->depth - box->depth) * ROW_HEIGHT);
    out_cstr(out, "\"><title>");
    out_markup(out, box->name);
    out_cstr(out, " (");
    write_cost(view, branch->total, out);
    out_cstr(out, ", ");
    out_rounded(out, 100 * share, 2);
    out_cstr(out, "%)</title><rect width=\"100%\" height=\"16\" fill=\"#");
    out_hex(out, color_of(view, row), 6);
    out_cstr(out, "\"/>");
    size_t letters = (size_t)(share * WIDTH / LETTER_WIDTH);
    if (letters > 4) {
        label->size = 0;
        name_write_fitted(box->name, letters - 1, label);
        out_cstr(out, "<text x=\"4\" y=\"12\">");
        out_markup(out, out_text(label));
        out_cstr(out, "</text>");
    }
    out_cstr(out, "</svg>\n");
}

static void write_boxes(void *context, size_t start, size_t end, struct out *out)
{
    const struct flame *flame = context;
    SCOPED(out_free) struct out label = {};
    for (size_t i = start; i < end; i++)
        write_box(flame, &flame->boxes.at[i], &label, out);
}

static void write_start(unsigned height, struct out *out)
{
    out_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n<style>%.*s</style>\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"#fcfbf9\"/>\n",
               WIDTH, height, STR_ARG(svg_style));
}

static void write_heading(const struct view *view, struct out *out)
{
    out_printf(out,
               "<g id=\"head\"><rect width=\"100%%\" height=\"%d\" fill=\"#fcfbf9\"/>\n"
               "<text id=\"heading\" x=\"1%%\" y=\"26\">",
               HEAD_HEIGHT - 6);
    SCOPED(out_free) struct out title = {};
    name_write_fitted(view_title(view), 90, &title);
    out_markup(out, out_text(&title));
    out_cstr(out, "</text>\n<text class=\"note\" x=\"1%\" y=\"46\">");
    write_cost(view, view->total, out);
    if (view->total != view->whole) {
        out_cstr(out, " selected, of ");
        write_cost(view, view->whole, out);
    }
    if (view->unnamed) {
        out_cstr(out, " · unnamed: ");
        out_markup(out, str_of(cell_words(cell_ratio(CELL_SHARE, view->unnamed, view->total)).text));
    }
    if (view->estimated & SHOWS_TREE)
        out_cstr(out, " · an estimate: the profile has callers, but no stacks");
    out_cstr(out, "</text></g>\n");
}

static struct error *write_svg(const struct export_job *job, struct out *out)
{
    struct flame flame = {job->view};
    const struct tree *tree = &job->view->tree;
    if (tree->branches.at[0].total <= 0)
        return error_hint(error_new(ERROR_UNSUPPORTED, "a flame graph needs some cost to draw, and there is none"),
                          "record for longer, or select more");
    if (!lay_out(&flame, MAX(tree->branches.at[0].total / NARROWEST, 1)))
        lay_out(&flame, tree_cutoff(tree, MOST_BOXES));
    unsigned height = HEAD_HEIGHT + (flame.depth + 1) * ROW_HEIGHT + FOOT_HEIGHT;
    write_start(height, out);
    out_printf(out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", HEAD_HEIGHT);
    out_parallel(out, flame.boxes.count, 2048, write_boxes, &flame);
    out_cstr(out, "</svg>\n");
    write_heading(job->view, out);
    out_printf(out, "<script><![CDATA[\n%.*s]]></script>\n</svg>\n", STR_ARG(svg_script));
    vec_free(&flame.boxes);
    return nullptr;
}

const struct export_format svg_export = {
    .name = "svg",
    .what = "a flame graph",
    .suffixes = {".svg"},
    .needs = SHOWS_SELF | SHOWS_TREE,
    .selection = {.wants_tree = true, .only_tree = true},
    .write = write_svg,
};
