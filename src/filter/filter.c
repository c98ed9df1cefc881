// The stream: which part of what has arrived is ready, and when to wait for more.
#include "filter/filter.h"

#include "filter/calls.h"
#include "filter/crew.h"
#include "objects/auto_base.h"

#include <time.h>

enum {
    PARTS_PER_WORKER = 8,
    SAMPLE_BYTES = 4 << 20, // read to settle FILE@auto
    PROMPT_MILLISECONDS = 30,
    SILENCE_MILLISECONDS = 100,  // a cue that looks ahead gives up after this silence,
    PATIENCE_MILLISECONDS = 500, // or after this long in all
};

// Places in the input's window, which moves.
struct stream {
    struct input *input;
    struct engine *engine;
    size_t batch_bytes, copied, resume;
    struct crew crew;
};

static void stream_deinit(struct stream *stream)
{
    crew_deinit(&stream->crew);
}

// Up to the end of a line. A very long one is taken in parts, each with context to spare after it.
static size_t ready_size(const struct stream *stream)
{
    struct str rest = str_drop(stream->input->window, stream->resume), batch = str_take(rest, stream->batch_bytes);
    if (stream->input->ended && batch.size == rest.size)
        return batch.size;
    size_t line_end = str_find_last_byte(batch, '\n');
    if (line_end != NOT_FOUND)
        return line_end + 1;
    while (str_ends(batch, "\r")) // its LF may be on the way
        batch.size--;
    if (last_line(batch).size < batch.size)
        return batch.size - last_line(batch).size;
    return rest.size < 2 * LIMIT_CONTEXT_BYTES ? 0 : MIN(batch.size, rest.size - LIMIT_CONTEXT_BYTES);
}

static void run_batch(struct stream *stream, size_t size)
{
    struct input *input = stream->input;
    struct log *log = &stream->engine->log;
    log->text = input->window;
    log->offset = input->offset;
    log->copied = log->text.at + stream->copied;
    log->resume = log->text.at + stream->resume;
    if (input->ended)
        log->waited_until = UINT64_MAX;
    crew_run(&stream->crew, stream->engine, log->resume + size);
    stream->copied = (size_t)(log->copied - log->text.at);
    stream->resume = (size_t)(log->resume - log->text.at);
    size_t done = MIN(stream->copied, stream->resume), dropped = done - MIN(done, LIMIT_CONTEXT_BYTES);
    input_consume(input, dropped);
    stream->copied -= dropped;
    stream->resume -= dropped;
    log->wanted -= log->wanted ? dropped : 0;
}

static int64_t now_milliseconds(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
}

// The caller notices a failure in `out->failure`.
static void answer(const struct log *log)
{
    error_free(out_flush(log->out));
    if (log->options->pause)
        log->options->pause(log->options->context);
}

static struct error *read_ahead(struct stream *stream)
{
    struct input *input = stream->input;
    struct log *log = &stream->engine->log;
    answer(log);
    int64_t deadline = now_milliseconds() + PATIENCE_MILLISECONDS;
    while (input->window.size < log->wanted && !input->ended) {
        if (!input_is_ready(input, now_milliseconds() < deadline ? SILENCE_MILLISECONDS : 0)) {
            log->waited_until = input->offset + input->window.size;
            break;
        }
        TRY(input_fetch(input));
    }
    return nullptr;
}

// A prompt has no line end, and is shown when the log falls silent.
static struct error *read_more(struct stream *stream)
{
    struct input *input = stream->input;
    struct log *log = &stream->engine->log;
    struct str unfinished = str_drop(input->window, stream->resume);
    if (!input_is_ready(input, 0))
        answer(log);
    if (unfinished.size && !input_is_ready(input, PROMPT_MILLISECONDS)) {
        if (str_ends(unfinished, "\r")) {
            run_batch(stream, unfinished.size);
            return log->wanted ? read_ahead(stream) : nullptr;
        }
        size_t settled = stream->resume + engine_settled_part(stream->engine, unfinished).size;
        out_str(log->out, str_drop(str_take(input->window, settled), stream->copied));
        stream->copied = MAX(stream->copied, settled);
        answer(log);
    }
    return log->out->failure ? nullptr : input_fetch(input);
}

static struct error *run_stream(struct stream *stream)
{
    struct input *input = stream->input;
    struct log *log = &stream->engine->log;
    while ((stream->resume < input->window.size || !input->ended) && !log->out->failure) {
        size_t size = ready_size(stream);
        if (!size) {
            TRY(read_more(stream));
            continue;
        }
        run_batch(stream, size);
        if (log->wanted)
            TRY(read_ahead(stream));
    }
    return nullptr;
}

// A trial run over the start of the log finds the addresses that nothing else explains.
static struct error *settle_bases(struct catalog *catalog, const struct filter_options *options, struct input *input)
{
    TRY(input_need(input, SAMPLE_BYTES));
    SCOPED(numbering_free) struct numbering strays = {};
    SCOPED(out_free) struct out discarded = {};
    SCOPED(engine_destroy_at) struct engine *engine = nullptr;
    TRY(engine_create(catalog, options, &discarded, &engine));
    engine->log.strays = &strays;
    engine_try(engine, str_take(input->window, SAMPLE_BYTES), input->window.at);
    vec_each (entry, &catalog->sources) {
        struct source *source = *entry;
        uint64_t bias;
        if (source->base_kind == BASE_AUTO && !source->is_used &&
            calls_infer_bias(source->module, strays.keys.at, strays.keys.count, &bias)) {
            source_infer_bias(source, bias);
            messages_note(catalog->messages, "%s: chose the base 0x%" PRIx64 ", at which the addresses follow calls",
                          source->module->path, source->module->base + bias);
        }
    }
    return strays.keys.count ? catalog_infer_bases(catalog, strays.keys.at, strays.keys.count) : nullptr;
}

struct error *filter_log(struct catalog *catalog, const struct filter_options *options, struct input *input,
                         struct out *out, uint64_t *unnamed)
{
    bool has_auto = false;
    vec_each (source, &catalog->sources)
        has_auto |= (*source)->base_kind == BASE_AUTO;
    if (has_auto)
        TRY(settle_bases(catalog, options, input));
    SCOPED(engine_destroy_at) struct engine *engine = nullptr;
    TRY(engine_create(catalog, options, out, &engine));
    const struct str byte_order_mark = STR("\xef\xbb\xbf");
    if (input->offset == byte_order_mark.size)
        out_str(out, byte_order_mark);
    size_t parts = MIN(PARTS_PER_WORKER * parallel_workers(), CREW_MOST_PARTS - 1);
    SCOPED(stream_deinit) struct stream stream = {input, engine, parts * CREW_PART_BYTES};
    TRY(error_context(run_stream(&stream), "%s", input->name));
    if (input->was_cut)
        messages_warn(catalog->messages, "%s: the compressed data is cut short", input->name);
    struct error *error = error_context(engine->log.error, "%s", input->name);
    engine->log.error = nullptr;
    if (!error && !out->failure)
        *unnamed += target_summarize(&engine->log.target);
    return error;
}
