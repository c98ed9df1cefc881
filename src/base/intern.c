#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return bytes ? XXH3_64bits(bytes, size) : XXH3_64bits("", 0);
}

void hash_index_reserve(struct hash_index *table, size_t count)
{
    size_t capacity = MAX(table->capacity, 16);
    while (3 * count >= 2 * capacity)
        capacity *= 2;
    if (capacity == table->capacity)
        return;
    uint64_t *slots = NEW(uint64_t, capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i])
            continue;
        size_t place = table->slots[i] >> 32;
        while (slots[place & (capacity - 1)])
            place++;
        slots[place & (capacity - 1)] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
}

void hash_index_free(struct hash_index *table)
{
    free(table->slots);
    *table = (struct hash_index){};
}

bool same_text(const void *texts, uint32_t index, const void *key)
{
    return str_equal(((const struct str *)texts)[index], *(const struct str *)key);
}

uint32_t interner_add(struct interner *table, struct str key)
{
    uint64_t hash = hash_bytes(key.at, key.size);
    uint32_t index = hash_index_add(&table->index, hash, same_text, table->keys.at, &key, table->keys.count);
    if (index == table->keys.count)
        vec_push(&table->keys, arena_copy(&table->arena, key));
    return index;
}

uint32_t interner_find(const struct interner *table, struct str key)
{
    return hash_index_find(&table->index, hash_bytes(key.at, key.size), same_text, table->keys.at, &key);
}

void interner_free(struct interner *table)
{
    vec_free(&table->keys);
    hash_index_free(&table->index);
    arena_free(&table->arena);
}

void numbering_free(struct numbering *table)
{
    vec_free(&table->keys);
    hash_index_free(&table->index);
}
