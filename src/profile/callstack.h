// The one replay of entries and exits. It sums each call into its path as it goes, so memory follows the number of
// distinct paths and not the length of the trace. The profile is untouched until replay_store.
//
// A flat replay sums each call into its function instead, which is several times faster where paths are many.
//
// A replay has one callstack for each thread. Times are in the metric's unit times its divisor, count from the start
// of the recording, and are taken as unchanged where they step back. A function is one site.
#pragma once

#include "base/bounds.h"
#include "base/messages.h"
#include "profile/profile.h"

// Which calls to keep as spans: those of at least `least` that touch the window. A `to` of 0 is the end.
struct span_filter {
    bool is_on;
    int64_t from, to, least; // in the metric's unit
};

struct call_path {
    uint32_t parent, site; // at the bottom of a stack: NONE, and the node that it hangs from
    int64_t self, total;   // recursion counts once
    struct durations finished;
};

// What had to be mended. Which of them deserve a warning is for the format to say.
struct repairs {
    uint64_t missing_exits; // calls that were ended by the exit of a caller
    uint64_t stray_exits;   // exits of a function that was not on the stack, which were skipped
    uint64_t early_exits;   // exits on an empty stack, as when recording starts inside a call
    uint64_t unfinished;    // calls that were open at the end
};

struct replay {
    struct span_filter filter; // scaled by the divisor
    bool is_flat;              // every path hangs from the bottom of its stack
    VEC(struct call_path) paths;
    struct hash_index index;
    vec_u32 latest_of_site; // in a flat replay: the path that was last entered
    vec_i64 unfinished;     // by path
    VEC(struct span) spans; // in the order in which they ended; `node` is a path
    struct repairs repairs;
};

struct open_call {
    uint32_t path, site;
    int64_t start, in_callees;
    int64_t total_before; // the path's
};

struct callstack {
    struct replay *replay;
    VEC(struct open_call) calls; // the first is the bottom, which is no call
    int64_t now;
    // How often each site occurs among the first `counted` calls. It is brought up to date only for an exit that
    // does not match, and saves searching a deep stack for each.
    size_t counted;
    struct numbering sites;
    vec_u32 occurrences;
};

void replay_init(struct replay *replay, struct span_filter filter, int64_t divisor, bool is_flat);
void replay_deinit(struct replay *replay);

// Adds the paths, calls, durations and spans to the profile, once every stack is closed. `metric` must be its first.
void replay_store(const struct replay *replay, struct profile *profile, uint32_t metric);

// Warns of missing and stray exits; and, if the trace should have been balanced, of the other repairs.
void replay_warn(const struct replay *replay, bool should_balance, const char *file, struct messages *messages);

// `root` is the node of a thread, or ROOT. The replay must stay where it is.
void callstack_init(struct callstack *stack, struct replay *replay, uint32_t root);
void callstack_deinit(struct callstack *stack);

// Ends the open calls at `time`. They count as calls and keep their cost, but have no shortest or longest.
void callstack_close(struct callstack *stack, int64_t time);

// Ends the innermost call of `site` and all that it called. False, with nothing changed, if there is none.
bool callstack_unwind(struct callstack *stack, uint32_t site, int64_t time);

// The slow parts of the functions below.
struct error *callstack_too_deep(void);
uint32_t replay_find_path(struct replay *replay, uint32_t parent, uint32_t site);
void callstack_note_end(struct callstack *stack, const struct open_call *call);

static inline size_t callstack_depth(const struct callstack *stack)
{
    return stack->calls.count - 1;
}

// The site of the innermost call, or NONE.
static inline uint32_t callstack_top(const struct callstack *stack)
{
    return vec_last(&stack->calls)->site;
}

// Fails only past LIMIT_STACK_DEPTH.
static inline struct error *callstack_enter(struct callstack *stack, uint32_t site, int64_t time)
{
    if (__builtin_expect(stack->calls.count > LIMIT_STACK_DEPTH, 0))
        return callstack_too_deep();
    struct replay *replay = stack->replay;
    // A guess saves hashing. In a tree, a path's likeliest callee is its first, which directly follows it.
    uint32_t parent = replay->is_flat ? stack->calls.at[0].path : vec_last(&stack->calls)->path;
    uint32_t path = replay->is_flat ? *vec_slot(&replay->latest_of_site, site) : parent + 1;
    if (path == replay->paths.count || replay->paths.at[path].parent != parent || replay->paths.at[path].site != site)
        path = replay_find_path(replay, parent, site);
    stack->now = MAX(stack->now, time);
    vec_push(&stack->calls, (struct open_call){path, site, stack->now, 0, replay->paths.at[path].total});
    return nullptr;
}

// Ends the innermost call, which must exist.
static inline void callstack_pop(struct callstack *stack, int64_t time, bool is_finished)
{
    const struct open_call *call = &stack->calls.at[--stack->calls.count];
    struct call_path *path = &stack->replay->paths.at[call->path];
    stack->now = MAX(stack->now, time);
    int64_t total = stack->now - call->start, self = total - call->in_callees;
    vec_last(&stack->calls)->in_callees += total;
    path->self += self;
    path->total = call->total_before + total; // which replaces what recursive calls have added
    struct durations *so_far = &path->finished;
    if (is_finished)
        *so_far = (struct durations){so_far->calls + 1, MIN(so_far->self_min, self), MAX(so_far->self_max, self),
                                     MIN(so_far->total_min, total), MAX(so_far->total_max, total)};
    else
        ++*vec_slot(&stack->replay->unfinished, call->path);
    if (__builtin_expect(stack->replay->filter.is_on || stack->counted > stack->calls.count, 0))
        callstack_note_end(stack, call);
}

// Straight after a call has ended: its self time.
static inline int64_t callstack_last_self(const struct callstack *stack)
{
    const struct open_call *call = &stack->calls.at[stack->calls.count];
    return stack->now - call->start - call->in_callees;
}

// The exit of a function, which need not be the innermost, nor on the stack at all. False if it was skipped.
static inline bool callstack_exit(struct callstack *stack, uint32_t site, int64_t time)
{
    if (__builtin_expect(site != callstack_top(stack) || site == NONE, 0))
        return callstack_unwind(stack, site, time);
    callstack_pop(stack, time, true);
    return true;
}
