// Text as a pointer and a length. It owns nothing, need not end in a NUL, and may hold any bytes.
// All zeros is the empty string.
#pragma once

#include "base/bounds.h"
#include "base/common.h"

#include <string.h>

struct str {
    const char *at;
    size_t size;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
#define STR_ARG(text) (int)(text).size, (text).at ? (text).at : "" // for "%.*s"
constexpr size_t NOT_FOUND = SIZE_MAX;

static inline struct str str_of(const char *text)
{
    return (struct str){text, text ? strlen(text) : 0};
}

static inline struct str str_between(const char *start, const char *end)
{
    return (struct str){start, (size_t)(end - start)};
}

static inline const char *str_end(struct str text)
{
    return text.size ? text.at + text.size : text.at;
}

// The first `size` bytes, or all of a shorter text.
static inline struct str str_take(struct str text, size_t size)
{
    return (struct str){text.at, MIN(size, text.size)};
}

// What follows the first `size` bytes.
static inline struct str str_drop(struct str text, size_t size)
{
    size = MIN(size, text.size);
    return (struct str){size ? text.at + size : text.at, text.size - size};
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.size == b.size && (!a.size || memcmp(a.at, b.at, a.size) == 0);
}

static inline bool str_is(struct str text, const char *other)
{
    return str_equal(text, str_of(other));
}

static inline bool str_starts(struct str text, const char *prefix)
{
    size_t size = strlen(prefix);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a text with bytes is not null
    return text.size >= size && (!size || memcmp(text.at, prefix, size) == 0);
}

static inline bool str_ends(struct str text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && str_starts(str_drop(text, text.size - size), suffix);
}

// Removes the prefix if it is there, and says whether it was.
static inline bool str_strip_prefix(struct str *text, const char *prefix)
{
    if (!str_starts(*text, prefix))
        return false;
    *text = str_drop(*text, strlen(prefix));
    return true;
}

static inline bool str_strip_suffix(struct str *text, const char *suffix)
{
    if (!str_ends(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

// The searches give an offset, or NOT_FOUND, which str_take and str_drop treat as the end.
static inline size_t str_find_byte(struct str text, char byte)
{
    const char *found = text.size ? memchr(text.at, byte, text.size) : nullptr;
    return found ? (size_t)(found - text.at) : NOT_FOUND;
}

static inline size_t str_find_last_byte(struct str text, char byte)
{
    const char *found = text.size ? memrchr(text.at, byte, text.size) : nullptr;
    return found ? (size_t)(found - text.at) : NOT_FOUND;
}

// The text at an offset of a table of NUL-terminated strings.
static inline struct str str_string_at(struct str strings, size_t offset)
{
    struct str rest = str_take(str_drop(strings, offset), LIMIT_NAME_BYTES);
    return str_take(rest, str_find_byte(rest, '\0'));
}

size_t str_find(struct str text, const char *needle);
size_t str_find_last(struct str text, const char *needle);

static inline bool str_contains(struct str text, const char *needle)
{
    return str_find(text, needle) != NOT_FOUND;
}

int str_compare(struct str a, struct str b);
bool str_equal_ignoring_case(struct str a, struct str b);

// Without white space at either end.
struct str str_trim(struct str text);

// The length of the well-formed UTF-8 character that `text` starts with, or 0.
size_t str_utf8_length(struct str text);

// What follows the last slash or backslash.
struct str path_base_name(struct str path);

// The base name without its last suffix.
struct str path_stem(struct str path);

// What precedes the last slash; "." if there is none.
struct str path_folder(struct str path);
