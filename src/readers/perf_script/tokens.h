// Takes a part of `perf script` text apart. It shares only the memos, so that many threads can do it at once.
#pragma once

#include "readers/perf_script/samples.h"

// A line; or, as LINE_CALLERS, all lines of a chain after those of its innermost function.
struct token {
    enum line_kind kind;
    uint32_t index; // into the part's heads for a kind that fills one, its callers for LINE_CALLERS, else its texts
};

struct token_head {
    struct script_head fields;
    struct str line;
    struct memo_key thread_key;
    uint32_t frame_text; // or NONE
    bool is_model;       // later lines that differ only in their time share it
};

struct token_callers {
    struct str lines;
    uint32_t head;
    struct memo_key key;
    uint32_t known;                  // their place in the samples' callers; or NONE
    uint32_t first_text, text_count; // if they are not known: the lines before the outer part
    uint32_t outer;                  // and that part, among the callers of the same text; or NONE
};

struct token_text {
    struct str text;
    struct memo_key key;
    uint32_t frame; // its place in the samples' frames; or NONE
};

// Reuse it from text to text.
struct script_part {
    struct str text;
    VEC(struct token) tokens;
    VEC(struct token_head) heads;
    VEC(struct token_callers) callers;
    VEC(struct token_text) texts;
};

void script_part_tokenize(struct script_part *part, const struct script_samples *samples);
void script_part_deinit(struct script_part *part);
