// From the lines of a list to samples, a few at a time.
#pragma once

#include "readers/pc_list/layout.h"
#include "symbols/module.h"

// A frame or, last in a sample, its thread. A caller's address is one inside its call, not the one that it returns to.
struct pc_step {
    uint64_t address;
    uint32_t text; // for anything but a number: 1 + its index in the texts
    uint32_t is_thread;
};

// Its steps, innermost first, follow those of the sample before.
struct pc_sample {
    uint64_t count;
    size_t steps_end;
};

// Set the first two members; the others start as zeros.
struct pc_samples {
    const struct pc_layout *layout;
    enum machine machine;
    VEC(struct pc_sample) list;
    VEC(struct pc_step) steps;
    struct interner texts; // kept from scan to scan
};

// The lines of a text so far, and those of them that hold no sample and are no comment.
struct pc_lines {
    uint64_t count, bad_count, first_bad; // the first line is 1
};

// Replaces the samples with the next ones of the text, `most` at the most.
void pc_samples_scan(struct pc_samples *samples, struct str *text, size_t most, struct pc_lines *lines);

void pc_samples_free(struct pc_samples *samples);
