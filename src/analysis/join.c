#include "analysis/join.h"

#include "analysis/name_parts.h"
#include "base/parallel.h"
#include "base/scan.h"

struct str stable_object_name(struct arena *arena, struct str path)
{
    struct str name = path_base_name(path), stem = str_take(name, str_find_byte(name, '.'));
    bool is_temporary = str_contains(path, "tmp/") || str_contains(path, "/T/") || str_contains(path, "Temp");
    if (str_contains(name, ".ltrans"))
        return STR("[link-time optimisation]");
    if (is_temporary && stem.size == strlen("ccXXXXXX") && str_starts(stem, "cc")) // GCC
        return STR("[temporary object]");
    size_t dash = str_find_last_byte(stem, '-');
    uint64_t number;
    if (is_temporary && dash != NOT_FOUND && stem.size - dash == strlen("-xxxxxx") &&
        parse_hex(str_drop(stem, dash + 1), &number)) // Clang
        return arena_printf(arena, "%.*s.o", STR_ARG(str_take(stem, dash)));
    return path;
}

enum refinement { BY_SHORT_NAME, BY_PARAMETERS, BY_ORIGIN, BY_MODULE_NAME };

static struct str label_of(struct arena *arena, const struct join_item *item, enum refinement refinement)
{
    static const struct function none;
    const struct function *function = item->function ? item->function : &none;
    if (refinement == BY_MODULE_NAME)
        return function->module;
    if (refinement == BY_ORIGIN)
        return path_base_name(
            stable_object_name(arena, function_object(function).size ? function_object(function) : function->file));
    struct str name = item->name;
    // A name that gained nothing to tell it from a namesake is the short name already.
    bool is_short = name.size && !memchr(name.at, '(', name.size) && !str_ends(name, "]");
    if (function->symbol.size && (refinement == BY_PARAMETERS || !is_short))
        name = demangle(arena, function->symbol, function->source ? function->source->module->naming : 0,
                        refinement == BY_PARAMETERS ? NAME_PARAMETERS : NAME_SHORT);
    name = function->symbol.size ? name_without_clone_suffix(name) : name;
    return item->prefix.size ? JOIN(arena, item->prefix, STR(": "), name) : name;
}

struct label {
    struct str text;
    uint64_t hash;
};

struct labelling {
    const struct join *join;
    const uint32_t *items; // null for all
    enum refinement refinement;
    struct label *labels;
    struct worker_arenas arenas;
};

static void label_range(void *context, size_t start, size_t end, unsigned worker)
{
    struct labelling *work = context;
    for (size_t i = start; i < end; i++) {
        const struct join_item *item = &work->join->items.at[work->items ? work->items[i] : i];
        struct str text = label_of(&work->arenas.of[worker].arena, item, work->refinement);
        work->labels[i] = (struct label){text, hash_bytes(text.at, text.size)};
    }
}

// On the heap, with some empty ones after them for prefetching.
static struct label *label_items(struct join *join, const uint32_t *items, size_t count, enum refinement refinement)
{
    struct labelling work = {join, items, refinement, .labels = NEW(struct label, count + 2 * PREFETCH_STEP)};
    parallel_ranges(count, 1024, label_range, &work);
    arena_adopt_workers(join->arena, &work.arenas);
    return work.labels;
}

static uint32_t group_named(struct join *join, struct hash_index *index, struct str name, uint64_t hash)
{
    uint32_t group = hash_index_add(index, hash, same_text, join->names.at, &name, join->names.count);
    return group == join->names.count ? vec_push(&join->names, name) : group;
}

// The items of the groups in which one run has several.
static vec_u32 crowded_items(const struct join *join)
{
    AUTO_FREE uint32_t *latest_run = NEW(uint32_t, join->names.count); // plus one
    AUTO_FREE bool *is_crowded = NEW(bool, join->names.count);
    for (size_t i = 0; i < join->items.count; i++) {
        is_crowded[join->groups[i]] |= latest_run[join->groups[i]] == join->items.at[i].run + 1;
        latest_run[join->groups[i]] = join->items.at[i].run + 1;
    }
    vec_u32 crowd = {};
    for (size_t i = 0; i < join->items.count; i++)
        if (is_crowded[join->groups[i]])
            vec_push(&crowd, i);
    return crowd;
}

// For each group, on the heap: whether one run has items with different labels in it.
static bool *divided_groups(const struct join *join, const vec_u32 *crowd, const struct label *labels)
{
    bool *is_divided = NEW(bool, join->names.count);
    AUTO_FREE uint32_t *latest = NEW(uint32_t, join->names.count); // a place in the crowd, plus one
    for (size_t i = 0; i < crowd->count; i++) {
        uint32_t group = join->groups[crowd->at[i]], before = latest[group] - 1;
        is_divided[group] |= before != NONE &&
                             join->items.at[crowd->at[before]].run == join->items.at[crowd->at[i]].run &&
                             !str_equal(labels[before].text, labels[i].text);
        latest[group] = i + 1;
    }
    return is_divided;
}

// Splits the groups that this refinement divides.
static void refine(struct join *join, enum refinement refinement)
{
    AUTO_FREE vec_u32 crowd = crowded_items(join);
    AUTO_FREE struct label *labels = label_items(join, crowd.at, crowd.count, refinement);
    AUTO_FREE bool *is_divided = divided_groups(join, &crowd, labels);
    SCOPED(hash_index_free) struct hash_index fresh = {};
    for (size_t i = 0; i < crowd.count; i++) {
        uint32_t *group = &join->groups[crowd.at[i]];
        struct str name = labels[i].text;
        if (!is_divided[*group] || !name.size)
            continue;
        if (refinement != BY_PARAMETERS)
            name = JOIN(join->arena, join->names.at[*group], STR(" ["), name, STR("]"));
        *group = group_named(join, &fresh, name, hash_bytes(name.at, name.size));
    }
}

void join_run(struct join *join)
{
    size_t count = join->items.count;
    AUTO_FREE struct label *labels = label_items(join, nullptr, count, BY_SHORT_NAME);
    join->groups = NEW(uint32_t, count);
    vec_reserve(&join->names, count);
    SCOPED(hash_index_free) struct hash_index index = {};
    hash_index_reserve(&index, count);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(hash_index_home(&index, labels[i + 2 * PREFETCH_STEP].hash));
        join->groups[i] = group_named(join, &index, labels[i].text, labels[i].hash);
    }
    for (enum refinement refinement = BY_PARAMETERS; refinement <= BY_MODULE_NAME; refinement++)
        refine(join, refinement);
}

void join_deinit(struct join *join)
{
    vec_free(&join->items);
    free(join->groups);
    vec_free(&join->names);
}
