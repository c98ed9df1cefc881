#include "readers/enter_exit/enter_exit.h"

#include "base/parallel.h"
#include "readers/enter_exit/records.h"
#include "readers/enter_exit/table.h"

enum {
    FILE_BYTES = 4 << 20, // what the recorder maps
    REVISION_1_COST = 96, // the constants of the recorder's own scripts
    REVISION_2_COST = 84,
};

// Stamps have 32 bits, so an interval above this is more likely a small step back, from a change of CPU.
constexpr uint32_t DOUBTFUL_INTERVAL = UINT32_MAX - (UINT32_C(1) << 24);

// One recording, from the calls of the reference functions on.
struct trace_run {
    const char *file; // the latest
    struct opening opening;
    bool may_continue, filled_up;
    uint64_t hook_cost, stamp;
    uint64_t short_intervals, shortfall, doubtful_intervals;
};

struct enter_exit {
    struct trace_tuning tuning;
    struct driver driver;
    struct replay replay;
    struct callstack stack;
    struct trace_run run;
    int64_t clock; // ticks without the hooks, over all runs
    uint32_t metric;
};

// Lines of eight bytes can happen to look like an opening.
static bool is_text(struct str head)
{
    size_t size = 0;
    while (size < head.size && head.at[size] >= '\t' && head.at[size] <= '~')
        size++;
    return size == head.size;
}

static enum match enter_exit_probe(struct str head)
{
    return sum_table_probe(head) || (read_opening(head).repeats && !is_text(head)) ? MATCH_YES : MATCH_NO;
}

static bool enter_exit_continues(const struct reading *reading, struct str head)
{
    const struct enter_exit *trace = reading->state;
    return trace && trace->run.may_continue && (!head.size || !is_text(head));
}

static void start_reading(struct reading *reading)
{
    struct enter_exit *trace = reading->state = NEW(struct enter_exit, 1);
    const struct trace_tuning *tuning = reading->options->trace_tuning;
    trace->tuning = tuning ? *tuning : (struct trace_tuning){TRACE_ALIGNMENT};
    trace->driver.reading = reading;
    trace->metric = ticks_metric(reading);
    replay_init_for(&trace->replay, reading->options, 1);
    callstack_init(&trace->stack, &trace->replay, ROOT);
}

static void end_run(struct enter_exit *trace)
{
    const struct trace_run *run = &trace->run;
    const struct reading *reading = trace->driver.reading;
    if (!run->file)
        return;
    callstack_close(&trace->stack, trace->clock);
    driver_warn(&trace->driver, run->file);
    replay_warn(&trace->replay, false, run->file, reading->messages);
    if (run->filled_up)
        messages_warn(reading->messages, "%s: the file is full, so %s", run->file,
                      run->may_continue ? "the run probably goes on in the next; pass all its files, in order"
                                        : "the rest of the run was not recorded");
    // A calibrated cost is one measurement, which some intervals are bound to undercut by a little.
    bool is_calibrated = !reading->options->has_hook_cost && !trace->tuning.has_fixed_cost;
    if (run->shortfall > (is_calibrated ? (uint64_t)trace->clock / 100 : 0))
        messages_warn(reading->messages,
                      "%s: %" PRIu64 " interval%s shorter than the hook cost of %" PRIu64
                      " ticks counted as 0; a lower --hook-cost would be truer",
                      run->file, run->short_intervals, PLURAL(run->short_intervals), run->hook_cost);
    if (run->doubtful_intervals)
        messages_warn(reading->messages,
                      "%s: %" PRIu64 " interval%s of nearly 2^32 ticks may really be the clock stepping back, "
                      "as when a thread changes CPU; pin it to one and record again",
                      run->file, run->doubtful_intervals, PLURAL(run->doubtful_intervals));
    trace->replay.repairs = (struct repairs){};
    trace->run = (struct trace_run){};
}

static uint64_t choose_hook_cost(const struct enter_exit *trace, const struct opening *opening, const char *file)
{
    const struct reading *reading = trace->driver.reading;
    if (reading->options->has_hook_cost)
        return reading->options->hook_cost;
    if (trace->tuning.has_fixed_cost)
        return opening->repeats > 1 ? REVISION_2_COST : REVISION_1_COST;
    if (opening->repeats)
        return opening->hook_cost;
    messages_note(reading->messages, "%s has no reference calls to calibrate by; assumed --hook-cost %d", file,
                  REVISION_2_COST);
    return REVISION_2_COST;
}

static struct error *start_run(struct enter_exit *trace, const struct opening *opening, struct str head,
                               const char *file)
{
    struct profile *profile = trace->driver.reading->profile;
    AUTO_FREE vec_u64 entries = {};
    for (struct cursor in = cursor_over(head, false); cursor_left(&in) >= RECORD_BYTES;) {
        struct record record = take_record(&in);
        if (record.address && !record.is_exit)
            vec_push(&entries, record.address);
    }
    if (!entries.count || is_text(head))
        return error_hint(error_new(ERROR_MALFORMED, "not an enter-exit trace: it starts with no calls"),
                          "`hotsym info` tells what a file is");
    const struct anchor anchors[] = {{"__debug_profile_reference2", opening->outer},
                                     {"__debug_profile_reference", opening->inner},
                                     {"__debug_profile_reference2", opening->outer}};
    TRY(driver_place(&trace->driver, anchors + (opening->repeats > 1), opening->repeats ? 2 : 0,
                     trace->tuning.alignment, &entries));
    trace->driver.calibrator = opening->repeats > 1 ? opening->outer : 0;
    struct cursor in = cursor_over(head, false);
    trace->run = (struct trace_run){.opening = *opening,
                                    .may_continue = opening->repeats != 1,
                                    .hook_cost = choose_hook_cost(trace, opening, file),
                                    .stamp = take_record(&in).stamp};
    profile_add_fact(profile, "Hook cost", arena_printf(&profile->arena, "%" PRIu64 " ticks", trace->run.hook_cost));
    return nullptr;
}

static inline void advance_clock(struct enter_exit *trace, uint32_t stamp)
{
    struct trace_run *run = &trace->run;
    uint32_t interval = stamp - (uint32_t)run->stamp;
    run->stamp += interval;
    if (__builtin_expect(interval > DOUBTFUL_INTERVAL, 0))
        run->doubtful_intervals++;
    if (__builtin_expect(interval >= run->hook_cost, 1)) {
        trace->clock += (int64_t)(interval - run->hook_cost);
    } else if (callstack_depth(&trace->stack)) {
        run->short_intervals++;
        run->shortfall = range_end(run->shortfall, run->hook_cost - interval);
    }
}

// The exit of a function that has no name is known only by where it lies.
static uint32_t exiting_site(struct enter_exit *trace, uint32_t site, uint32_t address)
{
    uint32_t top = callstack_top(&trace->stack);
    return top != NONE && driver_unnamed_holds(&trace->driver, top, address) ? top : site;
}

static void tell_listener(const struct enter_exit *trace, struct record record, uint32_t site, bool was_skipped)
{
    struct trace_event event = {TRACE_ENTRY, trace->run.stamp, record.address, site};
    if (was_skipped) {
        event.kind = callstack_depth(&trace->stack) ? TRACE_STRAY_EXIT : TRACE_EARLY_EXIT;
    } else if (record.is_exit) {
        event.kind = TRACE_EXIT;
        event.self = callstack_last_self(&trace->stack);
    }
    trace->tuning.listen(trace->tuning.context, &event);
}

static struct error *replay_batch(struct enter_exit *trace, const struct batch *batch)
{
    for (const struct record *record = batch->records, *end = record + batch->count; record < end; record++) {
        uint32_t site = record->site;
        bool was_skipped = false;
        advance_clock(trace, record->stamp);
        if (record->is_exit) {
            if (__builtin_expect(site != callstack_top(&trace->stack), 0))
                site = exiting_site(trace, site, record->address);
            was_skipped = !callstack_exit(&trace->stack, site, trace->clock);
        } else {
            TRY(callstack_enter(&trace->stack, site, trace->clock));
        }
        if (__builtin_expect(trace->tuning.listen != nullptr, 0))
            tell_listener(trace, *record, site, was_skipped);
    }
    return nullptr;
}

// One core replays a batch while another decodes the next.
struct relay {
    struct enter_exit *trace;
    struct str bytes;
    struct batch ready, next;
    struct error *error;
};

static void relay_deinit(struct relay *relay)
{
    batch_deinit(&relay->ready);
    batch_deinit(&relay->next);
}

static void run_leg(void *context, size_t leg, unsigned)
{
    struct relay *relay = context;
    if (leg == (relay->ready.count > 0))
        batch_decode(&relay->next, relay->bytes, &relay->trace->driver);
    else
        relay->error = replay_batch(relay->trace, &relay->ready);
}

static struct error *replay_file(struct enter_exit *trace, struct input *input)
{
    SCOPED(relay_deinit) struct relay relay = {trace};
    bool has_ended = false;
    do {
        TRY(input_need(input, has_ended ? 0 : BATCH_BYTES));
        relay.bytes = str_take(input->window, has_ended ? 0 : BATCH_BYTES);
        parallel_for(1 + (relay.ready.count > 0), run_leg, &relay);
        TRY(error_context(relay.error, "before byte %" PRIu64, input->offset));
        batch_finish(&relay.next, &trace->driver);
        input_consume(input, relay.next.count * RECORD_BYTES);
        has_ended = relay.next.count < BATCH_BYTES / RECORD_BYTES;
        struct batch spent = relay.ready;
        relay.ready = relay.next;
        relay.next = spent;
    } while (relay.ready.count);
    trace->run.filled_up = input->offset == FILE_BYTES && !input->window.size;
    if (input->window.size && input->window.size < RECORD_BYTES)
        messages_warn(trace->driver.reading->messages, "%s: cut short inside the record at byte %" PRIu64, input->name,
                      input->offset);
    return nullptr;
}

// A later part of a run may start in a loop that looks like an opening. A new run calls the same two functions as the
// last, though the driver may have moved by some pages.
static bool opens_again(const struct opening *last, const struct opening *next)
{
    uint32_t moved = next->outer - last->outer;
    return next->repeats > 1 && (!last->repeats || (moved % 0x1000 == 0 && next->inner - last->inner == moved));
}

static struct error *enter_exit_read(struct reading *reading, struct input *input)
{
    if (!reading->state)
        start_reading(reading);
    struct enter_exit *trace = reading->state;
    TRY(input_need(input, PROBE_BYTES));
    struct str head = str_take(input->window, PROBE_BYTES);
    bool is_table = sum_table_probe(head);
    if (is_table ? trace->run.file != nullptr : (reading->profile->knows & KNOWS_ARCS) != 0)
        return error_hint(error_new(ERROR_MISMATCH, "cannot add up a trace and a table of sums"),
                          "read them one at a time");
    if (is_table)
        return sum_table_read(&trace->driver, trace->tuning.alignment, trace->metric, input);
    struct opening opening = read_opening(head);
    if (!trace->run.may_continue || opens_again(&trace->run.opening, &opening)) {
        end_run(trace);
        TRY(start_run(trace, &opening, head, input->name));
    }
    trace->run.file = arena_copy(&reading->profile->arena, str_of(input->name)).at;
    return replay_file(trace, input);
}

static struct error *enter_exit_finish(struct reading *reading)
{
    struct enter_exit *trace = reading->state;
    if (!trace)
        return nullptr;
    if (trace->run.file) {
        end_run(trace);
        replay_store(&trace->replay, reading->profile, trace->metric);
    }
    callstack_deinit(&trace->stack);
    replay_deinit(&trace->replay);
    driver_deinit(&trace->driver);
    free(trace);
    return nullptr;
}

const struct profile_format enter_exit_format = {
    .name = "enter-exit",
    .summary = "entry and exit traces of Mesa's Windows drivers (.prof, .trace)",
    .probe = enter_exit_probe,
    .read = enter_exit_read,
    .continues = enter_exit_continues,
    .finish = enter_exit_finish,
};
