#include "writers/export/export.h"

#include "cli/study.h"

#include <unistd.h>

enum { DEFAULT_NODES = 80 };

static const struct option_spec export_options[] = {
    {"to", 0, EXPORT_NAMES, "the format; by default the name of the output file decides"},
    {"nodes", 'n', "N", "dot: draw at most N functions (80; 0 for all)"},
    {"start", 0, "TIME", "chrome: leave out calls that end before this time, in the trace's own unit"},
    {"end", 0, "TIME", "chrome: leave out calls that start after this time"},
    {"min-duration", 0, "TIME", "chrome: leave out shorter calls"},
    {},
};

static struct error *choose_format(const struct run *run, const struct export_format **format)
{
    const char *path = run_option(run, "output");
    int choice = run_choice(run, "to", -1);
    *format = choice >= 0 ? export_format_at(choice) : export_format_of_path(str_of(path));
    if (*format)
        return nullptr;
    if (str_ends(str_of(path), ".html"))
        return error_hint(error_new(ERROR_USAGE, "%s: a page is no export", path), "`hotsym report` writes it");
    return error_hint(path ? error_new(ERROR_USAGE, "%s: this name does not say which format to write", path)
                           : error_new(ERROR_USAGE, "no format to write"),
                      "add --to " EXPORT_NAMES);
}

static struct error *take_time(const struct run *run, const char *name, int64_t *time)
{
    uint64_t value = 0;
    TRY(run_number(run, name, &value));
    *time = (int64_t)MIN(value, INT64_MAX);
    return nullptr;
}

static struct error *take_window(const struct run *run, struct read_options *options)
{
    TRY(take_time(run, "start", &options->span_from));
    TRY(take_time(run, "end", &options->span_to));
    TRY(take_time(run, "min-duration", &options->least_span));
    if (!options->wants_timeline && (options->span_from || options->span_to || options->least_span))
        return run_usage_error(run, "--start, --end and --min-duration apply only to --to chrome");
    return nullptr;
}

static struct error *run_export(struct run *run)
{
    const struct export_format *format;
    TRY(choose_format(run, &format));
    if (format->is_binary && !run_option(run, "output") && isatty(STDOUT_FILENO))
        return error_hint(error_new(ERROR_USAGE, "%s is not text for a terminal", format->what), "add -o FILE");
    SCOPED(study_deinit) struct study study = {{.wants_timeline = format->wants_timeline}, format->selection};
    uint64_t nodes = DEFAULT_NODES;
    TRY(run_number(run, "nodes", &nodes));
    TRY(take_window(run, &study.options));
    TRY(study_open(run, &study));
    TRY(export_prepare(format, &study.view));
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    return format->write(&(struct export_job){&study.view, &run->messages, nodes}, out);
}

const struct command export_command = {
    .name = "export",
    .summary = "write a flame graph, or a profile for another viewer",
    .usage = "PROFILE... [--to FORMAT] [-o FILE] [OPTION...]",
    .description =
        "Writes the profile with its addresses named: as an interactive flame graph (svg), as folded stacks, "
        "for pprof, for KCachegrind (callgrind), for speedscope, as a call graph for Graphviz (dot), or as "
        "a timeline for Perfetto (chrome). A format that needs what the profile does not record is refused.",
    .examples = "hotsym export perf.data -o flame.svg\n"
                "hotsym export app gmon.out --to dot | dot -Tsvg >graph.svg\n"
                "hotsym export driver.prof -e driver.map -o driver.pb.gz",
    .options = {export_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_export,
};
