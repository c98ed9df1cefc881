// Numbered frames that give only a run-time address: gdb's, Rust's, and those of many crash handlers. And Go's, which
// need nothing.
#include "filter/spellings/spellings.h"

static void write_gdb_name(const struct cue *cue, const struct spot *, const struct frame *frame, struct out *out)
{
    struct str rest = str_drop(cue->after, str_find(cue->after, "??") + 2);
    out_str(out, frame->function);
    out_str(out, str_take(rest, str_find_byte(rest, ')') + 1));
    if (frame->file.size) {
        out_cstr(out, " at ");
        frame_write_source(frame, false, out);
    }
}

// gdb turns address randomisation off, so a position-independent program is always here.
static void place_as_under_gdb(struct target *target, uint64_t address)
{
    static const uint64_t bases[] = {0x555555554000, 0xaaaaaaaa0000, 0x56555000};
    struct source *program = nullptr;
    vec_each (entry, &target->catalog->sources) {
        const struct module *module = (*entry)->module;
        if (!(*entry)->is_given || !module_section_named(module, ".interp") || path_is_library(module->name))
            continue;
        if (program)
            return;
        program = *entry;
    }
    for (size_t i = 0; program && program->base_kind != BASE_GIVEN && i < COUNT_OF(bases); i++)
        if (!program->module->base && module_holds_code(program->module, address - bases[i]))
            target_place(target, target_standing(target, program)->itself, bases[i], 0);
}

// `rest` follows " in ".
static bool read_gdb_frame(struct cue *cue, struct str rest, bool is_caller)
{
    struct target *target = &cue->log->target;
    struct str line_end = without_end_gap(rest);
    size_t from = str_find_last(rest, ") from "), close = str_find_byte(rest, ')');
    bool is_unnamed = str_starts(rest, "??") && close != NOT_FOUND;
    if (!is_unnamed && (from != NOT_FOUND || !str_ends(line_end, "()")))
        return cue_skip_line(cue);
    if (!target_binary_at(target, cue->value - is_caller)) {
        if (from == NOT_FOUND)
            place_as_under_gdb(target, cue->value);
        if (is_unnamed && !target_binary_at(target, cue->value) && !cue_seek_load_address(cue, cue->value))
            return true;
    }
    struct str path = str_drop(str_drop(line_end, from), strlen(") from "));
    scan_gap(&path);
    str_strip_prefix(&path, "target:");
    struct binary *binary =
        path.size && !target_binary_at(target, cue->value) ? target_binary(target, path, nullptr) : nullptr;
    struct mention mention = cue_mention(cue, binary, cue->value, is_caller);
    if (is_unnamed)
        return cue_write_frames(cue, str_take(rest, close + 1), log_name(cue->log, mention), write_gdb_name);
    mention.need = NEEDS_EVERY_LINE;
    return cue_note(cue, str_end(line_end), mention);
}

// Where the program stopped, gdb prints a frame without its number.
static bool is_gdb_stop(struct str rest)
{
    rest = without_end_gap(rest);
    return str_starts(rest, "??") || str_contains(rest, " ()") || str_contains(rest, ") at ") ||
           str_contains(rest, ") from ");
}

static bool read_numbered_frame(struct cue *cue)
{
    struct str rest = cue->after;
    uint64_t number = 0;
    bool is_numbered = ends_with_frame_number(cue->before, &number);
    bool has_in = scan_gap(&rest) && str_strip_prefix(&rest, "in") && scan_gap(&rest);
    if (!is_numbered && !(has_in && is_gdb_stop(rest)))
        return false;
    if (is_numbered && sanitizer_read_frame(cue, number))
        return true;
    bool is_caller = number && !str_contains(cue_previous_line(cue), "<signal handler called>");
    if (has_in)
        return read_gdb_frame(cue, rest, is_caller);
    if (str_contains(cue->after, "+0x") && !note_length(cue->after))
        return true; // its module comes next
    if (!target_binary_at(&cue->log->target, cue->value - is_caller) && !cue_seek_load_address(cue, cue->value))
        return true;
    struct mention mention = cue_mention(cue, nullptr, cue->value, is_caller);
    mention.role = is_caller ? mention.role : ROLE_UNSURE;
    mention.need = without_end_gap(rest).size && !str_contains(rest, "unknown") ? MAY_BE_DATA : NEEDS_NAME;
    return cue_note(cue, cue->after.at, mention);
}

const struct recogniser numbered_frame = {
    read_numbered_frame, PREFIXED, BLANK, BLANK, .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_RETURN,
};

#define RUST_NO_NAME "<unknown>"

// The place goes on a line of its own, as Rust has it.
static void write_rust_name(const struct cue *cue, const struct spot *, const struct frame *frame, struct out *out)
{
    enum { INDENT = 31 };
    out_str(out, frame->function);
    if (frame->file.size) {
        out_cstr(out, cue_line_end(cue));
        out_repeat(out, ' ', INDENT);
        out_cstr(out, "at ");
        frame_write_source(frame, true, out);
    }
}

// `  15:     0x55e0a4c13ada - <unknown>`
static bool read_rust_frame(struct cue *cue)
{
    struct str before = without_end_gap(cue->before), rest = cue->after;
    if (!str_strip_prefix(&rest, " - ") || !str_strip_suffix(&before, ":") || !last_run(before, is_digit).size ||
        str_starts(rest, "0x"))
        return false;
    if (!str_starts(rest, RUST_NO_NAME) || !cue->value)
        return cue_skip_line(cue);
    if (!target_binary_at(&cue->log->target, cue->value - 1) && !cue_seek_load_address(cue, cue->value))
        return true;
    const struct spot *spot = log_name(cue->log, cue_mention(cue, nullptr, cue->value, true));
    return cue_write_frames(cue, str_take(rest, strlen(RUST_NO_NAME)), spot, write_rust_name);
}

const struct recogniser rust_frame = {read_rust_frame,      PREFIXED, " ", " ", .origin = FROM_PROCESS,
                                      .caller = ROLE_RETURN};

// `demo/main.go:4 +0x15 fp=0xc000046f48 sp=0xc000046f28 pc=0x47a7b5` and `[signal SIGSEGV: … code=0x1 … pc=0x47a780]`
static bool read_go_line(struct cue *cue)
{
    struct str before = cue->before;
    if (str_strip_suffix(&before, " code="))
        return str_contains(before, "[signal ") && cue_skip_line(cue);
    if (!str_strip_suffix(&before, " +") && !str_strip_suffix(&before, " fp="))
        return false;
    before.size -= last_run(before, is_digit).size;
    return (str_ends(before, ".go:") || str_ends(before, ".s:")) && cue_skip_line(cue);
}

const struct recogniser go_panic = {read_go_line, PREFIXED, "+=", BLANK};
