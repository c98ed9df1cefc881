// From pieces of JSON to the events of a Chrome trace. See Google's "Trace Event Format".
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

constexpr int LIMIT_JSON_DEPTH = 1000;
constexpr int64_t LIMIT_TRACE_NANOSECONDS = INT64_C(1) << 61; // 73 years, either side of 0
constexpr int64_t NO_TIME = INT64_MIN;

// A process or a thread: mostly a number, but any text will do.
struct chrome_id {
    uint64_t number; // for a text, its hash
    struct str text;
};

// What is missing is empty or NO_TIME.
struct chrome_event {
    char phase;
    struct str name, category;
    struct chrome_id process, thread;
    int64_t time, duration;        // in nanoseconds
    struct str given_name, detail; // from its arguments
    bool is_sum;                   // one of the "Total" events of clang -ftime-trace, which repeat the others
};

struct event_parser {
    VEC(struct chrome_event) events; // that are whole, since event_parser_clear
    bool is_between_events;          // the last piece ended with the last byte of an event
    bool has_ended;                  // at the ",]" that writers which append leave behind
    size_t tokens;

    // The rest is events.c's own.
    struct yajl_handle_t *json;
    size_t depth, list_depth; // how many arrays and objects are open; that number inside the events, or 0 outside
    unsigned key;
    bool is_in_arguments;
    struct chrome_event event;
    bool has_thread;
    int64_t thread_duration;
    size_t event_end; // in the piece
    struct arena texts;
    struct error *error;
    char gap[64]; // so that no cache line is shared with the next of an array
};

// Each starts a parser that is all zeros or was used before, and that must then stay where it is: at the start of a
// file, or just after an event.
void event_parser_start(struct event_parser *parser);
void event_parser_start_between_events(struct event_parser *parser);
void event_parser_deinit(struct event_parser *parser);

// A piece may end anywhere. `offset` is its place in the file, for messages.
struct error *event_parser_feed(struct event_parser *parser, struct str piece, uint64_t offset);

// Forgets the whole events, and their texts.
void event_parser_clear(struct event_parser *parser);

// Whether the text so far ends where the format does not allow it.
bool event_parser_is_cut(const struct event_parser *parser);

// The last place in a text that looks like the end of an event before another; or 0.
size_t guess_event_end(struct str text);
