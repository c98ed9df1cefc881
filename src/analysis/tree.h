// A call tree over the rows of a view.
#pragma once

#include "base/intern.h"

// Branch 0 is the root, which has no row. A parent precedes its children. A link of 0 leads nowhere.
struct branch {
    uint32_t parent, row, first_child, next_sibling;
    int64_t self, total, calls;
};

struct tree {
    VEC(struct branch) branches;
    struct hash_index index;
};

void tree_init(struct tree *tree);
void tree_deinit(struct tree *tree);

uint32_t tree_later_child(struct tree *tree, uint32_t parent, uint32_t row); // use tree_child

// Finds or adds the child of `parent` for a row. One that directly follows its parent needs no hashing.
static inline uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t row)
{
    if (parent + 1 == tree->branches.count)
        return vec_push(&tree->branches, (struct branch){parent, row});
    const struct branch *next = &tree->branches.at[parent + 1];
    return next->parent == parent && next->row == row ? parent + 1 : tree_later_child(tree, parent, row);
}

// Sums the totals and links the children, in the order in which they were added.
void tree_finish(struct tree *tree);

// Relinks the children: by rising `rank_of_row`, or if that is null by falling total.
void tree_sort(struct tree *tree, const uint32_t *rank_of_row);

// The bottom-up tree, whose children are callers. A branch below `least` is left out, and stays in its parent's total.
void tree_invert(const struct tree *tree, int64_t least, struct tree *inverted);

enum { LOOK_AHEAD = 24 }; // how many steps of a walk before its use a record is prefetched

// The indexes, on the heap, of records that start with the index of their parent; the root's is first. LOOK_AHEAD zeros
// follow. Unlike a walk along links, this need not wait for memory at every step.
uint32_t *depth_first_order(const void *records, size_t count, size_t size);

// A depth-first walk without recursion, in which each branch but the root is entered and later left:
//     for (struct walk walk = {0}; tree_walk(tree, &walk);)
// Set `is_leaving` on entering a branch to pass over its children and its own leaving.
struct walk {
    uint32_t branch, depth; // the root's children have depth 1
    bool is_leaving;
};

static inline bool tree_walk(const struct tree *tree, struct walk *walk)
{
    const struct branch *branch = &tree->branches.at[walk->branch];
    if (!walk->is_leaving && branch->first_child)
        *walk = (struct walk){branch->first_child, walk->depth + 1, false};
    else if (!walk->is_leaving)
        walk->is_leaving = true;
    else if (branch->next_sibling)
        *walk = (struct walk){branch->next_sibling, walk->depth, false};
    else
        *walk = (struct walk){branch->parent, walk->depth - 1, true};
    return walk->branch != 0;
}
