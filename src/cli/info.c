#include "writers/info.h"
#include "cli/study.h"

static const struct option_spec info_options[] = {
    {"format", 0, FORMAT_NAMES, "how to write the facts"},
    {},
};

static void add_verdict(struct info *info, const struct messages *messages, size_t first_message)
{
    bool is_sound = true;
    for (size_t i = first_message; i < messages->list.count; i++)
        is_sound &= !messages->list.at[i].is_warning;
    info_add(info, "Sound", cell_unsigned(CELL_FLAG, is_sound));
}

static struct error *add_profile(struct run *run, struct loader *all, struct info *info)
{
    size_t first_message = run->messages.list.count;
    SCOPED(study_deinit) struct study study = {.selection.no_inlines = true};
    TRY(study_take_options(run, &study));
    TRY(study_read_run(&study, all));
    TRY(study_view(&study, &run->catalog));
    info_add_profile(info, &study.view);
    add_verdict(info, &run->messages, first_message);
    return nullptr;
}

static struct error *run_info(struct run *run)
{
    struct table_style style;
    TRY(run_table_style(run, 0, &style));
    TRY(run_open_symbols(run));
    SCOPED(info_deinit) struct info info = {};
    struct read_options options = {.from = run_option(run, "from")};
    SCOPED(loader_deinit) struct loader loader = {&run->catalog, .options = &options};
    for (size_t i = 0; !run->operands.count && i < run->catalog.sources.count; i++)
        info_add_module(&info, run->catalog.sources.at[i]->module);
    vec_each (operand, &run->operands) {
        size_t count = run->catalog.sources.count, first_message = run->messages.list.count;
        TRY(loader_add(&loader, *operand));
        if (run->catalog.sources.count > count) {
            info_add_module(&info, run->catalog.sources.at[count]->module);
            add_verdict(&info, &run->messages, first_message);
        }
    }
    while (loader.waiting.count)
        TRY(add_profile(run, &loader, &info));
    if (!info.files.count)
        return run_usage_error(run, "name a profile, program or map");
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    info_write(&info, style.format, &run->messages, out);
    return nullptr;
}

const struct command info_command = {
    .name = "info",
    .summary = "what a file is, what it holds, whether it is sound",
    .usage = "FILE... [OPTION...]",
    .description =
        "Reads each file to its end and says what it is and what it holds. A file is sound if that gave no warning. "
        "A profile is checked against any programs and maps that are named with it.",
    .examples = "hotsym info perf.data\nhotsym info app gmon.out",
    .options = {info_options, symbol_options, reading_options, output_options},
    .run = run_info,
};
