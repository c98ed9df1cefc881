#include "base/out.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 << 10 };

static void write_all(struct out *out, struct str text)
{
    while (text.size && !out->failure) {
        ssize_t count = write(out->fd, text.at, text.size);
        if (count >= 0)
            text = str_drop(text, (size_t)count);
        else if (errno != EINTR)
            out->failure = errno;
    }
}

static void drain(struct out *out)
{
    if (out->has_fd) {
        write_all(out, out_text(out));
        out->size = 0;
    }
}

struct error *out_flush(struct out *out)
{
    drain(out);
    errno = out->failure;
    return out->failure ? error_from_errno("cannot write") : nullptr;
}

void out_free(struct out *out)
{
    free(out->buffer);
    out->buffer = nullptr;
    out->size = out->capacity = 0;
}

void out_make_room(struct out *out, size_t size)
{
    drain(out);
    if (size >= out->capacity - out->size) {
        out->capacity = MAX(2 * (out->size + size), out->has_fd ? BUFFER_BYTES : 128);
        out->buffer = memory_resize(out->buffer, out->capacity, 1);
    }
}

void out_large(struct out *out, struct str text)
{
    if (out->has_fd && text.size >= BUFFER_BYTES / 2) {
        drain(out);
        write_all(out, text);
    } else if (text.size) {
        memcpy(out_reserve(out, text.size), text.at, text.size);
        out->size += text.size;
    }
}

void out_repeat(struct out *out, char byte, size_t count)
{
    memset(out_reserve(out, count), byte, count);
    out->size += count;
}

static void out_decimal(struct out *out, uint64_t value, unsigned least_digits)
{
    unsigned digits = 1;
    for (uint64_t next = 10; digits < 20 && value >= next; next *= 10)
        digits++;
    digits = MAX(digits, least_digits);
    char *text = out_reserve(out, digits);
    out->size += digits;
    for (; digits; value /= 10)
        text[--digits] = (char)('0' + value % 10);
}

void out_unsigned(struct out *out, uint64_t value)
{
    out_decimal(out, value, 1);
}

static uint64_t out_sign(struct out *out, int64_t value)
{
    if (value < 0)
        out_byte(out, '-');
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

void out_signed(struct out *out, int64_t value)
{
    out_unsigned(out, out_sign(out, value));
}

void out_hex(struct out *out, uint64_t value, unsigned digits)
{
    digits = MAX(digits, (unsigned)(67 - __builtin_clzll(value | 1)) / 4);
    char *text = out_reserve(out, digits);
    out->size += digits;
    for (; digits; value >>= 4)
        text[--digits] = "0123456789abcdef"[value & 15];
}

void out_address(struct out *out, uint64_t value)
{
    out_cstr(out, "0x");
    out_hex(out, value, 1);
}

void out_fixed(struct out *out, int64_t value, int64_t divisor)
{
    uint64_t magnitude = out_sign(out, value), unit = (uint64_t)divisor, rest = magnitude % unit;
    out_unsigned(out, magnitude / unit);
    if (rest)
        out_byte(out, '.');
    for (; rest && unit >= 10; rest %= unit) {
        unit /= 10;
        out_byte(out, (char)('0' + rest / unit));
    }
}

void out_rounded(struct out *out, double value, unsigned decimals)
{
    static const uint64_t units[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};
    double scaled = fabs(value) * (double)units[decimals] + 0.5;
    if (!(scaled < 1e18)) {
        out_printf(out, "%.*f", (int)decimals, value);
        return;
    }
    uint64_t digits = (uint64_t)scaled;
    if (value < 0 && digits)
        out_byte(out, '-');
    out_unsigned(out, digits / units[decimals]);
    if (decimals) {
        out_byte(out, '.');
        out_decimal(out, digits % units[decimals], decimals);
    }
}

void out_printf(struct out *out, const char *format, ...)
{
    AUTO_FREE char *text = nullptr;
    FORMAT_INTO(text, format);
    out_cstr(out, text);
}

enum { CHUNK_BYTES = 16 };

static bool chunk_is_printable_ascii(const char *at)
{
    signed char __attribute__((vector_size(CHUNK_BYTES))) chunk;
    uint64_t halves[2];
    memcpy(&chunk, at, sizeof chunk);
    chunk = (chunk < ' ') | (chunk > '~');
    memcpy(halves, &chunk, sizeof chunk);
    return !(halves[0] | halves[1]);
}

static size_t printable_ascii_length(struct str text)
{
    size_t length = 0;
    while (length + CHUNK_BYTES < text.size && chunk_is_printable_ascii(text.at + length))
        length += CHUNK_BYTES;
    if (text.size >= CHUNK_BYTES && length + CHUNK_BYTES >= text.size &&
        chunk_is_printable_ascii(str_end(text) - CHUNK_BYTES))
        return text.size;
    while (length < text.size && text.at[length] >= ' ' && text.at[length] <= '~')
        length++;
    return length;
}

// The length of the character beyond ASCII that `text` starts with; 0 if there is none or it is a C1 control.
static size_t printable_wide_length(struct str text)
{
    size_t length = str_utf8_length(text);
    return length < 2 || ((uint8_t)text.at[0] == 0xc2 && (uint8_t)text.at[1] < 0xa0) ? 0 : length;
}

void out_safe(struct out *out, struct str text)
{
    while (text.size) {
        size_t length = printable_ascii_length(text);
        length = length ? length : printable_wide_length(text);
        out_str(out, length ? str_take(text, length) : STR("\\x"));
        if (!length)
            out_hex(out, (uint8_t)text.at[0], 2);
        text = str_drop(text, MAX(length, 1));
    }
}

size_t safe_width(struct str text)
{
    size_t width = 0;
    while (text.size) {
        size_t plain = printable_ascii_length(text), wide = plain ? 0 : printable_wide_length(text);
        width += plain ? plain : wide ? 1 : strlen("\\xNN");
        text = str_drop(text, MAX(plain + wide, 1));
    }
    return width;
}

void out_style(struct out *out, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\33[0m",  [STYLE_BOLD] = "\33[1m",    [STYLE_DIM] = "\33[2m",   [STYLE_RED] = "\33[31m",
        [STYLE_GREEN] = "\33[32m", [STYLE_YELLOW] = "\33[33m", [STYLE_CYAN] = "\33[36m",
    };
    if (out->color)
        out_cstr(out, codes[style]);
}

struct ordered_writing {
    struct out *out;
    void (*write)(void *context, size_t start, size_t end, struct out *out);
    void *context;
    size_t written; // items
    pthread_mutex_t lock;
    pthread_cond_t turn;
    struct {
        alignas(64) struct out out;
    } parts[MOST_WORKERS];
};

static void write_in_turn(void *context, size_t start, size_t end, unsigned worker)
{
    struct ordered_writing *writing = context;
    struct out *part = &writing->parts[worker].out;
    part->size = 0;
    writing->write(writing->context, start, end, part);
    pthread_mutex_lock(&writing->lock);
    while (writing->written != start)
        pthread_cond_wait(&writing->turn, &writing->lock);
    out_str(writing->out, out_text(part));
    writing->written = end;
    pthread_cond_broadcast(&writing->turn);
    pthread_mutex_unlock(&writing->lock);
}

void out_parallel(struct out *out, size_t count, size_t grain,
                  void (*write)(void *context, size_t start, size_t end, struct out *out), void *context)
{
    struct ordered_writing writing = {.out = out, .write = write, .context = context};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        writing.parts[i].out = (struct out){.color = out->color, .columns = out->columns};
    parallel_ranges(count, grain, write_in_turn, &writing);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        out_free(&writing.parts[i].out);
}
