#include "readers/pc_list/layout.h"

enum { ROWS_TO_JUDGE = 1000, TITLE_LINES = 8, RISING_ROWS = 16 };

struct str pc_line_bare(struct str line)
{
    line = str_trim(str_take(line, str_find_byte(line, '#')));
    if (line.size && is_digit(line.at[0]) && is_hex_digit(line.at[line.size - 1]))
        return line;
    return str_starts(line, "//") ? STR("") : spelling_bare(line);
}

bool pc_scan_quoted_field(struct str *line, char separator, struct str *field)
{
    *line = str_drop(*line, 1);
    *field = scan_until(line, '"');
    if (separator)
        scan_until(line, separator);
    return true;
}

static bool is_one_of(struct str title, const char *titles)
{
    for (struct str rest = str_of(titles); rest.size;)
        if (str_equal_ignoring_case(title, scan_until(&rest, '|')))
            return true;
    return false;
}

// The link register is left out: outside a leaf function it is stale, and would name a wrong caller.
static enum field_role role_of_title(struct str title)
{
    while (title.size && (is_digit(title.at[title.size - 1]) || title.at[title.size - 1] == '_'))
        title.size--; // pc0, frame_1
    if (is_one_of(title, "pc|address|addr|ip|eip|rip|program counter|program_counter|pc address|stack|backtrace|frame"))
        return FIELD_ADDRESS;
    if (is_one_of(title, "caller|return address|return_address"))
        return FIELD_CALLER;
    if (is_one_of(title, "count|counts|samples|sample count|sample_count|hits|weight"))
        return FIELD_COUNT;
    return is_one_of(title, "thread|tid|thread id|thread_id|task|core|cpu") ? FIELD_THREAD : FIELD_OTHER;
}

static bool is_address(struct str field, bool *is_named)
{
    struct spelling spelling;
    uint64_t number;
    if (spelling_parse_number(field, &number)) { // words such as "add" and "f1" are not meant as numbers
        bool has_digit = false;
        for (size_t i = 0; i < field.size; i++)
            has_digit |= is_digit(field.at[i]);
        return is_digit(field.at[0]) || field.size >= 8 || (has_digit && field.size >= 4);
    }
    *is_named = true;
    return spelling_parse(field, &spelling) && (spelling.kind != SPELLED_NAME || str_contains(field, "+0x"));
}

// A title such as "PC samples of run 3" is no header: the rows after a header have as many fields.
static bool row_suits_header(struct str row, const struct pc_layout *headed, size_t address_columns)
{
    bool has_address = false, is_named;
    size_t fields = 0;
    for (struct str field, first; pc_scan_field(&row, headed->separator, &field); fields++)
        has_address |= fields < headed->role_count && headed->roles[fields] == FIELD_ADDRESS &&
                       pc_scan_field(&field, 0, &first) && is_address(first, &is_named);
    return has_address && fields + address_columns > headed->role_count &&
           (fields <= headed->role_count || headed->separator);
}

static char separator_of(struct str header)
{
    const char *separator = ",;\t";
    while (*separator && str_find_byte(header, *separator) == NOT_FOUND)
        separator++;
    return *separator;
}

static bool parse_header(struct str line, struct str rows, struct pc_layout *layout)
{
    enum { ROWS_TO_TRY = 3 }; // a spreadsheet may have a row of units first
    struct str field, row, titles = str_trim(line);
    str_strip_prefix(&titles, "#");
    struct pc_layout headed = {line, separator_of(line)};
    size_t addresses = 0, counts = 0;
    while (headed.role_count < MOST_HEADED_FIELDS && pc_scan_field(&titles, headed.separator, &field)) {
        enum field_role role = role_of_title(field);
        addresses += role == FIELD_ADDRESS || role == FIELD_CALLER;
        headed.has_callers |= role == FIELD_CALLER;
        headed.roles[headed.role_count++] = role == FIELD_COUNT && counts++ ? FIELD_OTHER : role;
    }
    for (size_t tried = 0; addresses && tried < (headed.separator ? ROWS_TO_TRY : 1) && scan_line(&rows, &row);) {
        tried += str_trim(row).size > 0;
        if (row_suits_header(row, &headed, addresses)) {
            *layout = headed;
            return true;
        }
    }
    return false;
}

// What the rows of several fields say about their first or their last field.
struct end_column {
    size_t rows, decimal, fractional, narrower, rising;
    uint64_t previous;
};

static void observe(struct end_column *column, struct str field, struct str neighbour)
{
    uint64_t value = 0, ignored;
    struct str fraction = field;
    bool is_decimal = parse_decimal(field, &value) && (field.at[0] != '0' || field.size == 1);
    column->rows++;
    column->decimal += is_decimal;
    column->fractional += scan_decimal(&fraction, &ignored) && str_starts(fraction, ".");
    column->narrower += is_decimal && (field.size < neighbour.size || !parse_decimal(neighbour, &ignored)) &&
                        (field.size != neighbour.size || !is_hex_digit(neighbour.at[MIN(1, neighbour.size - 1)]));
    column->rising += value > column->previous || column->rows == 1;
    column->previous = value;
}

static bool holds_counts(const struct end_column *column)
{
    return column->rows && column->rows - column->decimal <= column->rows / 8 && 2 * column->narrower > column->rows;
}

static bool is_prose(struct str line)
{
    bool is_named;
    for (struct str field; pc_scan_field(&line, 0, &field);)
        if (!is_digit(field.size ? field.at[0] : 0) && !is_address(field, &is_named))
            return true;
    return false;
}

// False if the line is prose or has one field.
static bool observe_row(struct str line, struct end_column *first, struct end_column *last)
{
    struct str ends[4] = {{}}, field; // the first two fields and the last two
    if (is_prose(line))
        return false;
    for (size_t count = 0; pc_scan_field(&line, 0, &field); count++) {
        if (count < 2)
            ends[count] = field;
        ends[2] = ends[3];
        ends[3] = field;
    }
    if (!ends[1].size || !ends[2].size)
        return false;
    observe(first, ends[0], ends[1]);
    observe(last, ends[3], ends[2]);
    return true;
}

// Numbers with fractions, or that always rise, are times or serial numbers; so are those that leave the count to
// another.
static enum field_role role_of_first(const struct end_column *first, bool has_count)
{
    if (2 * first->fractional > first->rows)
        return FIELD_OTHER;
    if (!holds_counts(first))
        return FIELD_ADDRESS;
    if (first->rows >= RISING_ROWS && first->rising == first->rows)
        return FIELD_OTHER;
    if (!has_count)
        return FIELD_COUNT;
    return first->narrower == first->rows ? FIELD_OTHER : FIELD_ADDRESS;
}

static void judge_rows(struct str text, struct pc_layout *layout)
{
    struct end_column first = {}, last = {};
    bool is_folded = false;
    for (struct str line; first.rows < ROWS_TO_JUDGE && scan_line(&text, &line);) {
        line = pc_line_bare(line);
        if (observe_row(line, &first, &last))
            is_folded |= str_contains(line, ";") && str_contains(line, " ") && !str_contains(line, "; ");
    }
    bool has_count = holds_counts(&last);
    layout->first = role_of_first(&first, has_count);
    layout->last = has_count ? FIELD_COUNT : FIELD_ADDRESS;
    layout->is_outermost_first = is_folded && has_count;
}

void pc_layout_detect(struct str head, struct pc_layout *layout)
{
    *layout = (struct pc_layout){};
    struct str rest = head, line;
    for (size_t titles = 0; titles < TITLE_LINES && scan_line(&rest, &line);) {
        if (parse_header(line, rest, layout))
            return;
        titles += str_trim(line).size && !str_starts(line, "#");
    }
    judge_rows(head, layout);
}

static bool row_fits(struct str line, const struct pc_layout *layout, bool *is_named)
{
    size_t addresses = 0;
    struct str field;
    for (size_t i = 0; pc_scan_field(&line, 0, &field); i++) {
        if (i == 0 && layout->first != FIELD_ADDRESS && line.size)
            continue;
        if (!is_address(field, is_named))
            return false;
        addresses++;
    }
    return addresses;
}

enum match pc_layout_match(struct str head, const struct pc_layout *layout)
{
    if (layout->header.size)
        return MATCH_YES;
    size_t rows = 0, titles = 0, others = 0, named = 0;
    for (struct str line; rows + others < ROWS_TO_JUDGE && titles <= TITLE_LINES && scan_line(&head, &line);) {
        bool is_named = false;
        line = pc_line_bare(line);
        if (!line.size)
            continue;
        bool fits = row_fits(line, layout, &is_named);
        if (str_contains(line, ";") && (!fits || is_named))
            return MATCH_NO; // folded stacks with names
        *(fits ? &rows : rows ? &others : &titles) += 1;
        named += fits && is_named;
    }
    if (!rows || others > 1 + rows / 8 || titles > rows + 1)
        return MATCH_NO;
    return named || others || titles ? MATCH_MAYBE : MATCH_YES;
}
