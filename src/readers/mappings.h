// What one process had mapped, and what else the readers of sampled processes share.
#pragma once

#include "readers/formats.h"

struct mapping {
    uint64_t start, end;
    uint64_t offset; // what `start` is in the address space of the image
    uint32_t image;
    uint32_t name; // a string of the profile, if the whole mapping is one function; else 0
};

struct mapping_block {
    uint64_t start; // that of its first mapping
    VEC(struct mapping) list;
};

// In order of address, and none overlaps another. All zeros is empty. They lie in short blocks, none of them empty,
// so that a change moves little wherever it falls: a JIT compiler fills several heaps in turn.
struct mappings {
    VEC(struct mapping_block) blocks;
    size_t count;
};

void mappings_free(struct mappings *mappings);
struct mappings mappings_copy(const struct mappings *mappings);

// Cuts a range out of whatever was mapped there.
void mappings_remove(struct mappings *mappings, uint64_t start, uint64_t end);

// The new mapping replaces what it overlaps.
void mappings_add(struct mappings *mappings, struct mapping mapping);

// Null if nothing is mapped there.
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

// Where the highest ends; 0 if there is none.
uint64_t mappings_end(const struct mappings *mappings);

// An image that is never searched for. `remedy`, a literal, says how its addresses could get names.
uint32_t image_without_symbols(struct profile *profile, struct str path, const char *remedy);

// Whether the user put a source's code at this address with FILE@BASE, which overrules any mapping.
bool address_is_placed(const struct catalog *catalog, uint64_t run_address);

// The site of an address in a mapping. Those in none (null) share one site, as most are debris from a broken stack.
uint32_t mapped_site(const struct reading *reading, const struct mapping *mapping, uint64_t address,
                     enum site_kind kind);

// The node of a thread, which takes the name. Threads that had one id in turn are told apart by `life`, and those
// without an id (0) by their names.
uint32_t thread_node(struct profile *profile, uint64_t pid, uint64_t tid, uint32_t life, struct str name);
