// kStuff's kPrf2Read: a kProfiler2 data set as a dump of its records, or as a page.
#include "cli/study.h"
#include "readers/kprofiler/data_set.h"
#include "writers/html/report.h"

static const struct option_spec kprf2read_options[] = {
    {"dump", 'd', nullptr, "list the records of the files that follow; the default"},
    {"report", 'r', nullptr, "write the page of `hotsym report` for the files that follow"},
    {},
};

// Paths are in a code page that the file does not name, so only a terminal gets them changed.
static void write_text(struct str text, struct out *out)
{
    (out->columns ? out_safe : out_str)(out, text);
}

static void write_pointer(const struct kprf_data_set *set, const char *label, uint64_t value, struct out *out)
{
    out_printf(out, " %s=0x%0*" PRIx64, label, 2 * (int)set->pointer_size, value);
}

static void write_area(const char *title, const struct kprf_area *area, struct out *out)
{
    out_printf(out, "%s: off=0x%" PRIx32 " 0x%" PRIx32 "/0x%" PRIx32, title, area->offset, area->used, area->capacity);
}

static void write_segment(const struct kprf_data_set *set, const struct kprf_segment *segment, int digits,
                          struct out *out)
{
    out_printf(out, " iSegment=0x%0*" PRIx32, digits, segment->number);
    write_pointer(set, "uBasePtr", segment->base, out);
    out_cstr(out, " szPath='");
    write_text(segment->path, out);
    out_printf(out, "' (%zu bytes)\n", segment->path.size);
}

static void write_ticks(const char *label, struct kprf_ticks ticks, struct out *out)
{
    out_printf(out, "%14s={0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 "}\n", label, ticks.min, ticks.max, ticks.sum);
}

static void write_function(const struct kprf_data_set *set, size_t index, const struct function *named, struct out *out)
{
    const struct kprf_function *function = &set->functions.at[index];
    out_printf(out, "0x%04zx:", index);
    write_pointer(set, "uEntryPtr", function->entry, out);
    out_printf(out, " cOnStack=0x%" PRIx64 " cCalls=0x%" PRIx64 "\n", function->calls_to, function->calls_from);
    write_ticks("OnStack", function->on_stack, out);
    write_ticks("OnTopOfStack", function->on_top, out);
    if (function->segment) {
        out_printf(out, "  offModSeg=0x%08" PRIx64, function->segment->file_offset);
        write_segment(set, function->segment, 2, out);
    }
    if (named->symbol.size) {
        out_cstr(out, "  ");
        write_text(named->name, out);
        out_byte(out, '\n');
    }
}

static void write_thread(const struct kprf_data_set *set, size_t index, struct out *out)
{
    const struct kprf_thread *thread = &set->threads.at[index];
    out_printf(out, "0x%02zx: ThreadId=0x%08" PRIx64 " enmState=%" PRIu32 " szName='", index, thread->id,
               thread->state);
    write_text(thread->name, out);
    out_cstr(out, "'\n ");
    write_pointer(set, "uStackBasePtr", thread->stack_base, out);
    write_pointer(set, "cbMaxStack", thread->most_stack_bytes, out);
    out_printf(out, "\n  cCalls=0x%" PRIx64 " cOverflows=0x%" PRIx64 " cStackSwitchRejects=0x%" PRIx64 "\n",
               thread->calls, thread->overflows, thread->stack_switch_rejects);
    out_printf(out, "  cUnwinds=0x%" PRIx64 " ProfiledTicks=0x%" PRIx64 " OverheadTicks=0x%" PRIx64 "\n",
               thread->unwinds, thread->profiled_ticks, thread->overhead_ticks);
}

// The reader makes a node of each function record, in file order and after all other nodes.
static void write_dump(const struct kprf_data_set *set, const struct study *study, struct out *out)
{
    if (set->command_line.at) {
        out_cstr(out, "Commandline: ");
        write_text(set->command_line, out);
        out_printf(out, " (%zu  bytes)\n", set->command_line.size);
    }
    write_area("Module Segments", &set->segment_area, out);
    out_cstr(out, " (bytes)\n----------------\n");
    vec_each (segment, &set->segments) {
        out_printf(out, "0x%04" PRIx64 ":", segment->file_offset);
        write_segment(set, segment, 8, out);
    }
    write_area("\nFunctions", &set->function_area, out);
    out_cstr(out, "\n----------\n");
    const struct names *names = &study->names;
    const struct node *nodes = study->profile.nodes.at + study->profile.nodes.count - set->functions.count;
    for (size_t i = 0; i < set->functions.count; i++)
        write_function(set, i, &names->functions.at[names->frames.at[names->sites[nodes[i].site].first].function], out);
    write_area("\nThreads", &set->thread_area, out);
    out_printf(out, " (Stacks=0x%" PRIx32 "/0x%" PRIx32 " cMaxStackFrames=0x%" PRIx32 ")\n--------\n",
               set->stack_area.used, set->stack_area.capacity, set->most_frames);
    for (size_t i = 0; i < set->threads.count; i++)
        write_thread(set, i, out);
}

// Leaves the input open, since the dump points into it.
static struct error *study_data_set(struct run *run, const struct input *input, struct study *study)
{
    SCOPED(loader_deinit) struct loader loader = {&run->catalog, .options = &study->options};
    struct input *copy;
    vec_each (source, &run->catalog.sources)
        (*source)->is_used = false; // each file is matched to its symbols afresh
    TRY(input_open_memory(input->name, input->window, &copy));
    TRY(loader_add_input(&loader, copy, nullptr));
    TRY(study_read_run(study, &loader));
    return study_view(study, &run->catalog);
}

// A browser would show only the first of several pages in one file, so each gets a frame of its own.
static void write_framed_report(const struct report *report, struct out *out)
{
    SCOPED(out_free) struct out page = {};
    report_write(report, &page);
    out_cstr(out, "<meta charset=\"utf-8\">\n<iframe title=\"Report\" style=\"width: 100%; height: 95vh\" "
                  "srcdoc=\"<base href='about:srcdoc'>");
    for (size_t i = 0; i < page.size; i++) {
        if (page.buffer[i] == '&' || page.buffer[i] == '"')
            out_cstr(out, page.buffer[i] == '&' ? "&amp;" : "&quot;");
        else
            out_byte(out, page.buffer[i]);
    }
    out_cstr(out, "\"></iframe>\n");
}

static struct error *write_file(struct run *run, const char *path, bool as_report, bool is_framed, struct out *out)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    SCOPED(kprf_deinit) struct kprf_data_set set = {};
    SCOPED(study_deinit) struct study study = {};
    TRY(error_context(input_open(path, &input), "%s", path));
    TRY(error_context(input_load(input), "%s", input->name));
    TRY(error_context(kprf_parse(input->window, &set), "%s", input->name));
    if (as_report)
        report_select(&study.selection);
    TRY(study_data_set(run, input, &study));
    if (as_report)
        (is_framed ? write_framed_report : report_write)(&(struct report){&study.view, &run->messages}, out);
    else
        write_dump(&set, &study, out);
    return nullptr;
}

static bool wants_report(const struct run *run, size_t operand)
{
    bool is_on = false;
    vec_each (option, &run->options)
        if (option->operands_before <= operand && (option->spec->letter == 'd' || option->spec->letter == 'r'))
            is_on = option->spec->letter == 'r';
    return is_on;
}

static struct error *run_kprf2read(struct run *run)
{
    if (!run->operands.count)
        return run_usage_error(run, "name a data set");
    size_t reports = 0;
    for (size_t i = 0; i < run->operands.count; i++)
        reports += wants_report(run, i);
    TRY(run_open_symbols(run));
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    for (size_t i = 0; i < run->operands.count; i++)
        TRY(write_file(run, run->operands.at[i], wants_report(run, i), reports > 1, out));
    return nullptr;
}

const struct command kprf2read_tool = {
    .name = "kPrf2Read",
    .summary = "kProfiler Mark 2's reader of data sets",
    .usage = "[-d|-r] FILE [[-d|-r] FILE]... [-e SYMBOLS]...",
    .description = "Lists the segments, functions and threads of each data set as they are stored, or writes a page "
                   "about it. Files do not add up. Give a map or a program for each module with -e.",
    .examples = "hotsym as kPrf2Read kPrf2-1a2c.kPrf2\n"
                "hotsym as kPrf2Read -r kPrf2-1a2c.kPrf2 -e render.map -o report.html",
    .options = {kprf2read_options, symbol_options, output_options},
    .run = run_kprf2read,
};
