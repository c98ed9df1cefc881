#include "readers/perf_script/line.h"

#include "base/scan.h"

// Numbers look alike, but perf pads each kind to its own width. These count the space before it too.
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

// A word, and how far it ends from the one before.
struct field {
    struct str word;
    size_t width;
};

static inline struct field take_field(struct str *text)
{
    size_t before = text->size;
    struct str word = scan_word(text);
    return (struct field){word, before - text->size};
}

static inline struct field take_last_field(struct str *text)
{
    size_t start = text->size;
    while (start && !is_blank(text->at[start - 1]))
        start--;
    struct field field = {str_drop(*text, start), text->size};
    while (start && is_blank(text->at[start - 1]))
        start--;
    text->size = start;
    field.width -= start;
    return field;
}

static inline bool is_hex_word(struct str word)
{
    uint64_t value;
    return scan_hex_digits(&word, &value) && !word.size;
}

static inline bool is_address(struct field field)
{
    return field.width >= ADDRESS_WIDTH && is_hex_word(field.word);
}

static inline bool ends_with_colon(struct str word)
{
    return word.size > 1 && word.at[word.size - 1] == ':';
}

static inline bool is_time(struct str word)
{
    uint64_t part;
    return scan_decimal(&word, &part) && str_strip_prefix(&word, ".") && scan_decimal(&word, &part) && word.size == 1;
}

// perf prints -1 for a thread that has gone.
static bool scan_id(struct str *text, uint64_t *id)
{
    *id = UINT32_MAX;
    return str_strip_prefix(text, "-1") || scan_decimal(text, id);
}

static bool parse_ids(struct str word, struct script_head *head)
{
    uint64_t pid = 0, tid;
    if (!scan_id(&word, &tid))
        return false;
    if (str_strip_prefix(&word, "/") && (pid = tid, !scan_id(&word, &tid)))
        return false;
    if (word.size)
        return false;
    head->pid = pid;
    head->tid = tid;
    return head->has_tid = true;
}

static bool is_cpu(struct str word)
{
    uint64_t cpu;
    return word.size >= 5 && str_strip_prefix(&word, "[") && scan_id(&word, &cpu) && str_is(word, "]");
}

static bool is_made_of(struct str word, const char *letters)
{
    for (size_t i = 0; i < word.size; i++)
        if (!word.at[i] || !strchr(letters, word.at[i]))
            return false;
    return word.size;
}

// The name may hold anything, so this works from the right, past the time of day, the mode and the processor.
static void parse_thread(struct str text, struct script_head *head)
{
    text = str_trim(text);
    struct str rest = text, word = take_last_field(&rest).word;
    while (rest.size && (is_cpu(word) || (is_letter(word.at[0]) && is_made_of(word, "KUHGgMESp")) ||
                         (word.size > 9 && is_made_of(word, "0123456789-:.")))) {
        text = is_cpu(word) ? rest : text;
        word = take_last_field(&rest).word;
    }
    head->thread_name = parse_ids(word, head) ? rest : text;
}

// Other fields, such as a tracepoint's text or a data address, come before the sampled address.
static struct str find_frame(struct str rest)
{
    struct str text = rest, frame = STR("");
    for (struct field field; (field = take_field(&text)).word.size;)
        if (is_address(field) || (field.word.at == rest.at + 1 && is_hex_word(field.word) && str_ends(rest, ")")))
            frame = str_between(field.word.at, str_end(rest));
    return frame;
}

static enum line_kind parse_after_time(struct str text, struct script_head *head)
{
    struct str rest = text;
    struct field field = take_field(&rest);
    if (field.width < ADDRESS_WIDTH || ends_with_colon(scan_word(&(struct str){rest.at, rest.size})))
        head->has_period = parse_decimal(field.word, &head->period);
    if (head->has_period) {
        text = rest;
        field = take_field(&rest);
    }
    if (ends_with_colon(field.word)) {
        head->event = str_take(field.word, field.word.size - 1);
        text = rest;
    }
    head->rest = text;
    head->frame = find_frame(text);
    return str_starts(field.word, "PERF_RECORD_") ? LINE_RECORD : LINE_HEAD;
}

// Without a time, the fields before the event or the address may end in a period.
static void parse_before_event(struct str text, struct script_head *head)
{
    struct str rest = text;
    struct field last = take_last_field(&rest);
    head->has_period = last.width >= PERIOD_WIDTH - !rest.size && last.width < ADDRESS_WIDTH - 1 &&
                       parse_decimal(last.word, &head->period);
    parse_thread(head->has_period ? rest : text, head);
}

// A frame such as "4005b1 Stub: entry (module)" has a word with a colon too.
static bool parse_with_event(struct str before, struct str word, struct str rest, struct script_head *head)
{
    *head = (struct script_head){.event = str_take(word, word.size - 1), .rest = rest, .frame = find_frame(rest)};
    parse_before_event(before, head);
    bool ends_well = head->frame.size || !str_trim(rest).size;
    if (head->has_tid || head->has_period)
        return ends_well || (head->thread_name.size && str_find_byte(head->event, ':') != NOT_FOUND);
    return head->frame.size;
}

static enum line_kind classify_without_time(struct str line, struct script_head *head)
{
    struct str text = line;
    for (struct field field; (field = take_field(&text)).word.size;) {
        struct str before = str_take(line, line.size - text.size - field.width);
        if (ends_with_colon(field.word) && parse_with_event(before, field.word, text, head))
            return LINE_HEAD;
        if (is_address(field) && (before.size || field.width == ADDRESS_WIDTH)) {
            *head = (struct script_head){.frame = find_frame(str_drop(line, before.size))};
            parse_before_event(before, head);
            return LINE_HEAD;
        }
    }
    text = line;
    struct field first = take_field(&text);
    bool symbol_follows = text.size > 1 && !is_blank(text.at[1]) && !is_digit(text.at[1]);
    if (is_hex_word(first.word) && (first.width > ADDRESS_WIDTH || (symbol_follows && str_ends(text, ")"))))
        return LINE_FRAME;
    if (first.width == first.word.size + 2)
        return LINE_SOURCE;
    *head = (struct script_head){};
    parse_before_event(str_take(line, (size_t)(str_end(str_trim(line)) - line.at)), head);
    return LINE_OTHER;
}

bool script_is_frame(struct str indented_line)
{
    return is_hex_word(scan_word(&indented_line));
}

enum line_kind script_classify(struct str line, struct script_head *head)
{
    if (line.size && line.at[0] == '\t')
        return script_is_frame(line) ? LINE_FRAME : LINE_COMMENT;
    for (struct str text = line; text.size;) {
        struct str word = scan_until(&text, ':');
        if (str_end(word) == str_end(line))
            break;
        struct str before = str_between(line.at, str_end(word) + 1), rest = str_drop(line, before.size);
        struct str time = !rest.size || is_blank(rest.at[0]) ? take_last_field(&before).word : STR("");
        if (is_time(time)) {
            *head = (struct script_head){.time = time};
            parse_thread(before, head);
            return line.at[0] == '#' && !head->has_tid ? LINE_COMMENT : parse_after_time(rest, head);
        }
    }
    if (!str_trim(line).size)
        return LINE_BLANK;
    if (line.at[0] == '#' || line.at[0] == '|' || str_starts(line, "PERF_RECORD_")) // "|" marks source code
        return LINE_COMMENT;
    return classify_without_time(line, head);
}

static struct str without_offset(struct str text)
{
    size_t plus = str_find_last_byte(text, '+');
    uint64_t offset;
    struct str rest = str_drop(text, plus);
    return plus != NOT_FOUND && str_strip_prefix(&rest, "+0x") && parse_hex(rest, &offset) ? str_take(text, plus)
                                                                                           : text;
}

// Takes " (MODULE)" from the end. Symbols and paths may hold parentheses, and fields such as registers may follow.
static struct str take_module(struct str *text)
{
    size_t start = MIN(str_find(*text, " (/"), str_find(*text, " (["));
    if (start == NOT_FOUND && str_ends(*text, ")")) {
        size_t depth = 0, open = text->size - 1;
        while (open != NOT_FOUND && (depth += (text->at[open] == ')') - (text->at[open] == '(')))
            open--;
        start = open != NOT_FOUND && open && text->at[open - 1] == ' ' ? open - 1 : NOT_FOUND;
    }
    struct str module = str_drop(str_drop(*text, start), 2);
    *text = str_take(*text, start);
    return str_take(module, str_find_last_byte(module, ')'));
}

bool script_parse_frame(struct str text, struct script_frame *frame)
{
    text = str_trim(text);
    if (!scan_hex(&text, &frame->address))
        return false;
    frame->is_inlined = str_strip_suffix(&text, " (inlined)");
    frame->module = frame->is_inlined ? STR("") : without_offset(take_module(&text));
    frame->symbol = without_offset(str_trim(text));
    if (str_is(frame->symbol, "[unknown]"))
        frame->symbol.size = 0;
    if (str_is(frame->module, "[unknown]") || str_is(frame->module, "unknown"))
        frame->module.size = 0;
    return true;
}

void script_parse_source(struct str text, struct str *file, uint32_t *line, bool *is_inlined)
{
    text = str_trim(text);
    *is_inlined = str_strip_suffix(&text, " (inlined)");
    size_t colon = str_find_last_byte(text, ':');
    struct str digits = str_drop(str_drop(text, colon), 1);
    uint64_t number = 0;
    bool is_known = scan_decimal(&digits, &number) && colon && !str_starts(text, "??");
    *file = str_take(text, is_known ? colon : 0);
    *line = is_known ? MIN(number, UINT32_MAX) : 0;
}
