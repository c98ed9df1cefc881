// Giving each function a name that no other has.
#include "profile/symbolize.h"

#include "base/parallel.h"

struct naming_job {
    struct function *functions;
    uint64_t *hashes;
    struct worker_arenas arenas;
};

static struct str name_in_form(struct arena *arena, const struct function *function, enum name_form form)
{
    return demangle(arena, function->symbol, function->source ? function->source->module->naming : 0, form);
}

static void name_range(void *context, size_t start, size_t end, unsigned worker)
{
    struct naming_job *job = context;
    for (size_t i = start; i < end; i++) {
        struct function *function = &job->functions[i];
        if (!function->name.size)
            function->name = name_in_form(&job->arenas.of[worker].arena, function, NAME_SHORT);
        if (job->hashes)
            job->hashes[i] = hash_bytes(function->name.at, function->name.size);
    }
}

struct str function_object(const struct function *function)
{
    return function->entry ? function->source->module->units.at[function->entry->unit].object : STR("");
}

// What namesakes gain, in the order in which it is tried.
enum mark { MARK_PARAMETERS, MARK_FILE, MARK_MODULE, MARK_PATH, MARK_SYMBOL, MARK_ADDRESS, MARK_NUMBER };

static struct str marked_name(struct arena *arena, const struct function *function, enum mark mark, size_t number)
{
    struct str label = function_object(function).size ? function_object(function) : function->file;
    switch (mark) {
    case MARK_PARAMETERS:
        return function->symbol.size ? name_in_form(arena, function, NAME_PARAMETERS) : function->name;
    case MARK_FILE:
        label = path_base_name(label);
        break;
    case MARK_MODULE:
        label = function->module;
        break;
    case MARK_PATH:
        break;
    case MARK_SYMBOL:
        label = str_equal(function->symbol, function->name) ? STR("") : function->symbol;
        break;
    case MARK_ADDRESS:
        label = function->entry ? arena_printf(arena, "%#" PRIx64, function->entry->address) : STR("");
        break;
    case MARK_NUMBER:
        label = arena_printf(arena, "#%zu", number + 1);
        break;
    }
    return label.size ? arena_printf(arena, "%.*s [%.*s]", STR_ARG(function->name), STR_ARG(label)) : function->name;
}

static void tell_apart(struct function *functions, const uint32_t *members, size_t count, enum mark mark,
                       struct arena *arena);

// `groups[i]` is the first of the members that read like member i. Tells the members of each group apart.
static void tell_groups_apart(struct function *functions, const uint32_t *members, const uint32_t *groups, size_t count,
                              enum mark mark, struct arena *arena)
{
    AUTO_FREE uint32_t *next = NEW(uint32_t, count); // 0 ends a chain, as no member follows with index 0
    for (size_t i = count; i-- > 0;) {
        if (groups[i] != i) {
            next[i] = next[groups[i]];
            next[groups[i]] = i;
        }
    }
    SCOPED_VEC(uint32_t) group = {};
    for (size_t first = 0; first < count; first++) {
        if (groups[first] != first || !next[first])
            continue;
        group.count = 0;
        for (size_t i = first; i || !group.count; i = next[i])
            vec_push(&group, members ? members[i] : i);
        tell_apart(functions, group.at, group.count, mark, arena);
    }
}

// A mark is applied only if it makes a difference.
static void tell_apart(struct function *functions, const uint32_t *members, size_t count, enum mark mark,
                       struct arena *arena)
{
    AUTO_FREE struct str *marked = NEW(struct str, count);
    AUTO_FREE uint32_t *groups = NEW(uint32_t, count);
    SCOPED(hash_index_free) struct hash_index seen = {};
    for (size_t i = 0; i < count; i++) {
        marked[i] = marked_name(arena, &functions[members[i]], mark, i);
        groups[i] = hash_index_add(&seen, hash_bytes(marked[i].at, marked[i].size), same_text, marked, &marked[i], i);
    }
    for (size_t i = 0; seen.count > 1 && i < count; i++)
        functions[members[i]].name = marked[i];
    if (seen.count < count)
        tell_groups_apart(functions, members, groups, count, mark + 1, arena);
}

static bool same_name(const void *functions, uint32_t index, const void *key)
{
    return str_equal(((const struct function *)functions)[index].name, *(const struct str *)key);
}

static void demangle_all(struct function *functions, size_t count, uint64_t *hashes, struct arena *arena)
{
    struct naming_job job = {functions, .hashes = hashes};
    parallel_ranges(count, 1024, name_range, &job);
    arena_adopt_workers(arena, &job.arenas);
}

void functions_demangle(struct function *functions, size_t count, struct arena *arena)
{
    demangle_all(functions, count, nullptr, arena);
}

void functions_name(struct function *functions, size_t count, struct arena *arena)
{
    AUTO_FREE uint64_t *hashes = NEW(uint64_t, count);
    demangle_all(functions, count, hashes, arena);
    AUTO_FREE uint32_t *groups = NEW(uint32_t, count);
    SCOPED(hash_index_free) struct hash_index seen = {};
    hash_index_reserve(&seen, count);
    for (size_t i = 0; i < count; i++)
        groups[i] = hash_index_add(&seen, hashes[i], same_name, functions, &functions[i].name, i);
    if (seen.count < count)
        tell_groups_apart(functions, nullptr, groups, count, MARK_PARAMETERS, arena);
}
