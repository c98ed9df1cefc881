#include "base/arena.h"

#include "base/memory.h"

#include <stdckdint.h>

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 1 << 20, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *previous;
    size_t size;
    char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    size = range_end(size, ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left || !arena->next) {
        size_t usual = arena->blocks ? MIN(2 * arena->blocks->size, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
        arena->left = MAX(size, usual);
        struct arena_block *block = memory_resize(nullptr, range_end(arena->left, sizeof *block), 1);
        *block = (struct arena_block){arena->blocks, arena->left};
        arena->blocks = block;
        arena->next = block->bytes;
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size))
        return memory_checked(nullptr);
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

struct str arena_copy(struct arena *arena, struct str text)
{
    char *copy = arena_alloc(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.at, text.size);
    copy[text.size] = '\0';
    return (struct str){copy, text.size};
}

struct str arena_printf(struct arena *arena, const char *format, ...)
{
    AUTO_FREE char *text = nullptr;
    FORMAT_INTO(text, format);
    return arena_copy(arena, str_of(text));
}

struct str arena_join(struct arena *arena, const struct str *texts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += texts[i].size;
    char *start = arena_alloc(arena, size + 1), *at = start;
    for (size_t i = 0; i < count; i++)
        at = texts[i].size ? mempcpy(at, texts[i].at, texts[i].size) : at;
    *at = '\0';
    return (struct str){start, size};
}

void arena_adopt(struct arena *arena, struct arena *from)
{
    struct arena_block **oldest = &from->blocks;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = arena->blocks;
    arena->blocks = from->blocks;
    *from = (struct arena){};
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (struct arena){};
}
