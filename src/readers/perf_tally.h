// The samples of perf's events, summed while perf.data or perf script text is read, and then turned into metrics:
// one for each event with the sum of its periods, and `samples`, which counts those of the first.
#pragma once

#include "readers/formats.h"

struct event_tally {
    vec_i64 periods, counts; // by node
    uint64_t period_sum;
    int64_t sample_count;
    bool has_periods; // otherwise every sample weighs 1
};

// The state of a reading, from file to file.
struct perf_tally {
    struct interner names;
    VEC(struct event_tally) events; // beside the names
    bool has_chains;                // otherwise every stack is one frame deep
    uint64_t with_caller,
        without_caller; // about how many chains of frame pointers have one in user space, and lack one
};

struct perf_tally *perf_tally_of(struct reading *reading);

// Finds an event by name, or adds it.
struct error *perf_tally_event(struct perf_tally *tally, struct str name, uint32_t *event);

PREFETCHER perf_tally_prefetch(const struct perf_tally *tally, uint32_t event, uint32_t node)
{
    if (event < tally->events.count && node < tally->events.at[event].counts.count) {
        __builtin_prefetch(&tally->events.at[event].periods.at[node]);
        __builtin_prefetch(&tally->events.at[event].counts.at[node]);
    }
}

static inline void event_tally_add(struct event_tally *event, uint32_t node, uint64_t period)
{
    *vec_slot(&event->periods, node) += (int64_t)period;
    ++*vec_slot(&event->counts, node);
    event->period_sum = range_end(event->period_sum, period);
    event->sample_count++;
}

void warn_of_lost_samples(const struct reading *reading, const struct input *input, uint64_t lost);

// The `finish` of both formats.
struct error *perf_tally_finish(struct reading *reading);
