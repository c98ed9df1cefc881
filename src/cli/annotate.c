// hotsym annotate: the source of chosen functions, with the cost of each line.
#include "writers/annotate.h"
#include "cli/source_options.h"
#include "cli/study.h"

enum { USUAL_FUNCTIONS = 5, USUAL_CONTEXT = 3 };

static struct error *run_annotate(struct run *run)
{
    struct table_style style;
    uint64_t context = USUAL_CONTEXT;
    SCOPED(source_map_deinit) struct source_map map = {};
    SCOPED(pattern_deinit) struct pattern functions = {};
    TRY(run_table_style(run, USUAL_FUNCTIONS, &style));
    TRY(run_number(run, "context", &context));
    TRY(run_source_map(run, &map));
    TRY(pattern_init(&functions, "--function", run_option(run, "function")));
    if (run_option(run, "by"))
        return run_usage_error(run, "annotate always counts by line; `hotsym top` takes --by");

    SCOPED(study_deinit) struct study study = {.selection = {.by = BY_LINE}};
    TRY(study_open(run, &study));
    TRY(view_require(&study.view, SHOWS_SELF, "the cost of each line"));
    struct selection by_function = study.selection;
    by_function.by = BY_FUNCTION;
    SCOPED(view_deinit) struct view view = {};
    TRY(view_build(&study.profile, &study.names, &by_function, &run->messages, &view));

    SCOPED(listing_deinit) struct listing listing = {&view, &study.view};
    const struct listing_options options = {&map, &functions, style.most_rows, MIN(context, UINT32_MAX)};
    TRY(listing_build(&listing, &options, &run->messages));
    vec_each (file, &listing.files)
        if (file->text.input)
            vec_push(&run->inputs, file->text.input->name);
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    listing_write(&listing, style.format, &run->messages, out);
    return nullptr;
}

static const struct option_spec annotate_options[] = {
    {"function", 'f', "REGEX", "show the functions whose name or symbol matches; without it, the hottest"},
    {"context", 'C', "N", "show N lines around each line that has a cost; 3 by default"},
    {"rows", 'n', "N", "keep the first N functions; 0 keeps all, as JSON and CSV do by default"},
    {"format", 0, FORMAT_NAMES, "how to write the lines; without it, the suffix of -o decides"},
    {"by", 0, "WHAT", nullptr},
    {},
};

const struct command annotate_command = {
    .name = "annotate",
    .summary = "cost per source line",
    .usage = "PROFILE... [--function REGEX] [OPTION...]",
    .description = "Shows the source of functions with the cost of each line. Self is what the line's own code cost; "
                   "total adds the calls that it made, inlined or not. The program needs debug data: -g, or a PDB.\n"
                   "JSON and CSV list the lines that have a cost, costliest first.",
    .examples = "hotsym annotate perf.data --function parse\n"
                "hotsym annotate app gmon.out --source-map /build/app=$HOME/app",
    .options = {annotate_options, source_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_annotate,
};
