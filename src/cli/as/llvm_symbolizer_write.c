// The answers of llvm-symbolizer, in its three styles.
#include "cli/as/llvm_symbolizer.h"

#include "analysis/source.h"
#include "base/json.h"
#include "base/scan.h"

#include <stdio.h>

struct answer {
    const struct symbolizer *symbolizer;
    const struct llvm_settings *settings;
    const struct question *question;
    struct answerer *answerer;
    struct out *out;
};

static size_t frame_count(const struct answer *answer)
{
    size_t count = answer->answerer->place.frames.count;
    return answer->settings->inlines && count ? count : 1;
}

// The real function goes by its symbol, which tells a clone such as parse.cold from its original.
static struct str outer_name(const struct answer *answer)
{
    const struct place *place = &answer->answerer->place;
    const struct module *module = answer->question->source->module;
    struct str name = vec_last(&place->frames)->function;
    if (!place->symbol || place->symbol->flags & SYMBOL_SIZE_INFERRED || strcmp(module->format, "elf") != 0)
        return name;
    return symbol_name(place_lines_symbol(place));
}

static struct str shown_path(const struct answer *answer, struct str path)
{
    struct str folder = answer->answerer->place.build_folder, rest = str_drop(path, folder.size);
    if (answer->settings->relative_paths && folder.size && str_equal(str_take(path, folder.size), folder) &&
        str_strip_prefix(&rest, "/"))
        path = rest;
    return symbolizer_path(answer->symbolizer, path);
}

// With its name and paths as they are to be shown.
static struct frame frame_at(const struct answer *answer, size_t index)
{
    const struct place *place = &answer->answerer->place;
    if (!place->frames.count)
        return (struct frame){};
    struct frame frame = place->frames.at[index];
    if (answer->settings->functions == FUNCTIONS_NONE)
        frame.function = STR("");
    else if (answer->settings->functions == FUNCTIONS_SHORT)
        frame.function =
            demangle(&answer->answerer->arena, frame.function, answer->question->source->module->naming, NAME_SHORT);
    else
        frame.function =
            symbolizer_name(answer->symbolizer, answer->question,
                            index + 1 == frame_count(answer) ? outer_name(answer) : frame.function, answer->answerer);
    frame.file = shown_path(answer, frame.file);
    frame.function_file = shown_path(answer, frame.function_file);
    return frame;
}

static void write_number(struct out *out, const char *before, uint64_t number)
{
    out_cstr(out, before);
    out_unsigned(out, number);
}

// The symbol of a frame that is a real function; or null.
static const struct symbol *frame_symbol(const struct answer *answer, size_t index)
{
    return index + 1 == frame_count(answer) ? answer->answerer->place.symbol : nullptr;
}

static void write_context(const struct answer *answer, const struct frame *frame)
{
    uint64_t count = answer->settings->context_lines, first = frame->line - MIN(count / 2, frame->line - UINT64_C(1));
    SCOPED(source_text_close) struct source_text text = {};
    if (!frame->line || !source_text_open(&(struct source_map){}, frame->file, &text))
        return;
    uint64_t last = MIN(range_end(first, count - 1), text.lines.count);
    int width = snprintf(nullptr, 0, "%" PRIu64, last);
    for (uint64_t number = first; number <= last; number++) {
        out_printf(answer->out, "%*" PRIu64 " %c: ", width, number, number == frame->line ? '>' : ' ');
        for (struct str rest = text.lines.at[number - 1]; rest.size;) {
            out_safe(answer->out, scan_until(&rest, '\t'));
            out_cstr(answer->out, rest.size ? "\t" : "");
        }
        out_byte(answer->out, '\n');
    }
}

static void write_verbose(const struct frame *frame, const struct symbol *symbol, struct out *out)
{
    out_cstr(out, "  Filename: ");
    symbolizer_write(out, frame->file);
    if (frame->function_line) {
        out_cstr(out, "\n  Function start filename: ");
        symbolizer_write(out, frame->function_file);
        write_number(out, "\n  Function start line: ", frame->function_line);
    }
    if (symbol) {
        out_cstr(out, "\n  Function start address: ");
        out_address(out, symbol->address);
    }
    write_number(out, "\n  Line: ", frame->line);
    write_number(out, "\n  Column: ", frame->column);
    if (frame->discriminator)
        write_number(out, "\n  Discriminator: ", frame->discriminator);
}

static void write_frame(const struct answer *answer, size_t index)
{
    const struct llvm_settings *settings = answer->settings;
    struct out *out = answer->out;
    struct frame frame = frame_at(answer, index);
    if (index && settings->pretty)
        out_cstr(out, " (inlined by) ");
    if (settings->functions != FUNCTIONS_NONE) {
        symbolizer_write(out, frame.function);
        out_cstr(out, settings->pretty ? " at " : "\n");
    }
    if (settings->verbose) {
        write_verbose(&frame, frame_symbol(answer, index), out);
    } else {
        symbolizer_write(out, frame.file);
        write_number(out, ":", frame.line);
        if (settings->style == OUTPUT_LLVM) {
            write_number(out, ":", frame.column);
        } else if (frame.discriminator) {
            write_number(out, " (discriminator ", frame.discriminator);
            out_byte(out, ')');
        }
    }
    out_byte(out, '\n');
    if (settings->context_lines && frame.line)
        write_context(answer, &answer->answerer->place.frames.at[index]);
}

struct datum {
    struct str name;
    uint64_t start, size;
};

static struct datum datum_of(const struct answer *answer)
{
    const struct symbol *symbol = answer->answerer->place.symbol;
    const struct question *question = answer->question;
    if (!symbol)
        return (struct datum){};
    return (struct datum){symbolizer_name(answer->symbolizer, question, symbol_name(symbol), answer->answerer),
                          symbol->address + question->source->bias + answer->settings->adjustment, symbol->size};
}

static void write_definition(const struct answer *answer)
{
    const struct symbol *symbol = answer->answerer->place.symbol;
    struct frame frame = symbol ? module_data_definition(answer->question->source->module, symbol) : (struct frame){};
    if (frame.line) {
        symbolizer_write(answer->out, shown_path(answer, frame.file));
        write_number(answer->out, ":", frame.line);
    }
    out_cstr(answer->out, frame.line ? "\n" : "??:?\n");
}

static void write_text(const struct answer *answer)
{
    struct out *out = answer->out;
    if (answer->settings->addresses && !answer->question->symbol.size) {
        out_address(out, answer->question->address);
        out_cstr(out, answer->settings->pretty ? ": " : "\n");
    }
    if (answer->question->kind == ASKS_CODE) {
        for (size_t i = 0; i < frame_count(answer); i++)
            write_frame(answer, i);
    } else if (answer->question->kind == ASKS_DATA) {
        struct datum datum = datum_of(answer);
        symbolizer_write(out, datum.name);
        write_number(out, "\n", datum.start);
        write_number(out, " ", datum.size);
        out_byte(out, '\n');
        write_definition(answer);
    } else {
        out_cstr(out, "??\n");
    }
    if (answer->settings->style == OUTPUT_LLVM)
        out_byte(out, '\n');
}

static void write_string(struct out *out, const char *before, struct str text)
{
    out_cstr(out, before);
    json_string(out, text);
}

static void write_json_frames(const struct answer *answer)
{
    struct out *out = answer->out;
    for (size_t i = 0; i < frame_count(answer); i++) {
        struct frame frame = frame_at(answer, i);
        write_number(out, i ? ",{\"Column\":" : "{\"Column\":", frame.column);
        write_number(out, ",\"Discriminator\":", frame.discriminator);
        write_string(out, ",\"FileName\":", frame.file);
        write_string(out, ",\"FunctionName\":", frame.function);
        write_number(out, ",\"Line\":", frame.line);
        out_cstr(out, ",\"StartAddress\":\"");
        if (frame_symbol(answer, i))
            out_address(out, frame_symbol(answer, i)->address);
        write_string(out, "\",\"StartFileName\":", frame.function_file);
        write_number(out, ",\"StartLine\":", frame.function_line);
        out_byte(out, '}');
    }
}

static void write_json(const struct answer *answer)
{
    const struct question *question = answer->question;
    struct out *out = answer->out;
    if (question->symbol.size) {
        write_string(out, "{\"SymName\":", question->symbol);
    } else {
        out_cstr(out, "{\"Address\":\"");
        out_address(out, question->address);
        out_byte(out, '"');
    }
    if (question->problem) {
        write_string(out, ",\"Error\":{\"Message\":", str_of(question->problem));
        out_byte(out, '}');
    } else if (question->kind == ASKS_DATA) {
        struct datum datum = datum_of(answer);
        write_string(out, ",\"Data\":{\"Name\":", datum.name);
        out_printf(out, ",\"Size\":\"0x%" PRIx64 "\",\"Start\":\"0x%" PRIx64 "\"}", datum.size, datum.start);
    } else if (question->kind == ASKS_FRAME) {
        out_cstr(out, ",\"Frame\":[]");
    }
    write_string(out, ",\"ModuleName\":", question->module);
    if (!question->problem && question->kind == ASKS_CODE) {
        out_cstr(out, question->symbol.size ? ",\"Loc\":[" : ",\"Symbol\":[");
        write_json_frames(answer);
        out_byte(out, ']');
    }
    out_cstr(out, answer->symbolizer->separator ? "}" : "}\n");
}

void llvm_write_answer(const struct symbolizer *symbolizer, const struct question *question, struct answerer *answerer)
{
    const struct answer answer = {symbolizer, symbolizer->settings, question, answerer, &answerer->out};
    if (answer.settings->style == OUTPUT_JSON)
        write_json(&answer);
    else
        write_text(&answer);
}
