// A kProfiler Mark 2 data set, checked and decoded: the recorder's block of totals for functions and threads.
// Addresses are as stored, without the header's base. Texts point into the file's bytes.
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "base/vec.h"

constexpr uint64_t KPRF_NO_CALL = UINT64_MAX; // the minimum of a function that never returned

// A table of the file. It counts in records, or for the segments in bytes.
struct kprf_area {
    uint32_t capacity, used, offset, record_size;
};

struct kprf_segment {
    uint64_t file_offset, base, size;
    uint32_t number; // on Windows, the PE section
    struct str path;
};

struct kprf_ticks {
    uint64_t min, max, sum;
};

struct kprf_function {
    uint64_t entry;
    const struct kprf_segment *segment; // or null
    uint64_t calls_to, calls_from;
    struct kprf_ticks on_stack, on_top;
};

enum kprf_state { KPRF_ACTIVE = 1, KPRF_SUSPENDED, KPRF_OVERFLOWED, KPRF_TERMINATED };

struct kprf_thread {
    uint64_t id;
    struct str name;
    uint32_t state;
    uint64_t stack_base, most_stack_bytes;
    uint64_t calls, overflows, stack_switch_rejects, unwinds;
    uint64_t profiled_ticks, overhead_ticks, sleep_ticks;
};

struct kprf_data_set {
    unsigned pointer_size;
    uint64_t base;
    struct kprf_area function_area, segment_area, thread_area, stack_area;
    uint32_t most_frames;
    struct str command_line;
    VEC(struct kprf_segment) segments;
    VEC(struct kprf_function) functions;
    VEC(struct kprf_thread) threads;
};

bool kprf_has_magic(struct str head);

// `set` must be all zeros, and needs kprf_deinit even after an error.
struct error *kprf_parse(struct str bytes, struct kprf_data_set *set);
void kprf_deinit(struct kprf_data_set *set);

static inline uint64_t kprf_run_address(const struct kprf_data_set *set, uint64_t stored)
{
    return (set->base + stored) & (set->pointer_size == 4 ? UINT32_MAX : UINT64_MAX);
}
