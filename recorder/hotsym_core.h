// The recorder's core: it keeps a tree of call paths for each thread, inside one buffer. It needs no library.
//
// A host includes it once, and defines HOTSYM_MAX_DEPTH before and the host_ functions after. The host reads the clock,
// and sees to it that one thread's tree is never entered twice at once. Stacks are taken to grow downward.
#pragma once

#include "hotsym_format.h"

#include <stdbool.h>
#include <stddef.h>

#define CORE __attribute__((no_instrument_function)) static inline
#ifdef __OPTIMIZE_SIZE__
#define SHARED __attribute__((no_instrument_function, noinline, unused)) static // where inlining would add bytes
#else
#define SHARED CORE
#endif
#define IN_ORDER() __asm__ volatile("" ::: "memory")

// What a hook knows of the call that it reports. A function that was inlined has the `stack` and `site` of its host.
struct call {
    uintptr_t stack; // the function's stack pointer
    uintptr_t site;  // where it will return to
    uintptr_t hook;  // where the hook will return to
};

#define HOOK_ARGUMENTS(function, site) \
    (uintptr_t)(function), (uintptr_t)__builtin_dwarf_cfa(), (uintptr_t)(site), (uintptr_t)__builtin_return_address(0)

// A thread is in a path at most once at a time, so the path also holds the open call, and there is no other stack.
struct path {
    struct hotsym_path stored;
    hotsym_ref children, siblings[2]; // a search tree on the bits of a hash
    struct call call;
    int64_t self_at_entry, elapsed_at_entry;
};

struct thread {
    struct hotsym_thread stored;
    int64_t elapsed;
    uint32_t depth;
    uint32_t unrecorded; // open calls below the top, which got no path
    struct call first_unrecorded;
};

// Zeroed and aligned memory from the buffer, with its head's size set, after all that the thread got before; or null.
CORE void *host_allocate(size_t size);
CORE char *host_buffer(void);
CORE void host_count(enum hotsym_loss loss);
CORE hotsym_ref host_module(uintptr_t function);
CORE bool host_module_holds(hotsym_ref module, uintptr_t function); // still: another may have taken its place

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls these
void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);
// NOLINTEND(bugprone-reserved-identifier)

CORE hotsym_ref ref_of(const void *record)
{
    return (hotsym_ref)((const char *)record - host_buffer());
}

CORE struct path *path_at(hotsym_ref ref)
{
    return (void *)(host_buffer() + ref);
}

CORE struct path *top_of(const struct thread *thread)
{
    return path_at(thread->stored.top);
}

CORE void publish(struct hotsym_head *head, enum hotsym_kind kind)
{
    IN_ORDER();
    head->kind = kind;
    IN_ORDER();
}

// Field by field, since an assignment may become a call of memcpy.
CORE void call_copy(struct call *to, const struct call *from)
{
    to->stack = from->stack;
    to->site = from->site;
    to->hook = from->hook;
}

CORE struct path *path_create(hotsym_ref parent, uintptr_t function, hotsym_ref module)
{
    struct path *path = host_allocate(sizeof *path);
    if (path) {
        path->stored.parent = parent;
        path->stored.function = function;
        path->stored.module = module;
        path->stored.self_min = path->stored.total_min = (hotsym_word)-1;
        path->call.stack = UINTPTR_MAX;
        publish(&path->stored.head, HOTSYM_PATH);
    }
    return path;
}

// Publishes a thread that the host has allocated and named. False if there is no room.
CORE bool thread_begin(struct thread *thread)
{
    publish(&thread->stored.head, HOTSYM_THREAD);
    struct path *root = path_create(ref_of(thread), 0, 0);
    thread->stored.top = root ? ref_of(root) : 0;
    return root != NULL;
}

// Gives `ticks` to the running function, less the whole ticks of `*debt`, which is in the unit of a hook's cost.
CORE void thread_charge(struct thread *thread, hotsym_word ticks, uint32_t *debt)
{
    int64_t net = (int64_t)ticks - (*debt >> HOTSYM_COST_SHIFT);
    *debt &= (1U << HOTSYM_COST_SHIFT) - 1;
    top_of(thread)->stored.self += net;
    thread->elapsed += net;
}

SHARED void widen(hotsym_word *min, hotsym_word *max, int64_t ticks)
{
    hotsym_word value = (hotsym_word)ticks;
    if (ticks < 0 || value != (uint64_t)ticks)
        value = (hotsym_word) ~(ticks >> 63); // 0 or all ones
    if (value < *min)
        *min = value;
    if (value > *max)
        *max = value;
}

// Finishes the open calls below `survivor`.
CORE void thread_close_to(struct thread *thread, hotsym_ref survivor)
{
    while (thread->stored.top != survivor) {
        struct path *path = top_of(thread);
        struct hotsym_path *stored = &path->stored;
        if (stored->calls) { // else it was inherited through a fork
            widen(&stored->self_min, &stored->self_max, stored->self - path->self_at_entry);
            widen(&stored->total_min, &stored->total_max, thread->elapsed - path->elapsed_at_entry);
        }
        thread->stored.top = stored->parent;
        thread->depth--;
    }
}

// The link that leads to a function's path under `parent`, or that would.
CORE hotsym_ref *link_to(struct path *parent, uintptr_t function)
{
    hotsym_ref *link = &parent->children;
    for (uint32_t bits = (uint32_t)function * 0x9e3779b1U; *link; bits <<= 1) {
        struct path *path = path_at(*link);
        if (path->stored.function == function && host_module_holds(path->stored.module, function))
            break;
        link = &path->siblings[bits >> 31];
    }
    return link;
}

// longjmp, and exceptions in Clang's code, leave calls without running their exit hooks. Such a call shows when a
// new one takes its place on the stack.
CORE bool is_replaced(const struct call *open, const struct call *call)
{
    return open->stack <= call->stack && (open->site != call->site || open->hook == call->hook);
}

// A new call with a large frame reaches past an abandoned one. Its return address tells where that frame begins.
__attribute__((no_sanitize_address)) CORE bool is_covered(const struct call *open, const struct call *call)
{
#ifdef __x86_64__
    if (open->site == call->site)
        return false;
    for (uintptr_t slot = call->stack; slot < open->stack; slot += sizeof slot)
        if (*(const uintptr_t *)slot == call->site) // NOLINT(performance-no-int-to-ptr)
            return false;
    return true;
#else
    return is_replaced(open, call);
#endif
}

// Finishes the calls that were abandoned before `call` was made.
CORE void thread_close_abandoned(struct thread *thread, const struct call *call)
{
    struct path *path = top_of(thread);
    for (uint32_t depth = thread->depth; depth && path->stored.function; depth--) {
        if (is_replaced(&path->call, call) || is_covered(&path->call, call))
            thread_close_to(thread, path->stored.parent);
        else if (path->call.stack > call->stack)
            break;
        path = path_at(path->stored.parent);
    }
}

// The top's child for a function, which is added if need be; or null.
CORE struct path *thread_child(struct thread *thread, uintptr_t function)
{
    hotsym_ref *link = link_to(top_of(thread), function);
    if (*link)
        return path_at(*link);
    if (thread->depth >= HOTSYM_MAX_DEPTH)
        return NULL;
    struct path *path = path_create(thread->stored.top, function, host_module(function));
    if (path)
        *link = ref_of(path);
    return path;
}

CORE void thread_open(struct thread *thread, struct path *path, const struct call *call)
{
    enum { LATE_POP_BYTES = 32 }; // GCC may not yet have dropped the arguments of a call, where inlined code begins
    const struct call *outer = &top_of(thread)->call;
    call_copy(&path->call, call);
    if (outer->site == call->site && outer->hook != call->hook && outer->stack - call->stack < LATE_POP_BYTES)
        path->call.stack = outer->stack;
    path->self_at_entry = path->stored.self;
    path->elapsed_at_entry = thread->elapsed;
    IN_ORDER();
    thread->stored.top = ref_of(path);
    thread->depth++;
}

// The path that an entry leads to, which is added if need be; null if the call cannot be recorded.
CORE struct path *thread_path_for(struct thread *thread, uintptr_t function, const struct call *call)
{
    if (thread->unrecorded && !is_replaced(&thread->first_unrecorded, call))
        return NULL;
    thread->unrecorded = 0;
    thread_close_abandoned(thread, call);
    return thread_child(thread, function);
}

// A shortcut for the common case; null if it needs thread_path_for.
CORE struct path *thread_known_path(struct thread *thread, uintptr_t function, const struct call *call)
{
    struct path *top = top_of(thread);
    hotsym_ref ref = thread->unrecorded || is_replaced(&top->call, call) ? 0 : *link_to(top, function);
    return ref ? path_at(ref) : NULL;
}

CORE void thread_enter(struct thread *thread, struct path *path, const struct call *call)
{
    if (path) {
        path->stored.calls++;
        thread_open(thread, path, call);
        return;
    }
    if (!thread->unrecorded++)
        call_copy(&thread->first_unrecorded, call);
    host_count(thread->depth >= HOTSYM_MAX_DEPTH ? HOTSYM_TOO_DEEP : HOTSYM_NO_ROOM);
}

// A function that jumps to its exit hook has given up its frame already, and shows its caller's stack pointer.
CORE uintptr_t stack_at_exit(const struct call *call)
{
    return call->stack - (call->hook == call->site);
}

// The open call that a return ends, or null. Where a recursion offers several, the stack pointer decides.
CORE struct path *thread_returning(const struct thread *thread, uintptr_t function, const struct call *call)
{
    uintptr_t stack = stack_at_exit(call);
    struct path *match = NULL;
    for (struct path *path = top_of(thread); path->stored.function; path = path_at(path->stored.parent)) {
        if (match && path->call.stack > stack)
            break;
        if (path->stored.function == function) {
            match = path;
            if (path->call.stack >= stack)
                break;
        }
    }
    return match;
}

// False if the return matches no call.
CORE bool thread_exit(struct thread *thread, uintptr_t function, const struct call *call)
{
    if (thread->unrecorded) {
        uintptr_t stack = stack_at_exit(call);
        if (stack < top_of(thread)->call.stack || stack <= thread->first_unrecorded.stack) {
            thread->unrecorded--;
            return true;
        }
        thread->unrecorded = 0;
    }
    struct path *path = thread_returning(thread, function, call);
    if (path)
        thread_close_to(thread, path->stored.parent);
    return path != NULL;
}

CORE bool thread_is_idle(const struct thread *thread)
{
    return !top_of(thread)->stored.function && !thread->unrecorded;
}

// Makes calls that do nothing through the real hooks. They must lead to `thread`, which must be new, and deduct
// nothing. The fastest round counts, since the others were disturbed. The host then discards the thread.
CORE void calibrate(const struct thread *thread, void *function, unsigned rounds, uint32_t costs[2])
{
    void (*volatile enter)(void *, void *) = __cyg_profile_func_enter;
    void (*volatile leave)(void *, void *) = __cyg_profile_func_exit;
    struct path *root = top_of(thread);
    costs[0] = costs[1] = UINT32_MAX;
    while (rounds--) {
        for (unsigned i = 0; i <= 1U << HOTSYM_COST_SHIFT; i++) {
            enter(function, NULL);
            leave(function, NULL);
            if (!root->children) {
                costs[0] = costs[1] = 0;
                return;
            }
            if (!i)
                root->stored.self = path_at(root->children)->stored.self = 0;
        }
        uint32_t inside = (uint32_t)path_at(root->children)->stored.self, outside = (uint32_t)root->stored.self;
        costs[0] = inside < costs[0] ? inside : costs[0];
        costs[1] = outside < costs[1] ? outside : costs[1];
    }
}
