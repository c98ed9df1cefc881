// perf empties one processor's buffer after another, and marks the end of each such round. No record is older than
// the newest of the round before the last (tools/perf/util/session.c), so two rounds are all that must be held.
// They wait where they are: in the input's window, or among the inflated bytes.
#include "readers/perf_data/stream.h"

#include "base/codec.h"
#include "base/sort.h"
#include "profile/profile.h"

#include <unistd.h>

enum { MOST_RECORD_BYTES = UINT16_MAX, PREFETCH_BYTES = 4096 };

struct waiting_record {
    uint64_t time;
    uint64_t offset : 62, is_inflated : 1, is_sample : 1;
};

struct stream {
    struct input *input;
    struct perf_header *header;
    record_handler *handle;
    void *context;
    uint64_t next; // the offset of the next record in the input

    VEC(struct waiting_record) queue;
    bool order_matters; // something in the queue is no sample
    bool has_delivered; // since memory was last given back
    uint64_t newest, newest_before_round, round_bytes;

    struct decoder *decoder; // one zstd stream runs through all compressed records
    VEC(char) inflated;
    uint64_t inflated_start, inflated_next; // offsets in that stream's output: of the buffer, and of its next record
    uint64_t deflated_size;
};

static inline struct cursor bytes_from(const struct stream *stream, uint64_t offset, bool is_inflated)
{
    struct str bytes = is_inflated ? str_drop((struct str){stream->inflated.at, stream->inflated.count},
                                              offset - stream->inflated_start)
                                   : str_take(str_drop(stream->input->window, offset - stream->input->offset),
                                              stream->header->data_end - offset);
    return cursor_over(bytes, stream->header->big_endian);
}

static struct error *deliver_until(struct stream *stream, uint64_t time)
{
    if (stream->order_matters)
        vec_sort_by_key(&stream->queue);
    stream->order_matters = false;
    stream->has_delivered = true;
    struct record run[MOST_DESCENTS];
    size_t kept = 0, count = 0;
    vec_each (waiting, &stream->queue) {
        if (waiting->time > time) {
            stream->queue.at[kept++] = *waiting;
            stream->order_matters |= !waiting->is_sample;
            continue;
        }
        if (count && (count == COUNT_OF(run) || !waiting->is_sample || run->type != PERF_RECORD_SAMPLE)) {
            TRY(stream->handle(stream->context, run, count));
            count = 0;
        }
        struct cursor in = bytes_from(stream, waiting->offset, waiting->is_inflated);
        run[count++] = record_take(&in);
    }
    stream->queue.count = kept;
    return count ? stream->handle(stream->context, run, count) : nullptr;
}

static struct error *end_round(struct stream *stream)
{
    if (stream->header->is_folder) // a file still to be read may hold older records
        return nullptr;
    TRY(deliver_until(stream, stream->newest_before_round));
    stream->newest_before_round = stream->newest;
    stream->round_bytes = 0;
    return nullptr;
}

static struct error *enqueue(struct stream *stream, const struct record *record, struct waiting_record waiting)
{
    waiting.time = perf_header_time_of(stream->header, record);
    if (!waiting.time)
        return stream->handle(stream->context, record, 1);
    waiting.is_sample = record->type == PERF_RECORD_SAMPLE;
    vec_push(&stream->queue, waiting);
    stream->newest = MAX(stream->newest, waiting.time);
    stream->order_matters |= !waiting.is_sample;
    stream->round_bytes += record->size;
    return stream->round_bytes > LIMIT_PERF_ROUND_BYTES ? end_round(stream) : nullptr;
}

static struct error *accept(struct stream *stream, const struct record *record, struct waiting_record place)
{
    if (record->type < RECORD_FIRST_OF_PERF)
        return enqueue(stream, record, place);
    if (record->type == RECORD_FINISHED_ROUND)
        return end_round(stream);
    if (record->type == RECORD_AUXTRACE_INFO || record->type == RECORD_AUXTRACE)
        return error_hint(error_new(ERROR_UNSUPPORTED, "it holds a hardware trace (Intel PT, Arm SPE or CoreSight), "
                                                       "which only perf can decode into samples"),
                          "pass the output of `perf script --itrace=i100usg`");
    return perf_header_update(stream->header, *record);
}

// Whether a record that could not be taken is damaged, not just incomplete.
static struct error *check_size(const struct record *record, size_t available)
{
    if (available < RECORD_HEADER_BYTES || record->size >= RECORD_HEADER_BYTES)
        return nullptr;
    return error_hint(error_new(ERROR_MALFORMED, "a record cannot be %u bytes long", record->size),
                      "copy or record the file again");
}

// Gives back the memory before the oldest record that is still needed.
static void release(struct stream *stream)
{
    if (stream->queue.count && !stream->has_delivered)
        return;
    stream->has_delivered = false;
    uint64_t oldest[] = {stream->next, stream->inflated_next};
    vec_each (waiting, &stream->queue)
        oldest[waiting->is_inflated] = MIN(oldest[waiting->is_inflated], (uint64_t)waiting->offset);
    input_consume(stream->input, oldest[0] - stream->input->offset);
    size_t done = oldest[1] - stream->inflated_start;
    if (done > stream->inflated.count / 2) {
        stream->inflated.count -= done;
        stream->inflated_start += done;
        memmove(stream->inflated.at, stream->inflated.at + done, stream->inflated.count);
    }
}

// Leaves a last, incomplete record for later.
static struct error *accept_inflated(struct stream *stream)
{
    for (;;) {
        struct cursor in = bytes_from(stream, stream->inflated_next, true);
        size_t available = cursor_left(&in);
        struct record record = record_take(&in);
        if (in.failed)
            return check_size(&record, available);
        TRY(accept(stream, &record, (struct waiting_record){.offset = stream->inflated_next, .is_inflated = true}));
        stream->inflated_next += record.size;
    }
}

static bool is_compressed(const struct record *record)
{
    return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED_PADDED;
}

static struct error *inflate_record(struct stream *stream, struct record record)
{
    enum { STEP_BYTES = 256 << 10 };
    if (!stream->decoder)
        TRY(decoder_create(CODEC_ZSTD, &stream->decoder));
    uint64_t size = record.type == RECORD_COMPRESSED ? cursor_left(&record.body) : cursor_u64(&record.body);
    struct str data = cursor_bytes(&record.body, size);
    if (record.body.failed)
        return error_new(ERROR_MALFORMED, "compressed data is longer than its record");
    stream->deflated_size += size;
    for (size_t written = STEP_BYTES; data.size || written == STEP_BYTES;) {
        vec_reserve(&stream->inflated, stream->inflated.count + STEP_BYTES);
        TRY(decoder_run(stream->decoder, &data, stream->inflated.at + stream->inflated.count, STEP_BYTES, &written));
        stream->inflated.count += written;
        TRY(codec_check_size(stream->deflated_size, stream->inflated_start + stream->inflated.count));
        TRY(accept_inflated(stream));
    }
    return nullptr;
}

static struct error *read_record(struct stream *stream, bool *ended)
{
    struct input *input = stream->input;
    if (!input->ended)
        TRY(input_need(input, stream->next - input->offset + MOST_RECORD_BYTES));
    struct cursor in = bytes_from(stream, stream->next, false);
    size_t available = cursor_left(&in);
    for (size_t ahead = PREFETCH_BYTES; ahead < MIN(available, PREFETCH_BYTES + 256); ahead += 64)
        __builtin_prefetch(in.at + ahead);
    struct record record = record_take(&in);
    if (in.failed) {
        *ended = true;
        stream->header->is_unfinished |=
            available || stream->inflated_next < stream->inflated_start + stream->inflated.count;
        return check_size(&record, available);
    }
    TRY(is_compressed(&record) ? inflate_record(stream, record)
                               : accept(stream, &record, (struct waiting_record){.offset = stream->next}));
    uint64_t attached = record.type == RECORD_TRACING_DATA ? cursor_u32(&record.body) : 0;
    stream->next = MIN(stream->next + record.size + attached, stream->header->data_end);
    release(stream);
    return nullptr;
}

// Its records join the inflated ones, as they must outlast the file.
static struct error *read_thread_file(struct stream *stream, const char *path)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    TRY(input_open_regular(path, &input));
    TRY(input_load(input));
    decoder_destroy(stream->decoder);
    stream->decoder = nullptr;
    struct cursor in = cursor_over(input->window, stream->header->big_endian);
    while (cursor_left(&in)) {
        const uint8_t *start = in.at;
        struct record record = record_take(&in);
        if (in.failed)
            break;
        if (stream->inflated.count > LIMIT_LOADED_BYTES)
            return error_hint(
                error_new(ERROR_LIMIT, "the folder has more than %d GiB of records", (int)(LIMIT_LOADED_BYTES >> 30)),
                "record without --threads, or pass the output of `perf script`");
        if (!is_compressed(&record))
            vec_append(&stream->inflated, start, record.size);
        TRY(is_compressed(&record) ? inflate_record(stream, record) : accept_inflated(stream));
    }
    size_t whole = stream->inflated_next - stream->inflated_start;
    stream->header->is_unfinished |= in.failed || whole < stream->inflated.count;
    stream->inflated.count = whole;
    return nullptr;
}

// `perf record --threads` writes a folder: the file `data`, and `data.0` and so on from its threads.
static struct error *read_thread_files(struct stream *stream)
{
    for (unsigned i = 0;; i++) {
        AUTO_FREE char *path = memory_printf("%.*s/data.%u", STR_ARG(path_folder(str_of(stream->input->name))), i);
        if (stream->input->is_file && access(path, F_OK) == 0)
            TRY(error_context(read_thread_file(stream, path), "%s", path));
        else if (i)
            return nullptr;
        else
            return error_hint(error_new(ERROR_IO, "its samples are in data.0 and other files that are not beside it"),
                              "pass the whole folder that `perf record --threads` wrote");
    }
}

static struct error *read_all(struct stream *stream)
{
    struct error *error = nullptr;
    for (bool ended = false; !ended && !error;)
        error = read_record(stream, &ended);
    if (!error && stream->header->is_folder)
        TRY(read_thread_files(stream));
    error = error ? error : deliver_until(stream, UINT64_MAX);
    return error_context(error, "by byte %" PRIu64, stream->next);
}

struct error *perf_stream_read(struct input *input, struct perf_header *header, record_handler *handle, void *context)
{
    struct stream stream = {input, header, handle, context, input->offset};
    struct error *error = read_all(&stream);
    vec_free(&stream.queue);
    vec_free(&stream.inflated);
    decoder_destroy(stream.decoder);
    return error;
}
