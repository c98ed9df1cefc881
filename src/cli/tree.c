#include "cli/study.h"
#include "writers/outline.h"

static const struct option_spec tree_options[] = {
    {"invert", 0, nullptr, "bottom-up: start from where the cost was, and go on to the callers"},
    {"depth", 0, "N", "show only N levels"},
    {},
};

static struct error *run_tree(struct run *run)
{
    struct table_style style;
    uint64_t depth = 0;
    TRY(run_table_style(run, 60, &style));
    TRY(run_number(run, "depth", &depth));
    SCOPED(study_deinit) struct study study = {.selection.wants_tree = true};
    TRY(study_open(run, &study));
    TRY(view_require(&study.view, SHOWS_TREE, "a call tree"));
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    outline_write(&study.view, &(struct outline_style){style.format, style.most_rows, depth, run_option(run, "invert")},
                  &run->messages, out);
    return nullptr;
}

const struct command tree_command = {
    .name = "tree",
    .summary = "the call tree, top-down or bottom-up",
    .usage = "PROFILE... [OPTION...]",
    .description =
        "Shows the call paths, costliest first. -n keeps the costliest branches, and --by thread gives each thread a "
        "tree of its own. A source with arcs but no stacks, such as gmon.out, gives an estimate.",
    .examples = "hotsym tree perf.data\nhotsym tree perf.data --invert --depth 4",
    .options = {tree_options, table_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_tree,
};
