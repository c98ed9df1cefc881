// `top` and `graph`: the rows of a view, alone or with their callers and callees.
#include "cli/study.h"
#include "writers/graph.h"

static const struct option_spec order_options[] = {
    {"sort", 0, SORT_NAMES, "the order of the rows"},
    {"wide", 'w', nullptr, "show the average, shortest and longest call too"},
    {},
};

static struct error *write_rows(struct run *run, bool with_edges)
{
    struct table_style style;
    TRY(run_table_style(run, with_edges ? 15 : 30, &style));
    SCOPED(study_deinit) struct study study = {.options.needs_no_stacks = !with_edges,
                                               .selection = {.wants_edges = with_edges,
                                                             .only_rows = !with_edges,
                                                             .wants_files = !format_is_for_people(style.format)}};
    TRY(study_open(run, &study));
    const struct view *view = &study.view;
    TRY(view_require(view, with_edges ? SHOWS_EDGES : 0, "a call graph"));
    enum sort_key key = run_choice(run, "sort",
                                   !(view->shows & SHOWS_SELF) ? SORT_CALLS
                                   : with_edges                ? SORT_TOTAL
                                                               : SORT_SELF);
    if (run_option(run, "sort")) {
        AUTO_FREE char *option = memory_printf("--sort %s", run_option(run, "sort"));
        TRY(view_require(view, sort_key_needs(key), option));
    }
    AUTO_FREE uint32_t *order = view_order(view, key);
    struct view_rows rows = {view, order,
                             .every_figure = run_option(run, "wide") || (key > SORT_CALLS && key < SORT_NAME)};
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    if (with_edges) {
        graph_write(&rows, style.most_rows, style.format, &run->messages, out);
        return nullptr;
    }
    SCOPED(sheet_deinit) struct sheet sheet = {};
    view_describe(view, &sheet);
    struct table table = view_table(&rows);
    sheet_limit(&sheet, &table, style.most_rows);
    sheet_write(&sheet, &table, style.format, &run->messages, out);
    return nullptr;
}

static struct error *run_top(struct run *run)
{
    return write_rows(run, false);
}

static struct error *run_graph(struct run *run)
{
    return write_rows(run, true);
}

const struct command top_command = {
    .name = "top",
    .summary = "hot functions: self, total, calls",
    .usage = "PROFILE... [OPTION...]",
    .description =
        "Lists the functions that cost most. Self is what a function cost itself; total adds what it called, "
        "and counts recursion once.\n"
        "Name programs and maps among the profiles, in any order, or with -e. Several profiles add up. With none, "
        "hotsym reads a pipe, or else the newest of perf.data, gmon.out and hotsym.data in the current folder.",
    .examples =
        "hotsym top app gmon.out\nhotsym top perf.data --by line --focus parse\nhotsym top samples.txt -e firmware.map",
    .options = {table_options, order_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_top,
};

const struct command graph_command = {
    .name = "graph",
    .summary = "each function with its callers and callees",
    .usage = "PROFILE... [OPTION...]",
    .description =
        "Lists the functions by total cost, each with the functions that it was called from above it and those "
        "that it called below it, and the calls and cost along each edge.\n"
        "JSON has the rows of `top` and the edges between them. CSV and Markdown list the edges.",
    .examples = "hotsym graph app gmon.out\nhotsym graph perf.data --focus malloc -n 5",
    .options = {table_options, order_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_graph,
};
