// Naming an address, and writing its name into the log.
#include "filter/cue.h"

static void count_unnamed(struct log *log, const struct mention *mention, enum obstacle obstacle)
{
    if (log->strays && obstacle != OBSTACLE_OTHER_BUILD && mention->position.origin == FROM_PROCESS)
        numbering_add(log->strays, mention->position.address);
    if (mention->need == NEEDS_NAME || obstacle == OBSTACLE_OTHER_BUILD || obstacle == OBSTACLE_AMBIGUOUS)
        mention->position.binary->unnamed[obstacle]++;
}

// Says whether the source still stands.
static bool check_claims(struct log *log, const struct mention *mention, struct spot *spot)
{
    struct target *target = &log->target;
    const struct standing *standing = target_standing(target, spot->source);
    if (standing->is_confirmed)
        return true;
    if (mention->function.name.size)
        evidence_check_function(target, spot->source, spot->address, mention->function);
    if (mention->call && !spot->is_weighed) {
        spot->is_weighed = true;
        bool is_scouted = log_offset_of(log, log->line_start) < standing->scouted_until;
        if (!is_scouted && evidence_weigh_call(target, spot, mention->call) && !log->is_scout)
            evidence_judge_calls(target, spot->source);
    }
    return target_source(target, mention->position.binary);
}

const struct spot *log_name(struct log *log, struct mention mention)
{
    struct target *target = &log->target;
    struct position *position = &mention.position;
    enum obstacle obstacle = target_locate(target, position, role_step_back(mention.role));
    if (mention.has_run_address && (!obstacle || (obstacle == OBSTACLE_OTHER_BUILD && position->origin == FROM_LINK)))
        target_place(target, position->binary, mention.run_address, position->address);
    struct spot *spot =
        obstacle ? nullptr : spots_find(&log->spots, position->binary->source, position->address, mention.role);
    if (spot && !check_claims(log, &mention, spot))
        obstacle = OBSTACLE_OTHER_BUILD;
    else if (spot && !spot->symbol)
        obstacle = OBSTACLE_NO_SYMBOL;
    log->last_spot = obstacle == OBSTACLE_OTHER_BUILD ? nullptr : spot;
    if (!spot || obstacle) {
        count_unnamed(log, &mention, obstacle);
        return nullptr;
    }
    if ((mention.need == NEEDS_LINES && !spot_count_lines(spot)) ||
        (mention.need == NEEDS_EVERY_LINE && spot_count_lines(spot) < spot->frame_count))
        return nullptr;
    if (spot->symbol->flags & SYMBOL_MAY_HIDE && spot->offset)
        target_standing(target, spot->source)->uncertain++;
    return spot;
}

static inline uint64_t unprintable_bytes(const char *at)
{
    return bytes_between(eight_bytes(at), ' ', '~') ^ EIGHT_TIMES(0x80);
}

// Three words that may overlap cover most names, without a branch on their length.
static inline bool is_surely_printable(struct str text)
{
    if (text.size < 8)
        return false;
    size_t last = text.size - 8;
    uint64_t odd =
        unprintable_bytes(text.at) | unprintable_bytes(text.at + MIN(8, last)) | unprintable_bytes(text.at + last);
    for (size_t i = 16; i < last; i += 8)
        odd |= unprintable_bytes(text.at + i);
    return !odd;
}

static bool has_control_code(struct str text)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.at[i];
        if (byte < ' ' || byte == 0x7f || (i && text.at[i - 1] == '\xc2' && byte >> 5 == 4))
            return true;
    }
    return false;
}

void symbol_write(const struct symbol *symbol, struct out *out)
{
    if (!is_surely_printable(symbol_name(symbol)) && has_control_code(symbol_name(symbol)))
        out_safe(out, symbol_name(symbol));
    else
        out_str(out, symbol_name(symbol));
}

void frame_write_source(const struct frame *frame, bool with_column, struct out *out)
{
    out_str(out, frame->file);
    out_byte(out, ':');
    out_unsigned(out, frame->line);
    if (with_column && frame->column) {
        out_byte(out, ':');
        out_unsigned(out, frame->column);
    }
}

static void spot_write(const struct spot *spot, struct out *out)
{
    for (size_t i = 0; i < spot->frame_count; i++) {
        const struct frame *frame = &spot->frames[i];
        out_cstr(out, i ? ", inlined in " : "");
        out_str(out, frame->function);
        if (i + 1 == spot->frame_count) {
            out_byte(out, '+');
            out_address(out, spot->offset);
        }
        if (frame->file.size) {
            out_cstr(out, " at ");
            frame_write_source(frame, false, out);
        }
    }
}

// The length up to the bracket that closes the one that `text` starts with; 0 if none does on this line.
static size_t bracketed_length(struct str text)
{
    enum { MOST_NESTING = 16 };
    size_t depth = 0;
    for (size_t i = 0; i < text.size && text.at[i] != '\n' && depth < MOST_NESTING; i++) {
        depth += text.at[i] == '[';
        if (text.at[i] == ']' && !--depth)
            return i + 1;
    }
    return 0;
}

static void translate(struct out *out, const char *from, const char *to)
{
    for (char *byte = out->buffer + strlen(" ["); byte + 1 < out->buffer + out->size; byte++) {
        const char *found = strchr(from, *byte);
        if (found)
            *byte = to[found - from];
    }
}

// A note must end where a second run expects, and must not break the JSON string or folded stack that it lands in.
static struct str make_note(struct cue *cue, const struct spot *spot)
{
    struct out *note = &cue->log->scratch;
    note->size = 0;
    out_cstr(note, " [");
    spot_write(spot, note);
    if (spot->or_else) {
        out_cstr(note, ", or the return to ");
        spot_write(spot->or_else, note);
    }
    out_byte(note, ']');
    if (bracketed_length(str_drop(out_text(note), 1)) != note->size - 1)
        translate(note, "[]", "()");
    if (str_find_byte(cue->before, '"') != NOT_FOUND)
        translate(note, "\\\"", "/'");
    if (str_find_byte(out_text(note), ';') != NOT_FOUND)
        translate(note, ";", ",");
    return out_text(note);
}

size_t note_length(struct str text)
{
    if (!str_starts(text, " ["))
        return 0;
    struct str note = str_take(text, 1 + bracketed_length(str_take(str_drop(text, 1), LIMIT_CONTEXT_BYTES)));
    size_t plus = str_find(note, "+0x");
    struct str name = str_take(note, plus);
    bool names_module = !str_contains(name, " at ") && (path_is_library(name) || str_ends(name, ".exe"));
    return plus == NOT_FOUND || names_module ? 0 : note.size;
}

bool cue_note(struct cue *cue, const char *at, struct mention mention)
{
    bool has_lines = false;
    for (size_t length; (length = note_length(str_between(at, str_end(cue->log->text)))); at += length) {
        has_lines |= str_contains((struct str){at, length}, " at ");
        mention.need = NEEDS_LINES;
    }
    const struct spot *spot = log_name(cue->log, mention);
    if (spot && !has_lines) {
        struct str note = make_note(cue, spot);
        out_str(log_replace(cue->log, (struct str){at, 0}), note);
    }
    return cue_skip_to(cue, at);
}

bool cue_write_frames(struct cue *cue, struct str replaced, const struct spot *spot, frame_writer *write)
{
    struct log *log = cue->log;
    struct str line = cue_line(cue);
    if (!spot)
        return cue_skip_line(cue);
    struct out *out = log_replace(log, replaced);
    bool is_whole_line = line.at == log->line_start && str_end(line) == log->line_end;
    for (size_t i = is_whole_line ? 0 : spot->frame_count - 1; i < spot->frame_count; i++) {
        write(cue, spot, &spot->frames[i], out);
        if (i + 1 < spot->frame_count) {
            out_str(out, str_between(replaced.at + replaced.size, str_end(line)));
            out_cstr(out, cue_line_end(cue));
            out_str(out, str_between(line.at, replaced.at));
        }
    }
    return cue_skip_line(cue);
}
