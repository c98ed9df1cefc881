// The format of Callgrind and Cachegrind, which Xdebug and others write too: self costs by position, and for each call
// its count and inclusive cost. See "Callgrind Format Specification" in Valgrind's manual.
#include "readers/callgrind/parser.h"

enum { BLOCK_BYTES = 1 << 20 };

static bool is_header_line(struct str line)
{
    size_t size = 0;
    while (size < line.size && is_letter(line.at[size]))
        size++;
    return size && str_starts(str_drop(line, size), ":");
}

static enum match callgrind_probe(struct str head)
{
    for (struct str line; scan_line(&head, &line);) {
        line = str_trim(line);
        if (str_starts(line, "# callgrind format") || str_starts(line, "events:"))
            return MATCH_YES;
        if (line.size && line.at[0] != '#' && line.at[0] != '=' && !is_header_line(line))
            break;
    }
    return MATCH_NO;
}

static inline struct error *read_line(struct callgrind_parser *parser, struct str line)
{
    scan_blanks(&line);
    char first = line.size ? line.at[0] : '#';
    if (is_digit(first) || first == '+' || first == '-' || first == '*')
        return callgrind_read_costs(parser, line);
    if (first == '#')
        return nullptr;
    if (parser->is_in_call)
        return error_new(ERROR_MALFORMED, "the calls= line before it lacks its costs");
    return is_header_line(line) ? callgrind_read_header(parser, line) : callgrind_read_specification(parser, line);
}

// Says whether a last line without its end counts. It may have lost digits, if the totals were still to come.
static bool read_unended_line(struct callgrind_parser *parser, struct str line)
{
    if (parser->awaits_totals && !is_header_line(line))
        return false;
    struct error *error = read_line(parser, line);
    bool is_sound = !error;
    error_free(error);
    return is_sound;
}

static struct error *read_lines(struct callgrind_parser *parser, struct input *input)
{
    size_t number = 0;
    bool is_cut = false;
    struct str block, line;
    do {
        TRY(input_lines(input, BLOCK_BYTES, &block));
        TRY(number ? nullptr : input_check_line_ends(block));
        for (struct str rest = block; scan_line(&rest, &line);) {
            number++;
            struct error *error = nullptr;
            if (rest.size || str_ends(block, "\n"))
                error = read_line(parser, line);
            else
                is_cut = !read_unended_line(parser, line);
            if (error)
                return error_hint(error_context(error, "line %zu", number), "the file is damaged; record it again");
        }
    } while (block.size);
    if (is_cut || parser->awaits_totals || parser->is_in_call)
        messages_warn(parser->reading->messages, "%s: cut short at line %zu; the costs after it are missing",
                      input->name, number);
    return nullptr;
}

static void parser_deinit(struct callgrind_parser *parser)
{
    for (size_t i = 0; i < NAME_KINDS; i++) {
        numbering_free(&parser->aliases[i].ids);
        vec_free(&parser->aliases[i].values);
    }
}

static struct error *callgrind_read(struct reading *reading, struct input *input)
{
    if (!reading->state)
        reading->state = NEW(struct callgrind, 1);
    SCOPED(parser_deinit) struct callgrind_parser parser = {reading, reading->state, .position_count = 1,
                                                            .address_column = NOT_FOUND};
    parser.all->events.profile = reading->profile;
    parser.all->events.columns.count = 0;
    TRY(callgrind_begin_body(&parser));
    return read_lines(&parser, input);
}

// Callgrind calls the inner levels of a recursive function f'2, f'3 and so on. They run only inside f.
static void add_recursions(struct profile *profile, const struct numbering *arcs)
{
    vec_each (arc, &arcs->keys) {
        struct site site = profile->sites.at[(uint32_t)*arc];
        struct str name = profile_text(profile, site.name);
        size_t mark = str_find_last_byte(name, '\'');
        uint64_t level;
        if (mark == NOT_FOUND || !parse_decimal(str_drop(name, mark + 1), &level))
            continue;
        site.name = interner_find(&profile->strings, str_take(name, mark));
        if (site.name && site.name != NONE)
            vec_push(&profile->recursions, (struct recursion){profile_site(profile, site), (uint32_t)*arc});
    }
}

static struct error *callgrind_finish(struct reading *reading)
{
    AUTO_FREE struct callgrind *all = reading->state;
    if (!all)
        return nullptr;
    struct profile *profile = reading->profile;
    profile->knows |= KNOWS_COST;
    if (profile->arcs.count) // Cachegrind records no calls
        profile->knows |= KNOWS_ARCS | KNOWS_ARC_COSTS | (all->has_uncounted_calls ? 0 : KNOWS_CALLS);
    add_recursions(profile, &all->arcs);
    events_derive(&all->events);
    events_deinit(&all->events);
    numbering_free(&all->arcs);
    return nullptr;
}

const struct profile_format callgrind_format = {
    .name = "callgrind",
    .summary = "Valgrind's callgrind.out and cachegrind.out, and Xdebug's profiles",
    .probe = callgrind_probe,
    .read = callgrind_read,
    .finish = callgrind_finish,
};
