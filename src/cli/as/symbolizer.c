#include "cli/as/symbolizer.h"

#include "base/parallel.h"
#include "base/scan.h"
#include "base/sort.h"
#include "cli/help.h"
#include "cli/live.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

enum { BATCH_BYTES = 2 << 20, TASKS = 128, LEAST_GRAIN = 2 };
enum { AHEAD = 8 }; // a batch is read and written out of order, so its memory is asked for this many items early

struct words words_of_run(const struct run *run)
{
    SCOPED_VEC(char *) line = {};
    vec_push(&line, "");
    vec_append(&line, (char *const *)run->operands.at, run->operands.count);
    int count = (int)vec_push(&line, nullptr);
    char **words = line.at;
    expandargv(&count, &words);
    return (struct words){words == line.at ? dupargv(words) : words, count};
}

void words_free(struct words *words)
{
    freeargv(words->at);
}

struct error *symbolizer_parse(struct run *run, const struct words *words, bool *is_done)
{
    run->catalog.search.defers_symbols = true;
    run->operands.count = 0;
    TRY(run_parse(run, words->count - 1, words->at + 1));
    *is_done = run_option(run, "help") || run_option(run, "version");
    if (!*is_done)
        return nullptr;
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    if (run_option(run, "help"))
        help_write_command(run->command, out);
    else
        out_printf(out, "%s (hotsym) " HOTSYM_VERSION "\n", run->command->name);
    return nullptr;
}

bool parse_c_number(struct str text, uint64_t *value)
{
    char digits[32] = "", *end;
    if (!text.size || text.size >= sizeof digits || !is_digit(text.at[0]))
        return false;
    if (text.size > 2 && (text.at[1] | 0x20) == 'x')
        return parse_hex(text, value);
    *value = strtoull(memcpy(digits, text.at, text.size), &end, 0);
    return end == digits + text.size;
}

bool symbolizer_find(const struct module *module, struct str text, uint64_t *link_address)
{
    uint64_t offset = 0;
    size_t plus = str_find_last_byte(text, '+');
    if (parse_c_number(str_trim(str_drop(text, plus == NOT_FOUND ? plus : plus + 1)), &offset))
        text = str_trim(str_take(text, plus));
    bool may_be_name = text.size && text.at[0] != ',' && !is_digit(text.at[0]); // perf ends each question with a comma
    const struct symbol *symbol = may_be_name ? symtab_next_named(&module->symtab, text, nullptr) : nullptr;
    *link_address = symbol ? symbol->address + offset : 0;
    return symbol;
}

struct str symbolizer_name(const struct symbolizer *symbolizer, const struct question *question, struct str name,
                           struct answerer *answerer)
{
    if (!symbolizer->demangles || !name.size)
        return name;
    uint32_t index = numbering_add(&answerer->mangled, (uintptr_t)name.at ^ (uint64_t)name.size << 48);
    enum name_form form = symbolizer->trims_msvc_names && str_starts(name, "?") ? NAME_PARAMETERS : NAME_FULL;
    if (index == answerer->demangled.count)
        vec_push(&answerer->demangled, demangle(&answerer->arena, name, question->source->module->naming, form));
    return answerer->demangled.at[index];
}

struct str symbolizer_path(const struct symbolizer *symbolizer, struct str path)
{
    return symbolizer->base_names ? path_base_name(path) : path;
}

void symbolizer_write(struct out *out, struct str text)
{
    out_safe(out, text.size ? text : STR("??"));
}

// Neighbouring addresses share what it takes to answer them, so a batch is answered by address.
struct batch {
    const struct symbolizer *symbolizer;
    struct keyed *order;
    struct answer_place {
        size_t start;
        uint32_t size, worker;
    } *answers;
};

// Without debug data, both tools give the source file that an ELF symbol table names for a local function.
static void resolve(const struct question *question, struct place *place)
{
    const struct module *module = question->source->module;
    module_resolve(module, question->link_address, place);
    if (place->frames.count == 1 && !place->frames.at[0].file.size && place->symbol &&
        strcmp(module->format, "elf") == 0)
        place->frames.at[0].file = module->units.at[place->symbol->unit].object;
}

static void answer_some(void *context, size_t start, size_t end, unsigned worker)
{
    const struct batch *batch = context;
    const struct symbolizer *symbolizer = batch->symbolizer;
    struct answerer answerer = symbolizer->answerers[worker]; // a copy, so that threads share no cache line
    for (size_t i = start; i < end; i++) {
        const struct question *question = &symbolizer->questions.at[batch->order[i].index];
        uint32_t later = batch->order[MIN(i + AHEAD, end - 1)].index;
        __builtin_prefetch(&symbolizer->questions.at[later]);
        __builtin_prefetch(&symbolizer->questions.at[later].source);
        __builtin_prefetch(&batch->answers[later], 1);
        answerer.place.symbol = nullptr;
        answerer.place.frames.count = 0;
        if (question->source)
            resolve(question, &answerer.place);
        size_t before = answerer.out.size;
        symbolizer->write(symbolizer, question, &answerer);
        batch->answers[batch->order[i].index] = (struct answer_place){before, answerer.out.size - before, worker};
    }
    symbolizer->answerers[worker] = answerer;
}

static struct str answer_text(const struct batch *batch, size_t index)
{
    const struct answer_place *answer = &batch->answers[index];
    return str_take(str_drop(out_text(&batch->symbolizer->answerers[answer->worker].out), answer->start), answer->size);
}

static void write_answers(const struct batch *batch, size_t count)
{
    enum { CACHE_LINE = 64 };
    const struct symbolizer *symbolizer = batch->symbolizer;
    for (size_t i = 0; i < count; i++) {
        struct str later = answer_text(batch, MIN(i + AHEAD, count - 1));
        for (size_t at = 0; at < later.size; at += CACHE_LINE)
            __builtin_prefetch(later.at + at);
        if (i && symbolizer->separator)
            out_cstr(symbolizer->out, symbolizer->separator);
        out_str(symbolizer->out, answer_text(batch, i));
    }
}

static void answer_all(struct symbolizer *symbolizer)
{
    size_t count = symbolizer->questions.count;
    struct batch batch = {symbolizer, NEW(struct keyed, count), NEW(struct answer_place, count)};
    for (size_t i = 0; i < count; i++)
        batch.order[i] = (struct keyed){symbolizer->questions.at[i].link_address, i};
    sort_keyed(batch.order, count);
    parallel_ranges(count, MAX(count / TASKS, LEAST_GRAIN), answer_some, &batch);
    run_say(symbolizer->run);
    write_answers(&batch, count);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        symbolizer->answerers[i].out.size = 0;
    symbolizer->questions.count = 0;
    free(batch.order);
    free(batch.answers);
}

static void ask(struct symbolizer *symbolizer, struct str line)
{
    struct question question = {};
    symbolizer->read(symbolizer, str_trim(line), &question);
    vec_push(&symbolizer->questions, question);
}

static struct error *answer_input(struct symbolizer *symbolizer)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    TRY(input_open("-", &input));
    for (;;) {
        struct str block;
        TRY(lines_arrived(input, BATCH_BYTES, symbolizer->out, &block));
        if (!block.size)
            return nullptr;
        for (struct str line; scan_line(&block, &line);)
            ask(symbolizer, line);
        answer_all(symbolizer);
    }
}

struct error *symbolizer_serve(struct symbolizer *symbolizer)
{
    TRY(run_output(symbolizer->run, OUTPUT_STREAM, &symbolizer->out));
    symbolizer->answerers = NEW(struct answerer, MOST_WORKERS);
    vec_each (operand, &symbolizer->run->operands)
        ask(symbolizer, str_of(*operand));
    struct error *error = nullptr;
    if (symbolizer->questions.count)
        answer_all(symbolizer);
    else
        error = answer_input(symbolizer);
    for (struct answerer *answerer = symbolizer->answerers; answerer < symbolizer->answerers + MOST_WORKERS;
         answerer++) {
        out_free(&answerer->out);
        vec_free(&answerer->place.frames);
        numbering_free(&answerer->mangled);
        vec_free(&answerer->demangled);
        arena_free(&answerer->arena);
    }
    free(symbolizer->answerers);
    vec_free(&symbolizer->questions);
    return error;
}
