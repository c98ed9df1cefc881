#include "readers/perf_tally.h"

#include "base/scan.h"

enum { FEWEST_TO_JUDGE = 20 };

struct perf_tally *perf_tally_of(struct reading *reading)
{
    if (!reading->state)
        reading->state = NEW(struct perf_tally, 1);
    return reading->state;
}

struct error *perf_tally_event(struct perf_tally *tally, struct str name, uint32_t *event)
{
    *event = interner_add(&tally->names, name);
    vec_slot(&tally->events, *event);
    if (*event >= LIMIT_METRICS - 2)
        return error_hint(error_new(ERROR_LIMIT, "it has samples of more than %d events", LIMIT_METRICS - 2),
                          "record fewer events at a time");
    return nullptr;
}

void warn_of_lost_samples(const struct reading *reading, const struct input *input, uint64_t lost)
{
    if (lost)
        messages_warn(reading->messages,
                      "%s: perf lost %" PRIu64 " sample%s while recording; lower the rate with -F, or give it "
                      "larger buffers with -m",
                      input->name, lost, PLURAL(lost));
}

// A new metric takes over the values.
static uint32_t add_metric(struct profile *profile, struct metric model, vec_i64 *values)
{
    size_t count = profile->metrics.count;
    model.basis = BASIS_SAMPLED;
    model.self = *values;
    uint32_t index = profile_metric(profile, model);
    if (index == count)
        *values = (vec_i64){};
    return index;
}

static void add_event_metric(struct profile *profile, struct str name, struct event_tally *event)
{
    name = name.size || !event->has_periods ? name : STR("period");
    struct metric model = {name, .sample_count = event->sample_count, .magnitude = event->period_sum};
    if (!event->has_periods) {
        model.unit = STR("samples");
    } else if (str_starts(name, "cpu-clock") || str_starts(name, "task-clock") || str_starts(name, "offcpu-time")) {
        model.unit = STR("nanoseconds");
        model.seconds = 1e-9;
    }
    if (name.size && !str_is(name, "samples"))
        add_metric(profile, model, &event->periods);
}

// On a processor with two kinds of core, perf counts one event twice: cpu_core/cycles/P and cpu_atom/cycles/P. This
// gives "cycles:P", on the heap; or null for a name of another form.
static char *name_on_any_core(struct str name)
{
    struct str unit = scan_until(&name, '/');
    bool is_core = str_starts(unit, "cpu_") || str_starts(unit, "armv") || str_starts(unit, "apple_");
    struct str event = scan_until(&name, '/');
    str_strip_prefix(&name, ":");
    return is_core && event.size ? memory_printf("%.*s%s%.*s", STR_ARG(event), name.size ? ":" : "", STR_ARG(name))
                                 : nullptr;
}

static void add_column(vec_i64 *sum, const vec_i64 *values)
{
    vec_resize(sum, MAX(sum->count, values->count));
    for (size_t i = 0; i < values->count; i++)
        sum->at[i] += values->at[i];
}

// If other kinds of core have the first event too: the sum of them all, as a new event. Otherwise the first.
static uint32_t join_cores(struct perf_tally *tally, uint32_t first)
{
    AUTO_FREE char *name = name_on_any_core(tally->names.keys.at[first]);
    SCOPED_VEC(uint32_t) parts = {};
    for (size_t i = first; name && i < tally->events.count; i++) {
        AUTO_FREE char *other = name_on_any_core(tally->names.keys.at[i]);
        if (other && strcmp(other, name) == 0 && tally->events.at[i].sample_count)
            vec_push(&parts, i);
    }
    if (parts.count < 2 || interner_add(&tally->names, str_of(name)) < tally->events.count)
        return first;
    struct event_tally sum = {.has_periods = tally->events.at[first].has_periods};
    vec_each (index, &parts) {
        const struct event_tally *part = &tally->events.at[*index];
        add_column(&sum.periods, &part->periods);
        add_column(&sum.counts, &part->counts);
        sum.period_sum = range_end(sum.period_sum, part->period_sum);
        sum.sample_count += part->sample_count;
    }
    return vec_push(&tally->events, sum);
}

static void add_metrics(struct profile *profile, struct perf_tally *tally, uint32_t main_index)
{
    struct event_tally *main_event = &tally->events.at[main_index];
    add_event_metric(profile, tally->names.keys.at[main_index], main_event);
    vec_each (event, &tally->events)
        if (event->sample_count && event != main_event)
            add_event_metric(profile, tally->names.keys.at[event - tally->events.at], event);
    struct metric model = {STR("samples"), .sample_count = main_event->sample_count,
                           .magnitude = main_event->sample_count};
    uint32_t samples = add_metric(profile, model, &main_event->counts);
    profile->default_metric = main_event->has_periods ? 0 : samples;
}

struct error *perf_tally_finish(struct reading *reading)
{
    struct perf_tally *tally = perf_tally_of(reading);
    struct profile *profile = reading->profile;
    uint32_t first = 0;
    while (first < tally->events.count && !tally->events.at[first].sample_count)
        first++;
    if (first < tally->events.count)
        add_metrics(profile, tally, join_cores(tally, first));
    profile->knows |= KNOWS_COST | KNOWS_STACKS;
    profile->lacks_callers = !tally->has_chains;
    if (profile->lacks_callers)
        profile->caveat = "It has no call chains, so a total leaves out the functions called; "
                          "record with -g or --call-graph dwarf.";
    else if (tally->without_caller > MAX(tally->with_caller, FEWEST_TO_JUDGE))
        profile->caveat = "Most stacks lack their callers, so totals are too low; "
                          "build with -fno-omit-frame-pointer, or record with --call-graph dwarf.";
    vec_each (event, &tally->events) {
        vec_free(&event->periods);
        vec_free(&event->counts);
    }
    vec_free(&tally->events);
    interner_free(&tally->names);
    free(tally);
    reading->state = nullptr;
    return nullptr;
}
