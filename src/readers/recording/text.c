#include "readers/recording/text.h"

#include "base/scan.h"
#include "readers/recording/records.h"

enum { OFFSET_DIGITS = 8, CHECK_DIGITS = 4 };

// One dump in a log, which may hold several.
struct dump {
    vec_char bytes;
    size_t line; // its first; 0 if there is no dump
    bool is_plain;
    struct error *damage;
};

static void dump_deinit(struct dump *dump)
{
    vec_free(&dump->bytes);
    error_free(dump->damage);
    *dump = (struct dump){};
}

static bool scan_hex_byte(struct str *text, char *byte)
{
    if (text->size < 2 || !is_hex_digit(text->at[0]) || !is_hex_digit(text->at[1]))
        return false;
    *byte = (char)(hex_digit_values[(uint8_t)text->at[0]] << 4 | hex_digit_values[(uint8_t)text->at[1]]);
    *text = str_drop(*text, 2);
    return true;
}

static bool scan_plain_byte(struct str *line, char *byte)
{
    scan_blanks(line);
    return scan_hex_byte(line, byte);
}

static bool starts_plain_dump(struct str line)
{
    char byte;
    for (size_t i = 0; i < RECORDING_MAGIC.size; i++)
        if (!scan_plain_byte(&line, &byte) || byte != HOTSYM_MAGIC[i])
            return false;
    return true;
}

// Finds the tag and the offset, after any time stamp or prompt, and leaves `*line` at the data.
static bool scan_offset(struct str *line, uint64_t *offset)
{
    for (size_t at; (at = str_find(*line, HOTSYM_LINE_TAG)) != NOT_FOUND;) {
        *line = str_drop(*line, at + strlen(HOTSYM_LINE_TAG));
        if (str_starts(str_drop(*line, OFFSET_DIGITS), ":") && parse_hex(str_take(*line, OFFSET_DIGITS), offset)) {
            *line = str_drop(*line, OFFSET_DIGITS + 1);
            return true;
        }
    }
    return false;
}

bool recording_text_probe(struct str text)
{
    uint64_t offset;
    for (struct str line; scan_line(&text, &line);)
        if (starts_plain_dump(line) || scan_offset(&line, &offset))
            return true;
    return false;
}

// False, with nothing added, if the line fails its check.
static bool add_checked_line(struct dump *dump, struct str data, uint32_t offset)
{
    uint16_t check = 0;
    for (int shift = 24; shift >= 0; shift -= 8)
        check = hotsym_line_check(check, (uint8_t)(offset >> shift));
    for (char byte; scan_hex_byte(&data, &byte); vec_push(&dump->bytes, byte))
        check = hotsym_line_check(check, (uint8_t)byte);
    uint64_t stated;
    if (str_strip_prefix(&data, ":") && data.size >= CHECK_DIGITS && parse_hex(str_take(data, CHECK_DIGITS), &stated) &&
        stated == check)
        return true;
    dump->bytes.count = offset;
    return false;
}

static void add_plain_line(struct dump *dump, struct str line)
{
    size_t count = dump->bytes.count;
    for (char byte; scan_plain_byte(&line, &byte);)
        vec_push(&dump->bytes, byte);
    if (str_trim(line).size)
        dump->bytes.count = count; // it is other output
}

static bool is_whole(const struct dump *dump)
{
    struct hotsym_header header;
    struct error *error = recording_parse_header((struct str){dump->bytes.at, dump->bytes.count}, &header);
    bool has_header = !error;
    error_free(error);
    return has_header && dump->bytes.count >= header.size;
}

struct decoder {
    struct dump current, whole; // the last dump, and the last one before it that was whole
    size_t count;
};

static void decoder_deinit(struct decoder *decoder)
{
    dump_deinit(&decoder->current);
    dump_deinit(&decoder->whole);
}

static void begin_dump(struct decoder *decoder, size_t line, bool is_plain)
{
    if (is_whole(&decoder->current)) {
        dump_deinit(&decoder->whole);
        decoder->whole = decoder->current;
    } else {
        dump_deinit(&decoder->current);
    }
    decoder->current = (struct dump){.line = line, .is_plain = is_plain};
    decoder->count++;
}

static void decode_line(struct decoder *decoder, struct str line, size_t number, bool is_cut)
{
    struct dump *dump = &decoder->current;
    struct str data = line;
    uint64_t offset;
    if (!scan_offset(&data, &offset)) {
        if (starts_plain_dump(line))
            begin_dump(decoder, number, true);
        if (dump->is_plain)
            add_plain_line(dump, line);
        return;
    }
    if (!offset || !dump->line || (offset < dump->bytes.count && is_whole(dump)))
        begin_dump(decoder, number, false);
    if (dump->damage)
        return;
    if (offset != dump->bytes.count)
        dump->damage =
            error_new(ERROR_MALFORMED, "line %zu: the dump goes on at byte %" PRIu64 ", but byte %zu was due", number,
                      offset, dump->bytes.count);
    else if (!add_checked_line(dump, data, offset) && !is_cut)
        dump->damage = error_new(ERROR_MALFORMED, "line %zu: the data does not match its check", number);
}

static void decode_lines(struct decoder *decoder, struct str text)
{
    bool ends_in_line = !str_ends(text, "\n");
    size_t number = 0;
    for (struct str line; scan_line(&text, &line);) {
        number++;
        while (line.size) { // some terminals keep only the carriage returns
            struct str part = scan_until(&line, '\r');
            decode_line(decoder, part, number, ends_in_line && !text.size && !line.size);
        }
    }
}

// A checked dump that merely stops can be read up to there. Nothing shows where a plain one lost its bytes.
static struct error *take_damage(struct dump *dump)
{
    struct error *error = dump->damage;
    dump->damage = nullptr;
    if (!error && dump->is_plain)
        error = error_new(ERROR_MALFORMED, "line %zu: bytes are missing from the dump that starts here", dump->line);
    return error_hint(error, "the line lost or changed characters; call hotsym_dump again, perhaps at a lower speed");
}

struct error *recording_text_decode(struct str text, const char *name, struct messages *messages, vec_char *bytes)
{
    SCOPED(decoder_deinit) struct decoder decoder = {};
    decode_lines(&decoder, text);
    struct dump *dump = &decoder.current;
    if (!is_whole(dump) && decoder.whole.line) {
        messages_warn(messages, "%s: the dump at line %zu is damaged or cut short; took the one at line %zu", name,
                      dump->line, decoder.whole.line);
        dump = &decoder.whole;
    } else if (decoder.count > 1) {
        messages_note(messages, "%s holds %zu dumps; took the last, at line %zu", name, decoder.count, dump->line);
    }
    if (!is_whole(dump))
        TRY(take_damage(dump));
    *bytes = dump->bytes;
    dump->bytes = (vec_char){};
    return nullptr;
}
