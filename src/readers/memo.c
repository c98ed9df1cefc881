#include "readers/memo.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void memo_key_make(struct memo_key *key, struct memo_key before, struct str bytes)
{
    uint64_t low = hash_number(before.low), high = hash_number(before.high ^ low);
    XXH128_hash_t hash = XXH3_128bits(bytes.at ? bytes.at : "", bytes.size);
    *key = (struct memo_key){high ^ hash.high64, low ^ hash.low64};
}

void memo_reserve(struct memo *memo, size_t more)
{
    struct memo grown = {.capacity = MAX(memo->capacity, 64)};
    while (3 * (memo->count + more) > 2 * grown.capacity)
        grown.capacity *= 2;
    if (grown.capacity == memo->capacity)
        return;
    // One more for memo_prefetch. Writing first spares each fresh page a second fault.
    size_t bytes = (grown.capacity + 1) * sizeof *grown.entries;
    grown.entries = memset(memory_resize(nullptr, bytes, 1), 0, bytes);
    for (size_t i = 0; i < memo->capacity; i++) {
        uint64_t word = memo->entries[i].low_and_value;
        if (word)
            memo_store(&grown, (struct memo_key){memo->entries[i].high, word}, (uint32_t)word - 1);
    }
    free(memo->entries);
    *memo = grown;
}

void memo_free(struct memo *memo)
{
    free(memo->entries);
    *memo = (struct memo){};
}
