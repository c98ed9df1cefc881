// What `hotsym record` and the preload library of the same release tell each other. It lies between the header of a
// recording and its first record, where readers do not look.
#pragma once

#include "../hotsym_format.h"

#include <time.h>

// "ID:PATH". The ID, that of `hotsym record`, tells the file from a later recording that has taken its name.
#define HOTSYM_PATH_VARIABLE "HOTSYM_RECORDING"

struct hotsym_control {
    struct hotsym_header header;
    uint32_t capacity, claimed; // bytes of the file
    uint32_t parent_id;         // of `hotsym record`
    uint32_t main_id;           // of its child, once that has loaded the library
    hotsym_ref main_process;    // the program that the child now runs, if it has made a call
    uint32_t has_thread;
    uint32_t uses_counter, is_calibrated;
};

static inline uint64_t hotsym_system_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t hotsym_now([[maybe_unused]] bool uses_counter)
{
#if defined(__x86_64__) || defined(__i386__)
    if (__builtin_expect(uses_counter, true))
        return __builtin_ia32_rdtsc();
#endif
    return hotsym_system_clock();
}
