// The reports of ASan, UBSan, MSan, LSan and TSan. A name goes where the sanitizer's own symbolizer puts it:
//     #1 0x55e0a4c012e5 in load crash.c:14:9 (bin/app+0x12e5) (BuildId: 0a1b2c3d)
//     #1 load crash.c:14:9 (app+0x12e5)
#include "filter/spellings/spellings.h"

#define NO_NAME "<null> <null>"

// Reads the "(path+0x1a2b)" that ends `text`, and removes it.
static bool strip_module_offset(struct str *text, struct str *path, uint64_t *offset)
{
    struct str rest = *text;
    if (!str_strip_suffix(&rest, ")"))
        return false;
    struct str digits = last_run(rest, is_hex_digit);
    rest.size -= digits.size;
    if (!str_strip_suffix(&rest, "+0x") || !parse_hex(digits, offset))
        return false;
    for (size_t i = rest.size, depth = 1; i--;) {
        depth += rest.at[i] == ')';
        if (rest.at[i] == '(' && !--depth) {
            *path = str_drop(rest, i + 1);
            *text = str_take(rest, i);
            return path->size;
        }
    }
    return false;
}

// macOS puts the processor after the name.
static struct str without_processor(struct str path)
{
    static const char *const suffixes[] = {":arm64", ":arm64e", ":x86_64", ":x86_64h", ":i386", ":armv7"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        str_strip_suffix(&path, suffixes[i]);
    return path;
}

struct module_frame {
    struct str head; // the line before the parenthesis
    struct binary *binary;
    uint64_t offset;
    const char *end;
};

// `text` is the line up to the parenthesis that closes the module.
static bool parse_frame(struct cue *cue, struct str text, struct module_frame *frame)
{
    struct str path, rest = str_drop(cue_line(cue), text.size);
    struct identity identity = {};
    frame->head = text;
    if (!strip_module_offset(&frame->head, &path, &frame->offset))
        return false;
    scan_build_id(&rest, &identity);
    frame->binary = target_program_or_library(&cue->log->target, without_processor(path), &identity);
    frame->end = rest.at;
    return true;
}

static void write_name(const struct cue *cue, const struct spot *spot, const struct frame *frame, struct out *out)
{
    (void)cue, (void)spot;
    out_str(out, frame->function);
    out_byte(out, ' ');
    if (frame->file.size)
        frame_write_source(frame, true, out);
    else
        out_cstr(out, "<null>");
}

static void write_in_name(const struct cue *cue, const struct spot *spot, const struct frame *frame, struct out *out)
{
    (void)cue, (void)spot;
    out_cstr(out, " in ");
    out_str(out, frame->function);
    out_byte(out, ' ');
    if (frame->file.size) {
        frame_write_source(frame, true, out);
        out_byte(out, ' ');
    }
}

static bool ends_with_source_line(struct str text)
{
    text = without_end_gap(text);
    struct str digits = last_run(text, is_digit);
    return digits.size && str_ends(str_take(text, text.size - digits.size), ":");
}

// A frame that has its name may still lack its line.
static bool add_line(struct cue *cue, const struct module_frame *frame, struct mention mention)
{
    mention.need = NEEDS_EVERY_LINE;
    if (!ends_with_source_line(frame->head))
        cue_note(cue, frame->end, mention);
    else if (mention.has_run_address && frame->binary->binding != UNBOUND)
        log_name(cue->log, mention);
    return cue_skip_line(cue);
}

// The top frame is no return address, and so no trampoline either.
static enum call_claim claim_of_frame(const struct log *log, uint64_t number)
{
    if (!number)
        return CALL_UNCLAIMED;
    return number > 1 && log->last_spot ? evidence_claim_after(log->last_spot) : CALL_CERTAIN;
}

bool sanitizer_read_frame(struct cue *cue, uint64_t number)
{
    struct str line = cue_line(cue);
    struct module_frame frame;
    size_t plus = str_find(cue->after, "+0x");
    struct str rest = str_drop(cue->after, plus);
    uint64_t offset;
    if (!str_strip_prefix(&rest, "+") || !scan_hex(&rest, &offset) || !str_strip_prefix(&rest, ")") ||
        !parse_frame(cue, str_take(line, line.size - rest.size), &frame) || str_end(frame.head) <= cue->after.at)
        return false;
    struct str between = str_between(cue->after.at, str_end(frame.head));
    if (!ends_with_source_line(frame.head) && !cue_check_build(cue, frame.binary))
        return true;
    // Other programs borrow the layout for plain return addresses, but not its two spaces.
    bool is_bare = !str_trim(between).size, is_borrowed = is_bare && between.size == 1;
    struct mention mention = {{frame.binary, FROM_LINK, frame.offset},
                              is_borrowed ? ROLE_UNSURE : ROLE_ADJUSTED,
                              .has_run_address = (cue->value - frame.offset) % PAGE_BYTES == 0,
                              .run_address = cue->value,
                              .call = is_borrowed ? CALL_UNCLAIMED : claim_of_frame(cue->log, number)};
    if (!is_bare)
        return add_line(cue, &frame, mention);
    mention.role = is_borrowed && number > 0 ? ROLE_CALLER : mention.role;
    return cue_write_frames(cue, between, log_name(cue->log, mention), write_in_name);
}

// TSan's frames, and the place in a SUMMARY line.
static bool read_module_frame(struct cue *cue)
{
    struct module_frame frame;
    struct str line = cue_line(cue);
    if (!parse_frame(cue, str_take(line, line.size - cue->after.size + 1), &frame))
        return false;
    struct mention mention = cue_mention(cue, frame.binary, frame.offset, true);
    struct str head = without_end_gap(frame.head);
    size_t hash = str_find_byte(head, '#');
    uint64_t number;
    if (str_strip_suffix(&head, NO_NAME) && ends_with_frame_number(head, &number)) {
        mention.call = number > 0 ? CALL_CERTAIN : CALL_UNCLAIMED;
        frame.binary->lacks_folder = str_find_byte(frame.binary->wanted.path, '/') == NOT_FOUND;
        if (!cue_check_build(cue, frame.binary))
            return true;
        struct str replaced = {str_end(head), strlen(NO_NAME)};
        return cue_write_frames(cue, replaced, log_name(cue->log, mention), write_name);
    }
    if ((hash != NOT_FOUND && hash + 1 < head.size && is_digit(head.at[hash + 1])) ||
        str_starts(str_between(frame.end, str_end(line)), " in "))
        return add_line(cue, &frame, mention);
    if (str_contains(head, "Location is global")) {
        mention.role = ROLE_DATA;
        mention.need = str_contains(head, "'<null>'") ? MAY_BE_DATA : NEEDS_LINES;
    } else if (!str_contains(head, "SUMMARY: ")) {
        return false;
    }
    return cue_note(cue, frame.end, mention);
}

const struct recogniser module_frame = {
    read_module_frame, PREFIXED, "+", ")", .origin = FROM_LINK, .caller = ROLE_ADJUSTED, .replaces = NO_NAME,
};

// "ERROR: AddressSanitizer: SEGV on unknown address 0x0 (pc 0x… bp 0x… sp 0x…)" comes before the frames that say
// which process it is about, and the first of those repeats it.
static bool read_heading(struct cue *cue)
{
    bool is_heading =
        (str_ends(cue->before, "address ") || str_ends(cue->before, "pc ")) && str_contains(cue->before, "Sanitizer: ");
    return is_heading && cue_skip_line(cue);
}

const struct recogniser sanitizer_heading = {read_heading, PREFIXED, " "};
