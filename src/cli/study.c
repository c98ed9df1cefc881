#include "cli/study.h"

#include "analysis/marks.h"
#include "base/files.h"
#include "cli/mistakes.h"

#include <sys/stat.h>
#include <unistd.h>

const struct option_spec reading_options[] = {
    {"from", 0, "FORMAT", "read the profiles as this format; `hotsym help formats` lists them"},
    {"rate", 0, "N", "samples or ticks per second, where the file does not say or is wrong"},
    {"hook-cost", 0, "N", "deduct this many ticks for each hook of a trace, instead of calibrating"},
    {},
};

const struct option_spec selection_options[] = {
    {"metric", 0, "NAME", "what to count; `hotsym info` lists what a profile has"},
    {"by", 0, GRAIN_NAMES, "what a row is"},
    {"focus", 0, "REGEX", "keep only stacks with a frame whose function, file or module matches"},
    {"ignore", 0, "REGEX", "drop stacks with such a frame"},
    {"hide", 0, "REGEX", "drop such frames; their cost goes to their callers"},
    {"show", 0, "REGEX", "drop all other frames"},
    {"thread", 0, "REGEX", "keep only threads whose name or id matches"},
    {"no-inlines", 0, nullptr, "count inlined code for the function that holds it"},
    {},
};

const struct option_spec table_options[] = {
    {"rows", 'n', "N", "keep the first N rows; 0 keeps all, as JSON and CSV do by default"},
    {"format", 0, FORMAT_NAMES, "how to write the table; without it, the suffix of -o decides"},
    {},
};

void study_deinit(struct study *study)
{
    view_deinit(&study->view);
    names_deinit(&study->names);
    profile_deinit(&study->profile);
}

struct error *study_take_options(struct run *run, struct study *study)
{
    struct selection *selection = &study->selection;
    selection->metric = run_option(run, "metric");
    selection->focus = run_option(run, "focus");
    selection->ignore = run_option(run, "ignore");
    selection->hide = run_option(run, "hide");
    selection->show = run_option(run, "show");
    selection->thread = run_option(run, "thread");
    selection->no_inlines |= run_option(run, "no-inlines") != nullptr;
    if (run_option(run, "by"))
        TRY(grain_parse(run_option(run, "by"), &selection->by));
    selection_settle(selection);

    struct read_options *options = &study->options;
    options->from = run_option(run, "from");
    options->has_hook_cost |= run_option(run, "hook-cost") != nullptr;
    options->wants_addresses |= grain_needs_lines(selection->by);
    options->needs_no_stacks &= selection->by == BY_FUNCTION && !selection_cuts_stacks(selection);
    options->progress = run_progress;
    options->progress_context = run;
    TRY(run_number(run, "hook-cost", &options->hook_cost));
    return run_number(run, "rate", &options->rate);
}

// With no profile named: a pipe on standard input, else the newest of the usual files in the current folder.
static struct error *add_default_profile(struct loader *loader)
{
    static const char *const usual[] = {"perf.data", "gmon.out", "hotsym.data"};
    struct stat status;
    struct input *input;
    if (fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode))) {
        TRY(error_context(input_open("-", &input), "standard input"));
        if (input->window.size)
            return loader_add_input(loader, input, nullptr);
        input_close(input);
    }
    const char *chosen = nullptr;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (chosen ? file_is_newer(usual[i], chosen) : access(usual[i], F_OK) == 0)
            chosen = usual[i];
    if (chosen)
        messages_note(loader->catalog->messages, "reading %s from the current folder", chosen);
    return chosen ? loader_add(loader, chosen) : nullptr;
}

static struct error *read_files(struct study *study, struct catalog *catalog, const char *const *files, size_t count,
                                bool has_default)
{
    profile_init(&study->profile);
    SCOPED(loader_deinit) struct loader loader = {catalog, .options = &study->options};
    for (size_t i = 0; i < count; i++)
        TRY(loader_add(&loader, files[i]));
    if (has_default && !loader.waiting.count)
        TRY(add_default_profile(&loader));
    return loader_read(&loader, &study->profile);
}

struct error *study_read(struct study *study, struct catalog *catalog, const char *const *files, size_t count)
{
    return read_files(study, catalog, files, count, false);
}

struct error *study_read_run(struct study *study, struct loader *all)
{
    profile_init(&study->profile);
    SCOPED(loader_deinit) struct loader loader = {all->catalog, .options = &study->options};
    loader_take_run(all, &loader);
    return loader_read(&loader, &study->profile);
}

struct error *study_view(struct study *study, struct catalog *catalog)
{
    TRY(symbolize(&study->profile, catalog, selection_detail(&study->selection, &study->profile), &study->names));
    return view_build(&study->profile, &study->names, &study->selection, catalog->messages, &study->view);
}

struct error *study_open(struct run *run, struct study *study)
{
    TRY(study_take_options(run, study));
    // Of all profiles, one of samples asks for the most.
    run->catalog.search.symbols_only = selection_detail(&study->selection, &(struct profile){}) == DETAIL_SYMBOLS;
    TRY(run_open_symbols(run));
    TRY(mistake_in_operands(read_files(study, &run->catalog, run->operands.at, run->operands.count, true), run));
    vec_each (file, &study->profile.files)
        vec_push(&run->inputs, file->at);
    return study_view(study, &run->catalog);
}

static bool output_has_suffix(const struct run *run, const char *suffix)
{
    struct str name = path_base_name(str_of(run_option(run, "output")));
    return str_equal_ignoring_case(str_drop(name, str_find_last_byte(name, '.')), str_of(suffix));
}

bool run_wants_page(const struct run *run)
{
    return !run_option(run, "format") && (output_has_suffix(run, ".html") || output_has_suffix(run, ".htm"));
}

struct error *run_check_output_name(const struct run *run)
{
    bool has_page = run->command->has_page;
    bool wants_picture = !run_option(run, "format") && output_has_suffix(run, ".svg");
    if (!wants_picture && (has_page || !run_wants_page(run)))
        return nullptr;
    struct error *error = error_new(ERROR_USAGE, "%s: %s writes no %s", run_option(run, "output"), run->command->name,
                                    wants_picture ? "SVG" : "page");
    if (has_page)
        return error_hint(error, "name the file .html for a page; `hotsym export` draws a profile as SVG");
    return error_hint(error, "`hotsym %s` does, from a profile; --format text writes text under any name",
                      wants_picture ? "export" : "report");
}

struct error *run_table_style(const struct run *run, size_t rows_for_people, struct table_style *style)
{
    TRY(run_check_output_name(run));
    enum format by_suffix = output_has_suffix(run, ".json")  ? FORMAT_JSON
                            : output_has_suffix(run, ".csv") ? FORMAT_CSV
                            : output_has_suffix(run, ".md")  ? FORMAT_MARKDOWN
                                                             : FORMAT_TEXT;
    style->format = run_choice(run, "format", by_suffix);
    uint64_t rows = format_is_for_people(style->format) ? rows_for_people : 0;
    TRY(run_number(run, "rows", &rows));
    style->most_rows = rows;
    return nullptr;
}
