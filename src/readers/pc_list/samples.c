#include "readers/pc_list/samples.h"

static bool add_frame(struct pc_samples *samples, struct str field)
{
    struct spelling spelling = {SPELLED_NUMBER};
    if (!spelling_parse_number(field, &spelling.value) &&
        (!spelling_parse(field, &spelling) || (spelling.kind == SPELLED_NAME && !str_contains(field, "+"))))
        return false;
    vec_push(&samples->steps, spelling.kind == SPELLED_NUMBER
                                  ? (struct pc_step){spelling.value}
                                  : (struct pc_step){.text = 1 + interner_add(&samples->texts, field)});
    return true;
}

// One column may hold a whole stack.
static bool add_frames(struct pc_samples *samples, struct str field)
{
    uint64_t address;
    if (parse_hex(field, &address)) {
        vec_push(&samples->steps, (struct pc_step){address});
        return true;
    }
    for (struct str frame; pc_scan_field(&field, 0, &frame);)
        if (!add_frame(samples, frame))
            return false;
    return true;
}

static inline enum field_role role_of(const struct pc_layout *layout, size_t index, bool is_last)
{
    if (layout->header.size)
        return index < layout->role_count ? layout->roles[index] : FIELD_OTHER;
    return index == 0 && !is_last ? layout->first : index && is_last ? layout->last : FIELD_ADDRESS;
}

// A spreadsheet may write 25 as 25.0.
static bool parse_count(struct str field, uint64_t *count)
{
    return scan_decimal(&field, count) && (!field.size || str_is(field, ".0") || str_is(field, ".00"));
}

// What a line holds beside its frames.
struct row {
    uint64_t count;
    struct str thread;
};

// Adds the frames in the order of the line, but a column of callers last.
static bool parse_row(struct pc_samples *samples, struct str line, struct row *row)
{
    const struct pc_layout *layout = samples->layout;
    struct str field, again = line;
    size_t first = samples->steps.count;
    for (size_t i = 0; pc_scan_field(&line, layout->separator, &field); i++) {
        enum field_role role = role_of(layout, i, !line.size);
        if ((role == FIELD_COUNT && !parse_count(field, &row->count)) ||
            (role == FIELD_ADDRESS && !add_frames(samples, field)))
            return false;
        if (role == FIELD_THREAD && !row->thread.size)
            row->thread = field;
    }
    if (samples->steps.count == first)
        return false;
    for (size_t i = 0; layout->has_callers && pc_scan_field(&again, layout->separator, &field); i++)
        if (role_of(layout, i, !again.size) == FIELD_CALLER && !add_frames(samples, field))
            return false;
    return true;
}

static inline bool scan_line_end(struct str *text)
{
    return str_strip_prefix(text, "\n") || str_strip_prefix(text, "\r\n");
}

// The same, in a third of the time, for a line of bare numbers with one separator between them. False for any other.
static ALWAYS_INLINE bool scan_plain_row(struct pc_samples *samples, struct str *text, struct row *row)
{
    const struct pc_layout *layout = samples->layout;
    for (size_t i = 0;; i++) {
        enum field_role role = role_of(layout, i, false);
        struct str start = *text;
        uint64_t address;
        if (role == FIELD_ADDRESS && scan_hex(text, &address)) {
            vec_push(&samples->steps, (struct pc_step){address});
        } else if (role == FIELD_OTHER) { // a time
            while (text->size && (is_digit(text->at[0]) || text->at[0] == '.'))
                *text = str_drop(*text, 1);
        } else if (role != FIELD_COUNT || !scan_decimal(text, &row->count)) {
            return false;
        }
        struct str field = str_between(start.at, text->at);
        if (scan_line_end(text)) {
            if (role_of(layout, i, true) == role)
                return true;
            if (role != FIELD_ADDRESS)
                return false;
            samples->steps.count--; // only its being last shows that it is the count
            return parse_decimal(field, &row->count);
        }
        if (!field.size || !text->size ||
            !(layout->separator ? text->at[0] == layout->separator : pc_is_parting(text->at[0])))
            return false;
        *text = str_drop(*text, 1);
    }
}

// Makes a sample of the frames from `first` on.
static ALWAYS_INLINE bool add_sample(struct pc_samples *samples, size_t first, struct row row)
{
    size_t depth = samples->steps.count - first;
    if (!depth || depth > LIMIT_STACK_DEPTH)
        return false;
    struct pc_step *steps = samples->steps.at + first;
    for (size_t i = 0; i < depth / 2 && samples->layout->is_outermost_first; i++) {
        struct pc_step outer = steps[i];
        steps[i] = steps[depth - 1 - i];
        steps[depth - 1 - i] = outer;
    }
    for (size_t i = 1; i < depth; i++)
        steps[i].address = without_mode_bit(samples->machine, steps[i].address) - 1;
    if (row.thread.size)
        vec_push(&samples->steps,
                 (struct pc_step){.text = 1 + interner_add(&samples->texts, row.thread), .is_thread = true});
    vec_push(&samples->list, (struct pc_sample){row.count, samples->steps.count});
    return true;
}

// In a table, #N/A and #VALUE! are cells.
static bool is_comment(struct str line)
{
    struct str first = scan_until(&line, ',');
    first = scan_until(&first, ';');
    first = scan_until(&first, '\t');
    return str_starts(first, "#") &&
           (str_contains(first, " ") || !(str_is(first, "#N/A") || str_ends(first, "!") || str_ends(first, "?")));
}

// False if the line is neither a sample nor one to skip.
static bool add_line(struct pc_samples *samples, struct str line)
{
    struct str header = samples->layout->header;
    bool is_table_row = header.size && !(str_starts(line, "#") && is_comment(line));
    struct str bare = is_table_row ? str_trim(line) : pc_line_bare(line);
    if (!bare.size || str_equal(line, header))
        return true;
    size_t first = samples->steps.count;
    struct row row = {1};
    if (parse_row(samples, bare, &row) && add_sample(samples, first, row))
        return true;
    samples->steps.count = first;
    return false;
}

// The commonest list has nothing but an address on each line, and a loop of its own takes half the time.
static size_t scan_lone_addresses(struct pc_samples *samples, struct str *text, size_t most)
{
    vec_reserve(&samples->list, most);
    vec_reserve(&samples->steps, most);
    struct pc_sample *list = samples->list.at;
    struct pc_step *steps = samples->steps.at;
    struct str rest = *text;
    size_t count = 0;
    for (uint64_t address; count < most && scan_hex(&rest, &address) && scan_line_end(&rest); count++) {
        steps[count] = (struct pc_step){address};
        list[count] = (struct pc_sample){1, count + 1};
        *text = rest;
    }
    return samples->list.count = samples->steps.count = count;
}

void pc_samples_scan(struct pc_samples *samples, struct str *text, size_t most, struct pc_lines *lines)
{
    samples->list.count = samples->steps.count = 0;
    if (samples->layout->role_count <= 1)
        lines->count += scan_lone_addresses(samples, text, most);
    struct str left = *text;
    for (; left.size && samples->list.count < most; lines->count++) {
        size_t first = samples->steps.count;
        struct str line, rest = left;
        struct row row = {1};
        if (scan_plain_row(samples, &rest, &row) && add_sample(samples, first, row)) {
            left = rest;
            continue;
        }
        samples->steps.count = first;
        if (scan_line(&left, &line) && !add_line(samples, line) && !lines->bad_count++)
            lines->first_bad = lines->count + 1;
    }
    *text = left;
}

void pc_samples_free(struct pc_samples *samples)
{
    vec_free(&samples->list);
    vec_free(&samples->steps);
    interner_free(&samples->texts);
}
