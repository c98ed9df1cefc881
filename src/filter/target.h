// What is known so far about the program that wrote a log: its binaries, which symbols stand for each, and where
// they were loaded. It owns the binaries, and keeps count of what could not be named.
#pragma once

#include "objects/catalog.h"

// A loader moves an image by whole pages, which are no smaller than this anywhere.
enum { PAGE_BYTES = 4096 };

// What an address in a log is counted from.
enum origin {
    FROM_PROCESS, // as in the running program
    FROM_LINK,    // as nm shows it
    FROM_IMAGE,   // the start of the loaded image: on Windows, an RVA
    FROM_FILE,
    FROM_TEXT, // the start of .text
};

// Why an address has no name.
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_FILE,
    OBSTACLE_OTHER_BUILD,
    OBSTACLE_NO_SYMBOL,
    OBSTACLE_NO_LOAD_ADDRESS,
    OBSTACLE_NO_FILE_OFFSETS,
    OBSTACLE_AMBIGUOUS,
    OBSTACLE_NO_CODE,
    OBSTACLE_NO_GUEST,
    OBSTACLE_NO_GUEST_FUNCTION,
    OBSTACLE_COUNT
};

// A program or library as the log names it.
struct binary {
    struct wanted wanted;
    struct source *source; // once bound; null if there is none
    enum { UNBOUND, GUESSED, BOUND, REFUSED } binding;
    bool may_be_program; // the only given file may be taken for it, whatever its name
    bool lacks_folder;   // the format gives only base names
    uint64_t unnamed[OBSTACLE_COUNT];
};

// The address `start` in the process is `offset` from the origin.
struct mapping {
    uint64_t start, end, offset;
    enum origin origin;
    struct binary *binary;
};

// What the log has shown about one source of symbols.
struct standing {
    struct binary *itself;  // stands for it where the log names no binary
    bool is_claimed;        // by a binary, so it stands in for no other
    bool is_refuted;        // it is another build
    char *refutation;       // the evidence for that, unless it was a build ID
    bool is_confirmed;      // by a build ID
    bool has_moved;         // from where it was linked
    uint64_t uncertain;     // names that a static function may deserve instead
    uint64_t scouted_until; // the offset in the log up to which `calls` were counted ahead; 0 if they were not
    struct call_tally {
        size_t found, missing; // before the distinct return addresses of its frames
        bool is_contradicted;  // one is missing that the log was certain of
    } calls;
    struct str *names; // of its symbols, once one was asked for
    struct hash_index first_named;
    vec_u32 next_named;
};

struct target {
    struct catalog *catalog;
    struct messages *messages;
    bool may_search;
    VEC(struct binary *) binaries;
    struct hash_index binary_index;
    struct binary nowhere;        // counts the addresses that are in no binary
    VEC(struct mapping) mappings; // rising and apart
    VEC(struct standing *) standings;
    uint64_t lowest, highest; // no known code lies outside
    struct arena arena;
};

void target_init(struct target *target, struct catalog *catalog, bool may_search);
void target_deinit(struct target *target);

struct standing *target_standing(struct target *target, const struct source *source);

void target_claim(struct target *target, struct source *source);

// Each pair of path and identity is one binary. `identity` may be null.
struct binary *target_binary(struct target *target, struct str path, const struct identity *identity);

// The same for a format that does not name a library as if it were the program.
struct binary *target_program_or_library(struct target *target, struct str path, const struct identity *identity);

// The symbols for a binary, sought on first need; null if there are none or they are from another build.
struct source *target_source(struct target *target, struct binary *binary);

// Why target_source gave null.
enum obstacle binary_obstacle(const struct binary *binary);

// A later mapping replaces those that it overlaps.
void target_map(struct target *target, struct mapping mapping);
void target_unmap_all(struct target *target);
const struct mapping *target_mapping_at(const struct target *target, uint64_t address);

// Learns a load address from one place in a binary, given both ways.
void target_place(struct target *target, struct binary *binary, uint64_t run_address, uint64_t link_address);

// An address as the log gives it and, once located, as a link address in a binary that has a source.
struct position {
    struct binary *binary; // may be null for FROM_PROCESS
    enum origin origin;
    uint64_t address;
};

// `back` is 1 for a return address, which may lie just past the code. A failure still sets `binary`.
enum obstacle target_locate(struct target *target, struct position *position, uint64_t back);

// The binary that a run-time address is in, whether or not it has symbols; or null.
struct binary *target_binary_at(struct target *target, uint64_t run_address);

// The next symbol after `previous` (null: the first) with this name, as spelled or for people; or null.
const struct symbol *target_next_named(struct target *target, const struct source *source, struct str name,
                                       const struct symbol *previous);

// Adds a note for each binary and obstacle, and gives the number of unnamed addresses.
uint64_t target_summarize(struct target *target);

bool path_is_library(struct str path);
