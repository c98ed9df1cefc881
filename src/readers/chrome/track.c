#include "readers/chrome/track.h"

#include "base/sort.h"

// Writers round starts and durations apart, so neighbours can overlap by this many nanoseconds without fault.
enum { ROUNDING = 1000 };

void track_deinit(struct track *track)
{
    vec_free(&track->marks);
    vec_free(&track->slices);
}

struct error *mark_replay(struct mark mark, int64_t time, struct callstack *stack)
{
    if (!mark.is_end)
        return callstack_enter(stack, mark.site, time);
    if (!mark.may_lack_begin || mark.site == callstack_top(stack))
        callstack_exit(stack, mark.site == NONE ? callstack_top(stack) : mark.site, time);
    return nullptr;
}

static struct error *replay_marks(struct track *track, uint64_t first, struct callstack *stack)
{
    vec_sort_by_key(&track->marks);
    vec_each (mark, &track->marks)
        TRY(mark_replay(*mark, (int64_t)(mark->time - first), stack));
    return nullptr;
}

static void reverse_slices(struct track *track)
{
    for (size_t low = 0, high = track->slices.count; low + 1 < high; low++) {
        struct slice slice = track->slices.at[low];
        track->slices.at[low] = track->slices.at[--high];
        track->slices.at[high] = slice;
    }
}

// Some writers put out a slice when it starts and others when it ends. That decides which of two equal ones is outside.
static bool has_inner_first(const struct track *track)
{
    int64_t votes = 0;
    for (size_t i = 1; i < track->slices.count; i++) {
        const struct slice *a = &track->slices.at[i - 1], *b = a + 1;
        votes += (b->start <= a->start && b->end >= a->end) - (a->start <= b->start && a->end >= b->end);
    }
    return votes > 0;
}

// Pairs the marks up, in a replay of their own, and appends them as slices with the inner first.
static struct error *slice_marks(struct track *track, uint64_t first, struct repairs *repairs)
{
    SCOPED(replay_deinit) struct replay replay;
    SCOPED(callstack_deinit) struct callstack stack;
    replay_init(&replay, (struct span_filter){.is_on = true}, 1, true);
    callstack_init(&stack, &replay, ROOT);
    replay.repairs = *repairs;
    TRY(replay_marks(track, first, &stack));
    *repairs = replay.repairs;
    size_t finished = replay.spans.count;
    callstack_close(&stack, stack.now);
    for (size_t i = 0; i < replay.spans.count; i++) {
        const struct span *span = &replay.spans.at[i];
        uint64_t start = first + span->start;
        vec_push(&track->slices, (struct slice){0, start, i < finished ? start + span->duration : UINT64_MAX,
                                                replay.paths.at[span->node].site});
    }
    return nullptr;
}

// By rising start, and among equals from the outside in.
static void sort_slices(struct track *track)
{
    vec_each (slice, &track->slices)
        slice->key = ~slice->end;
    vec_sort_by_key(&track->slices);
    vec_each (slice, &track->slices)
        slice->key = slice->start;
    vec_sort_by_key(&track->slices);
}

// Where a slice sticks out of the one around it, either that one ends early or this one does: whichever loses less.
static struct error *replay_slices(struct track *track, uint64_t first, struct callstack *stack, size_t *overlaps)
{
    SCOPED_VEC(const struct slice *) open = {};
    vec_each (slice, &track->slices) {
        for (; open.count; open.count--) {
            const struct slice *outer = *vec_last(&open);
            if (outer->end > slice->start && outer->end < slice->end) {
                uint64_t inside = outer->end - slice->start, outside = slice->end - outer->end;
                *overlaps += MIN(inside, outside) > ROUNDING && !slice->may_overlap && !outer->may_overlap;
                if (outside <= inside || slice->end == UINT64_MAX) {
                    slice->end = outer->end;
                    slice->may_overlap = true; // what it holds may now stick out of it
                }
            }
            if (outer->end > slice->start && outer->end >= slice->end)
                break;
            callstack_pop(stack, (int64_t)(MIN(outer->end, slice->start) - first), true);
        }
        TRY(callstack_enter(stack, slice->site, (int64_t)(slice->start - first)));
        vec_push(&open, slice);
    }
    for (; open.count && (*vec_last(&open))->end != UINT64_MAX; open.count--)
        callstack_pop(stack, (int64_t)((*vec_last(&open))->end - first), true);
    return nullptr;
}

struct error *track_replay(struct track *track, uint64_t first, struct callstack *stack, size_t *overlaps)
{
    if (!track->slices.count)
        return replay_marks(track, first, stack);
    if (!has_inner_first(track))
        reverse_slices(track);
    TRY(slice_marks(track, first, &stack->replay->repairs));
    reverse_slices(track);
    sort_slices(track);
    return replay_slices(track, first, stack, overlaps);
}
