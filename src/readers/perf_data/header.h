// What a perf.data file says about itself: its events, the build IDs of its modules, and the machine.
// The layout is in Linux's tools/perf/Documentation/perf.data-file-format.txt and <linux/perf_event.h>.
#pragma once

#include "base/cursor.h"
#include "base/input.h"
#include "base/intern.h"
#include "symbols/identity.h"

#include <linux/perf_event.h>

// The records that perf adds to the kernel's.
enum {
    RECORD_FIRST_OF_PERF = 64,
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_PADDED = 83,
};

enum { RECORD_HEADER_BYTES = 8 };

#define KERNEL_PATH STR("[kernel.kallsyms]")

struct record {
    uint32_t type;
    uint16_t misc, size;
    struct cursor body;
};

// The body has failed if the bytes end before the record does.
static inline struct record record_take(struct cursor *in)
{
    struct record record;
    record.type = cursor_u32(in);
    record.misc = cursor_u16(in);
    record.size = cursor_u16(in);
    record.body = cursor_part(in, (uint64_t)record.size - RECORD_HEADER_BYTES);
    return record;
}

struct perf_event {
    struct str name;
    uint64_t sample_type, read_format, branch_sample_type, user_register_mask;
    uint64_t period;         // of samples that state none; 0 if it varies
    bool stamps_all_records; // sample_id_all
    bool excludes_kernel, is_inherited;
    uint32_t tally; // its index in the perf_tally; NONE until there are samples
};

struct perf_header {
    bool big_endian;
    bool is_pipe;       // all of this arrives as records
    bool is_unfinished; // perf was killed, or the file is cut short
    bool is_folder;     // the samples are in other files beside this one
    uint64_t data_end;  // the offset at which the records end
    VEC(struct perf_event) events;
    struct numbering ids; // an event has one for each processor or thread
    vec_u32 event_of_id;  // beside the ids
    struct interner paths;
    VEC(struct identity) identities; // beside the paths
    bool names_kernel_modules;       // among the paths, which are mostly those with samples
    struct str host, release, machine, processor;
    struct str command, workload; // perf's own, and its part after "--"
    struct arena arena;
};

// Consumes the input up to the first record. `header` must be all zeros.
struct error *perf_header_read(struct perf_header *header, struct input *input);
void perf_header_deinit(struct perf_header *header);

// Takes in a record that does the header's work in a pipe, and ignores any other.
struct error *perf_header_update(struct perf_header *header, struct record record);

// The build ID that was recorded for a path, if any.
struct identity perf_header_identity(const struct perf_header *header, struct str path);

// Null for an unknown id.
struct perf_event *perf_header_event_with_id(const struct perf_header *header, uint64_t id);

// The event that made one of the kernel's records; null if there is none.
struct perf_event *perf_header_event_of(const struct perf_header *header, const struct record *record);

// When one of the kernel's records was made; 0 if it does not say.
uint64_t perf_header_time_of(const struct perf_header *header, const struct record *record);
