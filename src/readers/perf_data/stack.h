// The call stack of one sample, whichever way it was recorded: frame pointers, branch records or a copy of the stack.
#pragma once

#include "readers/memo.h"
#include "readers/perf_data/unwind.h"

// All zeros, with the unwinder's `tasks` set, is ready.
struct stack_reader {
    struct memo memo; // from callers to their node
    struct unwinder unwinder;
    vec_u32 sites;           // of one sample after another, each innermost first
    uint64_t deferred_count; // samples whose user part was left to a later record
};

void stack_reader_deinit(struct stack_reader *reader);

// Puts the stacks of up to MOST_DESCENTS samples under their threads. Each descent ends at its sample's innermost node.
void stacks_read(struct stack_reader *reader, const struct sample *samples, size_t count, struct descent *descents);
