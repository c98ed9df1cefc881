// Remembers what some bytes, such as a call chain, have come to, so that they need not be taken apart again.
// One thread may store while others recall. All zeros is an empty memo.
//
// It keeps 96 bits of a hash in place of the bytes. Among a billion entries, the odds that any two are taken for each
// other are one in 10^11.
#pragma once

#include "base/intern.h"

#include <stdatomic.h>

struct memo_key {
    uint64_t high, low;
};

struct memo_entry {
    _Atomic uint64_t high;
    _Atomic uint64_t low_and_value; // stored last; 0 while the entry is empty
};

struct memo {
    struct memo_entry *entries;
    size_t capacity;
    alignas(64) size_t count; // apart from what other threads read
};

// Makes the key of `bytes` after what `before` stands for: earlier bytes, or whatever else decides the value.
// Make it where it is to stay, as a copy would wait for the hash.
void memo_key_make(struct memo_key *key, struct memo_key before, struct str bytes);

// Makes room for `more` entries. It comes before any other use, and no other thread may use the memo meanwhile.
void memo_reserve(struct memo *memo, size_t more);

void memo_free(struct memo *memo);

// Entries lie in the order of their keys, so growing copies them from front to back.
static inline size_t memo_home(const struct memo *memo, struct memo_key key)
{
    return key.high >> (__builtin_clzll(memo->capacity) + 1);
}

// Call it for many keys in a tight loop: only then do the misses of the TLB overlap.
PREFETCHER memo_prefetch(const struct memo *memo, struct memo_key key)
{
    const struct memo_entry *home = &memo->entries[memo_home(memo, key)];
    __builtin_prefetch(home);
    __builtin_prefetch(home + 1);
}

// The key's entry, or the empty one where it would go; `value` gets its value, or NONE.
static inline struct memo_entry *memo_search(const struct memo *memo, struct memo_key key, uint32_t *value)
{
    for (size_t i = memo_home(memo, key);; i = (i + 1) & (memo->capacity - 1)) {
        struct memo_entry *entry = &memo->entries[i];
        uint64_t word = atomic_load_explicit(&entry->low_and_value, memory_order_acquire);
        if (!word ||
            (word >> 32 == key.low >> 32 && atomic_load_explicit(&entry->high, memory_order_relaxed) == key.high)) {
            *value = (uint32_t)word - 1;
            return entry;
        }
    }
}

// NONE if it is not remembered.
static inline uint32_t memo_recall(const struct memo *memo, struct memo_key key)
{
    uint32_t value;
    memo_search(memo, key, &value);
    return value;
}

// Does nothing if the key has a value already, or if the memo is full.
static inline void memo_store(struct memo *memo, struct memo_key key, uint32_t value)
{
    uint32_t known;
    struct memo_entry *entry = memo_search(memo, key, &known);
    if (known != NONE || 4 * memo->count >= 3 * memo->capacity)
        return;
    memo->count++;
    atomic_store_explicit(&entry->high, key.high, memory_order_relaxed);
    atomic_store_explicit(&entry->low_and_value, pair_key(key.low >> 32, value + 1), memory_order_release);
}
