// From call paths to the rows, tree and edges of a view. A source without stacks is a source of very short ones.
#pragma once

#include "analysis/marks.h"
#include "analysis/rows.h"

// The profile's own nodes, or some that were estimated from its arcs.
struct paths {
    const struct node *nodes;
    size_t count;
    const vec_i64 *self, *calls;
    bool are_stacks; // else only the innermost frame of each counts
};

// Gives the rows their self values, calls and stored figures, and builds the tree.
void stacks_gather(struct grouping *grouping, const struct marks *marks, const struct paths *paths);
