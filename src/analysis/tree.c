#include "analysis/tree.h"

#include "base/sort.h"

void tree_init(struct tree *tree)
{
    *tree = (struct tree){};
    vec_push(&tree->branches, (struct branch){.row = NONE});
}

void tree_deinit(struct tree *tree)
{
    vec_free(&tree->branches);
    hash_index_free(&tree->index);
}

static bool same_branch(const void *branches, uint32_t index, const void *key)
{
    const struct branch *branch = (const struct branch *)branches + index;
    return pair_key(branch->parent, branch->row) == *(const uint64_t *)key;
}

uint32_t tree_later_child(struct tree *tree, uint32_t parent, uint32_t row)
{
    uint64_t key = pair_key(parent, row);
    uint32_t index =
        hash_index_add(&tree->index, hash_number(key), same_branch, tree->branches.at, &key, tree->branches.count);
    return index == tree->branches.count ? vec_push(&tree->branches, (struct branch){parent, row}) : index;
}

// Makes a branch its parent's first child.
static void link_first(struct tree *tree, uint32_t index)
{
    struct branch *branch = &tree->branches.at[index], *parent = &tree->branches.at[branch->parent];
    branch->next_sibling = parent->first_child;
    parent->first_child = index;
}

void tree_finish(struct tree *tree)
{
    hash_index_free(&tree->index);
    for (size_t i = tree->branches.count; i-- > 0;) {
        struct branch *branch = &tree->branches.at[i];
        branch->total += branch->self;
        if (i) {
            tree->branches.at[branch->parent].total += branch->total;
            link_first(tree, i);
        }
    }
}

void tree_sort(struct tree *tree, const uint32_t *rank_of_row)
{
    SCOPED_VEC(struct keyed) children = {};
    struct branch *branches = tree->branches.at;
    vec_each (parent, &tree->branches) {
        if (!parent->first_child || !branches[parent->first_child].next_sibling)
            continue;
        children.count = 0;
        for (uint32_t i = parent->first_child; i; i = branches[i].next_sibling)
            vec_push(&children,
                     (struct keyed){rank_of_row ? rank_of_row[branches[i].row] : key_falling(branches[i].total), i});
        sort_keyed(children.at, children.count);
        parent->first_child = 0;
        while (children.count)
            link_first(tree, children.at[--children.count].index);
    }
}

// The stacks that have reached one branch of the inverted tree.
struct climb {
    uint32_t branch, first, end;
};

// Each stack is a `struct keyed`: `extra` is its leaf, and `index` the branch that it has climbed to.
void tree_invert(const struct tree *tree, int64_t least, struct tree *inverted)
{
    const struct branch *branches = tree->branches.at;
    SCOPED_VEC(struct keyed) stacks = {};
    vec_reserve(&stacks, tree->branches.count);
    for (size_t i = 1; i < tree->branches.count; i++)
        if (branches[i].self)
            vec_push(&stacks, (struct keyed){.index = i, .extra = i});
    tree_init(inverted);
    SCOPED_VEC(struct climb) pending = {};
    vec_push(&pending, (struct climb){0, 0, stacks.count});
    while (pending.count) {
        struct climb climb = pending.at[--pending.count];
        for (size_t i = climb.first; i < climb.end; i++)
            stacks.at[i].key = branches[stacks.at[i].index].row;
        if (climb.end - climb.first > 1)
            sort_keyed(stacks.at + climb.first, climb.end - climb.first);
        for (uint32_t first = climb.first, next; first < climb.end; first = next) {
            uint32_t row = stacks.at[first].key;
            int64_t total = 0;
            for (next = first; next < climb.end && stacks.at[next].key == row; next++) {
                total += branches[stacks.at[next].extra].self;
                stacks.at[next].index = branches[stacks.at[next].index].parent;
            }
            inverted->branches.at[0].total += climb.branch ? 0 : total;
            if (row == NONE) {
                inverted->branches.at[climb.branch].self = total;
            } else if (total >= least || -total >= least) {
                uint32_t branch = vec_push(&inverted->branches, (struct branch){climb.branch, row, .total = total});
                vec_push(&pending, (struct climb){branch, first, next});
            }
        }
    }
    for (size_t i = inverted->branches.count; i-- > 1;)
        link_first(inverted, i);
}

uint32_t *depth_first_order(const void *records, size_t count, size_t size)
{
    uint32_t *order = NEW(uint32_t, count + LOOK_AHEAD);
    AUTO_FREE uint32_t *below = NEW(uint32_t, count); // how many descendants; later, the place of the next child
    for (size_t i = count; i-- > 1;)
        below[*(const uint32_t *)((const char *)records + i * size)] += below[i] + 1;
    below[0] = 1;
    for (size_t i = 1; i < count; i++) {
        uint32_t *next = &below[*(const uint32_t *)((const char *)records + i * size)], place = *next;
        order[place] = i;
        *next += below[i] + 1;
        below[i] = place + 1;
    }
    return order;
}
