// The old and the new side of `diff` and `check`, each with its own symbols. The two are read at once.
#pragma once

#include "analysis/diff.h"
#include "cli/seats.h"
#include "cli/study.h"

struct side {
    enum seat seat;
    struct messages messages;
    struct catalog catalog;
    VEC(struct study *) runs;
    struct sizes sizes;
};

struct sides {
    struct side old, new;
};

void sides_deinit(struct sides *sides);

// Reads every profile as a run of its own, as far as a view with this selection and the user's options.
struct error *sides_read(struct run *run, struct selection selection, struct sides *sides);

// Both sides must have runs.
struct error *sides_compare_runs(const struct run *run, const struct sides *sides, struct diff *diff);

// Fills the sizes of the new side, and if `with_old` of the old, each from its one program or map.
struct error *sides_measure(struct run *run, struct sides *sides, const struct size_nesting *nesting, bool with_old);
