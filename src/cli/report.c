#include "writers/html/report.h"

#include "cli/source_options.h"
#include "cli/study.h"
#include "writers/html/listings.h"

#include <unistd.h>

static const struct option_spec report_options[] = {
    {"source", 0, nullptr, "include the source text around the costly lines"},
    {},
};

static struct error *run_report(struct run *run)
{
    bool wants_source = run_option(run, "source");
    SCOPED(source_map_deinit) struct source_map map = {};
    TRY(run_source_map(run, &map));
    TRY(run_check_output_name(run));
    if (!run_option(run, "output") && isatty(STDOUT_FILENO))
        return run_usage_error(run, "a page is not text for a terminal; add -o FILE.html");
    SCOPED(study_deinit) struct study study = {{.wants_addresses = wants_source}};
    report_select(&study.selection);
    TRY(study_open(run, &study));
    SCOPED(listings_deinit) struct listings listings = {};
    if (wants_source)
        TRY(listings_read(&study.view, &map, &run->messages, &listings));
    vec_each (file, &listings.listing.files)
        if (file->text.input)
            vec_push(&run->inputs, file->text.input->name);
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    report_write(&(struct report){&study.view, &run->messages, wants_source ? &listings : nullptr}, out);
    return nullptr;
}

const struct command report_command = {
    .name = "report",
    .summary = "one self-contained interactive page",
    .usage = "PROFILE... -o FILE.html [OPTION...]",
    .description = "Writes a page with a flame graph, a table of functions, their callers and callees, and the threads "
                   "and modules. It opens from disk and needs no network.\n"
                   "The page holds names, file paths and the command line, but no source text unless --source asks "
                   "for it.",
    .examples = "hotsym report perf.data -o report.html\nhotsym report app gmon.out --source -o report.html",
    .options = {report_options, source_options, selection_options, symbol_options, reading_options, output_options},
    .has_page = true,
    .run = run_report,
};
