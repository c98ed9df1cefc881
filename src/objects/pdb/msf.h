// The container of a PDB: numbered streams, each a list of blocks anywhere in the file. Bytes are read in place; only a
// stretch that crosses to a distant block is copied. Any thread may read, each with its own arena.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vec.h"

#define MSF_MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS"

// A stream, or a part of one. All zeros is an empty one.
struct stream {
    const struct msf *msf;
    uint32_t first_block; // index into the msf's blocks
    uint32_t offset, size;
};

struct msf {
    struct str file;
    unsigned block_shift;
    vec_u32 blocks; // of every stream in turn; all lie in the file
    VEC(struct stream) streams;
};

// The msf must not move afterwards. Call msf_deinit even if this fails.
struct error *msf_open(struct msf *msf, struct str file);
void msf_deinit(struct msf *msf);

// Empty if there is no such stream.
struct stream msf_stream(const struct msf *msf, uint32_t number);

// Cuts the first `size` bytes off a stream, or all of a shorter one.
static inline struct stream stream_take(struct stream *stream, uint64_t size)
{
    struct stream part = *stream;
    part.size = MIN(size, stream->size);
    stream->offset += part.size;
    stream->size -= part.size;
    return part;
}

static inline struct stream stream_drop(struct stream stream, uint64_t size)
{
    stream_take(&stream, size);
    return stream;
}

// The bytes from the start of a stream on that lie together in the file, up to about `most`.
struct str stream_run(struct stream stream, size_t most);

// Takes `size` bytes, or all of a shorter stream, as one text.
struct str stream_bytes(struct stream *stream, uint64_t size, struct arena *arena);

static inline struct cursor stream_cursor(struct stream *stream, uint64_t size, struct arena *arena)
{
    return cursor_over(stream_bytes(stream, size, arena), false);
}

// CodeView records, of symbols or of types: a length, a kind and a body. Set the first two members and zero the rest.
struct records {
    struct stream rest;
    struct arena *arena;
    struct str run; // the start of `rest`
    bool failed;
};

struct record {
    uint32_t offset; // in its stream
    uint16_t kind;
    struct cursor body;
};

struct str records_take_slowly(struct records *records, size_t size);

static inline struct str records_take(struct records *records, size_t size)
{
    if (size > records->run.size)
        return records_take_slowly(records, size);
    struct str bytes = {records->run.at, size};
    records->run = (struct str){records->run.at + size, records->run.size - size};
    records->rest.offset += size;
    records->rest.size -= size;
    return bytes;
}

// False at the end, and at a record that does not fit, which sets `failed`.
static inline bool records_next(struct records *records, struct record *record)
{
    if (!records->rest.size)
        return false;
    record->offset = records->rest.offset;
    struct cursor header = cursor_over(records_take(records, 4), false);
    uint32_t size = cursor_u16(&header) - UINT32_C(2);
    record->kind = cursor_u16(&header);
    records->failed = header.failed || size > records->rest.size;
    if (!records->failed)
        record->body = cursor_over(records_take(records, size), false);
    return !records->failed;
}

// The same, but it may pass over records of kinds that are not wanted, and does so several times faster.
static ALWAYS_INLINE bool records_next_of(struct records *records, bool (*is_wanted)(uint16_t kind),
                                          struct record *record)
{
    enum { AHEAD = 1024 };
    struct cursor in = cursor_over(records->run, false);
    size_t passed = 0;
    for (;; passed = cursor_offset(&in)) {
        if (cursor_left(&in) > AHEAD) // each length leads to the next, so a miss would stall the walk
            __builtin_prefetch(in.at + AHEAD);
        uint32_t header = cursor_u32(&in);
        if (is_wanted(header >> 16) || !cursor_take(&in, (header & 0xffff) - UINT32_C(2)))
            break;
    }
    records_take(records, passed);
    return records_next(records, record);
}
