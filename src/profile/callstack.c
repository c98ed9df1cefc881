#include "profile/callstack.h"

#include <stdckdint.h>

static int64_t scaled(int64_t value, int64_t divisor)
{
    int64_t product;
    return ckd_mul(&product, value, divisor) ? INT64_MAX : product;
}

void replay_init(struct replay *replay, struct span_filter filter, int64_t divisor, bool is_flat)
{
    filter = (struct span_filter){filter.is_on, scaled(filter.from, divisor),
                                  filter.to ? scaled(filter.to, divisor) : INT64_MAX, scaled(filter.least, divisor)};
    *replay = (struct replay){filter, is_flat};
}

void replay_deinit(struct replay *replay)
{
    vec_free(&replay->paths);
    hash_index_free(&replay->index);
    vec_free(&replay->latest_of_site);
    vec_free(&replay->unfinished);
    vec_free(&replay->spans);
}

static bool same_path(const void *paths, uint32_t index, const void *key)
{
    return memcmp((const struct call_path *)paths + index, key, sizeof(struct node)) == 0;
}

uint32_t replay_find_path(struct replay *replay, uint32_t parent, uint32_t site)
{
    uint32_t path = hash_index_add(&replay->index, hash_number(pair_key(parent, site)), same_path, replay->paths.at,
                                   &(struct node){parent, site}, replay->paths.count);
    if (path == replay->paths.count)
        vec_push(&replay->paths,
                 (struct call_path){parent, site, .finished = {.self_min = INT64_MAX, .total_min = INT64_MAX}});
    if (replay->is_flat)
        replay->latest_of_site.at[site] = path;
    return path;
}

void replay_store(const struct replay *replay, struct profile *profile, uint32_t metric)
{
    profile->knows |= KNOWS_COST | KNOWS_CALLS | KNOWS_DURATIONS |
                      (replay->is_flat ? KNOWS_STORED_TOTALS : KNOWS_STACKS | KNOWS_TIMELINE);
    AUTO_FREE uint32_t *nodes = NEW(uint32_t, replay->paths.count);
    for (size_t i = 0; i < replay->paths.count; i++) {
        const struct call_path *path = &replay->paths.at[i];
        if (path->parent == NONE) {
            nodes[i] = path->site;
            continue;
        }
        uint32_t node = nodes[i] = profile_new_node(profile, nodes[path->parent], path->site);
        profile_add(profile, metric, node, path->self);
        *vec_slot(&profile->calls, node) = path->finished.calls + value_at(&replay->unfinished, i);
        if (replay->is_flat)
            vec_slot(&profile->stored_totals, node)->total = path->total;
        if (path->finished.calls)
            *vec_slot(&profile->durations, node) = path->finished;
    }
    vec_each (span, &replay->spans)
        vec_push(&profile->spans, (struct span){span->start, span->duration, nodes[span->node]});
}

void replay_warn(const struct replay *replay, bool should_balance, const char *file, struct messages *messages)
{
    const struct repairs *repairs = &replay->repairs;
    uint64_t skipped = repairs->stray_exits + (should_balance ? repairs->early_exits : 0);
    if (repairs->missing_exits)
        messages_warn(messages,
                      "%s: %" PRIu64 " call%s had no exit, as after a longjmp or an exception; "
                      "each was ended when its caller returned",
                      file, repairs->missing_exits, PLURAL(repairs->missing_exits));
    if (skipped)
        messages_warn(messages, "%s: skipped %" PRIu64 " exit%s whose entry was not recorded", file, skipped,
                      PLURAL(skipped));
    if (should_balance && repairs->unfinished)
        messages_warn(messages,
                      "%s: %" PRIu64 " call%s had not returned when the trace ended; "
                      "each counts up to the last time stamp",
                      file, repairs->unfinished, PLURAL(repairs->unfinished));
}

void callstack_init(struct callstack *stack, struct replay *replay, uint32_t root)
{
    *stack = (struct callstack){.replay = replay, .counted = 1};
    uint32_t bottom = vec_push(&replay->paths, (struct call_path){NONE, root});
    vec_push(&stack->calls, (struct open_call){bottom, NONE});
}

void callstack_deinit(struct callstack *stack)
{
    vec_free(&stack->calls);
    numbering_free(&stack->sites);
    vec_free(&stack->occurrences);
}

void callstack_close(struct callstack *stack, int64_t time)
{
    stack->replay->repairs.unfinished += callstack_depth(stack);
    while (callstack_depth(stack))
        callstack_pop(stack, time, false);
}

static uint32_t *occurrences_of(struct callstack *stack, uint32_t site)
{
    return vec_slot(&stack->occurrences, numbering_add(&stack->sites, site));
}

bool callstack_unwind(struct callstack *stack, uint32_t site, int64_t time)
{
    struct repairs *repairs = &stack->replay->repairs;
    for (; stack->counted < stack->calls.count; stack->counted++)
        ++*occurrences_of(stack, stack->calls.at[stack->counted].site);
    if (!*occurrences_of(stack, site)) {
        ++*(callstack_depth(stack) ? &repairs->stray_exits : &repairs->early_exits);
        return false;
    }
    for (; callstack_top(stack) != site; repairs->missing_exits++)
        callstack_pop(stack, time, true);
    callstack_pop(stack, time, true);
    return true;
}

struct error *callstack_too_deep(void)
{
    return error_hint(error_new(ERROR_LIMIT, "calls nest more than %" PRIu32 " deep", LIMIT_STACK_DEPTH),
                      "check that exits are recorded as well as entries");
}

void callstack_note_end(struct callstack *stack, const struct open_call *call)
{
    if (stack->counted > stack->calls.count) {
        stack->counted--;
        --*occurrences_of(stack, call->site);
    }
    const struct span_filter *filter = &stack->replay->filter;
    int64_t duration = stack->now - call->start;
    if (filter->is_on && duration >= filter->least && stack->now >= filter->from && call->start <= filter->to)
        vec_push(&stack->replay->spans, (struct span){call->start, duration, call->path});
}
