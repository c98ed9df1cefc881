// Small macros that every module uses.
#pragma once

#include <inttypes.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) _Countof(array) // which refuses a pointer
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PLURAL(count) ((count) == 1 ? "" : "s")

// The index of no record.
constexpr uint32_t NONE = UINT32_MAX;

// Calls `deinit(&variable)` when the variable leaves its scope, so that an early return leaks nothing.
#define SCOPED(deinit) __attribute__((cleanup(deinit)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, format_at + 1)))

// For loops that visit records out of order. GCC drops a call to a function that only prefetches, unless it is inlined.
enum { PREFETCH_STEP = 6 };
#define PREFETCHER static ALWAYS_INLINE void
#define prefetch_record(record) (__builtin_prefetch(record), __builtin_prefetch((const char *)((record) + 1) - 1))

// How well the first bytes of a file fit a format.
enum match { MATCH_NO, MATCH_MAYBE, MATCH_YES };

// The end of a range, which stops at the top of the address space instead of wrapping.
static inline uint64_t range_end(uint64_t start, uint64_t size)
{
    return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}
