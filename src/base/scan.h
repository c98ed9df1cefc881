// Reading text. Each scan_ function takes from the front of `*text`, and leaves it as it was when it fails.
// Each parse_ function wants its whole argument to fit.
#pragma once

#include "base/str.h"

#include <endian.h>
#include <stdckdint.h>

extern const uint8_t hex_digit_values[256]; // 0xff for a byte that is no hexadecimal digit

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_hex_digit(char c)
{
    return hex_digit_values[(uint8_t)c] != 0xff;
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_identifier(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

// The text before the next `separator`, which is consumed too; or all that is left.
static inline struct str scan_until(struct str *text, char separator)
{
    struct str field = str_take(*text, str_find_byte(*text, separator));
    *text = str_drop(*text, field.size + 1);
    return field;
}

// The next line without its LF or CRLF. False at the end of the text.
static inline bool scan_line(struct str *text, struct str *line)
{
    if (!text->size)
        return false;
    *line = scan_until(text, '\n');
    line->size -= line->size && line->at[line->size - 1] == '\r';
    return true;
}

// Runs of unknown length are scanned eight bytes at a time, which spares a mispredicted branch at the end of each.
#define EIGHT_TIMES(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint64_t eight_bytes(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return le64toh(bytes);
}

// How many of eight bytes come before the first that is not 0.
static inline size_t zero_bytes_before(uint64_t bytes)
{
    return bytes ? (size_t)__builtin_ctzll(bytes) / 8 : 8;
}

// The top bit of each byte from `low` to `high`, which are ASCII.
static inline uint64_t bytes_between(uint64_t bytes, uint8_t low, uint8_t high)
{
    uint64_t ascii = bytes & EIGHT_TIMES(0x7f);
    return (ascii + EIGHT_TIMES(0x80 - low)) & ~(ascii + EIGHT_TIMES(0x7f - high)) & ~bytes & EIGHT_TIMES(0x80);
}

// Skips spaces and tabs, and counts them.
static inline size_t scan_blanks(struct str *text)
{
    size_t count = 0;
    while (count < text->size && is_blank(text->at[count]))
        count +=
            1 + (text->size - count > 8 ? zero_bytes_before(eight_bytes(text->at + count + 1) ^ EIGHT_TIMES(' ')) : 0);
    *text = str_drop(*text, count);
    return count;
}

// The next run of bytes between blanks; empty at the end.
static inline struct str scan_word(struct str *text)
{
    scan_blanks(text);
    size_t size = 0;
    while (size < text->size && !is_blank(text->at[size]))
        size += 1 + (text->size - size > 8 ? zero_bytes_before(bytes_between(eight_bytes(text->at + size + 1), 0, ' '))
                                           : 0);
    struct str word = {text->at, size};
    *text = str_drop(*text, size);
    return word;
}

// Whether all eight bytes are hexadecimal digits, and then their value.
static inline bool eight_hex_digits(uint64_t bytes, uint64_t *value)
{
    if ((bytes_between(bytes, '0', '9') | bytes_between(bytes | EIGHT_TIMES(0x20), 'a', 'f')) != EIGHT_TIMES(0x80))
        return false;
    uint64_t sum = __builtin_bswap64((bytes & EIGHT_TIMES(0xf)) + 9 * (bytes >> 6 & EIGHT_TIMES(1)));
    sum = (sum | sum >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    sum = (sum | sum >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(sum | sum >> 16);
    return true;
}

// Hexadecimal digits of either case, without a prefix. Fails on a value that passes 64 bits.
static ALWAYS_INLINE bool scan_hex_digits(struct str *text, uint64_t *value)
{
    uint64_t sum = 0, lost = 0, low;
    size_t count = 0;
    if (text->size >= 8 && eight_hex_digits(eight_bytes(text->at), &sum)) {
        count = 8;
        if (text->size >= 16 && is_hex_digit(text->at[8]) && eight_hex_digits(eight_bytes(text->at + 8), &low)) {
            count = 16;
            sum = sum << 32 | low;
        }
    }
    for (uint8_t digit; count < text->size && (digit = hex_digit_values[(uint8_t)text->at[count]]) != 0xff; count++) {
        lost |= sum;
        sum = sum << 4 | digit;
    }
    if (!count || lost >> 60)
        return false;
    *value = sum;
    *text = str_drop(*text, count);
    return true;
}

// The same, with or without 0x.
static ALWAYS_INLINE bool scan_hex(struct str *text, uint64_t *value)
{
    bool prefixed = text->size > 2 && text->at[0] == '0' && (text->at[1] | 0x20) == 'x';
    struct str rest = str_drop(*text, prefixed ? 2 : 0);
    if (!scan_hex_digits(&rest, value))
        return false;
    *text = rest;
    return true;
}

static inline bool scan_decimal(struct str *text, uint64_t *value)
{
    uint64_t sum = 0;
    size_t count = 0;
    for (; count < text->size && is_digit(text->at[count]); count++)
        if (ckd_mul(&sum, sum, 10) || ckd_add(&sum, sum, text->at[count] - '0'))
            return false;
    if (!count)
        return false;
    *value = sum;
    *text = str_drop(*text, count);
    return true;
}

static inline bool parse_hex(struct str text, uint64_t *value)
{
    return scan_hex(&text, value) && !text.size;
}

static inline bool parse_decimal(struct str text, uint64_t *value)
{
    return scan_decimal(&text, value) && !text.size;
}

// The next block of whole lines: about `size` bytes, or one longer line. For sharing a text among threads.
struct str scan_lines(struct str *text, size_t size);

// The number, from 1, of the line of `text` that holds `at`. It counts, so keep it for messages.
size_t line_number_at(struct str text, const char *at);
