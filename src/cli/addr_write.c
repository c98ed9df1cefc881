#include "base/json.h"
#include "base/scan.h"
#include "cli/addr.h"
#include "writers/table.h"

#include <stdatomic.h>

enum { NAME_BUCKETS = 1 << 16, GRAIN = 4096, FETCHED_TOGETHER = 64 };

// Each name is demangled and escaped once, by whichever thread meets it first.
struct name_cache {
    _Atomic(struct cached_name *) buckets[NAME_BUCKETS];
    pthread_mutex_t lock; // for the arena
    struct arena arena;
};

struct cached_name {
    struct cached_name *next;
    struct str symbol; // compared by place, not by content
    size_t size;
    char text[];
};

// One thread's work on a run of queries.
struct writer {
    const struct answering *answering;
    struct answer answer;
    struct out *out, scratch;
    struct arena kept, passing;
};

static void write_escaped(enum addr_format format, struct str text, struct out *out)
{
    if (format == ADDR_JSON)
        json_string_or_null(out, text);
    else if (format == ADDR_CSV)
        cell_write_csv(cell_text(text), out);
    else
        out_safe(out, text);
}

static void write_text(struct writer *writer, struct str text)
{
    write_escaped(writer->answering->format, text, writer->out);
}

// Writes what has been put in the scratch buffer.
static void write_scratch(struct writer *writer)
{
    write_text(writer, out_text(&writer->scratch));
    writer->scratch.size = 0;
}

static _Atomic(struct cached_name *) *bucket_of(const struct answering *answering, const char *symbol)
{
    return &answering->names->buckets[hash_number((uintptr_t)symbol) >> 48];
}

static void write_name(struct writer *writer, struct str symbol)
{
    const struct answering *answering = writer->answering;
    _Atomic(struct cached_name *) *bucket = bucket_of(answering, symbol.at);
    struct cached_name *name = *bucket;
    while (name && (name->symbol.at != symbol.at || name->symbol.size != symbol.size))
        name = name->next;
    if (!name) {
        write_escaped(answering->format,
                      demangle(&writer->passing, symbol, writer->answer.module->naming, answering->form),
                      &writer->scratch);
        name = arena_alloc(&writer->kept, sizeof *name + writer->scratch.size);
        *name = (struct cached_name){*bucket, symbol, writer->scratch.size};
        if (name->size)
            memcpy(name->text, writer->scratch.buffer, name->size);
        writer->scratch.size = 0;
        while (!atomic_compare_exchange_weak(bucket, &name->next, name))
            continue;
    }
    out_str(writer->out, (struct str){name->text, name->size});
}

// From the symbol to the address as it was given, so that a return address can equal the size.
static uint64_t offset_of(const struct answer *answer)
{
    return answer->query->address - answer->query->source->bias - answer->place.symbol->address;
}

static bool may_be_static(const struct answer *answer)
{
    const struct symbol *symbol = answer->place.symbol;
    return symbol && symbol->flags & SYMBOL_MAY_HIDE && answer->link_address != symbol->address;
}

static size_t alias_count(const struct answer *answer)
{
    return answer->place.symbol ? symbol_alias_count(answer->place.symbol) : 0;
}

static void write_object(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    if (answer->module)
        unit_write(&answer->module->units.at[answer->place.symbol->unit], &writer->scratch);
    write_scratch(writer);
}

static void write_reason(struct writer *writer)
{
    answer_write_reason(writer->answering, &writer->answer, &writer->scratch);
    write_scratch(writer);
}

static void write_steps(struct writer *writer, const char *first, const char *between)
{
    answer_write_steps(writer->answering, &writer->answer, &writer->scratch);
    const char *separator = first;
    for (struct str step, steps = out_text(&writer->scratch); scan_line(&steps, &step); separator = between) {
        out_cstr(writer->out, separator);
        write_text(writer, step);
    }
    writer->scratch.size = 0;
}

static void write_text_line(struct writer *writer, const struct frame *frame)
{
    if (!frame->file.size)
        return;
    out_cstr(writer->out, " at ");
    write_text(writer, frame->file);
    if (frame->line) {
        out_byte(writer->out, ':');
        out_unsigned(writer->out, frame->line);
    }
}

static void write_text_remarks(struct writer *writer)
{
    enum { MOST_ALIASES = 3 };
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    if (may_be_static(answer))
        out_cstr(out, ", or an unlisted static after it");
    if (answer->place.symbol->unit && !vec_last(&answer->place.frames)->file.size) {
        out_cstr(out, may_be_static(answer) ? ", in " : " in ");
        write_object(writer);
    }
    size_t count = alias_count(answer), shown = writer->answering->explains ? count : MIN(count, MOST_ALIASES);
    size_t in_frame = count ? (size_t)(place_lines_symbol(&answer->place) - answer->place.symbol) : 0;
    for (size_t i = 0; i < shown; i++) {
        out_cstr(out, i ? ", " : " (also ");
        write_name(writer, symbol_name(answer->place.symbol + i + (i >= in_frame)));
    }
    if (count > shown) {
        out_cstr(out, " and ");
        out_unsigned(out, count - shown);
        out_cstr(out, " more");
    }
    out_cstr(out, count ? ")" : "");
}

static void write_text_frames(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    vec_each (frame, &answer->place.frames) {
        bool is_outermost = frame == vec_last(&answer->place.frames);
        if (frame != answer->place.frames.at)
            out_cstr(out, "\n    inlined in ");
        if (is_outermost && writer->answering->catalog->sources.count > 1) {
            write_text(writer, answer->module->name);
            out_byte(out, '!');
        }
        out_style(out, STYLE_BOLD);
        write_name(writer, frame->function.size ? frame->function : STR("??"));
        out_style(out, STYLE_PLAIN);
        if (is_outermost && answer->place.symbol && offset_of(answer)) {
            out_byte(out, '+');
            out_address(out, offset_of(answer));
        }
        write_text_line(writer, frame);
    }
}

static void write_for_people(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    if (answer->query->problem)
        write_text(writer, answer->query->text);
    else
        out_address(out, answer->query->address);
    out_cstr(out, "  ");
    write_text_frames(writer);
    out_style(out, STYLE_DIM);
    if (answer->place.symbol) {
        write_text_remarks(writer);
    } else if (!answer->place.frames.count) {
        out_cstr(out, "?? (");
        write_reason(writer);
        out_byte(out, ')');
    }
    if (writer->answering->explains)
        write_steps(writer, "\n    - ", "\n    - ");
    out_style(out, STYLE_PLAIN);
    out_byte(out, '\n');
}

static void write_number(struct writer *writer, bool is_known, uint64_t number)
{
    if (is_known)
        out_unsigned(writer->out, number);
    else if (writer->answering->format == ADDR_JSON)
        out_cstr(writer->out, "null");
}

static void write_json_frames(struct writer *writer)
{
    struct out *out = writer->out;
    vec_each (frame, &writer->answer.place.frames) {
        out_cstr(out, frame == writer->answer.place.frames.at ? "{\"function\": " : ", {\"function\": ");
        write_name(writer, frame->function);
        out_cstr(out, ", \"file\": ");
        write_text(writer, frame->file);
        out_cstr(out, ", \"line\": ");
        write_number(writer, frame->line, frame->line);
        out_byte(out, '}');
    }
}

// Each of these members is there only where it applies.
static void write_json_remarks(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    if (answer->query->problem) {
        json_key(out, "input");
        write_text(writer, answer->query->text);
    }
    if (answer->module && writer->answering->catalog->sources.count > 1) {
        json_key(out, "module");
        write_text(writer, answer->module->name);
    }
    if (answer->place.symbol && answer->place.symbol->unit) {
        json_key(out, "object");
        write_object(writer);
    }
    if (may_be_static(answer))
        out_cstr(out, ", \"uncertain\": true");
    if (!answer->place.symbol) {
        json_key(out, "reason");
        write_reason(writer);
    }
    if (writer->answering->explains) {
        out_cstr(out, ", \"explanation\": [");
        write_steps(writer, "", ", ");
        out_byte(out, ']');
    }
}

static void write_json(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    const struct symbol *symbol = answer->place.symbol;
    struct out *out = writer->out;
    if (answer->query->problem) {
        out_cstr(out, "{\"address\": null, \"symbol\": ");
    } else {
        out_cstr(out, "{\"address\": \"");
        out_address(out, answer->query->address);
        out_cstr(out, "\", \"symbol\": ");
    }
    write_text(writer, symbol ? symbol_name(symbol) : STR(""));
    out_cstr(out, ", \"offset\": ");
    write_number(writer, symbol, symbol ? offset_of(answer) : 0);
    out_cstr(out, ", \"aliases\": [");
    for (size_t i = 1, count = alias_count(answer); i <= count; i++) {
        out_cstr(out, i > 1 ? ", " : "");
        write_text(writer, symbol_name(symbol + i));
    }
    out_cstr(out, "], \"frames\": [");
    write_json_frames(writer);
    out_byte(out, ']');
    write_json_remarks(writer);
    out_cstr(out, "}\n");
}

// One row for an address: the innermost function and its line.
static void write_csv(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    const struct symbol *symbol = answer->place.symbol;
    struct frame frame = answer->place.frames.count ? answer->place.frames.at[0] : (struct frame){0};
    struct out *out = writer->out;
    if (!answer->query->problem)
        out_address(out, answer->query->address);
    out_byte(out, ',');
    write_text(writer, symbol ? symbol_name(symbol) : STR(""));
    out_byte(out, ',');
    write_number(writer, symbol, symbol ? offset_of(answer) : 0);
    out_byte(out, ',');
    if (frame.function.size)
        write_name(writer, frame.function);
    out_byte(out, ',');
    write_text(writer, frame.file);
    out_byte(out, ',');
    write_number(writer, frame.line, frame.line);
    out_cstr(out, may_be_static(answer) ? ",true\n" : ",false\n");
}

uint64_t query_link_address(const struct answering *answering, const struct query *query)
{
    uint64_t address = query->address - query->source->bias;
    if (!answering->are_returns)
        return address;
    return (query->source->module->machine == MACHINE_ARM ? address & ~UINT64_C(1) : address) - 1;
}

struct batch {
    const struct answering *answering;
    const struct query *queries;
};

// Answering is mostly waiting for memory, so the symbols and names of the next few queries are asked for at once.
static void fetch_ahead(const struct answering *answering, const struct query *queries, size_t count)
{
    uint64_t addresses[FETCHED_TOGETHER] = {0};
    struct extent extents[FETCHED_TOGETHER];
    const struct source *source = queries->source;
    if (!source)
        return;
    for (size_t i = 0; i < count; i++)
        addresses[i] = queries[i].address - source->bias;
    symtab_extents(&source->module->symtab, addresses, count, extents);
    for (size_t i = 0; i < count; i++)
        if (extents[i].symbol)
            __builtin_prefetch(bucket_of(answering, extents[i].symbol->name_at));
    for (size_t i = 0; i < count; i++)
        if (extents[i].symbol)
            __builtin_prefetch(*bucket_of(answering, extents[i].symbol->name_at));
}

static void write_some(void *context, size_t start, size_t end, struct out *out)
{
    static void (*const formats[])(struct writer *) = {write_for_people, write_json, write_csv};
    const struct batch *batch = context;
    struct writer writer = {batch->answering, .out = out};
    struct answer *answer = &writer.answer;
    for (size_t i = start; i < end; i++) {
        if ((i - start) % FETCHED_TOGETHER == 0)
            fetch_ahead(batch->answering, &batch->queries[i], MIN(end - i, FETCHED_TOGETHER));
        answer->query = &batch->queries[i];
        answer->module = answer->query->source ? answer->query->source->module : NULL;
        answer->place.symbol = NULL;
        answer->place.frames.count = 0;
        if (answer->module) {
            answer->link_address = query_link_address(batch->answering, answer->query);
            module_resolve(answer->module, answer->link_address, &answer->place);
        }
        formats[batch->answering->format](&writer);
    }
    struct name_cache *names = batch->answering->names;
    pthread_mutex_lock(&names->lock);
    arena_adopt(&names->arena, &writer.kept);
    pthread_mutex_unlock(&names->lock);
    arena_free(&writer.passing);
    out_free(&writer.scratch);
    vec_free(&answer->place.frames);
}

void answers_write(const struct answering *answering, const struct query *queries, size_t count, struct out *out)
{
    out_parallel(out, count, GRAIN, write_some, &(struct batch){answering, queries});
}

void answering_begin(struct answering *answering, struct out *out)
{
    answering->names = NEW(struct name_cache, 1);
    if (answering->format == ADDR_CSV)
        out_cstr(out, "address,symbol,offset,function,file,line,uncertain\n");
}

void answering_deinit(struct answering *answering)
{
    if (answering->names)
        arena_free(&answering->names->arena);
    free(answering->names);
}
