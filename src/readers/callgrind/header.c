// The lines that describe a part of the file, and the totals that end it.
#include "readers/callgrind/parser.h"

static struct error *read_position_names(struct callgrind_parser *parser, struct str names)
{
    parser->position_count = 0;
    parser->address_column = parser->line_column = NOT_FOUND;
    for (struct str name; (name = scan_word(&names)).size; parser->position_count++) {
        if (parser->position_count == MOST_POSITIONS)
            return error_new(ERROR_MALFORMED, "more than %d kinds of position", MOST_POSITIONS);
        if (str_is(name, "instr"))
            parser->address_column = parser->position_count;
        if (str_is(name, "line"))
            parser->line_column = parser->position_count;
    }
    return nullptr;
}

static void check_totals(struct callgrind_parser *parser, struct str key, struct str costs)
{
    int64_t stated;
    if (scan_cost(&costs, &stated) && stated != parser->part_cost)
        messages_warn(parser->reading->messages,
                      "%.*s: the costs add up to %" PRId64 ", but its %.*s: line says %" PRId64 "; it may be damaged",
                      STR_ARG(*vec_last(&parser->reading->profile->files)), parser->part_cost, STR_ARG(key), stated);
    parser->part_cost = 0;
    parser->awaits_totals = false;
}

// With --separate-threads=yes, each part is one thread's.
static void start_thread(struct callgrind_parser *parser, uint64_t id)
{
    struct profile *profile = parser->reading->profile;
    uint32_t thread = profile_thread(profile, parser->process_id, id);
    profile->knows |= KNOWS_THREADS;
    parser->root = profile->threads.at[thread].node;
    parser->node = NONE;
}

static void read_description(struct callgrind_parser *parser, struct str key, struct str value)
{
    struct profile *profile = parser->reading->profile;
    uint64_t id;
    if (str_is(key, "creator"))
        parser->writer = str_starts(value, "callgrind-") ? CALLGRIND : OTHER_WRITER;
    else if (str_is(key, "desc") && str_starts(value, "I1 cache:") && parser->writer != CALLGRIND)
        parser->writer = CACHEGRIND;
    else if (str_is(key, "cmd"))
        profile_add_fact(profile, "Command", value);
    else if (str_is(key, "pid"))
        parse_decimal(value, &parser->process_id);
    else if (str_is(key, "thread") && parse_decimal(value, &id))
        start_thread(parser, id);
    else if (str_is(key, "desc") && str_is(value, "Calls: not counted")) // this and the next are hotsym's own
        parser->all->has_uncounted_calls = true;
    else if (str_is(key, "desc") && str_starts(value, "Inclusive costs: estimated"))
        profile->caveat = "Totals are estimates: the file says that they were derived from counts of calls.";
}

struct error *callgrind_read_header(struct callgrind_parser *parser, struct str line)
{
    struct str key = scan_until(&line, ':'), value = str_trim(line);
    if (str_is(key, "events")) {
        parser->part_cost = 0;
        parser->awaits_totals = parser->writer != OTHER_WRITER;
        return events_list(&parser->all->events, value);
    }
    if (str_is(key, "event"))
        return events_define(&parser->all->events, value);
    if (str_is(key, "positions"))
        return read_position_names(parser, value);
    // Callgrind's summary comes before the costs, and may exceed them.
    if (str_is(key, "totals") ||
        (str_is(key, "summary") && parser->writer == CACHEGRIND && parser->function.name != NONE))
        check_totals(parser, key, value);
    else
        read_description(parser, key, value);
    return nullptr;
}
