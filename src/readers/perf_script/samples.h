// Puts the lines of `perf script` together into samples, in order, and adds those to a profile.
#pragma once

#include "readers/memo.h"
#include "readers/perf_script/line.h"
#include "readers/perf_tally.h"

// What the text of a frame says. Its site may also depend on the lines around it.
struct known_frame {
    struct site draft;
    uint64_t address;
    bool is_inlined;
};

struct stacked_frame {
    uint32_t frame;
    uint32_t file, line; // from a source line
    bool is_inlined;     // likewise
};

struct script_sample {
    uint32_t node; // under which its frames go
    uint32_t event;
    uint64_t period;
};

// Lines of callers that go into the memo once their sample has its node.
struct new_callers {
    struct memo_key key;
    uint32_t sample;      // among those that have ended
    uint32_t inner_count; // of its frames that are not among them
    uint32_t line_count;
};

// Lines of callers that a thread has had before.
struct known_callers {
    uint32_t node, line_count;
};

// All zeros, with `reading` and `tally` set, is ready.
struct script_samples {
    struct memo frame_memo;   // from a text to its place among the frames
    struct memo callers_memo; // likewise
    struct reading *reading;
    struct perf_tally *tally;
    VEC(struct known_frame) frames;
    vec_u32 plain_sites; // by frame: its site wherever it has no source line; or NONE if not yet or never
    VEC(struct known_callers) callers;

    // The sample being read.
    bool is_open;
    struct script_sample open, begun; // as it is now, and as its head made it
    VEC(struct stacked_frame) stack;  // innermost first

    // Those that wait to be added together.
    size_t ended_count;
    struct script_sample ended[MOST_DESCENTS];
    struct descent descents[MOST_DESCENTS];
    vec_u32 sites;
    VEC(struct new_callers) new_callers;
};

void script_samples_deinit(struct script_samples *samples);

// Comes before each block of text, while no other thread is at work.
void script_samples_reserve(struct script_samples *samples, size_t text_size);

// The index of a frame's text, which must start with an address.
struct error *script_samples_frame(struct script_samples *samples, struct str text, struct memo_key key,
                                   bool is_in_chain, uint32_t *index);

// Ends the sample before, and starts one.
struct error *script_samples_begin(struct script_samples *samples, const struct script_head *head);

// The same with the same head.
struct error *script_samples_again(struct script_samples *samples);

// Gives the last frame its place in the source.
void script_samples_place(struct script_samples *samples, struct str source_line);

struct error *script_samples_end(struct script_samples *samples);

// Adds the samples that have ended to the profile.
void script_samples_flush(struct script_samples *samples);
