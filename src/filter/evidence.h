// Whether symbols are from the build that wrote a log, where no build ID says. What the log contradicts stops their
// use. What only looks wrong draws a warning.
#pragma once

#include "filter/spot.h"

// How surely the log says that a call lies before an address.
enum call_claim {
    CALL_UNCLAIMED,
    CALL_DOUBTFUL, // it seems to be where a signal stopped the program, which may even be in data
    CALL_LIKELY,   // unless a signal stopped the program there
    CALL_CERTAIN,
};

// The log's own name for an address. The name is empty if it gives none.
struct function_claim {
    struct str name;
    uint64_t offset;
};

// Stops naming from a source, with one warning that quotes the evidence. --force leaves only the warning.
PRINTF_LIKE(3) void evidence_refute(struct target *target, const struct source *source, const char *format, ...);

// For a log that names its build anew in each report: the source is the build of this one.
void evidence_accept(struct target *target, const struct source *source);

// The claim for the frame after `callee`, which may be the trampoline of a signal. A stripped library does not name
// that.
enum call_claim evidence_claim_after(const struct spot *callee);

// Counts a frame for or against its source, and says whether it was against.
bool evidence_weigh_call(struct target *target, const struct spot *spot, enum call_claim claim);

// Acts on the frames that have been counted.
void evidence_judge_calls(struct target *target, const struct source *source);

// Refutes the source if the function cannot start where the log has it.
void evidence_check_function(struct target *target, const struct source *source, uint64_t link_address,
                             struct function_claim claim);
