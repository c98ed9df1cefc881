// From the text of a folded stack to its node. Most of a stack has been seen before, and only the rest is taken apart.
#pragma once

#include "base/out.h"
#include "profile/profile.h"
#include "readers/memo.h"

enum { MOST_FOLDED_STACKS = 64 };

// All zeros, with `profile` set, is ready.
struct folded_stacks {
    struct memo sites; // from the text of a frame
    struct memo nodes; // from the text of a stack or of its outer part, once the stacks are out of order
    struct profile *profile;
    bool is_unsorted;

    // While they are sorted:
    struct str previous;
    struct out carried; // holds that from one call to the next
    VEC(struct folded_step {
        uint32_t end, node; // where a frame's text ends
    }) path;

    // Otherwise, for the stacks of one call:
    VEC(struct memo_key) block_keys;
    VEC(struct folded_prefix) prefixes;
};

// Finds or adds the nodes of up to MOST_FOLDED_STACKS stacks.
void folded_stacks_add(struct folded_stacks *stacks, const struct str *texts, size_t count, uint32_t *nodes);

void folded_stacks_deinit(struct folded_stacks *stacks);
