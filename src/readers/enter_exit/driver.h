// The program that one run of an enter-exit profile recorded: where it was loaded, and which function a hook's return
// address lies in. Entries and exits have different addresses, so they pair up only as functions.
#pragma once

#include "readers/hooks.h"

// A recorded address near the start of a function whose name is known beforehand.
struct anchor {
    const char *function;
    uint32_t address;
};

// Start from all zeros, with `reading` set.
struct driver {
    struct reading *reading;
    struct source *source; // the one that an anchor placed, for this run only; or null
    uint64_t bias;
    uint32_t calibrator; // an entry that is not at its function's start: revision 2 calls the hook there itself
    uint32_t unnamed_image;
    struct hash_index sites;   // by address and kind; in place of an index it holds a site plus one
    size_t entries, misplaced; // distinct entry addresses, and those that start no function
};

void driver_deinit(struct driver *driver);

// Starts a run. The first anchor that a source names gives the base, rounded down to `alignment`. Without one, the
// entry addresses serve FILE@auto, or must fit the source where it is.
struct error *driver_place(struct driver *driver, const struct anchor *anchors, size_t anchor_count, uint32_t alignment,
                           const vec_u64 *entries);

// Ends a run, with a warning if the symbols do not fit it.
void driver_warn(const struct driver *driver, const char *file);

// A hash of all that a record says of a place. It loses nothing, so equal hashes need no comparing.
static inline uint64_t place_hash(uint32_t address, bool is_entry)
{
    uint32_t mixed = ((address & ~1U) | is_entry) * 0x9e3779b1U;
    return pair_key(mixed ^ mixed >> 16, 0);
}

static inline bool place_same(const void *records, uint32_t index, const void *key)
{
    (void)records, (void)index, (void)key;
    return true;
}

// The site of the function at an address. An entry that starts no known function gets an unnamed site of its own;
// any other address in no function gets NONE.
uint32_t driver_site(struct driver *driver, uint32_t address, bool is_entry);

// What driver_site gave before, or UNSEEN. Nothing else changes `sites`, so this may run beside the rest.
constexpr uint32_t UNSEEN = NONE - 1;
static inline uint32_t driver_seen_site(const struct hash_index *sites, uint32_t address, bool is_entry)
{
    return hash_index_find(sites, place_hash(address, is_entry), place_same, nullptr, nullptr) - 1;
}

// Whether `site` is unnamed and may hold `address`: it starts before it, with no symbol's boundary between them.
bool driver_unnamed_holds(struct driver *driver, uint32_t site, uint32_t address);
