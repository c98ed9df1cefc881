// The core's host on Linux. A thread has a tree for its ordinary code, and one for each level of signal handlers, since
// a signal may arrive in the middle of a hook. Ordinary code takes no lock and makes no system call. All else is
// handled with signals blocked.
#include "jumps.h"
#include "level.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CALIBRATION_ROUNDS = 256, // about 2 ms; the first rounds of a process can take half as long again as later ones
    FRAME_SLACK_BYTES = 256,  // less than any signal's frame
};

static pthread_once_t attachment = PTHREAD_ONCE_INIT;
static bool is_attached;
static pthread_key_t exit_key;
static uintptr_t handler_site = UINTPTR_MAX; // where signal handlers return to

// Measures the hooks on a tree that is then wiped. Later threads and processes use the result.
static void calibrate_once(uintptr_t function)
{
    struct hotsym_control *control = store.control;
    struct level *level = &self.levels[0];
    if (self.depth || __atomic_load_n(&control->is_calibrated, __ATOMIC_ACQUIRE))
        return;
    begin_level();
    if (!level->thread)
        return;
    uint32_t costs[2], start = ref_of(level->thread);
    level->costs[0] = level->costs[1] = 0;
    self.ticket = self.epoch + 1;
    calibrate(level->thread, (void *)function, CALIBRATION_ROUNDS, costs); // NOLINT(performance-no-int-to-ptr)
    self.ticket = 0;
    control->header.enter_cost = costs[0];
    control->header.exit_cost = costs[1];
    __atomic_store_n(&control->is_calibrated, true, __ATOMIC_RELEASE);
    memset(level->thread, 0, level->free - start);
    *level = (struct level){.free = start, .end = level->end, .block_size = level->block_size};
}

static uint32_t depth_of(hotsym_ref ref)
{
    uint32_t depth = 0;
    for (; path_at(ref)->stored.function; ref = path_at(ref)->stored.parent)
        depth++;
    return depth;
}

// A forked child goes on inside the calls that its parent had open. They are not counted again.
static void inherit_calls(struct thread *thread, hotsym_ref top)
{
    size_t depth = depth_of(top), size = depth * sizeof top;
    if (!depth)
        return;
    hotsym_ref *chain = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chain == MAP_FAILED)
        return;
    for (size_t i = depth; i--; top = path_at(top)->stored.parent)
        chain[i] = top;
    for (size_t i = 0; i < depth; i++) {
        struct path *path = thread_child(thread, path_at(chain[i])->stored.function);
        if (!path)
            break;
        thread_open(thread, path, &path_at(chain[i])->call);
    }
    munmap(chain, size);
}

// For a new thread, and for the one thread of a forked child.
static void begin_thread(uintptr_t function)
{
    store_begin_process();
    self.epoch = store.local->epoch;
    pthread_setspecific(exit_key, &self);
    unsigned depth = self.depth;
    for (unsigned i = depth + 1; i < LEVEL_COUNT; i++)
        self.levels[i] = (struct level){};
    for (unsigned i = 0; i <= depth; i++) {
        struct level *level = &self.levels[self.depth = i], old = *level;
        *level = (struct level){.site = old.site, .stack = old.stack, .stack_limit = old.stack_limit};
        calibrate_once(function);
        begin_level();
        if (!level->thread)
            continue;
        if (old.thread)
            inherit_calls(level->thread, old.top);
        level->top = level->thread->stored.top;
        lap(level);
        level->paused_at = level->last;
    }
}

// Ends an interval between two hooks, which costs about as much as one.
static bool tick_unless_busy(void)
{
    struct level *level = &self.levels[self.depth];
    if (!level->thread || level->is_busy)
        return false;
    tick(level);
    level->debt += level->costs[1];
    return true;
}

static void begin_handler(const struct call *call)
{
    struct level *outer = &self.levels[self.depth], *level = outer + 1;
    outer->paused_at = tick_unless_busy() ? outer->thread->stored.since : store_now();
    if (outer->thread)
        outer->thread->stored.since = 0;
    self.depth++;
    if (!level->thread)
        begin_level();
    stack_t alternate;
    bool is_alternate = sigaltstack(nullptr, &alternate) == 0 && alternate.ss_flags & SS_ONSTACK;
    level->stack_limit = is_alternate ? (uintptr_t)alternate.ss_sp : 0;
    level->stack = call->stack;
    level->site = call->site;
    if (level->thread)
        lap(level);
}

static void close_all(struct thread *thread)
{
    thread->unrecorded = 0;
    while (!thread_is_idle(thread))
        thread_close_to(thread, top_of(thread)->stored.parent);
    thread->stored.since = 0;
}

// What it interrupted goes on from the handler's last event.
static void end_handler(void)
{
    struct level *level = &self.levels[self.depth--], *outer = level - 1;
    uint64_t end = level->thread ? level->thread->stored.since : outer->paused_at;
    if (level->thread)
        close_all(level->thread);
    outer->stolen += end - outer->paused_at;
    if (outer->thread)
        outer->thread->stored.since = end;
}

// Code that was inlined into a handler has its site too.
static bool starts_handler(const struct call *call, bool is_entry)
{
    const struct level *level = &self.levels[self.depth];
    return is_entry && call->site == handler_site &&
           !(self.depth && level->site == handler_site && level->stack - call->stack < FRAME_SLACK_BYTES);
}

static bool has_left_handler(const struct call *call, bool is_entry)
{
    const struct level *level = &self.levels[self.depth];
    if (is_entry ? starts_handler(call, true) && !self.has_jumped : call->site == level->site)
        return false;
    return call->stack < level->stack_limit || call->stack > level->stack + FRAME_SLACK_BYTES;
}

// The time since a longjmp belongs to where it landed, so the calls that it left are closed first.
static void land(struct level *level, uintptr_t function, const struct call *call, bool is_entry)
{
    struct thread *thread = level->thread;
    level->is_busy = false; // a handler may have jumped out of a hook
    thread->depth = depth_of(thread->stored.top);
    if (thread->unrecorded)
        return;
    struct path *returning = is_entry ? nullptr : thread_returning(thread, function, call);
    if (is_entry)
        thread_close_abandoned(thread, call);
    else if (returning)
        thread_close_to(thread, ref_of(returning));
}

static struct level *choose_level(uintptr_t function, const struct call *call, bool is_entry)
{
    while (self.depth && has_left_handler(call, is_entry))
        end_handler();
    struct level *level = &self.levels[self.depth];
    bool is_handler = starts_handler(call, is_entry);
    if (self.has_jumped && !is_handler && level->thread) {
        land(level, function, call, is_entry);
        self.has_jumped = self.depth;
    }
    if ((is_handler || level->is_busy) && self.depth + 1 < LEVEL_COUNT)
        begin_handler(call);
    return &self.levels[self.depth];
}

static void end_thread(void *unused);

static void forget_parent(void)
{
    memset(store.local, 0, offsetof(struct local, text));
}

static void attach(void)
{
    store_attach();
    struct sigaction action;
    if (store.control && pthread_key_create(&exit_key, end_thread) != 0)
        store.control = nullptr;
    // Setting any action again makes the C library fill in its own return address.
    if (store.control && sigaction(SIGRTMAX, nullptr, &action) == 0 && sigaction(SIGRTMAX, &action, nullptr) == 0 &&
        sigaction(SIGRTMAX, nullptr, &action) == 0 && action.sa_restorer)
        handler_site = (uintptr_t)action.sa_restorer;
    __atomic_store_n(&is_attached, true, __ATOMIC_RELEASE);
}

// Between these two no signal arrives, and the calls that the recorder itself causes are ignored.
static struct shield recorder_enter(void)
{
    struct shield shield = shield_raise();
    self.is_in_recorder = true;
    self.ticket = 0;
    pthread_once(&attachment, attach);
    return shield;
}

static void recorder_leave(const struct shield *shield)
{
    if (self.epoch && !self.depth && !self.has_jumped && self.levels[0].thread)
        self.ticket = self.epoch + 1;
    self.is_in_recorder = false;
    shield_lower(shield);
}

static bool is_recording(void)
{
    return self.epoch && self.epoch == store.local->epoch;
}

__attribute__((always_inline)) static inline void record_unshielded(struct level *level, uintptr_t function,
                                                                    struct call call, bool is_entry)
{
    level->is_busy = true;
    IN_ORDER();
    record(level, function, call, is_entry);
    IN_ORDER();
    level->is_busy = false;
}

// Whether the call lies wholly inside the handler that is running, and so needs no change of level.
static bool is_inside_handler(const struct call *call, bool is_entry)
{
    const struct level *level = &self.levels[self.depth];
    return self.depth && is_recording() && !self.has_jumped && level->thread && !level->is_busy &&
           call->site != level->site && call->site != handler_site && !has_left_handler(call, is_entry);
}

__attribute__((noinline)) static void hook_slowly(uintptr_t function, uintptr_t stack, uintptr_t site, uintptr_t hook,
                                                  bool is_entry)
{
    if (self.is_in_recorder || (__atomic_load_n(&is_attached, __ATOMIC_ACQUIRE) && !store.control))
        return;
    struct call call = {stack, site, hook};
    if (is_inside_handler(&call, is_entry)) {
        record_unshielded(&self.levels[self.depth], function, call, is_entry);
        return;
    }
    struct level *level = nullptr;
    if (!is_recording() || self.levels[0].thread) {
        struct shield shield = recorder_enter();
        if (store.control && !is_recording())
            begin_thread(function);
        level = self.levels[0].thread ? choose_level(function, &call, is_entry) : nullptr;
        if (level && level->thread)
            record(level, function, call, is_entry);
        if (level && self.depth && (!level->thread || thread_is_idle(level->thread)))
            end_handler();
        recorder_leave(&shield);
    }
    if (store.control && is_entry && !(level && level->thread))
        host_count(HOTSYM_NO_ROOM);
}

__attribute__((always_inline)) static inline void hook(uintptr_t function, struct call call, bool is_entry)
{
    struct level *level = &self.levels[0];
    if (__builtin_expect(self.ticket != store.local->epoch + 1 || level->is_busy || call.site == handler_site, false))
        hook_slowly(function, call.stack, call.site, call.hook, is_entry);
    else
        record_unshielded(level, function, call, is_entry);
}

// The two exported hooks have frames of one shape, so that any compiler finds the same stack pointer in both.
__attribute__((noinline)) static void on_enter(uintptr_t function, uintptr_t stack, uintptr_t site, uintptr_t from)
{
    hook(function, (struct call){stack, site, from}, true);
}

__attribute__((noinline)) static void on_exit_hook(uintptr_t function, uintptr_t stack, uintptr_t site, uintptr_t from)
{
    hook(function, (struct call){stack, site, from}, false);
}

EXPORTED void __cyg_profile_func_enter(void *function, void *site)
{
    on_enter(HOOK_ARGUMENTS(function, site));
}

EXPORTED void __cyg_profile_func_exit(void *function, void *site)
{
    on_exit_hook(HOOK_ARGUMENTS(function, site));
}

// pthread_exit and cancellation leave calls open.
static void end_thread(void *)
{
    struct shield shield = recorder_enter();
    if (is_recording() && self.levels[0].thread) {
        tick_unless_busy();
        while (self.depth)
            end_handler();
        self.levels[0].is_busy = false;
        close_all(self.levels[0].thread);
        read_name(self.levels[0].thread);
    }
    recorder_leave(&shield);
}

void note_jump(void)
{
    if (!is_recording() || self.is_in_recorder)
        return;
    struct shield shield = recorder_enter();
    tick_unless_busy();
    self.has_jumped = true;
    recorder_leave(&shield);
}

__attribute__((constructor)) static void begin_program(void)
{
    struct shield shield = recorder_enter();
    if (store.control)
        pthread_atfork(nullptr, nullptr, forget_parent); // for kernels that cannot wipe on fork
    recorder_leave(&shield);
}

// Threads that are still inside calls are charged up to this moment by the reader.
__attribute__((destructor)) static void end_program(void)
{
    if (store.local->process)
        ((struct hotsym_process *)store_at(store.local->process))->ended = store_now();
    if (is_recording() && self.levels[0].thread)
        read_name(self.levels[0].thread);
}
