// The forms in which DWARF stores a value (DWARF 5, section 7.5.6).
#pragma once

#include "base/cursor.h"

// What the sizes of a unit's or a line table's forms depend on.
struct shape {
    uint8_t version, address_size, offset_size;
};

enum value_kind {
    VALUE_NONE,
    VALUE_NUMBER, // a constant, or an offset into the section that the attribute implies
    VALUE_ADDRESS,
    VALUE_ADDRESS_INDEX,
    VALUE_LIST_INDEX,
    VALUE_EXPRESSION, // the offset of its length
    VALUE_TEXT,
    VALUE_STR,
    VALUE_LINE_STR,
    VALUE_STR_INDEX,
    VALUE_SHARED_STR, // in the supplementary file, which dwz makes of what several files share
    VALUE_UNIT_REFERENCE,
    VALUE_FILE_REFERENCE,
    VALUE_SHARED_REFERENCE,
};

struct value {
    union {
        uint64_t number;
        const char *text;
    };
    enum value_kind kind;
};

// Up to MOST_FIXED_BYTES, an encoding is a size in bytes.
enum encoding {
    MOST_FIXED_BYTES = 16,
    ENCODING_ULEB,
    ENCODING_SLEB,
    ENCODING_TEXT,
    ENCODING_BLOCK,
    ENCODING_BLOCK1,
    ENCODING_BLOCK2,
    ENCODING_BLOCK4,
    ENCODING_INDIRECT,
    ENCODING_UNKNOWN,
};

struct form {
    uint8_t encoding, kind;
};

struct form form_of(uint64_t code, struct shape shape);

// The form that an ENCODING_INDIRECT value names for itself.
static inline struct form form_follow(struct cursor *in, struct form form, struct shape shape)
{
    return form.encoding == ENCODING_INDIRECT ? form_of(cursor_uleb(in), shape) : form;
}

// Most numbers fit one byte.
static inline uint64_t read_uleb(struct cursor *in)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a cursor is never null
    return __builtin_expect(in->at < in->end && *in->at < 0x80, 1) ? *in->at++ : cursor_uleb(in);
}

static inline uint64_t read_u24(struct cursor *in)
{
    uint64_t first = cursor_u8(in), rest = cursor_u16(in);
    return in->swap != HOST_IS_BIG_ENDIAN ? first << 16 | rest : rest << 8 | first;
}

static ALWAYS_INLINE struct value form_read(struct cursor *in, struct form form, struct shape shape)
{
    form = form_follow(in, form, shape);
    struct value value = {.kind = form.kind};
    switch (form.encoding) {
    case 1:
        value.number = cursor_u8(in);
        break;
    case 2:
        value.number = cursor_u16(in);
        break;
    case 3:
        value.number = read_u24(in);
        break;
    case 4:
        value.number = cursor_u32(in);
        break;
    case 8:
        value.number = cursor_u64(in);
        break;
    case 0:
    case MOST_FIXED_BYTES:
        cursor_take(in, form.encoding);
        break;
    case ENCODING_ULEB:
        value.number = read_uleb(in);
        break;
    case ENCODING_SLEB:
        value.number = (uint64_t)cursor_sleb(in);
        break;
    case ENCODING_TEXT:
        value.text = cursor_string(in).at;
        break;
    case ENCODING_BLOCK:
        value.number = cursor_offset(in);
        cursor_take(in, read_uleb(in));
        break;
    case ENCODING_BLOCK1:
    case ENCODING_BLOCK2:
    case ENCODING_BLOCK4:
        value.number = cursor_offset(in);
        cursor_take(in, cursor_word(in, 1U << (form.encoding - ENCODING_BLOCK1)));
        break;
    default:
        cursor_fail(in);
    }
    return value;
}

// Takes a table that starts with its length, whose width also gives that of the offsets in it.
struct cursor take_table(struct cursor *in, uint8_t *offset_size);
