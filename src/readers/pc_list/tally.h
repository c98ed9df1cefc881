// One thread's count of equal samples. Set the samples' layout and machine; all else starts as zeros.
#pragma once

#include "readers/pc_list/frames.h"

// A distinct sample that is more than one address.
struct pc_stack {
    uint64_t count;
    uint32_t depth;
    uint32_t frames[]; // innermost first
};

// The stacks that were new to a tally in a run of MOST_DESCENTS samples. The runs do not depend on the number of
// threads.
struct pc_group {
    uint64_t place; // rises through the file
    const struct pc_tally *tally;
    uint32_t first, count; // where they start in the tally's words, and how many
};

// Aligned so that threads share no cache line.
struct pc_tally {
    alignas(128) struct pc_samples samples;
    struct pc_frames frames;
    vec_u32 numbers;     // of the samples' steps
    vec_u64 lone_counts; // by frame, of the samples that are one address
    vec_u64 words;       // the stacks, end to end
    struct hash_index stack_index;
    VEC(struct pc_group) groups;
};

// Counts the samples of the file's share with this number.
struct pc_lines pc_tally_add(struct pc_tally *tally, struct str share, uint32_t share_number);
void pc_tally_free(struct pc_tally *tally);

static inline size_t pc_stack_words(size_t depth)
{
    return (offsetof(struct pc_stack, frames) + depth * sizeof(uint32_t) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}
