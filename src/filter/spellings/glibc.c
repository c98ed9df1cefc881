// backtrace_symbols: `./app(+0x119e) [0x55e0a4c0119e]`, `./app(main+0xd)[0x55e0a4c011e0]`, `./app[0x40115f]`.
#include "filter/spellings/spellings.h"

enum { LEAST_DIGITS = 4 };

struct glibc_line {
    struct str path, name;
    bool has_parentheses, has_offset;
    uint64_t offset;
};

static bool is_path_byte(char byte)
{
    return !is_space(byte) && !strchr("\33\"'", byte);
}

// A path may hold blanks only if it starts the line, for anything else may be a logger's prefix.
static struct str last_path(struct str text)
{
    size_t escape = str_find_last_byte(text, '\33');
    text = str_drop(text, escape == NOT_FOUND ? 0 : escape + color_length(str_drop(text, escape)));
    bool is_whole = (str_starts(text, "/") || str_starts(text, "./")) && !str_contains(text, ": ");
    return is_whole && !str_ends(text, " ") ? text : last_run(text, is_path_byte);
}

static struct glibc_line parse_line(struct str text)
{
    struct glibc_line line = {};
    struct str rest = text;
    str_strip_suffix(&rest, " ");
    size_t open = str_find_last_byte(rest, '(');
    line.has_parentheses = open != NOT_FOUND && str_strip_suffix(&rest, ")");
    line.path = last_path(line.has_parentheses ? str_take(rest, open) : text);
    if (line.has_parentheses) {
        struct str inside = str_drop(rest, open + 1);
        line.name = scan_until(&inside, '+');
        line.has_offset = parse_hex(inside, &line.offset);
    }
    return line;
}

// The name is that of the nearest exported symbol, which after a call that never returns is the next function.
static void rebuild_address(struct cue *cue, const struct glibc_line *line, struct mention *mention)
{
    struct target *target = &cue->log->target;
    const struct source *source = target_source(target, mention->position.binary);
    const struct symbol *first = source ? target_next_named(target, source, line->name, nullptr) : nullptr;
    for (const struct symbol *symbol = first; symbol; symbol = target_next_named(target, source, line->name, symbol)) {
        uint64_t link = symbol->address + line->offset;
        link += source->module->machine == MACHINE_ARM && (cue->value - link) % 2; // its symbol has the Thumb bit
        if ((cue->value - link) % PAGE_BYTES == 0) {
            mention->position = (struct position){mention->position.binary, FROM_LINK, link};
            mention->has_run_address = true;
            return;
        }
    }
    if (first && mention->position.binary->binding != GUESSED)
        evidence_refute(target, source, "its %.*s cannot lie at 0x%" PRIx64, STR_ARG(line->name),
                        cue->value - line->offset);
}

static struct str name_of(const struct spot *spot)
{
    return spot && spot->symbol ? symbol_name(spot->symbol) : STR("");
}

static bool is_trampoline(const struct spot *spot)
{
    return str_starts(name_of(spot), "__restore") || str_ends(name_of(spot), "sa_restorer") ||
           str_ends(name_of(spot), "sigreturn");
}

// A signal handler's backtrace holds the instruction that was interrupted. It comes after the trampoline, or the
// handler has put it among the first frames.
static enum call_claim claim_of_frame(const struct log *log)
{
    enum { FRAMES_OF_HANDLER = 2 };
    const struct spot *callee = log->last_spot;
    return log->memory.glibc_depth < FRAMES_OF_HANDLER || !callee ? CALL_LIKELY : evidence_claim_after(callee);
}

static struct mention mention_of_frame(struct cue *cue, const struct glibc_line *line, struct binary *binary)
{
    struct log *log = cue->log;
    bool is_caller = !log->memory.glibc_depth || !is_trampoline(log->last_spot);
    struct mention mention = cue_mention(cue, binary, cue->value, is_caller);
    mention.run_address = cue->value;
    mention.call = binary && is_caller ? claim_of_frame(log) : CALL_UNCLAIMED;
    if (binary && line->has_offset && line->name.size) {
        rebuild_address(cue, line, &mention);
    } else if (binary && line->has_offset) {
        mention.position = (struct position){binary, FROM_LINK, line->offset};
        mention.has_run_address = (cue->value - line->offset) % PAGE_BYTES == 0;
    }
    return mention;
}

static bool starts_backtrace(const struct cue *cue)
{
    struct str previous = name_of(cue->log->last_spot);
    return !str_contains(cue_previous_line(cue), "[0x") || str_is(previous, "_start") || str_ends(previous, "clone") ||
           str_ends(previous, "clone3");
}

static bool read_frame(struct cue *cue)
{
    struct log *log = cue->log;
    struct str before = cue->before, after = str_drop(cue->after, 1);
    if (str_ends(without_end_colors(before), "+")) // the address in brackets comes next
        return str_starts(cue->after, ")[0x") || str_starts(cue->after, ") [0x");
    if (!str_strip_suffix(&before, "[") || !str_starts(cue->after, "]") || cue->digits < LEAST_DIGITS)
        return false;
    struct glibc_line line = parse_line(before);
    bool has_module = line.path.size && (line.has_parentheses ? line.has_offset || !line.name.size
                                                              : str_find_byte(line.path, '/') != NOT_FOUND);
    if (!has_module && without_end_gap(after).size && !note_length(after))
        return false;
    struct binary *binary = has_module ? target_program_or_library(&log->target, line.path, nullptr) : nullptr;
    if (!cue_check_build(cue, binary))
        return true;
    if (starts_backtrace(cue))
        log->memory.glibc_depth = 0;
    struct mention mention = mention_of_frame(cue, &line, binary);
    if (!has_module && without_end_gap(before).size) {
        mention.need = MAY_BE_DATA;
        mention.role = line.path.size ? ROLE_UNSURE : mention.role;
    }
    log->memory.glibc_depth++;
    return cue_note(cue, after.at, mention);
}

// The first frame is a return address too. Only the one that a signal interrupted is exact.
const struct recogniser glibc_frame = {
    read_frame, PREFIXED, "+[", ")]", .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_RETURN,
};
