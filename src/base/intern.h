// Giving each distinct key a dense index: 0, 1, 2, in order of first sight. Nothing is ever removed.
// All zeros is an empty table. One thread may add; any number may find.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

uint64_t hash_bytes(const void *bytes, size_t size);

static inline uint64_t hash_number(uint64_t key)
{
    key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (key ^ key >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

// The table itself, for records that their owner stores. A slot holds half a hash and an index plus one.
struct hash_index {
    uint64_t *slots;
    size_t capacity, count;
};

typedef bool hash_index_same(const void *records, uint32_t index, const void *key);

// Makes room for `count` keys, which saves growing step by step.
void hash_index_reserve(struct hash_index *table, size_t count);
void hash_index_free(struct hash_index *table);

// Where the search for a hash begins, for prefetching. The table must have room reserved.
static inline const uint64_t *hash_index_home(const struct hash_index *table, uint64_t hash)
{
    return &table->slots[hash >> 32 & (table->capacity - 1)];
}

// The slot that holds `key`, or the empty one where it would go.
static ALWAYS_INLINE uint64_t *hash_index_slot(const struct hash_index *table, uint64_t hash, hash_index_same *same,
                                               const void *records, const void *key)
{
    for (size_t i = hash >> 32;; i++) {
        uint64_t *slot = &table->slots[i & (table->capacity - 1)];
        if (!*slot || (*slot >> 32 == hash >> 32 && same(records, (uint32_t)*slot - 1, key)))
            return slot;
    }
}

// The index of the record that equals `key`, or NONE.
static ALWAYS_INLINE uint32_t hash_index_find(const struct hash_index *table, uint64_t hash, hash_index_same *same,
                                              const void *records, const void *key)
{
    return table->count ? (uint32_t)*hash_index_slot(table, hash, same, records, key) - 1 : NONE;
}

// The same, but a new key gets the index `fresh`, under which the caller must then store it.
static ALWAYS_INLINE uint32_t hash_index_add(struct hash_index *table, uint64_t hash, hash_index_same *same,
                                             const void *records, const void *key, size_t fresh)
{
    if (3 * table->count >= 2 * table->capacity)
        hash_index_reserve(table, table->count + 1);
    uint64_t *slot = hash_index_slot(table, hash, same, records, key);
    if (!*slot) {
        *slot = pair_key(hash >> 32, fresh + 1);
        table->count++;
    }
    return (uint32_t)*slot - 1;
}

// For records that are an array of struct str.
bool same_text(const void *texts, uint32_t index, const void *key);

// Keys of any bytes. They are copied, with a NUL after each.
struct interner {
    VEC(struct str) keys;
    struct hash_index index;
    struct arena arena;
};

uint32_t interner_add(struct interner *table, struct str key);
uint32_t interner_find(const struct interner *table, struct str key); // or NONE
void interner_free(struct interner *table);

// The bytes of a record as a key. The record must have no padding.
#define KEY_OF(record) ((struct str){(const char *)&(record), sizeof(record)})

// Keys of 64 bits.
struct numbering {
    vec_u64 keys;
    struct hash_index index;
};

static inline bool numbering_same(const void *keys, uint32_t index, const void *key)
{
    if (!keys)
        unreachable(); // a slot in use has its key, which an analyser cannot see
    return ((const uint64_t *)keys)[index] == *(const uint64_t *)key;
}

static inline uint32_t numbering_add(struct numbering *table, uint64_t key)
{
    uint32_t index =
        hash_index_add(&table->index, hash_number(key), numbering_same, table->keys.at, &key, table->keys.count);
    if (index == table->keys.count)
        vec_push(&table->keys, key);
    return index;
}

static inline uint32_t numbering_find(const struct numbering *table, uint64_t key) // or NONE
{
    return hash_index_find(&table->index, hash_number(key), numbering_same, table->keys.at, &key);
}

void numbering_free(struct numbering *table);
