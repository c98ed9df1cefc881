#include "base/sort.h"

#include "base/parallel.h"
#include "base/vec.h"

#include <endian.h>
#include <stdatomic.h>

enum { MOST_DIGIT_BITS = 11, FEW = 48 };

static void sort_by_insertion(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift, uint64_t mask)
{
    size_t places[1 << MOST_DIGIT_BITS];
    memset(places, 0, (mask + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & mask]++;
    for (size_t digit = 0, next = 0; digit <= mask; digit++) {
        next += places[digit];
        places[digit] = next - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & mask]++] = from[i];
}

// Most rows of a profile cost the same, often nothing. Only the others need sorting.
static void sort_around(struct keyed *items, size_t count, uint64_t common, size_t other_count)
{
    AUTO_FREE struct keyed *others = memory_resize(nullptr, other_count, sizeof *others);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        *(items[i].key == common ? &items[kept++] : &others[i - kept]) = items[i];
    sort_keyed(others, other_count);
    size_t below = count_at_most(others, other_count, sizeof *others, common);
    memmove(items + below, items, kept * sizeof *items);
    memcpy(items, others, below * sizeof *items);
    memcpy(items + below + kept, others + below, (other_count - below) * sizeof *items);
}

static void sort_by_digits(struct keyed *items, size_t count, uint64_t varying)
{
    AUTO_FREE struct keyed *spare = memory_resize(nullptr, count, sizeof *spare);
    struct keyed *from = items, *to = spare;
    uint64_t mask = (1U << MIN(MOST_DIGIT_BITS, 64 - __builtin_clzll(count))) - 1; // few items need few counters
    while (varying) { // bits that always follow the one above, as in a kernel's addresses, need no pass
        unsigned shift = __builtin_ctzll(varying);
        sort_by_digit(from, to, count, shift, mask);
        varying &= ~(mask << shift);
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

void sort_keyed(struct keyed *items, size_t count)
{
    if (count <= FEW) {
        sort_by_insertion(items, count);
        return;
    }
    uint64_t varying = 0; // only the highest bit in which two keys differ orders them
    uint64_t middle = items[count / 2].key;
    size_t other_count = items[0].key != middle;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t difference = items[i].key ^ items[0].key;
        varying |= difference ^ difference >> 1;
        other_count += items[i].key != middle;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted)
        return;
    if (other_count < count / 2)
        sort_around(items, count, middle, other_count);
    else
        sort_by_digits(items, count, varying);
}

static uint64_t key_at(const void *records, size_t index, size_t size)
{
    return *(const uint64_t *)((const char *)records + index * size);
}

void sort_records(void *records, size_t count, size_t size)
{
    size_t in_order = 1;
    while (in_order < count && key_at(records, in_order - 1, size) <= key_at(records, in_order, size))
        in_order++;
    if (in_order >= count)
        return;
    AUTO_FREE struct keyed *order = memory_resize(nullptr, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){.key = key_at(records, i, size), .index = i};
    sort_keyed(order, count);
    AUTO_FREE char *unsorted = memcpy(memory_resize(nullptr, count, size), records, count * size);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(unsorted + order[MIN(i + 4 * PREFETCH_STEP, count - 1)].index * size);
        memcpy((char *)records + i * size, unsorted + order[i].index * size, size);
    }
}

// Items that tie on every level before `level`.
struct tie {
    struct keyed *items;
    size_t count;
    unsigned level;
    level_key *key;
    const void *context;
    atomic_bool has_keys;
    VEC(struct span { uint32_t first, count; }) runs; // of items that tie on this level too
};

static void fetch_keys(void *context, size_t start, size_t end, unsigned)
{
    struct tie *tie = context;
    bool any = false;
    for (struct keyed *item = tie->items + start; item < tie->items + end; item++) {
        item->key = 0;
        any |= tie->key(tie->context, item->index, tie->level, &item->key);
    }
    if (any)
        atomic_store_explicit(&tie->has_keys, true, memory_order_relaxed);
}

static void break_tie(struct tie *tie);

static void break_later_ties(void *context, size_t start, size_t end, unsigned)
{
    const struct tie *tie = context;
    for (size_t i = start; i < end; i++) {
        struct span run = tie->runs.at[i];
        break_tie(&(struct tie){tie->items + run.first, run.count, tie->level + 1, tie->key, tie->context});
    }
}

static void break_tie(struct tie *tie)
{
    enum { MOST_LEVELS = 1024, ITEMS_PER_TASK = 16384 }; // what still ties at the last level keeps its order
    parallel_ranges(tie->count, ITEMS_PER_TASK, fetch_keys, tie);
    if (!tie->has_keys || tie->level == MOST_LEVELS)
        return;
    sort_keyed(tie->items, tie->count);
    for (size_t first = 0, next; first < tie->count; first = next) {
        for (next = first + 1; next < tie->count && tie->items[next].key == tie->items[first].key;)
            next++;
        if (next - first > 1)
            vec_push(&tie->runs, (struct span){first, next - first});
    }
    size_t tasks = 1 + tie->count / ITEMS_PER_TASK * 8;
    parallel_ranges(tie->runs.count, 1 + tie->runs.count / tasks, break_later_ties, tie);
    vec_free(&tie->runs);
}

uint32_t *order_by_levels(size_t count, level_key *key, const void *context)
{
    AUTO_FREE struct keyed *items = NEW(struct keyed, count);
    for (size_t i = 0; i < count; i++)
        items[i].index = i;
    break_tie(&(struct tie){items, count, 0, key, context});
    uint32_t *order = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = items[i].index;
    return order;
}

bool text_key(struct str text, unsigned level, uint64_t *key)
{
    text = str_drop(text, level * sizeof *key);
    *key = 0;
    if (text.size >= sizeof *key)
        memcpy(key, text.at, sizeof *key); // of a fixed size, it is one load
    else if (text.size)
        memcpy(key, text.at, text.size);
    *key = be64toh(*key);
    return text.size;
}
