// Memory that is freed all at once and never moves. All zeros is an empty arena. One thread at a time.
#pragma once

#include "base/str.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

// Uninitialised, and aligned for any integer or pointer.
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_zeroed(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

// These put a NUL after the text.
struct str arena_copy(struct arena *arena, struct str text);
PRINTF_LIKE(2) struct str arena_printf(struct arena *arena, const char *format, ...);
struct str arena_join(struct arena *arena, const struct str *texts, size_t count);
#define JOIN(arena, ...) \
    arena_join(arena, (const struct str[]){__VA_ARGS__}, sizeof((const struct str[]){__VA_ARGS__}) / sizeof(struct str))

// Hands all of `from` to `arena`, as a worker's results go to their owner.
void arena_adopt(struct arena *arena, struct arena *from);

void arena_free(struct arena *arena);
