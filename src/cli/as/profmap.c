// hotsym as ProfMap: Singularity's tool that puts names into a CLR Profiler log.
#include "cli/filter.h"

// As the old tool reports its progress.
static void write_report(const struct run *run, const char *new_path, struct out *out)
{
    const struct source *source = run->catalog.sources.at[0];
    const struct section *code = nullptr;
    vec_each (section, &source->module->sections)
        code = !code && section->flags & SECTION_CODE ? section : code;
    out_printf(out, "Old log: %s, map: %s, creating new log %s\nReading map \n", run->operands.at[0],
               run->operands.at[1], new_path);
    if (code)
        out_printf(out, "Updating text Section to %04" PRIx32 ":\n", code->number);
    out_cstr(out, ". Okay\nProcessing log *");
    if (code && source->base_kind != BASE_PREFERRED)
        out_printf(out, "Deducing .text segment was loaded at %" PRIx64 "\n", code->address + source->bias);
    out_cstr(out, " Okay\nDone\n");
}

static struct error *run_profmap(struct run *run)
{
    if (run->operands.count != 2)
        return run_usage_error(run, "name a log and a map");
    run->catalog.search.symbols_only = true;
    TRY(catalog_add(&run->catalog, run->operands.at[1]));
    AUTO_FREE char *new_path = memory_printf("%snew", run->operands.at[0]);
    TRY(run_filter_logs(run, FILTER_CLR, run->operands.at, 1, new_path));
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    write_report(run, new_path, out);
    return nullptr;
}

const struct command profmap_tool = {
    .name = "ProfMap",
    .summary = "name the functions in a Singularity CLR Profiler log",
    .usage = "LOG MAP[@BASE] [OPTION...]",
    .description = "Writes LOGnew, in which each function record has its name instead of an address. The log's header "
                   "tells where the program was loaded; without one, give the image's address as MAP@BASE. A run that "
                   "fails leaves no file.",
    .examples = "hotsym as ProfMap app.log app.map",
    .options = {clr_options},
    .run = run_profmap,
};
