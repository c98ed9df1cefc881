#include "readers/chrome/events.h"

#include "base/intern.h"
#include "base/scan.h"

#include <math.h>
#include <yajl/yajl_parse.h>

// The members that matter.
enum key {
    KEY_NAME,
    KEY_CATEGORY,
    KEY_PROCESS,
    KEY_THREAD,
    KEY_GIVEN_NAME,
    KEY_DETAIL,
    KEY_PHASE,
    KEY_TIME,
    KEY_DURATION,
    KEY_THREAD_DURATION,
    KEY_ARGUMENTS,
    KEY_AVERAGE,
    KEY_EVENTS,
    KEY_OTHER,
};

static enum key event_key(struct str key)
{
    return str_is(key, "ts")     ? KEY_TIME
           : str_is(key, "ph")   ? KEY_PHASE
           : str_is(key, "pid")  ? KEY_PROCESS
           : str_is(key, "tid")  ? KEY_THREAD
           : str_is(key, "name") ? KEY_NAME
           : str_is(key, "dur")  ? KEY_DURATION
           : str_is(key, "cat")  ? KEY_CATEGORY
           : str_is(key, "args") ? KEY_ARGUMENTS
           : str_is(key, "tdur") ? KEY_THREAD_DURATION
                                 : KEY_OTHER;
}

static enum key argument_key(struct str key)
{
    return str_is(key, "name")     ? KEY_GIVEN_NAME
           : str_is(key, "detail") ? KEY_DETAIL
           : str_is(key, "avg ms") ? KEY_AVERAGE
                                   : KEY_OTHER;
}

static int on_key(void *context, const unsigned char *at, size_t size)
{
    struct event_parser *parser = context;
    struct str key = {(const char *)at, size};
    parser->tokens++;
    if (!parser->list_depth)
        parser->key = parser->depth == 1 && str_is(key, "traceEvents") ? KEY_EVENTS : KEY_OTHER;
    else if (parser->depth == parser->list_depth + 1)
        parser->key = event_key(key);
    else
        parser->key =
            parser->is_in_arguments && parser->depth == parser->list_depth + 2 ? argument_key(key) : KEY_OTHER;
    return true;
}

// Microseconds to nanoseconds. A double would lose the fraction of a time that counts from 1970.
static bool parse_time(struct str text, int64_t *nanoseconds)
{
    struct str rest = text;
    bool is_negative = str_strip_prefix(&rest, "-");
    uint64_t whole = 0, tenths = 0;
    bool is_plain = scan_decimal(&rest, &whole) && whole < LIMIT_TRACE_NANOSECONDS / 1000;
    if (str_strip_prefix(&rest, "."))
        for (uint64_t worth = 1000; rest.size && is_digit(rest.at[0]); worth /= 10, rest = str_drop(rest, 1))
            tenths += worth * (uint64_t)(rest.at[0] - '0');
    if (is_plain && !rest.size) {
        *nanoseconds = (int64_t)(whole * 1000 + (tenths + 5) / 10) * (is_negative ? -1 : 1);
        return true;
    }
    AUTO_FREE char *copy = memory_printf("%.*s", STR_ARG(text));
    char *end;
    long double value = strtold(copy, &end) * 1000;
    bool is_sound = end != copy && !*end && fabsl(value) < LIMIT_TRACE_NANOSECONDS;
    *nanoseconds = is_sound ? llroundl(value) : 0;
    return is_sound;
}

static bool fail(struct event_parser *parser, struct error *error)
{
    parser->error = error;
    return false;
}

static bool take_time(struct event_parser *parser, struct str value, int64_t *time)
{
    return parse_time(value, time) ||
           fail(parser, error_hint(error_new(ERROR_MALFORMED, "a time that is no number, or beyond 73 years"),
                                   "\"ts\" and \"dur\" are in microseconds"));
}

static struct str keep_text(struct event_parser *parser, struct str value)
{
    return arena_copy(&parser->texts, str_take(value, LIMIT_NAME_BYTES));
}

static struct chrome_id keep_id(struct event_parser *parser, struct str value)
{
    uint64_t number = 0;
    if (!value.size || parse_decimal(value, &number))
        return (struct chrome_id){number};
    return (struct chrome_id){hash_bytes(value.at, value.size) >> 33, keep_text(parser, value)};
}

// Writers put numbers in quotes and names out of them, so both kinds of value come here.
static int on_value(void *context, const char *at, size_t size)
{
    struct event_parser *parser = context;
    struct chrome_event *event = &parser->event;
    struct str value = {at, size};
    enum key key = parser->key;
    parser->key = KEY_OTHER;
    parser->tokens++;
    if (key == KEY_TIME)
        return take_time(parser, value, &event->time);
    if (key == KEY_DURATION || key == KEY_THREAD_DURATION)
        return take_time(parser, value, key == KEY_DURATION ? &event->duration : &parser->thread_duration);
    if (key == KEY_PHASE)
        event->phase = size == 1 ? at[0] : '\0';
    else if (key == KEY_NAME)
        event->name = keep_text(parser, value);
    else if (key == KEY_PROCESS)
        event->process = keep_id(parser, value);
    else if (key == KEY_THREAD)
        event->thread = keep_id(parser, value);
    else if (key == KEY_CATEGORY)
        event->category = keep_text(parser, value);
    else if (key == KEY_GIVEN_NAME)
        event->given_name = keep_text(parser, value);
    else if (key == KEY_DETAIL)
        event->detail = keep_text(parser, value);
    event->is_sum |= key == KEY_AVERAGE;
    parser->has_thread |= key == KEY_THREAD && size;
    return true;
}

static int on_string(void *context, const unsigned char *at, size_t size)
{
    return on_value(context, (const char *)at, size);
}

static bool descend(struct event_parser *parser)
{
    parser->key = KEY_OTHER;
    return ++parser->depth <= LIMIT_JSON_DEPTH ||
           fail(parser, error_new(ERROR_LIMIT, "the JSON nests more than %d deep", LIMIT_JSON_DEPTH));
}

static int on_array(void *context)
{
    struct event_parser *parser = context;
    if (!parser->depth || parser->key == KEY_EVENTS)
        parser->list_depth = parser->depth + 1;
    return descend(parser);
}

static int on_array_end(void *context)
{
    struct event_parser *parser = context;
    if (parser->depth-- == parser->list_depth)
        parser->list_depth = 0;
    return true;
}

static int on_object(void *context)
{
    struct event_parser *parser = context;
    if (parser->depth == parser->list_depth) {
        parser->event = (struct chrome_event){.time = NO_TIME, .duration = NO_TIME};
        parser->thread_duration = NO_TIME;
        parser->has_thread = false;
    } else if (parser->depth == parser->list_depth + 1) {
        parser->is_in_arguments = parser->key == KEY_ARGUMENTS;
    }
    return descend(parser);
}

static int on_object_end(void *context)
{
    struct event_parser *parser = context;
    parser->key = KEY_OTHER;
    if (--parser->depth != parser->list_depth || !parser->list_depth)
        return true;
    struct chrome_event *event = &parser->event;
    if (!parser->has_thread)
        event->thread = event->process;
    event->is_sum &= str_starts(event->name, "Total ");
    if (event->duration == NO_TIME)
        event->duration = parser->thread_duration;
    vec_push(&parser->events, *event);
    parser->event_end = yajl_get_bytes_consumed(parser->json);
    return true;
}

static void restart(struct event_parser *parser)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_value,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_array_end,
    };
    auto events = parser->events; // whose memory is used again
    parser->events.at = nullptr;
    event_parser_deinit(parser);
    events.count = 0;
    *parser = (struct event_parser){events, .key = KEY_OTHER};
    parser->json = memory_checked(yajl_alloc(&callbacks, nullptr, parser));
    yajl_config(parser->json, yajl_dont_validate_strings, 1);
}

void event_parser_start(struct event_parser *parser)
{
    restart(parser);
    yajl_config(parser->json, yajl_allow_multiple_values, 1);
}

// It fails on anything after the list of events, and nests no deeper than a parser of the whole file would.
void event_parser_start_between_events(struct event_parser *parser)
{
    restart(parser);
    error_free(event_parser_feed(parser, STR("[[]"), 0));
    parser->depth = parser->list_depth = 2;
}

void event_parser_deinit(struct event_parser *parser)
{
    if (parser->json)
        yajl_free(parser->json);
    vec_free(&parser->events);
    arena_free(&parser->texts);
}

static struct error *syntax_error(yajl_handle json)
{
    unsigned char *text = yajl_get_error(json, false, nullptr, 0);
    struct error *error =
        error_new(ERROR_MALFORMED, "not valid JSON: %.*s", STR_ARG(str_trim(str_of((const char *)text))));
    yajl_free_error(json, text);
    return error;
}

struct error *event_parser_feed(struct event_parser *parser, struct str piece, uint64_t offset)
{
    parser->event_end = NOT_FOUND;
    bool is_sound = yajl_parse(parser->json, (const unsigned char *)piece.at, piece.size) == yajl_status_ok;
    parser->is_between_events = is_sound && parser->event_end == piece.size;
    if (is_sound)
        return nullptr;
    struct str used = str_take(piece, yajl_get_bytes_consumed(parser->json));
    parser->has_ended =
        !parser->error && parser->list_depth && parser->depth == parser->list_depth && str_ends(used, "]");
    if (parser->has_ended)
        return nullptr;
    return error_context(parser->error ? parser->error : syntax_error(parser->json), "byte %" PRIu64,
                         offset + used.size - (used.size > 0));
}

void event_parser_clear(struct event_parser *parser)
{
    parser->events.count = 0;
    if (!parser->list_depth || parser->depth == parser->list_depth) // else the event that has begun has texts there
        arena_free(&parser->texts);
}

// A bare array may lack its closing bracket.
bool event_parser_is_cut(const struct event_parser *parser)
{
    return !parser->has_ended && (parser->depth > 1 || parser->depth > parser->list_depth);
}

static bool scan_token(struct str *text, const char *token)
{
    while (text->size && is_space(text->at[0]))
        *text = str_drop(*text, 1);
    return str_strip_prefix(text, token);
}

size_t guess_event_end(struct str text)
{
    for (size_t brace = text.size; (brace = str_find_last_byte(str_take(text, brace), '}')) != NOT_FOUND;) {
        struct str rest = str_drop(text, brace + 1);
        if (scan_token(&rest, ",") && scan_token(&rest, "{") && scan_token(&rest, "\"") &&
            event_key(scan_until(&rest, '"')) != KEY_OTHER)
            return brace + 1;
    }
    return 0;
}
