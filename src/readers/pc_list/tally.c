#include "readers/pc_list/tally.h"

#include "profile/profile.h"

enum { BATCH = 8 * MOST_DESCENTS }; // samples that wait for memory together

// A sample on its way into the table of stacks.
struct key {
    const uint32_t *frames;
    uint32_t depth, group; // by its place in the batch
    uint64_t count, hash;
};

static inline bool same_stack(const void *words, uint32_t index, const void *wanted)
{
    const struct pc_stack *stack = (const void *)((const uint64_t *)words + index);
    const struct key *key = wanted;
    return stack->depth == key->depth && memcmp(stack->frames, key->frames, key->depth * sizeof(uint32_t)) == 0;
}

// In place of same_stack, to ask the memory for the one that it will read.
static inline bool fetch_stack(const void *words, uint32_t index, const void *wanted)
{
    const struct pc_stack *stack = (const void *)((const uint64_t *)words + index);
    __builtin_prefetch(stack);
    __builtin_prefetch(&stack->frames[((const struct key *)wanted)->depth - 1]);
    return true;
}

// Says whether the stack is new.
static bool count_stack(struct pc_tally *tally, const struct key *key)
{
    size_t end = tally->words.count;
    uint32_t index = hash_index_add(&tally->stack_index, key->hash, same_stack, tally->words.at, key, end);
    if (index == end) {
        vec_reserve(&tally->words, end + pc_stack_words(key->depth));
        tally->words.count += pc_stack_words(key->depth);
    }
    struct pc_stack *stack = (void *)&tally->words.at[index];
    if (index == end) {
        stack->count = 0;
        stack->depth = key->depth;
        memcpy(stack->frames, key->frames, key->depth * sizeof(uint32_t));
    }
    stack->count = range_end(stack->count, key->count);
    return index == end;
}

static void count_stacks(struct pc_tally *tally, struct key *keys, size_t count, uint64_t place)
{
    hash_index_reserve(&tally->stack_index, 1);
    for (struct key *key = keys; key < keys + count; key++) {
        key->hash = hash_bytes(key->frames, key->depth * sizeof(uint32_t));
        __builtin_prefetch(hash_index_home(&tally->stack_index, key->hash));
    }
    for (const struct key *key = keys; key < keys + count; key++)
        hash_index_find(&tally->stack_index, key->hash, fetch_stack, tally->words.at, key);
    for (const struct key *key = keys; key < keys + count;) {
        struct pc_group group = {place + key->group, tally, tally->words.count};
        for (; key < keys + count && place + key->group == group.place; key++)
            group.count += count_stack(tally, key);
        if (group.count)
            vec_push(&tally->groups, group);
    }
}

static void count_samples(struct pc_tally *tally, uint64_t place)
{
    const struct pc_samples *samples = &tally->samples;
    vec_reserve(&tally->numbers, samples->steps.count);
    pc_frames_number(&tally->frames, samples->steps.at, samples->steps.count, tally->numbers.at);
    vec_resize(&tally->lone_counts, tally->frames.addresses.keys.count);
    uint64_t *lone_counts = tally->lone_counts.at;
    struct key keys[BATCH];
    size_t key_count = 0;
    for (size_t i = 0, start = 0, count = samples->list.count; i < count; i++) {
        struct pc_sample sample = samples->list.at[i];
        const uint32_t *frames = tally->numbers.at + start;
        size_t depth = sample.steps_end - start;
        if (depth == 1 && *frames < FRAME_IS_TEXT && sample.count) // a count of 0 must still make a row
            lone_counts[*frames] = range_end(lone_counts[*frames], sample.count);
        else
            keys[key_count++] = (struct key){frames, depth, i / MOST_DESCENTS, sample.count};
        start = sample.steps_end;
    }
    if (key_count)
        count_stacks(tally, keys, key_count, place);
}

struct pc_lines pc_tally_add(struct pc_tally *tally, struct str share, uint32_t share_number)
{
    struct pc_lines lines = {};
    for (uint32_t group = 0; share.size; group += BATCH / MOST_DESCENTS) {
        pc_samples_scan(&tally->samples, &share, BATCH, &lines);
        count_samples(tally, pair_key(share_number, group));
    }
    return lines;
}

void pc_tally_free(struct pc_tally *tally)
{
    pc_samples_free(&tally->samples);
    pc_frames_free(&tally->frames);
    vec_free(&tally->numbers);
    vec_free(&tally->lone_counts);
    vec_free(&tally->words);
    hash_index_free(&tally->stack_index);
    vec_free(&tally->groups);
}
