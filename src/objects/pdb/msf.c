#include "objects/pdb/msf.h"

enum { SUPERBLOCK_FIELDS = 32, LEAST_BLOCK_SHIFT = 9, MOST_BLOCK_SHIFT = 16, RUN_BYTES = 64 << 10 };

static struct error *add_stream(struct msf *msf, uint32_t size, struct cursor *block_list, struct stream *stream)
{
    uint64_t count = ((uint64_t)size + (1U << msf->block_shift) - 1) >> msf->block_shift;
    uint64_t blocks_in_file = msf->file.size >> msf->block_shift;
    if (!cursor_holds(block_list, count, 4) || msf->blocks.count + count > blocks_in_file)
        return error_new(ERROR_MALFORMED, "a stream of %" PRIu32 " bytes does not fit in the file", size);
    *stream = (struct stream){msf, msf->blocks.count, 0, size};
    for (; count; count--) {
        uint32_t block = cursor_u32(block_list);
        if (block >= blocks_in_file)
            return error_new(ERROR_MALFORMED, "block %" PRIu32 " lies past the end of the file", block);
        vec_push(&msf->blocks, block);
    }
    return nullptr;
}

static struct error *read_directory(struct msf *msf, struct cursor in)
{
    uint32_t count = cursor_u32(&in);
    struct cursor sizes = cursor_part(&in, 4 * (uint64_t)count);
    TRY(cursor_check(&in, "stream directory"));
    vec_resize(&msf->streams, count);
    vec_each (stream, &msf->streams) {
        uint32_t size = cursor_u32(&sizes);
        TRY(add_stream(msf, size == UINT32_MAX ? 0 : size, &in, stream)); // that size marks a deleted stream
    }
    return nullptr;
}

// The first block lists the blocks that list the blocks of the directory.
struct error *msf_open(struct msf *msf, struct str file)
{
    *msf = (struct msf){file};
    struct cursor in = cursor_at(cursor_over(file, false), SUPERBLOCK_FIELDS);
    uint32_t block_size = cursor_u32(&in);
    cursor_take(&in, 8);
    uint32_t directory_size = cursor_u32(&in);
    cursor_take(&in, 4);
    TRY(cursor_check(&in, "PDB header"));
    msf->block_shift = block_size ? __builtin_ctz(block_size) : 0;
    if (block_size != 1U << msf->block_shift || msf->block_shift < LEAST_BLOCK_SHIFT ||
        msf->block_shift > MOST_BLOCK_SHIFT)
        return error_new(ERROR_MALFORMED, "the header gives an impossible block size, %" PRIu32, block_size);
    SCOPED(arena_free) struct arena scratch = {};
    struct stream block_list = {}, directory = {};
    TRY(add_stream(msf, 4 * (((uint64_t)directory_size + block_size - 1) / block_size), &in, &block_list));
    in = stream_cursor(&block_list, block_list.size, &scratch);
    TRY(add_stream(msf, directory_size, &in, &directory));
    return read_directory(msf, stream_cursor(&directory, directory.size, &scratch));
}

void msf_deinit(struct msf *msf)
{
    vec_free(&msf->blocks);
    vec_free(&msf->streams);
}

struct stream msf_stream(const struct msf *msf, uint32_t number)
{
    return number < msf->streams.count ? msf->streams.at[number] : (struct stream){};
}

struct str stream_run(struct stream stream, size_t most)
{
    if (!stream.size)
        return STR("");
    const struct msf *msf = stream.msf;
    const uint32_t *block = &msf->blocks.at[stream.first_block + (stream.offset >> msf->block_shift)];
    size_t block_size = (size_t)1 << msf->block_shift, inside = stream.offset & (block_size - 1);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a stream with bytes has blocks
    struct str run = {msf->file.at + *block * block_size + inside, block_size - inside};
    for (; run.size < MIN(most, stream.size) && block[1] == block[0] + 1; block++)
        run.size += block_size;
    return str_take(run, stream.size);
}

struct str stream_bytes(struct stream *stream, uint64_t size, struct arena *arena)
{
    struct stream part = stream_take(stream, size);
    struct str run = stream_run(part, part.size);
    if (run.size == part.size)
        return run;
    char *copy = arena_alloc(arena, part.size), *end = copy;
    for (; part.size; run = stream_run(part, part.size)) {
        end = mempcpy(end, run.at, run.size);
        stream_take(&part, run.size);
    }
    return str_between(copy, end);
}

struct str records_take_slowly(struct records *records, size_t size)
{
    struct str bytes = stream_bytes(&records->rest, size, records->arena);
    records->run = stream_run(records->rest, RUN_BYTES);
    return bytes;
}
