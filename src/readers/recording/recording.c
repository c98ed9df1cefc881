// Recordings of hotsym's own recorder, from Linux or from firmware, as profiles.
#include "readers/formats.h"
#include "readers/recording/firmware.h"
#include "readers/recording/text.h"

enum { NANOSECONDS = 1000000000, PATHS_BETWEEN_RELEASES = 1 << 15 };

struct importer {
    struct reading *reading;
    struct profile *profile;
    const struct recording *recording;
    const struct input *input;
    uint32_t *images;     // by module
    uint64_t calls, time; // of this recording alone
    double tick_nanoseconds;
    bool in_nanoseconds; // on Linux ticks differ from machine to machine; in firmware they are cycles, and exact
};

static enum match recording_probe(struct str head)
{
    return str_starts(head, HOTSYM_MAGIC) || recording_text_probe(head) ? MATCH_YES : MATCH_NO;
}

static int64_t in_unit(const struct importer *work, uint64_t ticks)
{
    if (!work->in_nanoseconds)
        return (int64_t)MIN(ticks, INT64_MAX);
    double value = (double)ticks * work->tick_nanoseconds + 0.5;
    return value < (double)INT64_MAX ? (int64_t)value : INT64_MAX;
}

static struct error *add_metric(struct importer *work)
{
    const struct hotsym_header *header = &work->recording->header;
    uint64_t rate = work->reading->options->rate ? work->reading->options->rate : header->ticks_per_second;
    work->in_nanoseconds = header->origin == HOTSYM_LINUX && rate;
    work->tick_nanoseconds = rate ? NANOSECONDS / (double)rate : 0;
    struct metric model = {STR("ticks"), STR("ticks"), rate ? 1 / (double)rate : 0, .basis = BASIS_TIMED};
    if (work->in_nanoseconds)
        model = (struct metric){STR("time"), STR("nanoseconds"), 1.0 / NANOSECONDS, .basis = BASIS_TIMED};
    if (profile_metric(work->profile, model) != 0 || work->profile->metrics.at[0].seconds != model.seconds)
        return error_hint(error_new(ERROR_MISMATCH, "its clock differs from that of the recording before it"),
                          "read them one at a time");
    return nullptr;
}

static struct error *add_images(const struct importer *work)
{
    const struct recording *recording = work->recording;
    bool has_firmware = false;
    for (size_t i = 0; i < recording->modules.count; i++) {
        const struct recorded_module *module = &recording->modules.at[i];
        if (!module->anchor) {
            struct identity identity = identity_from_bytes(IDENTITY_BUILD_ID, module->build_id);
            work->images[i] = profile_image(work->profile, module->path, identity, SPACE_LINK);
            work->profile->images.at[work->images[i]].is_main |= module->is_main;
        } else if (!has_firmware) { // one anchor places all the symbols
            TRY(firmware_place(recording, module, work->reading->catalog));
            has_firmware = true;
        }
    }
    return nullptr;
}

static uint32_t add_thread(const struct importer *work, const struct recorded_thread *recorded)
{
    struct profile *profile = work->profile;
    const struct recording *recording = work->recording;
    // An interrupt may have the number of a task; a signal handler belongs to the thread that it ran on.
    bool is_interrupt = recording->header.origin == HOTSYM_FIRMWARE && recorded->role == HOTSYM_HANDLER;
    uint64_t process = recorded->process == NONE ? is_interrupt : recording->processes.at[recorded->process].id;
    uint32_t index = profile_thread(profile, process, recorded->id);
    struct thread *thread = &profile->threads.at[index];
    if (is_interrupt)
        thread->name = STR("interrupt");
    else if (recorded->role == HOTSYM_TASK || !thread->name.size)
        thread->name = arena_copy(&profile->arena, recorded->name);
    return thread->node;
}

static uint32_t add_site(const struct importer *work, const struct path_figures *path)
{
    struct site site = {path->function, .kind = SITE_ENTRY, .is_start = true};
    site.image = path->module == NONE ? 0 : work->images[path->module];
    site.address -= site.image ? work->recording->modules.at[path->module].bias : 0;
    return profile_site(work->profile, site);
}

static void add_figures(struct importer *work, uint32_t node, const struct path_figures *path, bool is_open)
{
    struct profile *profile = work->profile;
    // Deducting the hooks' cost may leave a little less than nothing.
    int64_t self = in_unit(work, MAX(path->self, 0));
    profile_add(profile, 0, node, self);
    work->time += (uint64_t)self;
    work->calls += path->calls;
    *vec_slot(&profile->calls, node) = (int64_t)path->calls;
    if (path->self_min > path->self_max || path->total_min > path->total_max)
        return;
    *vec_slot(&profile->durations, node) = (struct durations){
        MAX((int64_t)path->calls - is_open, 1), in_unit(work, path->self_min), in_unit(work, path->self_max),
        in_unit(work, path->total_min), in_unit(work, path->total_max)};
    if (work->recording->header.word_size == sizeof(uint32_t) && path->total_max == UINT32_MAX)
        messages_warn(work->reading->messages,
                      "%s: some calls took over 2^32 ticks, which is what their shortest and longest times show; "
                      "sums are right. Use a slower clock",
                      work->input->name);
}

// By path, on the heap: whether one of its calls had not returned.
static bool *find_open_paths(const struct recording *recording)
{
    bool *is_open = NEW(bool, recording->paths.count);
    const struct recorded_path *paths = recording->paths.at;
    vec_each (thread, &recording->threads)
        for (uint32_t path = thread->top; path != NONE && paths[path].depth && !is_open[path];
             path = paths[path].parent)
            is_open[path] = true;
    return is_open;
}

// The function that a thread was in ran on until its process ended.
static void add_last_intervals(const struct importer *work, const uint32_t *nodes)
{
    const struct recording *recording = work->recording;
    vec_each (thread, &recording->threads)
        if (thread->since && thread->process != NONE && thread->top != NONE && recording->paths.at[thread->top].depth)
            profile_add(work->profile, 0, nodes[thread->top],
                        in_unit(work, recording->processes.at[thread->process].ended - thread->since));
}

static void add_paths(struct importer *work)
{
    struct profile *profile = work->profile;
    const struct recording *recording = work->recording;
    AUTO_FREE bool *is_open = find_open_paths(recording);
    AUTO_FREE uint32_t *nodes = NEW(uint32_t, recording->paths.count);
    size_t most_nodes = profile->nodes.count + recording->paths.count; // a thread's node stands for its root
    vec_reserve(&profile->nodes, most_nodes);
    vec_reserve(&profile->metrics.at[0].self, most_nodes);
    vec_reserve(&profile->calls, most_nodes);
    vec_reserve(&profile->durations, most_nodes);
    for (size_t i = 0; i < recording->paths.count; i++) {
        const struct recorded_path *path = &recording->paths.at[i];
        if (!path->depth)
            continue;
        if (path->depth == 1) // only now, so that a thread without calls is left out
            nodes[path->parent] = add_thread(work, &recording->threads.at[recording->paths.at[path->parent].parent]);
        struct path_figures figures = recording_figures(recording, path);
        nodes[i] = profile_new_node(profile, nodes[path->parent], add_site(work, &figures));
        add_figures(work, nodes[i], &figures, is_open[i]);
        if (i % PATHS_BETWEEN_RELEASES == 0)
            input_release(work->input, str_take(work->input->window, path->offset));
    }
    add_last_intervals(work, nodes);
}

static void warn_of_losses(const struct importer *work)
{
    static const struct {
        const char *what, *on_linux, *in_firmware;
    } losses[HOTSYM_LOSS_KINDS] = {
        [HOTSYM_NO_ROOM] = {"call",
                            "found the recording or the disk full, and went uncounted; the time is with the callers. "
                            "Raise --limit, or instrument fewer functions",
                            "found the buffer full, and went uncounted; the time is with the callers. "
                            "Enlarge the buffer, or instrument fewer functions"},
        [HOTSYM_TOO_DEEP] = {"call", "lay too deep in the stack, and went uncounted; the time is with the callers",
                             "lay too deep in the stack, and went uncounted; the time is with the callers. "
                             "Raise HOTSYM_MAX_DEPTH"},
        [HOTSYM_REENTERED] = {"call", "interrupted the recorder, and went uncounted",
                              "interrupted the recorder, and went uncounted. Check that hotsym_clock calls no "
                              "instrumented code, and that the code may mask interrupts"},
        [HOTSYM_STRAY] = {"return",
                          "matched no call, as when coroutines switch stacks; counts are right, but callers and times "
                          "around the switches are not",
                          "matched no call; counts are right, but callers and times are not. If tasks are switched, "
                          "call hotsym_switch each time"},
    };
    const struct hotsym_header *header = &work->recording->header;
    for (size_t i = 0; i < HOTSYM_LOSS_KINDS; i++)
        if (header->losses[i])
            messages_warn(work->reading->messages, "%s: %" PRIu64 " %s%s %s", work->input->name, header->losses[i],
                          losses[i].what, PLURAL(header->losses[i]),
                          header->origin == HOTSYM_LINUX ? losses[i].on_linux : losses[i].in_firmware);
}

// A clock that counts down seems to go nearly all the way round in every interval, also in those of the calibration.
static void warn_of_clock(const struct importer *work)
{
    enum { IMPOSSIBLE_HOOK_TICKS = 60000 };
    const struct hotsym_header *header = &work->recording->header;
    if (header->origin != HOTSYM_FIRMWARE)
        return;
    if (header->enter_cost >> HOTSYM_COST_SHIFT > IMPOSSIBLE_HOOK_TICKS)
        messages_warn(work->reading->messages,
                      "%s: hotsym_clock seems to count down, so the times are wrong; make it return ~counter",
                      work->input->name);
    else if (work->profile->sites.count && !work->profile->metrics.at[0].magnitude)
        messages_warn(work->reading->messages,
                      "%s: hotsym_clock never advanced, so every time is 0; start its counter before hotsym_start",
                      work->input->name);
}

// `hook_cost` is that of one call, as measured at the start. On Linux it then drifts with the machine's load.
static const char *caveat_of(const struct importer *work, double hook_cost)
{
    if (work->recording->header.origin != HOTSYM_LINUX)
        return "Times are wall time, less interrupts, other tasks and the hooks' own cost. Code that is "
               "not instrumented counts for its caller.";
    return arena_printf(&work->profile->arena,
                        "Times are wall time, waiting included, less the hooks' own cost. Code that is not "
                        "instrumented counts for its caller.%s",
                        2 * (double)work->calls * hook_cost > (double)work->time
                            ? " The hooks cost much here, and vary with the machine's load, so times are rough; "
                              "leave the most called functions uninstrumented."
                            : "")
        .at;
}

static void describe(const struct importer *work)
{
    struct profile *profile = work->profile;
    const struct recording *recording = work->recording;
    const struct hotsym_header *header = &recording->header;
    profile->knows |= KNOWS_COST | KNOWS_STACKS | KNOWS_CALLS | KNOWS_DURATIONS | KNOWS_THREADS;
    if (recording->processes.count)
        profile_add_fact(profile, "Command", recording->processes.at[0].command);
    vec_each (process, &recording->processes)
        if (process->signal)
            profile_add_fact(profile, "Ended by", arena_printf(&profile->arena, "signal %" PRIu32, process->signal));
    double cost = (double)in_unit(work, (uint64_t)header->enter_cost + header->exit_cost) / (1 << HOTSYM_COST_SHIFT);
    profile->caveat = caveat_of(work, cost);
    profile_add_fact(profile, "Hook cost",
                     arena_printf(&profile->arena, "%.1f %s a call", cost, work->in_nanoseconds ? "ns" : "ticks"));
    if (work->reading->options->has_hook_cost)
        messages_warn(work->reading->messages, "--hook-cost is ignored: the recorder has deducted the cost already");
    if (recording->was_cut)
        messages_warn(work->reading->messages,
                      "%s is cut short of its %" PRIu32 " bytes; only the %zu call paths before the cut are reported",
                      work->input->name, header->size,
                      recording->paths.count - MIN(recording->paths.count, recording->threads.count));
}

static struct error *recording_read(struct reading *reading, struct input *input)
{
    TRY(input_load(input));
    struct str bytes = input->window;
    AUTO_FREE vec_char decoded = {};
    if (!str_starts(bytes, HOTSYM_MAGIC)) {
        TRY(recording_text_decode(bytes, input->name, reading->messages, &decoded));
        bytes = (struct str){decoded.at, decoded.count};
    }
    SCOPED(recording_deinit) struct recording recording = {};
    TRY(recording_parse(bytes, &recording));
    AUTO_FREE uint32_t *images = NEW(uint32_t, recording.modules.count);
    struct importer work = {reading, reading->profile, &recording, input, images};
    TRY(add_metric(&work));
    TRY(add_images(&work));
    add_paths(&work);
    describe(&work);
    warn_of_losses(&work);
    warn_of_clock(&work);
    return nullptr;
}

static struct error *recording_finish(struct reading *reading)
{
    if (reading->profile->sites.count)
        return nullptr;
    return error_hint(error_new(ERROR_MALFORMED, "the recording holds no calls"),
                      "compile the program with -finstrument-functions");
}

const struct profile_format recording_format = {
    .name = "recording",
    .summary = "exact calls and times from `hotsym record` or the firmware recorder (hotsym.data)",
    .probe = recording_probe,
    .read = recording_read,
    .lies_within = recording_text_probe,
    .finish = recording_finish,
};
