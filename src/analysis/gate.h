// Limits on what may change, and whether each was kept.
#pragma once

#include "analysis/diff.h"

// A number of bytes or a percentage, for one region or for all: "FLASH=2K", "10%".
struct limit {
    const char *text;
    struct str region; // empty for the whole
    double amount;     // a fraction if `is_share`
    bool is_share;
};

// `option` names the flag in a message.
struct error *limit_parse(const char *option, const char *text, struct limit *limit);

struct finding {
    struct str name;
    const char *figure; // "self", "total", "size" or "used"
    struct change change;
    const char *limit;
    bool is_cost, is_over;
    int64_t capacity; // of a region whose use is limited; else 0
};

struct findings {
    VEC(struct finding) list;
    size_t over;
};

// The total and each function. With `functions`, a pattern: only those that match. Too little data is an error.
struct error *gate_slowdown(const struct diff *diff, const struct limit *limit, const char *functions,
                            struct findings *findings);

struct error *gate_growth(const struct sizes *old, const struct sizes *new, const struct limit *limit,
                          struct findings *findings);

// `old` may be null.
struct error *gate_use(const struct sizes *old, const struct sizes *new, const struct limit *limit,
                       struct findings *findings);
