#include "readers/clr/stacks.h"

#include <stdckdint.h>

enum { FLAG_ALLOCATES = 1, FLAG_SHARED_ALLOCATES = 2, SHARED_DEPTH_SHIFT = 2 };

void clr_stacks_deinit(struct clr_stacks *table)
{
    ids_free(&table->function_ids);
    ids_free(&table->type_ids);
    ids_free(&table->stack_ids);
    vec_free(&table->frames);
    vec_free(&table->stacks);
    vec_free(&table->uses[CLR_ALLOCATION]);
    vec_free(&table->uses[CLR_CALL]);
    vec_free(&table->older_numbers);
}

static uint32_t ancestor_at(const struct clr_frame *frames, uint32_t frame, uint64_t depth)
{
    while (frames[frame].depth > depth)
        frame = frames[frames[frame].jump].depth >= depth ? frames[frame].jump : frames[frame].parent;
    return frame;
}

// Equal frames are not merged. A writer defines each stack once, so a search would cost more than it saves.
static struct error *push_frames(struct clr_stacks *table, struct clr_stack *stack, const uint64_t *id,
                                 const uint64_t *end)
{
    for (; id < end; id++) {
        uint32_t function = ids_get(&table->function_ids, *id);
        if (function == NONE)
            return id_undefined("function", *id);
        const struct clr_frame *frames = table->frames.at, *above = &frames[stack->frame], *far = &frames[above->jump];
        if (above->depth == LIMIT_STACK_DEPTH)
            return error_new(ERROR_LIMIT, "the stack has more than %" PRIu32 " frames", LIMIT_STACK_DEPTH);
        uint32_t jump = above->depth - far->depth == far->depth - frames[far->jump].depth ? far->jump : stack->frame;
        stack->frame = vec_push(&table->frames, (struct clr_frame){stack->frame, function, above->depth + 1, jump});
    }
    return nullptr;
}

// Takes a type and a size.
static struct error *take_allocation(const struct clr_stacks *table, struct clr_stack *stack, const uint64_t **number)
{
    uint64_t type = *(*number)++;
    stack->type = ids_get(&table->type_ids, type);
    stack->size = (int64_t)*(*number)++;
    if (stack->size < 0)
        return error_new(ERROR_MALFORMED, "an object's size is negative");
    return stack->type == NONE ? id_undefined("type", type) : nullptr;
}

static struct clr_stack *find_stack(const struct clr_stacks *table, uint64_t id)
{
    uint32_t index = ids_get(&table->stack_ids, id);
    return index < table->stacks.count ? &table->stacks.at[index] : nullptr;
}

// An `s` record does not say whether it starts with a type and a size; its first use does.
static struct error *settle_older(struct clr_stacks *table, struct clr_stack *stack, bool allocates)
{
    if (!stack->older)
        return nullptr;
    const uint64_t *number = &table->older_numbers.at[stack->older], *end = number + number[-1];
    stack->older = 0;
    if (allocates && end - number >= 2)
        TRY(take_allocation(table, stack, &number));
    return push_frames(table, stack, number, end);
}

static struct error *build_stack(struct clr_stacks *table, struct clr_stack *stack, const uint64_t *number,
                                 const uint64_t *end)
{
    uint64_t flags = *number++;
    if (flags & FLAG_ALLOCATES)
        TRY(end - number < 2 ? clr_record_lacks("type or size") : take_allocation(table, stack, &number));
    if (flags >> SHARED_DEPTH_SHIFT) {
        if (number == end)
            return clr_record_lacks("shared stack");
        struct clr_stack *shared = find_stack(table, *number);
        if (!shared)
            return id_undefined("stack", *number);
        number++;
        TRY(settle_older(table, shared, flags & FLAG_SHARED_ALLOCATES));
        stack->frame = ancestor_at(table->frames.at, shared->frame, flags >> SHARED_DEPTH_SHIFT);
    }
    return push_frames(table, stack, number, end);
}

// A -1 stands for no frames.
static size_t keep_older_numbers(struct clr_stacks *table, const uint64_t *numbers, size_t count)
{
    size_t kept = 0;
    while (kept < count && numbers[kept] != UINT64_MAX)
        kept++;
    size_t place = vec_push(&table->older_numbers, kept) + 1;
    vec_append(&table->older_numbers, numbers, kept);
    return place;
}

struct error *clr_stacks_define(struct clr_stacks *table, const struct clr_record *record, const uint64_t *numbers)
{
    struct clr_stack stack = {ROOT, NONE};
    vec_slot(&table->frames, ROOT);
    if (record->kind == CLR_OLDER_STACK)
        stack.older = keep_older_numbers(table, numbers, record->number_count);
    else if (record->number_count)
        TRY(build_stack(table, &stack, numbers, numbers + record->number_count));
    else
        return clr_record_lacks("flags");
    ids_set(&table->stack_ids, record->id, vec_push(&table->stacks, stack));
    vec_push(&table->uses[CLR_ALLOCATION], stack.type == NONE ? -1 : 0);
    vec_push(&table->uses[CLR_CALL], stack.older ? -1 : 0);
    return nullptr;
}

struct error *clr_stacks_use_slowly(struct clr_stacks *table, const struct clr_record *record)
{
    struct clr_stack *stack = find_stack(table, record->id);
    if (!stack)
        return id_undefined("stack", record->id);
    TRY(settle_older(table, stack, record->kind == CLR_ALLOCATION));
    if (record->kind == CLR_ALLOCATION && stack->type == NONE)
        return error_new(ERROR_MALFORMED, "stack %" PRId64 " has no type and size", (int64_t)record->id);
    table->uses[record->kind].at[stack - table->stacks.at] = 1;
    return nullptr;
}

static uint32_t counted_metric(struct profile *profile, struct str name)
{
    return profile_metric(profile, (struct metric){name, name, .basis = BASIS_COUNTED});
}

// The frames become the nodes that follow `last_node`, in order.
static uint32_t node_of(uint32_t frame, uint32_t last_node)
{
    return frame == ROOT ? ROOT : last_node + frame;
}

static struct error *add_allocations(const struct clr_stacks *table, uint32_t last_node, struct profile *profile)
{
    uint32_t bytes = NONE, objects = NONE;
    for (size_t i = 0; i < table->stacks.count; i++) {
        const struct clr_stack *stack = &table->stacks.at[i];
        int64_t count = table->uses[CLR_ALLOCATION].at[i], size;
        if (count <= 0)
            continue;
        if (ckd_mul(&size, count, stack->size))
            return error_new(ERROR_LIMIT, "the sizes of its objects add up to more than 63 bits");
        if (bytes == NONE) {
            profile->default_metric = bytes = counted_metric(profile, STR("bytes"));
            objects = counted_metric(profile, STR("objects"));
            profile->knows |= KNOWS_TYPES;
        }
        uint32_t leaf = profile_new_node(profile, node_of(stack->frame, last_node), stack->type);
        profile_add(profile, bytes, leaf, size);
        profile_add(profile, objects, leaf, count);
    }
    return nullptr;
}

static void add_calls(const struct clr_stacks *table, uint32_t last_node, struct profile *profile)
{
    uint32_t calls = NONE;
    for (size_t i = 0; i < table->stacks.count; i++) {
        int64_t count = table->uses[CLR_CALL].at[i];
        if (count <= 0)
            continue;
        if (calls == NONE)
            calls = counted_metric(profile, STR("calls"));
        profile->knows |= KNOWS_CALLS;
        uint32_t node = node_of(table->stacks.at[i].frame, last_node);
        profile_add(profile, calls, node, count);
        *vec_slot(&profile->calls, node) += count;
    }
}

struct error *clr_stacks_add_to(const struct clr_stacks *table, const uint32_t *sites, struct profile *profile)
{
    uint32_t last_node = profile->nodes.count - 1;
    vec_reserve(&profile->nodes, profile->nodes.count + table->frames.count + table->stacks.count);
    for (size_t i = ROOT + 1; i < table->frames.count; i++)
        profile_new_node(profile, node_of(table->frames.at[i].parent, last_node), sites[table->frames.at[i].function]);
    TRY(add_allocations(table, last_node, profile));
    add_calls(table, last_node, profile);
    return nullptr;
}
