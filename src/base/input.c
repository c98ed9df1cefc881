#include "base/input.h"

#include "base/bounds.h"
#include "base/codec.h"
#include "base/memory.h"
#include "base/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FETCH_BYTES = 256 << 10, RELEASE_BYTES = 2 << 20, MOST_DECODERS = 3 };

// One of: a mapped file, a caller's buffer, a descriptor to read, or a decoder over another stage.
struct stage {
    struct input input;
    int fd;
    struct str mapping;
    size_t released; // bytes at the mapping's start that were given back
    struct stage *below;
    struct decoder *decoder;
    char *buffer;
    size_t capacity;
};

static struct stage *stage_new(const char *name)
{
    struct stage *stage = NEW(struct stage, 1);
    stage->input.name = memory_printf("%s", name);
    stage->input.window = STR("");
    stage->fd = -1;
    return stage;
}

void input_close(struct input *input)
{
    for (struct stage *stage = (struct stage *)input, *below; stage; stage = below) {
        below = stage->below;
        if (stage->mapping.size)
            munmap((void *)stage->mapping.at, stage->mapping.size);
        if (stage->fd > STDIN_FILENO)
            close(stage->fd);
        decoder_destroy(stage->decoder);
        free(stage->buffer);
        free((void *)stage->input.name);
        free(stage);
    }
}

void input_close_at(struct input **input)
{
    input_close(*input);
}

// Dropping the pages of a file mapping loses nothing: they come back if touched.
static void release_consumed(struct stage *stage)
{
    size_t done = stage->mapping.size ? (size_t)(stage->input.window.at - stage->mapping.at) : 0;
    done -= done % RELEASE_BYTES;
    if (done > stage->released) {
        madvise((void *)(stage->mapping.at + stage->released), done - stage->released, MADV_DONTNEED);
        stage->released = done;
    }
}

void input_release(const struct input *input, struct str part)
{
    size_t into_page = (uintptr_t)part.at % (size_t)getpagesize();
    if (((const struct stage *)input)->mapping.size && part.size)
        madvise((void *)(part.at - into_page), part.size + into_page, MADV_DONTNEED);
}

void input_consume(struct input *input, size_t size)
{
    size = MIN(size, input->window.size);
    if ((input->offset + size) / RELEASE_BYTES != input->offset / RELEASE_BYTES) {
        const struct stage *file = (struct stage *)input;
        while (file->below)
            file = file->below;
        release_consumed((struct stage *)input);
        if (input->progress)
            input->progress(input->progress_context, input->name, file->input.offset, file->mapping.size);
    }
    input->window = str_drop(input->window, size);
    input->offset += size;
}

// Where the next bytes go: straight after the window.
static char *make_room(struct stage *stage, size_t *room)
{
    struct str *window = &stage->input.window;
    size_t start = stage->buffer ? (size_t)(window->at - stage->buffer) : 0;
    if (!stage->buffer || stage->capacity - start - window->size < FETCH_BYTES) {
        if (start)
            memmove(stage->buffer, window->at, window->size);
        if (stage->capacity < window->size + window->size / 4 + FETCH_BYTES || !stage->buffer) {
            stage->capacity = 2 * (window->size + FETCH_BYTES);
            stage->buffer = memory_resize(stage->buffer, stage->capacity, 1);
        }
        window->at = stage->buffer;
        start = 0;
    }
    *room = MIN(stage->capacity - start - window->size, 4 * FETCH_BYTES);
    return stage->buffer + start + window->size;
}

static struct error *fetch_read(struct stage *stage, char *to, size_t room, size_t *size)
{
    ssize_t count;
    while ((count = read(stage->fd, to, room)) < 0)
        if (errno != EINTR)
            return error_from_errno("cannot read");
    *size = (size_t)count;
    return nullptr;
}

static struct error *fetch_decoded(struct stage *stage, char *to, size_t room, size_t *size)
{
    struct input *below = &stage->below->input;
    for (;;) {
        struct str rest = below->window;
        TRY(decoder_run(stage->decoder, &rest, to, room, size));
        size_t used = below->window.size - rest.size;
        input_consume(below, used);
        if (*size)
            return codec_check_size(below->offset, stage->input.offset + stage->input.window.size);
        if (!used && below->ended) {
            stage->input.was_cut = below->was_cut || !decoder_is_complete(stage->decoder);
            return nullptr;
        }
        if (!used)
            TRY(input_fetch(below));
    }
}

struct error *input_fetch(struct input *input)
{
    if (input->ended)
        return nullptr;
    if (input->window.size > LIMIT_LOADED_BYTES)
        return error_hint(
            error_new(ERROR_LIMIT, "more than %d GiB would have to be held in memory", (int)(LIMIT_LOADED_BYTES >> 30)),
            "pass it as a plain, uncompressed file");
    struct stage *stage = (struct stage *)input;
    size_t room, size = 0;
    char *to = make_room(stage, &room);
    TRY(stage->below ? fetch_decoded(stage, to, room, &size) : fetch_read(stage, to, room, &size));
    input->window.size += size;
    input->ended = !size;
    return nullptr;
}

bool input_is_ready(const struct input *input, int milliseconds)
{
    const struct stage *stage = (const struct stage *)input;
    for (; stage->below && !stage->input.ended; stage = stage->below)
        if (stage->below->input.window.size)
            return true;
    return stage->input.ended || poll(&(struct pollfd){stage->fd, .events = POLLIN}, 1, milliseconds) > 0;
}

struct error *input_need(struct input *input, size_t size)
{
    while (input->window.size < size && !input->ended)
        TRY(input_fetch(input));
    return nullptr;
}

struct error *input_load(struct input *input)
{
    return input_need(input, SIZE_MAX);
}

struct error *input_lines(struct input *input, size_t size, struct str *block)
{
    for (size = MAX(size, 1);; size *= 2) {
        TRY(input_need(input, size));
        struct str part = str_take(input->window, size);
        size_t line_end = str_find_last_byte(part, '\n');
        bool is_last = input->ended && part.size == input->window.size;
        if (is_last || line_end != NOT_FOUND) {
            *block = is_last ? part : str_take(part, line_end + 1);
            input_consume(input, block->size);
            return nullptr;
        }
        if (size >= LIMIT_LINE_BYTES)
            return error_new(ERROR_LIMIT, "the line at byte %" PRIu64 " is longer than %d MiB", input->offset,
                             (int)(LIMIT_LINE_BYTES >> 20));
    }
}

struct error *input_check_line_ends(struct str first_block)
{
    if (str_contains(first_block, "\n") || !str_contains(str_trim(first_block), "\r"))
        return nullptr;
    return error_hint(error_new(ERROR_MALFORMED, "its lines end in CR alone"), "convert them with tr '\\r' '\\n'");
}

// Waits only while what has arrived could still become the mark, so that a live pipe is never held up.
static struct error *starts_with(struct input *input, struct str mark, bool *found)
{
    while (input->window.size < mark.size && !input->ended &&
           str_equal(input->window, str_take(mark, input->window.size)))
        TRY(input_fetch(input));
    *found = str_equal(str_take(input->window, mark.size), mark);
    return nullptr;
}

// Puts a decoder on top of `*top` if its first bytes ask for one.
static struct error *add_decoder(struct stage **top)
{
    const struct {
        struct str mark;
        enum codec codec;
    } marks[] = {
        {STR("\x1f\x8b\x08"), CODEC_GZIP},  {STR("\x28\xb5\x2f\xfd"), CODEC_ZSTD}, {STR("\3757zXZ\0"), CODEC_XZ},
        {STR("\xff\xfe\0\0"), CODEC_UTF32}, {STR("\0\0\xfe\xff"), CODEC_UTF32},    {STR("\xff\xfe"), CODEC_UTF16},
        {STR("\xfe\xff"), CODEC_UTF16},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        bool found;
        TRY(starts_with(&(*top)->input, marks[i].mark, &found));
        if (found) {
            struct stage *stage = stage_new((*top)->input.name);
            stage->input.is_file = (*top)->input.is_file;
            stage->below = *top;
            *top = stage;
            return decoder_create(marks[i].codec, &stage->decoder);
        }
    }
    return nullptr;
}

static struct error *add_decoders(struct stage **top)
{
    const struct stage *before = nullptr;
    for (int i = 0; i < MOST_DECODERS && before != *top; i++) {
        before = *top;
        TRY(add_decoder(top));
    }
    bool marked;
    TRY(starts_with(&(*top)->input, STR("\xef\xbb\xbf"), &marked));
    input_consume(&(*top)->input, marked ? 3 : 0);
    return nullptr;
}

static struct error *finish_opening(struct stage *stage, struct error *error, struct input **input)
{
    if (!error)
        error = add_decoders(&stage);
    if (error)
        input_close(&stage->input);
    *input = error ? nullptr : &stage->input;
    return error;
}

static struct error *map_if_possible(struct stage *stage, bool must_be_regular)
{
    struct stat status;
    if (stage->fd < 0 || fstat(stage->fd, &status) != 0)
        return error_from_errno("cannot open");
    if (S_ISDIR(status.st_mode) || (must_be_regular && !S_ISREG(status.st_mode)))
        return error_new(ERROR_IO, S_ISDIR(status.st_mode) ? "is a folder, not a file" : "is not a regular file");
    stage->input.is_file = S_ISREG(status.st_mode) && stage->fd != STDIN_FILENO;
    if (!S_ISREG(status.st_mode) || !status.st_size || lseek(stage->fd, 0, SEEK_CUR) != 0)
        return nullptr; // files under /proc claim to be empty
    const char *bytes = mmap(nullptr, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, stage->fd, 0);
    if (bytes == MAP_FAILED)
        return nullptr;
    stage->input.window = stage->mapping = (struct str){bytes, (size_t)status.st_size};
    stage->input.ended = true;
    if (stage->fd != STDIN_FILENO)
        close(stage->fd);
    stage->fd = -1;
    return nullptr;
}

struct error *input_open(const char *path, struct input **input)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct stage *stage = stage_new(is_stdin ? "standard input" : path);
    stage->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    return finish_opening(stage, map_if_possible(stage, false), input);
}

struct error *input_open_regular(const char *path, struct input **input)
{
    struct stat status; // merely opening a device can have effects
    *input = nullptr;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_new(ERROR_IO, "is not a regular file");
    struct stage *stage = stage_new(path);
    stage->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return finish_opening(stage, map_if_possible(stage, true), input);
}

struct error *input_open_memory(const char *name, struct str bytes, struct input **input)
{
    struct stage *stage = stage_new(name);
    stage->input.window = bytes.at ? bytes : STR("");
    stage->input.ended = true;
    return finish_opening(stage, nullptr, input);
}
