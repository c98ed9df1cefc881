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
    return item->prefix.size ? arena_printf(arena, "%.*s: %.*s", STR_ARG(item->prefix), STR_ARG(name)) : name;
}

struct group_state {
    struct str label; // of its latest item
    uint32_t run;     // of that item, plus one
    bool is_crowded;  // one run has several items in it
    bool is_divided;  // and their labels differ
};

// Splits each group in which one run has items with different labels. Says whether any run has several in one.
static bool refine(struct join *join, enum refinement refinement)
{
    size_t count = join->names.count;
    AUTO_FREE struct group_state *states = NEW(struct group_state, count);
    for (size_t i = 0; i < join->items.count; i++) {
        struct group_state *state = &states[join->groups[i]];
        state->is_crowded |= state->run == join->items.at[i].run + 1;
        state->run = join->items.at[i].run + 1;
    }
    SCOPED_VEC(struct labelled {
        uint32_t item;
        struct str label;
    }) crowd = {0};
    for (size_t i = 0; i < join->items.count; i++)
        if (states[join->groups[i]].is_crowded)
            vec_push(&crowd, (struct labelled){i, label_of(join->arena, &join->items.at[i], refinement)});
    vec_each (member, &crowd)
        states[join->groups[member->item]].run = 0;
    vec_each (member, &crowd) {
        struct group_state *state = &states[join->groups[member->item]];
        uint32_t run = join->items.at[member->item].run + 1;
        state->is_divided |= state->run == run && !str_equal(state->label, member->label);
        state->label = member->label;
        state->run = run;
    }
    SCOPED(interner_free) struct interner fresh = {0};
    vec_each (member, &crowd) {
        uint32_t *group = &join->groups[member->item];
        if (!states[*group].is_divided || !member->label.size)
            continue;
        struct str name =
            refinement == BY_PARAMETERS
                ? member->label
                : arena_printf(join->arena, "%.*s [%.*s]", STR_ARG(join->names.at[*group]), STR_ARG(member->label));
        *group = count + interner_add(&fresh, name);
        if (*group == join->names.count)
            vec_push(&join->names, name);
    }
    return crowd.count;
}

struct first_labels {
    const struct join *join;
    struct first_label {
        struct str text;
        uint64_t hash;
    } * at; // by item
    struct worker_arenas arenas;
};

static void label_items(void *context, size_t start, size_t end, unsigned worker)
{
    struct first_labels *labels = context;
    for (size_t i = start; i < end; i++) {
        struct str text = label_of(&labels->arenas.of[worker].arena, &labels->join->items.at[i], BY_SHORT_NAME);
        labels->at[i] = (struct first_label){text, hash_bytes(text.at, text.size)};
    }
}

void join_run(struct join *join)
{
    size_t count = join->items.count;
    AUTO_FREE struct first_label *labels = NEW(struct first_label, count + 2 * PREFETCH_STEP);
    struct first_labels work = {join, labels};
    parallel_ranges(count, 4096, label_items, &work);
    arena_adopt_workers(join->arena, &work.arenas);
    join->groups = NEW(uint32_t, count);
    vec_reserve(&join->names, count);
    SCOPED(hash_index_free) struct hash_index index = {0};
    hash_index_reserve(&index, count);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(hash_index_home(&index, labels[i + 2 * PREFETCH_STEP].hash));
        join->groups[i] =
            hash_index_add(&index, labels[i].hash, same_text, join->names.at, &labels[i].text, join->names.count);
        if (join->groups[i] == join->names.count)
            vec_push(&join->names, labels[i].text);
    }
    for (enum refinement refinement = BY_PARAMETERS; refinement <= BY_MODULE_NAME && refine(join, refinement);)
        refinement++;
}

void join_deinit(struct join *join)
{
    vec_free(&join->items);
    free(join->groups);
    vec_free(&join->names);
}
