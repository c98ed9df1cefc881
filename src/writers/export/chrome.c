// Chrome's trace events, for Perfetto and chrome://tracing: one complete event for each call.
#include "base/json.h"
#include "base/sort.h"
#include "writers/export/export.h"

#include <math.h>

struct timeline {
    const struct view *view;
    uint32_t *thread_of_node; // or NONE
    struct out names;         // as JSON; row i is from name_starts[i] to name_starts[i + 1]
    size_t *name_starts;
    VEC(struct keyed) calls; // the spans that are shown, with their rows as `extra`
    int64_t origin;
    long double nanoseconds; // in a stored value
};

// NONE if the selection dropped or hid the node.
static uint32_t row_of_node(const struct view *view, uint32_t node)
{
    uint32_t branch = view->branch_of_node[node];
    if (branch == NONE || branch == 0)
        return NONE;
    uint32_t row = view->tree.branches.at[branch].row;
    struct frame_run run = view->names->sites[view->profile->nodes.at[node].site];
    for (uint32_t i = run.first; i < run.first + run.count; i++)
        if (view->names->frames.at[i].function == view->rows.at[row].function)
            return row;
    return NONE;
}

// By start, and an outer call before the inner ones that start with it: viewers nest events in the order of the file.
static void order_calls(struct timeline *timeline)
{
    const struct profile *profile = timeline->view->profile;
    timeline->origin = INT64_MAX;
    vec_each (span, &profile->spans) {
        uint32_t row = row_of_node(timeline->view, span->node);
        timeline->origin = MIN(timeline->origin, span->start);
        if (row != NONE)
            vec_push(&timeline->calls, (struct keyed){span->node, span - profile->spans.at, row});
    }
    sort_keyed(timeline->calls.at, timeline->calls.count); // a parent's node precedes its children's
    vec_each (call, &timeline->calls)
        call->key = profile->spans.at[call->index].start - timeline->origin;
    sort_keyed(timeline->calls.at, timeline->calls.count);
}

static void index_names_and_threads(struct timeline *timeline)
{
    const struct view *view = timeline->view;
    const struct profile *profile = view->profile;
    timeline->name_starts = NEW(size_t, view->rows.count + 1);
    for (size_t i = 0; i < view->rows.count; i++) {
        json_string(&timeline->names, view->rows.at[i].name);
        timeline->name_starts[i + 1] = timeline->names.size;
    }
    uint32_t *threads = timeline->thread_of_node = NEW(uint32_t, profile->nodes.count);
    threads[ROOT] = NONE;
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct site *site = &profile->sites.at[profile->nodes.at[i].site];
        threads[i] = site->kind == SITE_THREAD ? site->address : threads[profile->nodes.at[i].parent];
    }
}

static void write_thread_ids(const struct thread *thread, struct out *out)
{
    out_cstr(out, ",\"pid\":");
    out_unsigned(out, thread ? thread->process_id : 0);
    out_cstr(out, ",\"tid\":");
    out_unsigned(out, thread ? thread->id : 0);
}

static void write_calls(void *context, size_t start, size_t end, struct out *out)
{
    const struct timeline *timeline = context;
    const struct profile *profile = timeline->view->profile;
    for (const struct keyed *call = timeline->calls.at + start; call < timeline->calls.at + end; call++) {
        const struct span *span = &profile->spans.at[call->index];
        const size_t *name = &timeline->name_starts[call->extra];
        uint32_t thread = timeline->thread_of_node[span->node];
        // Rounding the two ends, and not the length, keeps calls nested.
        int64_t from = llroundl((long double)call->key * timeline->nanoseconds);
        int64_t to = llroundl((long double)(call->key + span->duration) * timeline->nanoseconds);
        out_cstr(out, call == timeline->calls.at ? "\n{\"ph\":\"X\",\"name\":" : ",\n{\"ph\":\"X\",\"name\":");
        out_str(out, (struct str){timeline->names.buffer + name[0], name[1] - name[0]});
        write_thread_ids(thread == NONE ? nullptr : &profile->threads.at[thread], out);
        out_cstr(out, ",\"ts\":");
        out_fixed(out, from, 1000);
        out_cstr(out, ",\"dur\":");
        out_fixed(out, to - from, 1000);
        out_byte(out, '}');
    }
}

static void write_thread_names(const struct profile *profile, struct out *out)
{
    vec_each (thread, &profile->threads) {
        if (!thread->name.size)
            continue;
        out_cstr(out, ",\n{\"ph\":\"M\",\"name\":\"thread_name\"");
        write_thread_ids(thread, out);
        out_cstr(out, ",\"args\":{\"name\":");
        json_string(out, thread->name);
        out_cstr(out, "}}");
    }
}

static void timeline_deinit(struct timeline *timeline)
{
    free(timeline->thread_of_node);
    free(timeline->name_starts);
    out_free(&timeline->names);
    vec_free(&timeline->calls);
}

static struct error *write_chrome(const struct export_job *job, struct out *out)
{
    const struct view *view = job->view;
    const struct metric *clock = &view->profile->metrics.at[0];
    if (view->selection.by != BY_FUNCTION || !view->branch_of_node)
        return error_hint(error_new(ERROR_USAGE, "a timeline shows calls of functions"), "leave out --by");
    SCOPED(timeline_deinit) struct timeline timeline = {
        view, .nanoseconds = (clock->seconds ? clock->seconds * 1e9 : 1000) / clock->divisor};
    order_calls(&timeline);
    if (!timeline.calls.count)
        return error_hint(error_new(ERROR_USAGE, "no call is left for the timeline"),
                          "widen --start, --end, --min-duration or the selection");
    if (!clock->seconds)
        messages_note(job->messages,
                      "the clock's rate is unknown, so its %.*s are shown as microseconds; --rate sets it",
                      STR_ARG(clock->unit));
    index_names_and_threads(&timeline);
    out_cstr(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    out_parallel(out, timeline.calls.count, 8192, write_calls, &timeline);
    write_thread_names(view->profile, out);
    out_cstr(out, "\n]}\n");
    return nullptr;
}

const struct export_format chrome_export = {
    .name = "chrome",
    .what = "a timeline",
    .suffixes = {".json", ".trace"},
    .needs = SHOWS_TREE,
    .takes_negative_costs = true,
    .wants_timeline = true,
    .selection = {.wants_tree = true, .only_tree = true},
    .write = write_chrome,
};
