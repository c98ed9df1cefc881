// The kernel's list of its symbols: the copy that `perf record` put in its cache, or the running kernel's own.
// That takes longer to list than most recordings take to read, so it is fetched alongside, and only as far as needed.
#pragma once

#include "readers/perf_data/tasks.h"

#include <stdatomic.h>

constexpr uint64_t WHOLE_LISTING = UINT64_MAX;

// All zeros is a listing that has not begun.
struct kernel_listing {
    struct catalog catalog; // of its own, as the run's may be in use
    struct messages messages;
    enum { HOLDS_NOTHING, HOLDS_CACHED, HOLDS_RUNNING } holds; // in the catalog
    struct input *running;                                     // /proc/kallsyms, as far as it is fetched; or null
    _Atomic uint64_t enough;                                   // once known: the address up to which symbols are needed
};

// Whether the recorded kernel is the running one. MATCH_MAYBE if only the names of the machine and release say so.
enum match kernel_is_running(const struct perf_header *header, const struct identity *recorded);

// What the header says before any record is read. It is a copy, as the records of a pipe change the header.
struct kernel_hints {
    struct identity identity;
    bool may_be_cached, may_be_running;
};

struct kernel_hints kernel_hints_of(const struct perf_header *header, const struct catalog *catalog);

// For any one thread, while another reads the records.
void kernel_listing_fetch(struct kernel_listing *listing, const struct kernel_hints *hints);

// To be called when all records are read; the fetch may still be going on.
void kernel_listing_limit(struct kernel_listing *listing, const struct tasks *tasks);

// After the fetch, these move a listing into the run's catalog. They give null if there is none.
struct source *kernel_listing_take_cached(struct kernel_listing *listing, struct catalog *catalog);
struct source *kernel_listing_take_running(struct kernel_listing *listing, const struct tasks *tasks);

void kernel_listing_deinit(struct kernel_listing *listing);

#define RUNNING_LISTING "/proc/kallsyms"

static inline bool is_listing(const struct source *source)
{
    return source && strcmp(source->module->format, "nm") == 0;
}

// If that has any of the modules, it has them all.
static inline bool is_running_listing(const struct source *source)
{
    return strcmp(source->module->path, RUNNING_LISTING) == 0;
}

// Finds a symbol in the text of a listing.
bool listed_address(struct str text, struct str name, uint64_t *address);
