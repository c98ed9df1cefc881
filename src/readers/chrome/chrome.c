// Chrome's trace events, as clang -ftime-trace, uftrace and many tracers write them. Begin and end events in order of
// time are replayed as they come. Events may be in any order, though; then the file is read again, and they are held.
// A pipe cannot be read again, so its events are held until enough of them have come in order to trust the rest.
#include "base/scan.h"
#include "readers/chrome/stream.h"
#include "readers/chrome/track.h"
#include "readers/hooks.h"

enum { NANOSECONDS_IN_UNIT = 1000, TRUSTED_AFTER = 1 << 18 };

struct lane {
    uint64_t process_id, id;
    uint32_t name, process_name; // strings of the profile
    bool is_used, has_streamed;
    int64_t latest;         // the time of the last mark
    struct callstack stack; // once it is used
    struct track track;
    struct slice include; // the "Source" event that has begun, if it has a site
};

// One pass over a file.
struct pass {
    struct reading *reading;
    size_t to_hold; // the marks still to be held before streaming starts; SIZE_MAX for all
    bool is_out_of_order, is_cut;
    struct replay replay;
    struct interner lane_keys;
    VEC(struct lane) lanes;
    uint32_t latest_lane;
    vec_u32 site_of_name; // by string, plus one
    uint64_t first, last; // on the scale of key_of_time
    size_t timeless, unpaired;
    struct error *error;
};

static enum match chrome_probe(struct str head)
{
    head = str_trim(head);
    if (str_starts(head, "{"))
        return str_contains(head, "\"traceEvents\"") ? MATCH_YES : MATCH_NO;
    return str_strip_prefix(&head, "[") && str_starts(str_trim(head), "{") && str_contains(head, "\"ph\"") ? MATCH_YES
                                                                                                           : MATCH_NO;
}

// Times can be negative, and keys cannot.
static uint64_t key_of_time(int64_t time)
{
    return (uint64_t)(time + LIMIT_TRACE_NANOSECONDS);
}

static void pass_deinit(struct pass *pass)
{
    vec_each (lane, &pass->lanes) {
        callstack_deinit(&lane->stack);
        track_deinit(&lane->track);
    }
    vec_free(&pass->lanes);
    vec_free(&pass->site_of_name);
    interner_free(&pass->lane_keys);
    replay_deinit(&pass->replay);
}

static struct lane *lane_for(struct pass *pass, struct chrome_id process, struct chrome_id thread)
{
    struct lane *latest = pass->lanes.count ? &pass->lanes.at[pass->latest_lane] : nullptr;
    if (latest && latest->process_id == process.number && latest->id == thread.number)
        return latest;
    const uint64_t key[] = {process.number, thread.number};
    pass->latest_lane = interner_add(&pass->lane_keys, KEY_OF(key));
    if (pass->latest_lane == pass->lanes.count)
        vec_push(&pass->lanes,
                 (struct lane){process.number, thread.number, profile_string(pass->reading->profile, thread.text)});
    return &pass->lanes.at[pass->latest_lane];
}

// The lane of an event that is a call, whose time it notes.
static struct lane *use_lane(struct pass *pass, const struct chrome_event *event)
{
    struct profile *profile = pass->reading->profile;
    struct lane *lane = lane_for(pass, event->process, event->thread);
    if (!lane->is_used) {
        uint32_t thread = profile_thread(profile, lane->process_id, lane->id);
        callstack_init(&lane->stack, &pass->replay, profile->threads.at[thread].node);
        lane->is_used = true;
    }
    pass->first = MIN(pass->first, key_of_time(event->time));
    pass->last = MAX(pass->last, key_of_time(event->time));
    return lane;
}

static uint32_t site_named(struct pass *pass, struct str name)
{
    struct profile *profile = pass->reading->profile;
    uint32_t string = profile_string(profile, name.size ? name : STR("(unnamed)"));
    uint32_t *slot = vec_slot(&pass->site_of_name, string);
    if (!*slot)
        *slot = profile_site(profile, (struct site){.name = string}) + 1;
    return *slot - 1;
}

// What clang was working on, a header or a template, takes the place of the source file.
static uint32_t site_with_detail(struct pass *pass, const struct chrome_event *event)
{
    struct profile *profile = pass->reading->profile;
    uint32_t plain = site_named(pass, event->name);
    if (!event->detail.size || !pass->reading->options->wants_addresses)
        return plain;
    return profile_site(
        profile, (struct site){.name = profile->sites.at[plain].name, .file = profile_string(profile, event->detail)});
}

static void stream_mark(struct pass *pass, struct lane *lane, struct mark mark)
{
    lane->has_streamed = true;
    if (!pass->error)
        pass->error = mark_replay(mark, (int64_t)(mark.time - key_of_time(0)), &lane->stack);
}

static void start_streaming(struct pass *pass)
{
    vec_each (lane, &pass->lanes) {
        vec_each (mark, &lane->track.marks)
            stream_mark(pass, lane, *mark);
        vec_free(&lane->track.marks);
    }
}

static void take_mark(struct pass *pass, const struct chrome_event *event)
{
    struct lane *lane = use_lane(pass, event);
    bool is_end = event->phase == 'E';
    uint32_t site = is_end && !event->name.size ? NONE : site_named(pass, event->name);
    // uftrace writes no begin for a thread that was pre-empted.
    struct mark mark = {key_of_time(event->time), site, is_end,
                        .may_lack_begin = str_is(event->name, "linux:schedule")};
    bool steps_back = event->time < lane->latest;
    lane->latest = event->time;
    if (!pass->to_hold && !lane->track.slices.count) {
        pass->is_out_of_order = steps_back;
        stream_mark(pass, lane, mark);
        return;
    }
    vec_push(&lane->track.marks, mark);
    if (!pass->to_hold)
        return;
    pass->to_hold = steps_back ? SIZE_MAX : pass->to_hold - 1;
    if (!pass->to_hold)
        start_streaming(pass);
}

static void add_slice(struct pass *pass, struct lane *lane, struct slice slice)
{
    pass->is_out_of_order = lane->has_streamed;
    pass->to_hold = pass->to_hold ? SIZE_MAX : 0;
    if (slice.end != UINT64_MAX)
        pass->last = MAX(pass->last, slice.end);
    vec_push(&lane->track.slices, slice);
}

// One that has no duration had not ended.
static void take_complete(struct pass *pass, const struct chrome_event *event)
{
    uint64_t start = key_of_time(event->time);
    add_slice(pass, use_lane(pass, event),
              (struct slice){0, start, event->duration < 0 ? UINT64_MAX : start + event->duration,
                             site_with_detail(pass, event)});
}

// Asynchronous events are no calls. But clang 19 writes each #include as such a pair, because the parser's look-ahead
// makes it overlap the declarations around it a little.
static void take_include(struct pass *pass, const struct chrome_event *event)
{
    struct lane *lane = use_lane(pass, event);
    uint64_t time = key_of_time(event->time);
    pass->unpaired += (event->phase == 'b') == lane->include.may_overlap;
    if (event->phase == 'b') {
        lane->include = (struct slice){0, time, time, site_with_detail(pass, event), .may_overlap = true};
    } else if (lane->include.may_overlap) {
        lane->include.end = MAX(lane->include.start, time);
        add_slice(pass, lane, lane->include);
        lane->include.may_overlap = false;
    }
}

// uftrace writes "[1234] name".
static struct str without_id(struct str name, uint64_t id)
{
    struct str rest = name;
    uint64_t stated;
    return str_strip_prefix(&rest, "[") && scan_decimal(&rest, &stated) && stated == id && str_strip_prefix(&rest, "] ")
               ? rest
               : name;
}

// A process's name is kept in the lane whose id is the process's own.
static void take_metadata(struct pass *pass, const struct chrome_event *event)
{
    uint32_t name = profile_string(pass->reading->profile, without_id(event->given_name, event->thread.number));
    if (str_is(event->name, "thread_name"))
        lane_for(pass, event->process, event->thread)->name = name;
    else if (str_is(event->name, "process_name"))
        lane_for(pass, event->process, event->process)->process_name = name;
}

static bool take_event(void *context, const struct chrome_event *event)
{
    struct pass *pass = context;
    bool is_mark = event->phase == 'B' || event->phase == 'E', is_complete = event->phase == 'X' && !event->is_sum;
    if (event->phase == 'M')
        take_metadata(pass, event);
    else if (event->time == NO_TIME)
        pass->timeless += is_mark || is_complete;
    else if (is_mark)
        take_mark(pass, event);
    else if (is_complete)
        take_complete(pass, event);
    else if ((event->phase == 'b' || event->phase == 'e') && str_is(event->category, "Source"))
        take_include(pass, event);
    return !pass->error && !pass->is_out_of_order;
}

static struct lane main_lane(const struct pass *pass, uint64_t process_id)
{
    const uint64_t key[] = {process_id, process_id};
    uint32_t index = interner_find(&pass->lane_keys, KEY_OF(key));
    return index == NONE ? (struct lane){} : pass->lanes.at[index];
}

// By its own name, else the one that uftrace gave to an idle process with its id, else its process's.
static void name_thread(struct pass *pass, const struct lane *lane)
{
    struct profile *profile = pass->reading->profile;
    struct lane alias = main_lane(pass, lane->id);
    uint32_t name = lane->name || alias.is_used ? lane->name : alias.name;
    name = name ? name : main_lane(pass, lane->process_id).process_name;
    uint32_t thread = profile_thread(profile, lane->process_id, lane->id);
    if (name)
        profile->threads.at[thread].name = profile_text(profile, name);
}

static void warn(const struct pass *pass, size_t overlaps, const char *file)
{
    struct messages *messages = pass->reading->messages;
    if (pass->is_cut)
        messages_warn(messages, "%s: the JSON is cut short; only the events before that are reported", file);
    replay_warn(&pass->replay, true, file, messages);
    if (overlaps)
        messages_warn(messages, "%s: shortened %zu event%s that overlapped another of its thread without nesting", file,
                      overlaps, PLURAL(overlaps));
    if (pass->unpaired)
        messages_warn(messages, "%s: skipped %zu \"Source\" event%s whose begin and end are not together", file,
                      pass->unpaired, PLURAL(pass->unpaired));
    if (pass->timeless)
        messages_warn(messages, "%s: skipped %zu event%s without a \"ts\"", file, pass->timeless,
                      PLURAL(pass->timeless));
}

static struct error *store(struct pass *pass, const char *file)
{
    size_t overlaps = 0;
    vec_each (lane, &pass->lanes) {
        if (!lane->is_used)
            continue;
        uint64_t first = lane->has_streamed ? key_of_time(0) : pass->first;
        TRY(track_replay(&lane->track, first, &lane->stack, &overlaps));
        track_deinit(&lane->track);
        callstack_close(&lane->stack, (int64_t)(pass->last - first));
        name_thread(pass, lane);
    }
    if (!pass->replay.index.count)
        return error_hint(
            error_new(ERROR_UNSUPPORTED, "the trace holds no calls%s", pass->is_cut ? ", and is cut short" : ""),
            "hotsym reads the events whose \"ph\" is B, E or X");
    struct profile *profile = pass->reading->profile;
    struct metric time = {STR("time"), STR("microseconds"), 1e-6, NANOSECONDS_IN_UNIT, BASIS_TIMED};
    replay_store(&pass->replay, profile, profile_metric(profile, time));
    profile->knows |= KNOWS_THREADS;
    warn(pass, overlaps, file);
    return nullptr;
}

static struct error *read_once(struct reading *reading, struct input *input, size_t to_hold, bool *is_out_of_order)
{
    SCOPED(pass_deinit) struct pass pass = {reading, to_hold, .first = UINT64_MAX};
    replay_init_for(&pass.replay, reading->options, NANOSECONDS_IN_UNIT);
    TRY(chrome_events_read(input, take_event, &pass, &pass.is_cut));
    TRY(pass.error);
    *is_out_of_order = pass.is_out_of_order;
    return pass.is_out_of_order ? nullptr : store(&pass, input->name);
}

// A timeline counts from the earliest event, which is known only at the end.
static struct error *chrome_read(struct reading *reading, struct input *input)
{
    bool is_out_of_order = false;
    size_t to_hold = reading->options->wants_timeline ? SIZE_MAX : input->is_file ? 0 : TRUSTED_AFTER;
    TRY(read_once(reading, input, to_hold, &is_out_of_order));
    if (!is_out_of_order)
        return nullptr;
    if (!input->is_file)
        return error_hint(error_new(ERROR_UNSUPPORTED,
                                    "after byte %" PRIu64 ": the events are no longer begins and ends in order of time",
                                    input->offset),
                          "save the trace to a file, which can be read twice");
    SCOPED(input_close_at) struct input *again = nullptr;
    TRY(input_open_regular(input->name, &again));
    again->progress = input->progress;
    again->progress_context = input->progress_context;
    struct error *error = read_once(reading, again, SIZE_MAX, &is_out_of_order);
    input->was_cut = again->was_cut;
    return error;
}

const struct profile_format chrome_format = {
    .name = "chrome",
    .summary = "Chrome trace events in JSON (clang -ftime-trace, uftrace dump --chrome)",
    .probe = chrome_probe,
    .read = chrome_read,
};
