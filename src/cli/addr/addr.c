// hotsym addr: reads addresses, finds the source of each, and has them answered a batch at a time.
#include "base/parallel.h"
#include "cli/addr/answer.h"
#include "cli/command.h"
#include "cli/live.h"
#include "objects/auto_base.h"
#include "objects/finder.h"

#include <unistd.h>

enum { BATCH_BYTES = 1 << 20, PLACING_GRAIN = 8192 };

static const char NO_ADDRESS[] = "not an address";

struct session {
    struct run *run;
    struct out *out;
    struct answering answering;
    struct finder finder;
    bool has_arguments; // else the addresses come from standard input
    VEC(struct query) queries;
    VEC(struct named_query {
        size_t index;
        struct spelling spelling;
    }) named; // those that are no plain number
};

static void session_deinit(struct session *session)
{
    answering_deinit(&session->answering);
    finder_deinit(&session->finder);
    vec_free(&session->queries);
    vec_free(&session->named);
}

static bool add_query(struct session *session, struct str text)
{
    struct query query = {text};
    struct spelling spelling;
    if (!parse_hex(text, &query.address)) {
        if (!spelling_parse(text, &spelling))
            return false;
        query.address = spelling.value;
        if (spelling.kind != SPELLED_NUMBER)
            vec_push(&session->named, (struct named_query){session->queries.count, spelling});
    }
    vec_push(&session->queries, query);
    return true;
}

// In a list, a bare word is taken for prose and not for a symbol.
static bool add_listed_query(struct session *session, struct str text)
{
    size_t named_count = session->named.count;
    return add_query(session, text) &&
           (session->named.count == named_count || str_contains(text, "+") || is_digit(text.at[0]));
}

static bool add_list(struct session *session, struct str text)
{
    for (struct str word; (word = scan_word(&text)).size;)
        for (struct str part; (part = scan_until(&word, ',')).size;)
            if (!add_listed_query(session, part))
                return false;
    return true;
}

// "f+0x4 g+0x8" parses as one address too, in a symbol with a strange name.
static bool looks_like_list(struct str text, const struct spelling *spelling)
{
    return str_contains(spelling->name, "0x") || (str_contains(text, "0x") && str_contains(text, ","));
}

// One address, which may hold spaces; or several. It adds all or none.
static bool add_queries(struct session *session, struct str text)
{
    size_t query_count = session->queries.count, named_count = session->named.count;
    if (add_query(session, text) &&
        (session->named.count == named_count || !looks_like_list(text, &vec_last(&session->named)->spelling)))
        return true;
    session->queries.count = query_count;
    session->named.count = named_count;
    if (add_list(session, text))
        return true;
    session->queries.count = query_count;
    session->named.count = named_count;
    return false;
}

static void add_lines(struct session *session, struct str block)
{
    for (struct str line; scan_line(&block, &line);) {
        line = str_trim(line);
        if (!line.size || (line.at[0] == '#' && (line.size == 1 || !is_digit(line.at[1]))) ||
            add_queries(session, line))
            continue;
        vec_push(&session->queries, (struct query){line, .problem = NO_ADDRESS});
        messages_warn(&session->run->messages,
                      "standard input has lines that are no address; `hotsym filter` names the addresses in a log");
    }
}

static struct error *infer_bases(struct session *session)
{
    SCOPED_VEC(uint64_t) addresses = {};
    for (size_t i = 0, named = 0; i < session->queries.count; i++) {
        if (named < session->named.count && session->named.at[named].index == i)
            named++;
        else if (!session->queries.at[i].problem)
            vec_push(&addresses, session->queries.at[i].address - session->answering.are_returns);
    }
    return catalog_infer_bases(&session->run->catalog, addresses.at, addresses.count);
}

static void place_numbers(void *context, size_t start, size_t end, unsigned)
{
    const struct session *session = context;
    for (struct query *query = session->queries.at + start; query < session->queries.at + end; query++)
        if (!query->source && !query->problem)
            query->source = catalog_at(&session->run->catalog, query->address - session->answering.are_returns);
}

static void place_queries(struct session *session)
{
    vec_each (named, &session->named) {
        struct query *query = &session->queries.at[named->index];
        struct finding finding = finder_find(&session->finder, &named->spelling);
        query->source = finding.source;
        query->problem = finding.problem;
        query->address = finding.source ? finding.link_address + finding.source->bias : 0;
    }
    parallel_ranges(session->queries.count, PLACING_GRAIN, place_numbers, session);
}

static void prepare_lines(const struct session *session, const struct source *source)
{
    SCOPED_VEC(uint64_t) addresses = {};
    vec_each (query, &session->queries)
        if (query->source == source)
            vec_push(&addresses, query_link_address(&session->answering, query));
    module_prepare(source->module, addresses.at, addresses.count);
}

static bool may_be_in_static(const struct module *module, uint64_t address)
{
    const struct symbol *symbol = symtab_find(&module->symtab, address);
    if (symbol)
        return symbol->flags & SYMBOL_MAY_HIDE && symbol->address != address;
    return module_holds_code(module, address) && (!module->pieces.count || module_piece_at(module, address));
}

// Says how to get a file that leaves no doubt.
static void note_better_symbols(struct session *session)
{
    vec_each (query, &session->queries) {
        const struct module *module = query->source ? query->source->module : nullptr;
        if (module && module->better_symbols &&
            may_be_in_static(module, query_link_address(&session->answering, query))) {
            messages_note(&session->run->messages, "%s: %s", module->path, module->better_symbols);
            return;
        }
    }
}

// Addresses from a running program all miss a file that is taken to lie where it was linked.
static void note_missing_base(struct session *session)
{
    bool all_miss = true;
    vec_each (query, &session->queries)
        all_miss &= query_is_outside(&session->answering, query);
    vec_each (source, &session->run->catalog.sources)
        all_miss &= (*source)->base_kind == BASE_PREFERRED;
    if (all_miss)
        messages_note(&session->run->messages,
                      "if the program was loaded at another address, write -e FILE@BASE; --explain says where it lies");
}

static struct error *answer_queries(struct session *session)
{
    if (catalog_wants_bases(&session->run->catalog))
        TRY(infer_bases(session));
    place_queries(session);
    vec_each (source, &session->run->catalog.sources)
        if ((*source)->module->lines)
            prepare_lines(session, *source);
    if (!session->answering.explains && session->answering.format == ADDR_TEXT) {
        note_better_symbols(session);
        if (session->has_arguments)
            note_missing_base(session);
    }
    run_say(session->run);
    answers_write(&session->answering, session->queries.at, session->queries.count, session->out);
    session->queries.count = session->named.count = 0;
    return nullptr;
}

static struct error *answer_input(struct session *session)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    TRY(input_open("-", &input));
    if (catalog_wants_bases(&session->run->catalog)) {
        TRY(input_load(input));
        add_lines(session, input->window);
        return answer_queries(session);
    }
    for (;;) {
        struct str block;
        TRY(lines_arrived(input, BATCH_BYTES, session->out, &block));
        if (!block.size)
            break;
        add_lines(session, block);
        TRY(answer_queries(session));
    }
    if (input->was_cut)
        messages_warn(&session->run->messages, "%s: the compressed data is cut short", input->name);
    return nullptr;
}

static bool is_number(const char *operand)
{
    uint64_t number;
    return spelling_parse_number(str_of(operand), &number);
}

// Once there are symbols, a plain word is one of them even if a file has that name.
static bool names_a_file(const struct catalog *catalog, const char *operand)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(operand);
    return !is_number(operand) && (!catalog->sources.count || strchr(operand, '.')) && access(name.path, F_OK) == 0;
}

// Once there are symbols, a file that holds none was most likely meant to hold the addresses.
static struct error *add_file(struct catalog *catalog, const char *operand)
{
    bool has_symbols = catalog->sources.count;
    struct error *error = catalog_add(catalog, operand);
    if (error && error->kind == ERROR_UNSUPPORTED && has_symbols) {
        AUTO_FREE char *hint = error->hint;
        error->hint = memory_printf("for a list of addresses, write <%s; for a log, use `hotsym filter`%s%s", operand,
                                    hint ? "\n" : "", hint ? hint : "");
    }
    return error;
}

static struct error *take_operands(struct session *session)
{
    struct run *run = session->run;
    vec_each (operand, &run->operands) {
        if (names_a_file(&run->catalog, *operand))
            TRY(add_file(&run->catalog, *operand));
        else if (!add_queries(session, str_trim(str_of(*operand))) || !session->queries.count)
            return error_hint(error_new(ERROR_USAGE, "\"%s\" is not an address", *operand),
                              "write it as 0x401000, 401000, app.exe+0x1000, main+0x1c or 0001:00000040");
    }
    if (run->catalog.sources.count)
        return nullptr;
    const char *first = run->operands.count ? run->operands.at[0] : nullptr;
    if (first && !is_number(first) && !strpbrk(first, "+:")) // it was meant as the file, so say what is wrong with that
        return catalog_add(&run->catalog, first);
    return run_usage_error(run, "no symbols: name a program or a map with -e");
}

static struct error *run_addr(struct run *run)
{
    SCOPED(session_deinit) struct session session = {run, .finder = {&run->catalog}};
    session.answering = (struct answering){
        &run->catalog,
        .format = run_choice(run, "format", ADDR_TEXT),
        .form = run_option(run, "full") ? NAME_FULL : NAME_SHORT,
        .explains = run_option(run, "explain"),
        .are_returns = run_option(run, "return"),
    };
    run->catalog.search.defers_symbols = true;
    TRY(run_open_symbols(run));
    TRY(take_operands(&session));
    TRY(run_output(run, OUTPUT_STREAM, &session.out));
    answering_begin(&session.answering, session.out);
    session.has_arguments = session.queries.count;
    return session.has_arguments ? answer_queries(&session) : answer_input(&session);
}

static const struct option_spec addr_options[] = {
    {"format", 0, "text|json|csv", "json is one object a line"},
    {"explain", 0, nullptr, "show how each answer was reached, or why there is none"},
    {"return", 0, nullptr, "these are return addresses: name the call before each"},
    {"full", 0, nullptr, "show whole signatures"},
    {},
};

const struct command addr_command = {
    .name = "addr",
    .summary = "name the function, file and line at an address",
    .usage = "-e SYMBOLS[@BASE]... [ADDRESS...] [OPTION...]",
    .description = "Names each address of the arguments, or else of standard input, where each line is answered at "
                   "once. An address is hexadecimal, with or without 0x, or is written MODULE+OFFSET, SYMBOL+OFFSET, "
                   "MODULE!SYMBOL+OFFSET or SECTION:OFFSET. An address in no symbol is shown as ??, with the reason.",
    .examples = "hotsym addr -e firmware.map 0x08001a3c\n"
                "hotsym addr -e game.map@0x7ff6a1b20000 --explain 7ff6a1b21075\n"
                "hotsym addr -e app --format json <addresses.txt",
    .options = {addr_options, symbol_options, output_options},
    .run = run_addr,
};
