#include "readers/perf_data/stack.h"

constexpr uint64_t CONTEXT_USER_DEFERRED = (uint64_t)-640;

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
    return context == PERF_CONTEXT_USER ? process : context == PERF_CONTEXT_KERNEL ? &tasks->kernel : nullptr;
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

// The memo is asked for all the callers of a chain, and then for its outer parts whose lengths are multiples of a step.
enum { OUTER_STEP = 6, MOST_QUESTIONS = 4, WORD = sizeof(uint64_t) };

struct start {
    uint32_t process;
    struct memo_key context; // all that decides the callers' sites, but for their addresses
    struct cursor callers;   // the chain after the sampled address
    uint32_t new_callers;    // how many of those lie below the descent's node; NONE if it is the thread's
};

struct question {
    struct memo_key key;
    uint32_t sample;
    uint32_t inner_count; // of the callers that are left out
    bool is_answered;
};

struct batch {
    const struct sample *samples;
    struct descent *descents;
    struct start starts[MOST_DESCENTS];
    struct question questions[MOST_DESCENTS * MOST_QUESTIONS];
    size_t question_count;
};

static void ask(struct batch *batch, uint32_t sample, uint32_t inner_count)
{
    const struct start *start = &batch->starts[sample];
    struct question *question = &batch->questions[batch->question_count++];
    question->sample = sample;
    question->inner_count = inner_count;
    struct cursor outer = start->callers;
    cursor_take(&outer, inner_count * WORD);
    memo_key_make(&question->key, start->context, cursor_bytes(&outer, cursor_left(&outer)));
}

// The memo serves only a sample that has nothing but a chain.
static void start_stack(struct tasks *tasks, struct batch *batch, uint32_t index)
{
    const struct sample *sample = &batch->samples[index];
    struct task *task = tasks_find(tasks, sample->pid, sample->tid);
    uint32_t root = batch->descents[index].node = tasks_node(tasks, task, sample->tid);
    uint32_t version = MAX(tasks->processes.at[task->process].version, tasks->kernel.version);
    struct cursor chain = sample->chain;
    uint64_t context = cursor_u64(&chain), address = cursor_u64(&chain);
    batch->starts[index] = (struct start){task->process, {context, pair_key(root, version)}, chain, NONE};
    if (cursor_left(&chain) && !cursor_left(&sample->branches) && !cursor_left(&sample->registers) &&
        context == context_of_mode(sample->mode) && context != PERF_CONTEXT_GUEST && address < PERF_CONTEXT_MAX)
        ask(batch, index, 0);
}

// What is left out must be plain addresses, so that each is one node, and the outer part starts in the same context.
static void ask_for_less(struct batch *batch, const struct question *question)
{
    struct cursor rest = batch->starts[question->sample].callers;
    cursor_take(&rest, question->inner_count * WORD);
    size_t length = cursor_left(&rest) / WORD, step = (length - 1) % OUTER_STEP + 1;
    bool is_plain = step < length;
    for (size_t i = 0; i < step; i++) {
        uint64_t address = cursor_u64(&rest);
        is_plain &= address && address < PERF_CONTEXT_MAX;
    }
    if (is_plain)
        ask(batch, question->sample, question->inner_count + step);
}

static void recall_callers(const struct memo *memo, struct batch *batch)
{
    for (size_t round = 1, first = 0, end; (end = batch->question_count) > first; round++, first = end) {
        for (size_t i = first; i < end; i++)
            memo_prefetch(memo, batch->questions[i].key);
        for (struct question *question = &batch->questions[first]; question < &batch->questions[end]; question++) {
            uint32_t node = memo_recall(memo, question->key);
            if ((question->is_answered = node != NONE)) {
                batch->descents[question->sample].node = node;
                batch->starts[question->sample].new_callers = question->inner_count;
            } else if (round < MOST_QUESTIONS) {
                ask_for_less(batch, question);
            }
        }
    }
}

static void remember_callers(struct memo *memo, const struct batch *batch, const struct node *nodes)
{
    for (const struct question *question = batch->questions; question < batch->questions + batch->question_count;
         question++) {
        if (question->is_answered)
            continue;
        uint32_t node = batch->descents[question->sample].node;
        for (size_t i = 0; i <= question->inner_count; i++)
            node = nodes[node].parent;
        memo_store(memo, question->key, node);
    }
}

PREFETCHER prefetch_new_sites(const struct tasks *tasks, const struct sample *sample, const struct start *start)
{
    const struct space *process = &tasks->processes.at[start->process];
    __builtin_prefetch(tasks_known_site(tasks, process, sample->address));
    struct cursor callers = start->callers;
    for (size_t i = 0; i < start->new_callers && cursor_left(&callers); i++)
        __builtin_prefetch(tasks_known_site(tasks, process, cursor_u64(&callers)));
}

static void read_new_sites(struct stack_reader *reader, const struct sample *sample, const struct start *start)
{
    const struct tasks *tasks = reader->unwinder.tasks;
    const struct space *process = &tasks->processes.at[start->process];
    if (start->new_callers == NONE) {
        read_sites(reader, sample, process);
        return;
    }
    const struct space *space = space_of(tasks, context_of_mode(sample->mode), process);
    push(reader, space, sample->address, SITE_PC);
    struct cursor callers = start->callers;
    for (size_t i = 0; i < start->new_callers; i++)
        push(reader, space, cursor_u64(&callers), SITE_RETURN);
}

void stacks_read(struct stack_reader *reader, const struct sample *samples, size_t count, struct descent *descents)
{
    struct tasks *tasks = reader->unwinder.tasks;
    struct profile *profile = tasks->reading->profile;
    struct batch batch; // too large to clear
    batch.samples = samples;
    batch.descents = descents;
    batch.question_count = 0;
    for (size_t i = 0; i < count; i++)
        start_stack(tasks, &batch, i);
    if (reader->memo.count > profile->nodes.count) // many entries are for mappings that have changed since
        memo_free(&reader->memo);
    memo_reserve(&reader->memo, count * MOST_QUESTIONS);
    recall_callers(&reader->memo, &batch);
    for (size_t i = 0; i < count; i++)
        prefetch_new_sites(tasks, &samples[i], &batch.starts[i]);
    reader->sites.count = 0;
    for (size_t i = 0; i < count; i++) {
        descents[i].first = reader->sites.count;
        read_new_sites(reader, &samples[i], &batch.starts[i]);
        descents[i].count = reader->sites.count - descents[i].first;
    }
    profile_descend(profile, descents, count, reader->sites.at);
    remember_callers(&reader->memo, &batch, profile->nodes.at);
}
