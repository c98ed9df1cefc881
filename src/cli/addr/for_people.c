// An answer of `hotsym addr` as text.
#include "cli/addr/writer.h"

static void write_line(struct writer *writer, const struct frame *frame)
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

static void write_remarks(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    if (answer_may_be_static(answer))
        out_cstr(out, ", or an unlisted static after it");
    if (answer->place.symbol->unit && !vec_last(&answer->place.frames)->file.size) {
        out_cstr(out, answer_may_be_static(answer) ? ", in " : " in ");
        write_object(writer);
    }
    write_other_names(writer);
}

static void write_frames(struct writer *writer)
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
        if (is_outermost && answer->place.symbol && answer_offset(answer)) {
            out_byte(out, '+');
            out_address(out, answer_offset(answer));
        }
        write_line(writer, frame);
    }
}

void write_for_people(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    struct out *out = writer->out;
    if (answer->query->problem)
        write_text(writer, answer->query->text);
    else
        out_address(out, answer->query->address);
    out_cstr(out, "  ");
    write_frames(writer);
    out_style(out, STYLE_DIM);
    if (answer->place.symbol) {
        write_remarks(writer);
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
