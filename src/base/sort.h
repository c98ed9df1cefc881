// Sorting and searching by 64-bit keys, several times faster than qsort.
#pragma once

#include "base/str.h"

struct keyed {
    uint64_t key;
    uint32_t index, extra; // the caller's
};

// By rising key. Equal keys keep their order.
void sort_keyed(struct keyed *items, size_t count);

// Sorts records whose first member is a uint64_t by that member. Equal keys keep their order.
void sort_records(void *records, size_t count, size_t size);

// The indexes below `count`, on the heap, sorted by keys of any length. `key` gives an item's 64 bits for a level, and
// is asked for the next level only where items tie. It returns false past the item's last level. Any
// thread may call it.
typedef bool level_key(const void *context, uint32_t index, unsigned level, uint64_t *key);
uint32_t *order_by_levels(size_t count, level_key *key, const void *context);

// A text's key for a level, for rising byte order.
bool text_key(struct str text, unsigned level, uint64_t *key);

// A key that puts larger values first.
static inline uint64_t key_falling(int64_t value)
{
    return (uint64_t)INT64_MAX - (uint64_t)value;
}

// In records sorted as by sort_records: how many have a key of at most `key`.
static inline size_t count_at_most(const void *records, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool above = *(const uint64_t *)((const char *)records + (low + half) * size) <= key;
        low += above ? count - half : 0;
        count = half;
    }
    return low;
}

static inline size_t count_below(const void *records, size_t count, size_t size, uint64_t key)
{
    return key ? count_at_most(records, count, size, key - 1) : 0;
}

#define vec_count_below(vec, key) count_below((vec)->at, (vec)->count, sizeof *(vec)->at, key)
#define vec_sort_by_key(vec) sort_records((vec)->at, (vec)->count, sizeof *(vec)->at)

// The last record whose key is at most `key`, or null.
#define vec_floor(vec, key)                                                             \
    ({                                                                                  \
        size_t floor_ = count_at_most((vec)->at, (vec)->count, sizeof *(vec)->at, key); \
        floor_ ? &(vec)->at[floor_ - 1] : nullptr;                                      \
    })
