// Bounds-checked reading of binary data. A failure is sticky and empties the cursor, so loops end, later reads
// give zeros, and a record needs only one cursor_check.
#pragma once

#include "base/error.h"
#include "base/str.h"

struct cursor {
    const uint8_t *base, *at, *end;
    bool swap, failed;
};

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline struct cursor cursor_over(struct str bytes, bool big_endian)
{
    const uint8_t *base = (const uint8_t *)(bytes.at ? bytes.at : "");
    return (struct cursor){base, base, base + bytes.size, big_endian != HOST_IS_BIG_ENDIAN, false};
}

static inline size_t cursor_left(const struct cursor *c)
{
    return (size_t)(c->end - c->at);
}

static inline size_t cursor_offset(const struct cursor *c)
{
    return (size_t)(c->at - c->base);
}

static inline void cursor_fail(struct cursor *c)
{
    c->end = c->at; // `at` stays put for the error message
    c->failed = true;
}

static inline const uint8_t *cursor_take(struct cursor *c, uint64_t size)
{
    if (__builtin_expect(size > cursor_left(c), 0)) {
        cursor_fail(c);
        return nullptr;
    }
    c->at += size;
    return c->at - size;
}

static inline struct str cursor_bytes(struct cursor *c, uint64_t size)
{
    const uint8_t *bytes = cursor_take(c, size);
    return (struct str){(const char *)bytes, bytes ? size : 0};
}

// Takes `size` bytes as a cursor of their own, whose offsets still count from the same base.
static inline struct cursor cursor_part(struct cursor *c, uint64_t size)
{
    struct cursor part = *c;
    if (cursor_take(c, size))
        part.end = c->at;
    else
        cursor_fail(&part);
    return part;
}

// A copy of the cursor at `offset` from its base.
static inline struct cursor cursor_at(struct cursor c, uint64_t offset)
{
    if (!c.failed) {
        c.at = c.base;
        cursor_take(&c, offset);
    }
    return c;
}

static inline uint8_t cursor_u8(struct cursor *c)
{
    const uint8_t *byte = cursor_take(c, 1);
    return byte ? *byte : 0;
}

#define DEFINE_CURSOR_INTEGER(bits)                               \
    static inline uint##bits##_t cursor_u##bits(struct cursor *c) \
    {                                                             \
        uint##bits##_t value = 0;                                 \
        const uint8_t *bytes = cursor_take(c, sizeof value);      \
        if (bytes)                                                \
            memcpy(&value, bytes, sizeof value);                  \
        return c->swap ? __builtin_bswap##bits(value) : value;    \
    }
DEFINE_CURSOR_INTEGER(16) // cursor_u16
DEFINE_CURSOR_INTEGER(32) // cursor_u32
DEFINE_CURSOR_INTEGER(64) // cursor_u64

// An unsigned integer of 1, 2, 4 or 8 bytes. Any other size fails.
static inline uint64_t cursor_word(struct cursor *c, unsigned size)
{
    switch (size) {
    case 8:
        return cursor_u64(c);
    case 4:
        return cursor_u32(c);
    case 2:
        return cursor_u16(c);
    case 1:
        return cursor_u8(c);
    default:
        cursor_fail(c);
        return 0;
    }
}

// LEB128, which is also protobuf's varint. Bits past the 64th are dropped.
static inline uint64_t cursor_uleb(struct cursor *c)
{
    uint64_t value = 0;
    for (size_t shift = 0;; shift += 7) {
        uint8_t byte = cursor_u8(c);
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return value;
    }
}

static inline int64_t cursor_sleb(struct cursor *c)
{
    const uint8_t *start = c->at;
    uint64_t value = cursor_uleb(c);
    size_t bits = 7 * (size_t)(c->at - start);
    return (int64_t)(bits && bits < 64 && c->at[-1] & 0x40 ? value | UINT64_MAX << bits : value);
}

// Text up to a NUL, which is consumed too and must be there.
static inline struct str cursor_string(struct cursor *c)
{
    struct str text = cursor_bytes(c, str_find_byte((struct str){(const char *)c->at, cursor_left(c)}, '\0'));
    cursor_take(c, 1);
    return text;
}

// Text in a field of `size` bytes, padded with NULs.
static inline struct str cursor_padded_string(struct cursor *c, uint64_t size)
{
    struct str field = cursor_bytes(c, size);
    return str_take(field, str_find_byte(field, '\0'));
}

// Whether `count` records of `size` bytes are left. Ask before allocating for a count that came from a file.
static inline bool cursor_holds(const struct cursor *c, uint64_t count, size_t size)
{
    return count <= cursor_left(c) / size;
}

// "truncated call arc at byte 4120", if any read has failed.
static inline struct error *cursor_check(const struct cursor *c, const char *what)
{
    return c->failed ? error_new(ERROR_MALFORMED, "truncated %s at byte %zu", what, cursor_offset(c)) : nullptr;
}
