// Small numbers for the steps of samples, so that counts can be arrays and stacks are short to compare. Where the
// addresses need not be kept, all those of a function get one number. One thread at a time.
#pragma once

#include "objects/catalog.h"
#include "readers/pc_list/samples.h"

// A number with neither bit is an index into the addresses, and one with either an index into the samples' texts.
constexpr uint32_t FRAME_IS_TEXT = UINT32_C(1) << 30;
constexpr uint32_t FRAME_IS_THREAD = UINT32_C(1) << 31;

// All zeros keeps every address.
struct pc_frames {
    const struct catalog *merges_by; // if set, the start of a function stands for all its addresses
    struct numbering addresses;
    struct recent_set *recent;
    void *recent_block;
};

void pc_frames_number(struct pc_frames *frames, const struct pc_step *steps, size_t count, uint32_t *numbers);
void pc_frames_free(struct pc_frames *frames);
