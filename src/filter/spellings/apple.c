// Apple's crash reports, as text and as .ips. Both list their images after the frames.
#include "base/json.h"
#include "filter/spellings/spellings.h"

enum { REPORT_BYTES = 8 << 20, MOST_IMAGES = 1 << 14 };

// 0x104a28000 - 0x104a2ffff +Demo arm64 (1.0) <0a1b2c3d-…> /Applications/Demo.app/Demo
static bool learn_image(struct log *log, struct str text)
{
    struct mapping mapping = {.origin = FROM_IMAGE};
    scan_blanks(&text);
    if (!scan_hex(&text, &mapping.start) || !str_strip_prefix(&text, " -") || !scan_blanks(&text) ||
        !scan_hex(&text, &mapping.end))
        return false;
    struct str name = scan_word(&text);
    scan_until(&text, '<');
    struct identity identity = identity_from_hex(IDENTITY_UUID, scan_until(&text, '>'));
    if (identity.size != 16)
        return false;
    str_strip_prefix(&name, "+");
    text = without_end_gap(str_trim(text));
    mapping.end++;
    mapping.binary = target_binary(&log->target, text.size ? text : name, &identity);
    target_map(&log->target, mapping);
    return true;
}

static bool read_image(struct cue *cue)
{
    return str_starts(cue->after, " -") && learn_image(cue->log, str_between(cue->token.at, str_end(cue_line(cue)))) &&
           cue_skip_line(cue);
}

const struct recogniser apple_image = {read_image, PREFIXED, BLANK, " "};

// What follows a heading later in the report: empty if there is none, or if it has been read. If it fails, as
// cue_look_ahead.
static bool find_list(struct cue *cue, const char *heading, struct str *list)
{
    struct log *log = cue->log;
    struct str text;
    *list = STR("");
    if (log_offset_of(log, cue->token.at) < log->memory.apple_images_until)
        return true;
    if (!cue_look_ahead(cue, REPORT_BYTES, &text))
        return false;
    *list = str_drop(text, str_find(text, heading));
    log->memory.apple_images_until = log_offset_of(log, list->at);
    log->memory.apple_images.count = 0;
    return true;
}

// If it fails, as cue_look_ahead.
static bool learn_later_images(struct cue *cue)
{
    struct str list, line;
    if (!find_list(cue, "Binary Images:", &list))
        return false;
    if (!scan_line(&list, &line))
        return true;
    for (struct str rest = list; scan_line(&rest, &line) && (!str_trim(line).size || str_contains(line, " - "));
         list = rest)
        learn_image(cue->log, str_drop(line, str_find(line, "0x")));
    cue->log->memory.apple_images_until = log_offset_of(cue->log, list.at);
    return true;
}

// Before the threads: `(0x18a2c4d8c 0x104a2d668 …)`.
static bool read_exception_frame(struct cue *cue)
{
    if (!(str_ends(cue->before, "(") || str_contains(cue->before, "(0x")) ||
        !str_contains(cue_previous_line(cue), "Last Exception Backtrace:"))
        return false;
    return !learn_later_images(cue) || cue_note(cue, cue->after.at, cue_mention(cue, nullptr, cue->value, true));
}

const struct recogniser apple_exception = {
    read_exception_frame, PREFIXED, "( ", " )", .origin = FROM_PROCESS, .caller = ROLE_CALLER,
};

// The name of an image may hold blanks, and a logger may put anything before the number.
static bool parse_number_and_image(struct str text, uint64_t *number, struct str *name)
{
    *name = STR("");
    text = without_end_gap(text);
    while (scan_gap(&text), text.size) {
        uint64_t value;
        if (parse_decimal(scan_word(&text), &value) && text.size) {
            *number = value;
            *name = str_trim(text);
        }
    }
    return name->size;
}

// 1   Demo    0x0000000104a2d668 0x104a28000 + 22120
// 2   Demo    0x0000000104a2c2bc -[Store save] + 60
static bool read_frame(struct cue *cue)
{
    struct str rest = cue->after, name;
    uint64_t number = 0, offset, base;
    if (cue->digits != 8 && cue->digits != 16)
        return false;
    size_t plus = str_find(rest, " + ");
    struct str symbol = str_trim(str_take(rest, plus));
    rest = str_drop(str_drop(rest, plus), strlen(" + "));
    if (!scan_decimal(&rest, &offset) || (rest.size && is_identifier(rest.at[0])) ||
        !parse_number_and_image(cue->before, &number, &name))
        return false;
    if (!learn_later_images(cue))
        return true;
    bool is_unnamed = (parse_hex(symbol, &base) && base + offset == cue->value) ||
                      (str_equal(symbol, name) && (cue->value - offset) % PAGE_BYTES == 0);
    struct mention mention = cue_mention(cue, nullptr, cue->value, number);
    const struct mapping *mapping = target_mapping_at(&cue->log->target, cue->value);
    if (is_unnamed) {
        bool is_listed = mapping && mapping->start == cue->value - offset && mapping->origin == FROM_IMAGE;
        mention.position = (struct position){
            is_listed ? mapping->binary : target_binary(&cue->log->target, name, nullptr), FROM_IMAGE, offset};
        mention.has_run_address = !is_listed;
        mention.run_address = cue->value;
    } else if (!without_end_gap(rest).size || note_length(rest)) { // an inlined call counts from its own start
        mention.function = (struct function_claim){symbol, offset};
    }
    mention.need = is_unnamed ? NEEDS_NAME : NEEDS_LINES;
    if (!str_starts(rest, " ("))
        cue_note(cue, rest.at, mention);
    return cue_skip_line(cue);
}

const struct recogniser apple_frame = {
    read_frame, PREFIXED, " \t", " ", .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_CALLER,
};

// The text from the value of a member on, in an object without objects inside it; or empty.
static struct str json_member(struct str object, const char *quoted_key)
{
    struct str rest = str_trim(str_drop(str_drop(object, str_find(object, quoted_key)), strlen(quoted_key)));
    return str_strip_prefix(&rest, ":") ? str_trim(rest) : STR("");
}

static struct str json_text_member(struct str object, const char *quoted_key)
{
    struct str rest = json_member(object, quoted_key);
    return str_strip_prefix(&rest, "\"") ? scan_until(&rest, '"') : STR("");
}

static void learn_json_images(struct log *log, struct str list)
{
    scan_until(&list, '[');
    for (list = str_trim(list); str_starts(list, "{") && log->memory.apple_images.count < MOST_IMAGES;) {
        struct str object = scan_until(&list, '}');
        struct identity identity = identity_from_hex(IDENTITY_UUID, json_text_member(object, "\"uuid\""));
        vec_push(&log->memory.apple_images,
                 target_binary(&log->target, json_text_member(object, "\"name\""), &identity));
        list = str_trim(list);
        if (!str_strip_prefix(&list, ","))
            break;
        list = str_trim(list);
    }
    log->memory.apple_images_until = log_offset_of(log, list.at);
}

// As the system writes them. An inlined call is one more frame, which is put first.
static void write_json_frames(struct out *out, const struct spot *spot, uint64_t offset, uint64_t index)
{
    for (size_t i = 0; i < spot->frame_count; i++) {
        const struct frame *frame = &spot->frames[i];
        out_cstr(out, ",\"symbol\":");
        json_string(out, frame->function);
        if (frame->file.size) {
            out_cstr(out, ",\"sourceFile\":");
            json_string(out, frame->file);
            out_printf(out, ",\"sourceLine\":%" PRIu32, frame->line);
        }
        if (i + 1 < spot->frame_count)
            out_printf(out, ",\"inline\":true,\"imageIndex\":%" PRIu64 "},{\"imageOffset\":%" PRIu64, index, offset);
    }
    out_printf(out, ",\"symbolLocation\":%" PRIu64, spot->offset);
}

static bool is_image_offset(const struct cue *cue)
{
    size_t at = (size_t)(cue->token.at - cue->log->text.at);
    return str_ends(str_take(cue->log->text, at), "\"imag") && str_starts(str_drop(cue->log->text, at), "eOffset\"");
}

// {"imageOffset":22120,"imageIndex":0}
static bool read_json_frame(struct cue *cue)
{
    enum { OBJECT_BYTES = 256 };
    struct log *log = cue->log;
    size_t at = (size_t)(cue->token.at - log->text.at), start = at - MIN(at, OBJECT_BYTES);
    struct str before = str_drop(str_take(log->text, at), start), list;
    if (!find_list(cue, "\"usedImages\"", &list))
        return true;
    if (list.size)
        learn_json_images(log, list);
    size_t open = str_find_last_byte(before, '{');
    struct str object = str_take(str_drop(str_drop(log->text, start), open), 2 * (size_t)OBJECT_BYTES);
    object = str_take(object, str_find_byte(object, '}'));
    struct str offset_text = json_member(object, "\"imageOffset\""), index_text = json_member(object, "\"imageIndex\"");
    uint64_t offset, index;
    if (str_contains(object, "\"symbol\"") || !scan_decimal(&offset_text, &offset) ||
        !scan_decimal(&index_text, &index))
        return true;
    struct binary *binary =
        index < log->memory.apple_images.count ? log->memory.apple_images.at[index] : &log->target.nowhere;
    bool is_caller = !str_ends(str_trim(str_take(before, open)), "[");
    const struct spot *spot = log_name(log, cue_mention(cue, binary, offset, is_caller));
    if (spot)
        write_json_frames(log_replace(log, str_take(offset_text, 0)), spot, offset, index);
    return true;
}

const struct recogniser apple_json_frame = {
    read_json_frame,   .mark = "eO",          .origin = FROM_IMAGE,
    .top = ROLE_EXACT, .caller = ROLE_CALLER, .glance = is_image_offset,
};
