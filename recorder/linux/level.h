// One tree of one thread: its memory, its clock, and the recording of an event in it. Only hooks.c includes this.
#pragma once

#include "modules.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HOTSYM_MAX_DEPTH 16384
#include "../hotsym_core.h"

enum {
    LEVEL_COUNT = 4,
    FIRST_BLOCK_BYTES = 1 << 10,
    NAMING_BLOCK_BYTES = 8 << 10, // until its blocks are this large, a thread's name is read again with each new path
    LAST_BLOCK_BYTES = 2 << 20,
};

struct level {
    struct thread *thread;    // null if there was no room
    uint64_t last;            // the clock at the last event, less `stolen`
    volatile uint64_t stolen; // by the handlers that interrupted it
    uint32_t debt, costs[2];
    hotsym_ref top; // for a forked child, since the parent goes on changing the file
    volatile bool is_busy;

    hotsym_ref free, end; // what is left of its block of the file
    uint32_t block_size;
    uint64_t paused_at;
    uintptr_t site, stack, stack_limit; // of a handler: its first call, and the low end of an alternate stack
};

static __thread struct {
    uint32_t ticket; // the epoch plus one, while hooks may go straight to the first level
    uint32_t epoch;  // of the process in which the levels were set up
    unsigned depth;
    bool has_jumped, is_in_recorder;
    struct level levels[LEVEL_COUNT];
} self __attribute__((tls_model("initial-exec")));

CORE char *host_buffer(void)
{
    return store_at(0);
}

CORE void host_count(enum hotsym_loss loss)
{
    __atomic_add_fetch(&store.control->header.losses[loss], 1, __ATOMIC_RELAXED);
}

CORE hotsym_ref host_module(uintptr_t function)
{
    return modules_find(function);
}

CORE bool host_module_holds(hotsym_ref module, uintptr_t function)
{
    return modules_hold(module, function);
}

// A thread that was refused a block does not ask again, which would take system calls at every call.
static bool take_block(struct level *level)
{
    if (level->block_size == UINT32_MAX)
        return false;
    struct shield shield = shield_raise();
    uint32_t size = level->block_size ? level->block_size : FIRST_BLOCK_BYTES;
    hotsym_ref block;
    while (!(block = store_claim(size)) && size > FIRST_BLOCK_BYTES)
        size /= 2;
    level->block_size = !block ? UINT32_MAX : size < LAST_BLOCK_BYTES ? 2 * size : size;
    level->free = block;
    level->end = block ? block + size : 0;
    shield_lower(&shield);
    return block;
}

static void read_name(struct thread *thread)
{
    prctl(PR_GET_NAME, thread->stored.name);
}

CORE void *host_allocate(size_t size)
{
    struct level *level = &self.levels[self.depth];
    size = HOTSYM_ALIGNED(size);
    if (size > level->end - level->free && !take_block(level))
        return nullptr;
    if (level->thread && level->block_size <= NAMING_BLOCK_BYTES)
        read_name(level->thread);
    struct hotsym_head *head = store_at(level->free);
    level->free += size;
    IN_ORDER();
    head->size = size;
    IN_ORDER();
    return head;
}

// Starts the level's next interval now, and gives the length of the last.
static inline uint64_t lap(struct level *level)
{
    uint64_t stolen, now;
    do {
        stolen = level->stolen;
        now = store_now();
    } while (__builtin_expect(stolen != level->stolen, false));
    uint64_t ticks = now - stolen - level->last;
    level->last = now - stolen;
    level->thread->stored.since = now;
    return ticks;
}

static inline void tick(struct level *level)
{
    thread_charge(level->thread, lap(level), &level->debt);
}

// It takes longer than the calibrated cost, so the interval starts again.
__attribute__((noinline)) static void enter_slowly(struct level *level, uintptr_t function, uintptr_t stack,
                                                   uintptr_t site, uintptr_t hook)
{
    struct call call = {stack, site, hook};
    struct path *path = thread_path_for(level->thread, function, &call);
    if (path)
        lap(level);
    thread_enter(level->thread, path, &call);
}

__attribute__((always_inline)) static inline void record(struct level *level, uintptr_t function, struct call call,
                                                         bool is_entry)
{
    tick(level);
    level->debt += level->costs[!is_entry];
    struct path *known = is_entry ? thread_known_path(level->thread, function, &call) : nullptr;
    if (known)
        thread_enter(level->thread, known, &call);
    else if (is_entry)
        enter_slowly(level, function, call.stack, call.site, call.hook);
    else if (!thread_exit(level->thread, function, &call))
        host_count(HOTSYM_STRAY);
    level->top = level->thread->stored.top;
}

// Gives the current level a new tree, if there is room.
static void begin_level(void)
{
    struct level *level = &self.levels[self.depth];
    struct thread *thread = host_allocate(sizeof *thread);
    if (!thread)
        return;
    thread->stored.process = store.local->process;
    thread->stored.id = syscall(SYS_gettid);
    thread->stored.role = self.depth ? HOTSYM_HANDLER : HOTSYM_TASK;
    read_name(thread);
    if (!thread_begin(thread))
        return;
    level->thread = thread;
    level->top = thread->stored.top;
    level->costs[0] = store.control->header.enter_cost;
    level->costs[1] = store.control->header.exit_cost;
    store.control->has_thread = true;
}
