#include "readers/perf_data/stack.h"

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

void stack_reader_deinit(struct stack_reader *reader)
{
    unwinder_deinit(&reader->unwinder);
    vec_free(&reader->sites);
    memo_free(&reader->memo);
}

static uint64_t context_of_mode(unsigned mode)
{
    if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
        return PERF_CONTEXT_USER;
    return mode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_GUEST;
}

// Null for a guest or a hypervisor.
static const struct space *space_of(const struct tasks *tasks, uint64_t context, const struct space *process)
{
    return context == PERF_CONTEXT_USER ? process : context == PERF_CONTEXT_KERNEL ? &tasks->kernel : NULL;
}

static inline void push(struct stack_reader *reader, const struct space *space, uint64_t address, enum site_kind kind)
{
    vec_push(&reader->sites, tasks_site(reader->unwinder.tasks, space, address, kind));
}

static void push_guest(struct stack_reader *reader)
{
    struct profile *profile = reader->unwinder.tasks->reading->profile;
    uint32_t image = image_without_symbols(profile, STR("a virtual machine"), "record inside it");
    vec_push(&reader->sites, profile_site(profile, (struct site){.image = image}));
}

// Whether the chain's next address is this one.
static bool continues_with(struct cursor chain, uint64_t address)
{
    return cursor_u64(&chain) == address;
}

// Each context's part of a chain starts where it was interrupted. The sample's own address is more exact than that.
// Tells whether there is a part in user space; with `user_start_only`, that ends after its first address.
static bool read_chain(struct stack_reader *reader, const struct sample *sample, const struct space *process,
                       bool user_start_only)
{
    const struct tasks *tasks = reader->unwinder.tasks;
    uint64_t own_context = context_of_mode(sample->mode), context = own_context;
    const struct space *space = space_of(tasks, context, process);
    bool starts_part = true, is_first_part = true, has_user_part = context == PERF_CONTEXT_USER;
    for (struct cursor chain = sample->chain; cursor_left(&chain);) {
        uint64_t address = cursor_u64(&chain);
        if (address == CONTEXT_USER_DEFERRED) {
            reader->deferred_count++;
            break;
        }
        if (address >= PERF_CONTEXT_MAX) {
            context = address;
            space = space_of(tasks, context, process);
            starts_part = true;
        } else if (!starts_part) {
            if (space && address)
                push(reader, space, address, SITE_RETURN);
        } else {
            if (space && !(is_first_part && context == own_context))
                push(reader, space, address, SITE_PC);
            starts_part = is_first_part = false;
            if (space != process)
                continue;
            has_user_part = true;
            if (user_start_only)
                break;
            uint64_t skipped = cursor_left(&sample->registers) && !cursor_left(&sample->stack)
                                   ? unwind_skipped_caller(&reader->unwinder, sample, space, *vec_last(&reader->sites))
                                   : 0;
            if (skipped && !continues_with(chain, skipped))
                push(reader, space, skipped, SITE_RETURN);
        }
    }
    return has_user_part;
}

// In call-stack mode the processor keeps the calls that have not returned; `from` is the call instruction itself.
static void read_branches(struct stack_reader *reader, struct cursor branches, const struct space *process,
                          bool has_user_part)
{
    for (; cursor_left(&branches); has_user_part = true) {
        uint64_t from = cursor_u64(&branches), to = cursor_u64(&branches);
        cursor_u64(&branches); // flags
        if (!has_user_part)
            push(reader, process, to, SITE_PC);
        push(reader, process, from, SITE_PC);
    }
}

static void read_sites(struct stack_reader *reader, const struct sample *sample, const struct space *process)
{
    const struct space *space = space_of(reader->unwinder.tasks, context_of_mode(sample->mode), process);
    if (!space) {
        push_guest(reader);
        return;
    }
    push(reader, space, sample->address, SITE_PC);
    bool has_branches =
        cursor_left(&sample->branches) && sample->event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
    uint64_t start;
    bool has_copy = !has_branches && sample->event->sample_type & PERF_SAMPLE_STACK_USER &&
                    cursor_left(&sample->registers) && unwind_start(&reader->unwinder, sample, &start);
    bool has_user_part = read_chain(reader, sample, process, has_branches || has_copy);
    if (has_branches)
        read_branches(reader, sample->branches, process, has_user_part);
    if (has_copy) {
        uint32_t site = tasks_site(reader->unwinder.tasks, process, start, SITE_PC);
        if (!has_user_part)
            vec_push(&reader->sites, site);
        unwind_callers(&reader->unwinder, sample, process, site, &reader->sites);
    }
}

// For a batch: what is known of a sample's stack before its sites are.
struct start {
    uint32_t process;
    bool has_key;
    struct memo_key key;
    uint32_t callers; // their node, if the memo has it; else NONE
};

// If a sample has nothing but a chain, the part of that after the sampled address decides its callers.
static bool make_callers_key(const struct tasks *tasks, const struct sample *sample, const struct space *process,
                             uint32_t root, struct memo_key *key)
{
    struct cursor chain = sample->chain;
    uint64_t context = cursor_u64(&chain), address = cursor_u64(&chain);
    if (!cursor_left(&chain) || cursor_left(&sample->branches) || cursor_left(&sample->registers) ||
        context != context_of_mode(sample->mode) || context == PERF_CONTEXT_GUEST || address >= PERF_CONTEXT_MAX)
        return false;
    uint32_t version = MAX(process->version, tasks->kernel.version);
    memo_key_make(key, (struct memo_key){context, pair_key(root, version)}, cursor_bytes(&chain, cursor_left(&chain)));
    return true;
}

static void start_stack(struct stack_reader *reader, const struct sample *sample, struct start *start,
                        struct descent *descent)
{
    struct tasks *tasks = reader->unwinder.tasks;
    struct task *task = tasks_find(tasks, sample->pid, sample->tid);
    const struct space *process = &tasks->processes.at[task->process];
    descent->node = tasks_node(tasks, task, sample->tid);
    start->process = task->process;
    start->has_key = make_callers_key(tasks, sample, process, descent->node, &start->key);
}

PREFETCHER prefetch_sites(const struct tasks *tasks, const struct space *process, struct cursor chain)
{
    while (cursor_left(&chain))
        __builtin_prefetch(tasks_known_site(tasks, process, cursor_u64(&chain)));
}

void stacks_read(struct stack_reader *reader, const struct sample *samples, size_t count, struct descent *descents)
{
    struct tasks *tasks = reader->unwinder.tasks;
    struct profile *profile = tasks->reading->profile;
    if (reader->memo.count > profile->nodes.count) // many entries are for mappings that have changed since
        memo_free(&reader->memo);
    memo_reserve(&reader->memo, count);
    struct start starts[MOST_DESCENTS];
    for (size_t i = 0; i < count; i++)
        start_stack(reader, &samples[i], &starts[i], &descents[i]);
    for (size_t i = 0; i < count; i++) {
        if (starts[i].has_key)
            memo_prefetch(&reader->memo, starts[i].key);
        __builtin_prefetch(tasks_known_site(tasks, &tasks->processes.at[starts[i].process], samples[i].address));
    }
    for (size_t i = 0; i < count; i++) {
        starts[i].callers = starts[i].has_key ? memo_recall(&reader->memo, starts[i].key) : NONE;
        if (starts[i].callers == NONE)
            prefetch_sites(tasks, &tasks->processes.at[starts[i].process], samples[i].chain);
    }
    reader->sites.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct space *process = &tasks->processes.at[starts[i].process];
        descents[i].first = reader->sites.count;
        if (starts[i].callers == NONE) {
            read_sites(reader, &samples[i], process);
        } else {
            descents[i].node = starts[i].callers;
            push(reader, space_of(tasks, context_of_mode(samples[i].mode), process), samples[i].address, SITE_PC);
        }
        descents[i].count = reader->sites.count - descents[i].first;
    }
    profile_descend(profile, descents, count, reader->sites.at);
    for (size_t i = 0; i < count; i++)
        if (starts[i].has_key && starts[i].callers == NONE)
            memo_store(&reader->memo, starts[i].key, profile->nodes.at[descents[i].node].parent);
}
