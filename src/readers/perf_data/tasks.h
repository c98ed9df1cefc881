// The threads and processes of a recording, as they stand at the record being read.
#pragma once

#include "readers/mappings.h"
#include "readers/perf_data/header.h"

// A process, or the kernel.
struct space {
    struct mappings mappings;
    uint32_t version;       // changes with the mappings, and no other space has had it
    size_t inherited_count; // how many mappings it began with
    bool is_replaced;       // by exec; the old code stays on the stack until the new program is mapped
};

struct task {
    uint32_t pid;
    uint32_t process; // an index into the processes
    uint32_t name;    // a string of the profile
    uint32_t life;    // changes with exec, and when the id is used again
    uint32_t node;    // ROOT until it has a sample under this name
};

// Where the kernel's own code was: from `anchor`, the address of the symbol `anchor_name`, to `end`.
struct kernel_text {
    uint64_t anchor, end;
    struct str anchor_name;
    struct identity identity;
};

struct tasks {
    const struct reading *reading;
    const struct perf_header *header;
    struct numbering pids, tids;
    VEC(struct space) processes; // beside the pids
    VEC(struct task) threads;    // beside the tids
    struct space kernel;         // its modules and the code that it generated
    struct kernel_text kernel_text;
    uint32_t first_program; // a string of the profile: the name of the first to be started by exec
    size_t inherited_count; // of all processes
    uint32_t last_version;
    struct known_site {
        uint64_t address;
        uint32_t version_and_kind, site;
    } *known; // a cache
};

enum { KNOWN_SITE_BITS = 16 };

// The image of a site in the kernel, until kernel_settle has found its symbols.
constexpr uint32_t IMAGE_PENDING = NONE;

#define KERNEL_MODULE_REMEDY "pass a copy of /proc/kallsyms from the boot that was recorded with -e"

void tasks_init(struct tasks *tasks, const struct reading *reading, const struct perf_header *header);
void tasks_deinit(struct tasks *tasks);

// Follows a record of a mapping, a name, a fork or generated kernel code, and ignores any other.
struct error *tasks_update(struct tasks *tasks, const struct record *record);

// Valid until the next call of this or tasks_update.
struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);

// The node under which a task's stacks go.
uint32_t tasks_node(struct tasks *tasks, struct task *task, uint32_t tid);

uint32_t tasks_new_site(struct tasks *tasks, const struct space *space, uint64_t address, enum site_kind kind);

// The first of the two places where the cache may have an address.
static inline struct known_site *tasks_known_site(const struct tasks *tasks, const struct space *space,
                                                  uint64_t address)
{
    return &tasks->known[hash_number(address + space->version) >> (65 - KNOWN_SITE_BITS) << 1];
}

// The kind is SITE_PC or SITE_RETURN.
static inline uint32_t tasks_site(struct tasks *tasks, const struct space *space, uint64_t address, enum site_kind kind)
{
    uint32_t tag = space->version << 1 | (kind == SITE_RETURN);
    struct known_site *known = tasks_known_site(tasks, space, address);
    const struct known_site *likely = known + (known->address != address);
    if (likely->address == address && likely->version_and_kind == tag)
        return likely->site;
    known[1] = known[0];
    known[0] = (struct known_site){address, tag, tasks_new_site(tasks, space, address, kind)};
    return known->site;
}
