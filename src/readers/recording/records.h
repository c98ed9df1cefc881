// The records of a recording, as docs/recording-format.md specifies them. Each starts with its offset in the file, by
// which the others refer to it. Texts point into the file's bytes.
#pragma once

#include "../../../recorder/hotsym_format.h"
#include "base/cursor.h"
#include "base/vec.h"

#define RECORDING_MAGIC STR(HOTSYM_MAGIC)

struct recorded_process {
    uint64_t offset;
    uint32_t id, signal;
    uint64_t ended; // the clock at its end, or at its last event if the end went unseen
    struct str command;
};

struct recorded_module {
    uint64_t offset;
    bool is_main;
    uint64_t bias, anchor;
    struct str build_id, path;
};

struct recorded_thread {
    uint64_t offset;
    uint32_t process, top; // indexes, or NONE
    uint32_t role;
    uint64_t id, since;
    struct str name;
};

// There may be millions, so their figures stay in the file until they are asked for.
struct recorded_path {
    uint64_t offset;
    uint32_t parent; // the index of an earlier path; for a root, of the thread
    uint32_t depth;  // 0 for a root
};

struct path_figures {
    uint64_t function, calls;
    int64_t self;
    uint64_t self_min, self_max, total_min, total_max;
    uint32_t module; // an index, or NONE
};

struct recording {
    struct hotsym_header header; // in our byte order
    struct cursor file;
    bool was_cut;
    VEC(struct recorded_process) processes;
    VEC(struct recorded_module) modules;
    VEC(struct recorded_thread) threads;
    VEC(struct recorded_path) paths;
};

struct error *recording_parse_header(struct str bytes, struct hotsym_header *header);

// Checks every reference. `recording` must be all zeros, and needs recording_deinit even after an error.
struct error *recording_parse(struct str bytes, struct recording *recording);
void recording_deinit(struct recording *recording);

struct path_figures recording_figures(const struct recording *recording, const struct recorded_path *path);
