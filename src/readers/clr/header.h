// Singularity's CLR Profiler logs hold raw return addresses. Their header holds one more, inside a known method, which
// tells where the program was loaded.
#pragma once

#include "objects/catalog.h"

#define CLR_HEADER_MARK "CLRProfiler_WriteHeader"

// Whether a line is the record `z 0x120f24db CLRProfiler_WriteHeader`.
bool clr_header_parse(struct str line, uint64_t *address);

// Settles the bias of the given source that has the method. `address` is null for a log without a header. Fails unless
// that succeeds or the user has said where a source was loaded.
struct error *clr_header_place(struct catalog *catalog, const uint64_t *address);
