// The kernel's records in a perf.data file, decompressed and put in the order in which things happened.
#pragma once

#include "readers/perf_data/header.h"

// Records wait for a mark that nothing older can follow. Past this many bytes without one, they go on regardless.
constexpr uint32_t LIMIT_PERF_ROUND_BYTES = UINT32_C(1) << 30;

// Gets a run of up to MOST_DESCENTS samples, or one other record. They are valid only during the call.
typedef struct error *record_handler(void *context, const struct record *records, size_t count);

// Consumes all records. perf's own update the header; it is also told if they are cut short.
struct error *perf_stream_read(struct input *input, struct perf_header *header, record_handler *handle, void *context);
