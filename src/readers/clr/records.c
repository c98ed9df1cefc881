#include "readers/clr/records.h"

#include "base/scan.h"
#include "readers/clr/header.h"

// Fields are alike from line to line. Branches that predict their lengths beat scan_word, which computes them.
static ALWAYS_INLINE const char *past_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static ALWAYS_INLINE void skip_field(struct str *text)
{
    const char *end = text->at + text->size, *at = past_blanks(text->at, end);
    while (end - at >= 8 && !bytes_between(eight_bytes(at), 0, ' '))
        at += 8;
    while (at < end && (uint8_t)*at > ' ')
        at++;
    *text = str_between(at, end);
}

// Decimal or 0x, perhaps negative.
static ALWAYS_INLINE bool scan_number(struct str *text, uint64_t *value)
{
    const char *end = text->at + text->size;
    struct str rest = str_between(past_blanks(text->at, end), end);
    bool is_negative = str_strip_prefix(&rest, "-");
    bool is_hex = rest.size > 2 && (str_strip_prefix(&rest, "0x") || str_strip_prefix(&rest, "0X"));
    if (!(is_hex ? scan_hex_digits(&rest, value) : scan_decimal(&rest, value)) || (rest.size && !is_space(rest.at[0])))
        return false;
    *value = is_negative ? -*value : *value;
    *text = rest;
    return true;
}

struct error *clr_record_lacks(const char *what)
{
    return error_new(ERROR_MALFORMED, "the record lacks its %s", what);
}

static ALWAYS_INLINE struct error *add_record(struct clr_piece *piece, enum clr_record_kind kind, uint64_t id,
                                              struct str text, size_t number_count)
{
    vec_push(&piece->records, (struct clr_record){id, text.at - piece->text.at, kind, number_count});
    return nullptr;
}

// A thread or an object's address comes before the stack, and says nothing about cost.
static ALWAYS_INLINE struct error *read_use(struct clr_piece *piece, struct str fields, int skipped,
                                            enum clr_record_kind kind)
{
    struct str rest = fields;
    uint64_t stack;
    while (skipped--)
        skip_field(&rest);
    return scan_number(&rest, &stack) ? add_record(piece, kind, stack, fields, 0) : clr_record_lacks("stack");
}

static struct error *read_function(struct clr_piece *piece, struct str fields)
{
    uint64_t id, address;
    if (!scan_number(&fields, &id) || !scan_blanks(&fields) || !fields.size)
        return clr_record_lacks("id or name");
    struct str rest = fields;
    if (!(str_strip_prefix(&rest, CLR_ADDRESS_MARK) || str_strip_prefix(&rest, "FUNCTION_EIP ")) ||
        !scan_hex(&rest, &address))
        return add_record(piece, CLR_NAMED_FUNCTION, id, fields, 0);
    vec_push(&piece->numbers, address);
    return add_record(piece, CLR_RAW_FUNCTION, id, fields, 1);
}

static struct error *read_type(struct clr_piece *piece, struct str fields)
{
    uint64_t id, is_finalizable;
    if (!scan_number(&fields, &id))
        return clr_record_lacks("id");
    scan_number(&fields, &is_finalizable);
    return add_record(piece, CLR_TYPE, id, fields, 0);
}

static struct error *read_stack(struct clr_piece *piece, struct str fields, enum clr_record_kind kind)
{
    struct str rest = fields;
    uint64_t id, number;
    if (!scan_number(&rest, &id))
        return clr_record_lacks("id");
    size_t first = piece->numbers.count;
    while (scan_number(&rest, &number))
        vec_push(&piece->numbers, number);
    if (str_trim(rest).size)
        return error_new(ERROR_MALFORMED, "a frame is not a number");
    return add_record(piece, kind, id, fields, piece->numbers.count - first);
}

static ALWAYS_INLINE struct error *read_line(struct clr_piece *piece, struct str line)
{
    struct str fields = str_drop(line, 2);
    uint64_t address;
    if (line.size < 2 || !is_blank(line.at[1]))
        return nullptr;
    switch (line.at[0] | 0x20) {
    case '!':
        return read_use(piece, fields, 2, CLR_ALLOCATION);
    case 'a':
        return read_use(piece, fields, 1, CLR_ALLOCATION);
    case 'c':
        return read_use(piece, fields, 1, CLR_CALL);
    case 'f':
        return read_function(piece, fields);
    case 'n':
        return read_stack(piece, fields, CLR_STACK);
    case 's':
        return read_stack(piece, fields, CLR_OLDER_STACK);
    case 't':
        return read_type(piece, fields);
    case 'z':
        return clr_header_parse(line, &address) ? add_record(piece, CLR_HEADER, address, fields, 0) : nullptr;
    default:
        return nullptr;
    }
}

void clr_piece_read(struct clr_piece *piece)
{
    struct clr_piece own = *piece; // apart from its neighbours in the cache
    own.records.count = own.numbers.count = own.line_count = 0;
    for (struct str rest = own.text, line; !own.error && scan_line(&rest, &line); own.line_count++)
        own.error = read_line(&own, line);
    *piece = own;
}

void clr_piece_deinit(struct clr_piece *piece)
{
    vec_free(&piece->records);
    vec_free(&piece->numbers);
    error_free(piece->error);
}

struct str clr_record_text(const struct clr_piece *piece, const struct clr_record *record)
{
    struct str rest = str_drop(piece->text, record->offset);
    return str_trim(scan_until(&rest, '\n'));
}

// Nearly every line is a letter and a number, and some define a function or a type.
enum match clr_probe(struct str head)
{
    size_t lines = 0, records = 0, definitions = 0;
    for (struct str line; lines < 200 && scan_line(&head, &line);) {
        uint64_t number;
        struct str fields = str_drop(line, 1);
        if (!lines && str_contains(str_trim(line), "\r"))
            return MATCH_NO;
        if (clr_header_parse(line, &number))
            return MATCH_YES;
        lines += str_trim(line).size > 0;
        if (!scan_blanks(&fields) || !(is_letter(line.at[0]) || line.at[0] == '!') || !scan_number(&fields, &number))
            continue;
        records++;
        definitions += ((line.at[0] | 0x20) == 'f' && str_find_byte(fields, ')') != NOT_FOUND) ||
                       ((line.at[0] | 0x20) == 't' && str_trim(fields).size);
    }
    return definitions && 2 * records > lines ? MATCH_YES : MATCH_NO;
}
