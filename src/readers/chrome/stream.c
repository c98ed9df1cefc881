// The text is cut into pieces where it looks as if one event ends and another begins. The first piece of a round goes
// to the file's parser, and each of the others to a parser of its own. That one's events count only if its piece proves
// to start and end between events; otherwise the file's parser reads the piece too.
#include "readers/chrome/stream.h"

#include "base/parallel.h"

enum { PIECE_BYTES = 256 << 10, PIECES_PER_WORKER = 6, MOST_PIECES = 64 };

struct stream {
    struct input *input;
    event_taker *take;
    void *context;
    bool is_stopped;
    struct str pieces[MOST_PIECES];
    size_t piece_count;
    struct event_parser *parsers; // by piece; the first is the file's
    struct error *error;          // in the first piece
};

static void stream_deinit(struct stream *stream)
{
    for (size_t i = 0; i < MOST_PIECES; i++)
        event_parser_deinit(&stream->parsers[i]);
    free(stream->parsers);
}

static struct error *cut_pieces(struct stream *stream, size_t most, size_t size)
{
    TRY(input_need(stream->input, most * size));
    struct str rest = stream->input->window;
    for (stream->piece_count = 0; rest.size && stream->piece_count < most;) {
        size_t end = rest.size > size ? guess_event_end(str_take(rest, size)) : 0;
        end = end > size / 2 ? end : size;
        stream->pieces[stream->piece_count++] = str_take(rest, end);
        rest = str_drop(rest, end);
    }
    return nullptr;
}

static void parse_piece(void *context, size_t index, unsigned)
{
    struct stream *stream = context;
    struct event_parser *parser = &stream->parsers[index];
    if (index) {
        event_parser_start_between_events(parser);
        error_free(event_parser_feed(parser, stream->pieces[index], 0));
    } else {
        stream->error = event_parser_feed(parser, stream->pieces[0], stream->input->offset);
    }
}

static struct error *take_pieces(struct stream *stream)
{
    struct input *input = stream->input;
    struct event_parser *file = &stream->parsers[0];
    struct error *error = stream->error;
    for (size_t i = 0; i < stream->piece_count; i++) {
        struct event_parser *parser = &stream->parsers[i];
        if (i && !(file->is_between_events && parser->is_between_events)) {
            parser = file;
            error = event_parser_feed(file, str_take(input->window, stream->pieces[i].size), input->offset);
        }
        vec_each (event, &parser->events)
            stream->is_stopped = stream->is_stopped || !stream->take(stream->context, event);
        event_parser_clear(parser);
        if (error || stream->is_stopped || file->has_ended)
            break;
        input_consume(input, stream->pieces[i].size);
    }
    return error;
}

struct error *chrome_events_read(struct input *input, event_taker *take, void *context, bool *is_cut)
{
    SCOPED(stream_deinit) struct stream stream = {input, take, context,
                                                  .parsers = NEW(struct event_parser, MOST_PIECES)};
    struct event_parser *file = &stream.parsers[0];
    event_parser_start(file);
    size_t most = parallel_workers() > 1 ? MIN(PIECES_PER_WORKER * parallel_workers(), MOST_PIECES) : 1,
           size = PIECE_BYTES;
    do {
        size_t tokens = file->tokens;
        TRY(cut_pieces(&stream, size == PIECE_BYTES ? most : 1, size));
        parallel_for(stream.piece_count, parse_piece, &stream);
        TRY(take_pieces(&stream));
        // yajl scans an unfinished string anew with each piece, so the pieces must grow with it.
        size = file->tokens == tokens ? MIN(2 * size, LIMIT_LINE_BYTES) : PIECE_BYTES;
    } while (stream.piece_count && !stream.is_stopped && !file->has_ended);
    *is_cut = event_parser_is_cut(file);
    return nullptr;
}
