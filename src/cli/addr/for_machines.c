// An answer of `hotsym addr` as JSON or CSV.
#include "base/json.h"
#include "cli/addr/writer.h"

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
    if (answer_may_be_static(answer))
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

void write_json(struct writer *writer)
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
    write_number(writer, symbol, symbol ? answer_offset(answer) : 0);
    out_cstr(out, ", \"aliases\": [");
    for (size_t i = 1, count = symbol ? symbol_alias_count(symbol) : 0; i <= count; i++) {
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
void write_csv(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    const struct symbol *symbol = answer->place.symbol;
    struct frame frame = answer->place.frames.count ? answer->place.frames.at[0] : (struct frame){};
    struct out *out = writer->out;
    if (!answer->query->problem)
        out_address(out, answer->query->address);
    out_byte(out, ',');
    write_text(writer, symbol ? symbol_name(symbol) : STR(""));
    out_byte(out, ',');
    write_number(writer, symbol, symbol ? answer_offset(answer) : 0);
    out_byte(out, ',');
    if (frame.function.size)
        write_name(writer, frame.function);
    out_byte(out, ',');
    write_text(writer, frame.file);
    out_byte(out, ',');
    write_number(writer, frame.line, frame.line);
    out_cstr(out, answer_may_be_static(answer) ? ",true\n" : ",false\n");
}
