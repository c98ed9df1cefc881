// A look-up in the symbols waits for memory several times, so the functions that were hit lately have a small table of
// their own. Each stage asks the memory for a whole batch before it reads any of it.
#include "readers/pc_list/frames.h"

#include "readers/pc_merge.h"

enum { WAYS = 4, SET_BITS = 15, GRANULE_BITS = 9 };

// The functions that were hit in some granules of the address space. It fills one cache line.
struct recent_set {
    uint64_t starts[WAYS];
    uint32_t sizes[WAYS], numbers[WAYS];
};

static void number_addresses(struct numbering *table, const uint64_t *addresses, size_t count, uint32_t *numbers)
{
    const uint64_t *slots[PC_BATCH];
    hash_index_reserve(&table->index, 1);
    vec_reserve(&table->keys, 1);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(slots[i] = hash_index_home(&table->index, hash_number(addresses[i])));
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->keys.at[(uint32_t)*slots[i]]);
    for (size_t i = 0; i < count; i++)
        numbers[i] = numbering_add(table, addresses[i]);
}

static inline struct recent_set *set_of(const struct pc_frames *frames, uint64_t address)
{
    return &frames->recent[(address >> GRANULE_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];
}

// Without a branch, since which way holds the address cannot be foreseen.
static inline bool recall(const struct recent_set *set, uint64_t address, uint32_t *number)
{
    unsigned hits = 0;
#pragma GCC unroll 4
    for (unsigned way = 0; way < WAYS; way++)
        hits |= (unsigned)(address - set->starts[way] < set->sizes[way]) << way;
    *number = set->numbers[__builtin_ctz(hits | 1 << (WAYS - 1))];
    return hits;
}

// The oldest function makes room.
static void remember(struct recent_set *set, struct extent function, uint32_t number)
{
    for (unsigned way = WAYS - 1; way; way--) {
        set->starts[way] = set->starts[way - 1];
        set->sizes[way] = set->sizes[way - 1];
        set->numbers[way] = set->numbers[way - 1];
    }
    set->starts[0] = function.start;
    set->sizes[0] = MIN(function.end - function.start, UINT32_MAX);
    set->numbers[0] = number;
}

// For the addresses at these places, which the recent functions lack.
static void number_missed(struct pc_frames *frames, const uint64_t *addresses, const uint16_t *places, size_t count,
                          uint32_t *numbers)
{
    uint64_t keys[PC_BATCH];
    struct extent functions[PC_BATCH];
    uint32_t found[PC_BATCH];
    for (size_t i = 0; i < count; i++)
        keys[i] = addresses[places[i]];
    pc_functions_at(frames->merges_by, keys, count, functions);
    for (size_t i = 0; i < count; i++)
        keys[i] = functions[i].start;
    number_addresses(&frames->addresses, keys, count, found);
    for (size_t i = 0; i < count; i++) {
        numbers[places[i]] = found[i];
        if (functions[i].symbol) // an address in no function would crowd out the functions near it
            remember(set_of(frames, addresses[places[i]]), functions[i], found[i]);
    }
}

static void number_functions(struct pc_frames *frames, const uint64_t *addresses, size_t count, uint32_t *numbers)
{
    if (!frames->recent) {
        frames->recent_block = NEW(struct recent_set, (1 << SET_BITS) + 1);
        frames->recent =
            (void *)((char *)frames->recent_block + -(uintptr_t)frames->recent_block % sizeof *frames->recent);
    }
    const struct recent_set *sets[PC_BATCH];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(sets[i] = set_of(frames, addresses[i]));
    uint16_t missed[PC_BATCH];
    size_t miss_count = 0;
    for (size_t i = 0; i < count; i++) {
        missed[miss_count] = i;
        miss_count += !recall(sets[i], addresses[i], &numbers[i]);
    }
    if (miss_count)
        number_missed(frames, addresses, missed, miss_count, numbers);
}

void pc_frames_number(struct pc_frames *frames, const struct pc_step *steps, size_t count, uint32_t *numbers)
{
    uint64_t addresses[PC_BATCH];
    for (size_t size; (size = MIN(count, PC_BATCH)); steps += size, numbers += size, count -= size) {
        uint32_t any_text = 0;
        for (size_t i = 0; i < size; i++) {
            addresses[i] = steps[i].address;
            any_text |= steps[i].text;
        }
        if (frames->merges_by)
            number_functions(frames, addresses, size, numbers);
        else
            number_addresses(&frames->addresses, addresses, size, numbers);
        for (size_t i = 0; any_text && i < size; i++)
            if (steps[i].text)
                numbers[i] = (steps[i].text - 1) | (steps[i].is_thread ? FRAME_IS_THREAD : FRAME_IS_TEXT);
    }
}

void pc_frames_free(struct pc_frames *frames)
{
    numbering_free(&frames->addresses);
    free(frames->recent_block);
}
