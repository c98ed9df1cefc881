#include "writers/picture.h"

struct str view_title(const struct view *view)
{
    const struct profile *profile = view->profile;
    vec_each (fact, &profile->facts)
        if (str_equal_ignoring_case(str_take(str_of(fact->label), strlen("command")), STR("command")))
            return fact->value;
    vec_each (function, &view->names->functions)
        if (function->source && function->source->is_given && function->module.size)
            return function->module;
    return profile->files.count ? path_base_name(profile->files.at[0]) : STR("profile");
}

bool view_has_negative_cost(const struct view *view)
{
    vec_each (branch, &view->tree.branches)
        if (branch->self < 0)
            return true;
    vec_each (row, &view->rows)
        if (row->self < 0 && row->self != ABSENT)
            return true;
    return false;
}

// Totals are counted in classes that each span at most a sixteenth of their size.
enum { CLASS_BITS = 4, CLASS_COUNT = 60 << CLASS_BITS };

static unsigned class_of(int64_t total)
{
    int shift = MAX(63 - __builtin_clzll(total) - CLASS_BITS, 0);
    return (shift << CLASS_BITS) + (total >> shift);
}

static int64_t least_of_class(unsigned size_class)
{
    int shift = MAX((int)(size_class >> CLASS_BITS) - 1, 0);
    return size_class == CLASS_COUNT ? INT64_MAX : (int64_t)(size_class - (shift << CLASS_BITS)) << shift;
}

int64_t tree_cutoff(const struct tree *tree, size_t most)
{
    if (tree->branches.count <= most)
        return 1;
    size_t counts[CLASS_COUNT] = {};
    AUTO_FREE uint16_t *depths = NEW(uint16_t, tree->branches.count);
    for (size_t i = 1; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.at[i];
        depths[i] = MIN(depths[branch->parent], LIMIT_DRAWN_DEPTH) + 1;
        if (branch->total > 0 && depths[i] <= LIMIT_DRAWN_DEPTH)
            counts[class_of(branch->total)]++;
    }
    unsigned size_class = CLASS_COUNT;
    for (; size_class > 1 && counts[size_class - 1] <= most; size_class--)
        most -= counts[size_class - 1];
    return least_of_class(size_class);
}

bool tree_walk_drawn(const struct tree *tree, int64_t least, struct walk *walk)
{
    while (tree_walk(tree, walk)) {
        if (!walk->is_leaving && tree->branches.at[walk->branch].total >= least && walk->depth <= LIMIT_DRAWN_DEPTH)
            return true;
        walk->is_leaving = true;
    }
    return false;
}
