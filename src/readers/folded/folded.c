// Folded stacks: on each line the frames from the outermost, joined by semicolons, and then a count.
#include "base/scan.h"
#include "readers/folded/stacks.h"
#include "readers/formats.h"

#include <stdckdint.h>

enum {
    BLOCK_BYTES = 1 << 20,
    MOST_DECIMALS = 6,       // further ones are rounded
    MOST_DECIMALS_SMALL = 9, // in a count below 1
};

constexpr int64_t TOO_LARGE = INT64_MIN;

// digits / divisor
struct count {
    int64_t digits, divisor;
};

struct folded {
    struct folded_stacks stacks;
    uint32_t metric;
    size_t line, stack_count, stacks_ending_in_number, bad_lines, first_bad_line;

    // The lines that wait to be added together.
    size_t waiting_count;
    struct str texts[MOST_FOLDED_STACKS];
    int64_t values[MOST_FOLDED_STACKS];
};

// A fraction or an exponent, as awk and Perl print them.
static bool parse_real_count(struct str text, struct count *count)
{
    char copy[48] = {}, *end;
    if (text.size >= sizeof copy)
        return false;
    memcpy(copy, text.at, text.size);
    if (strspn(copy, "0123456789.eE+-") != text.size)
        return false;
    // Without its point the number reads the same in every locale.
    char *point = strchr(copy, '.');
    size_t decimals = point ? strspn(point + 1, "0123456789") : 0;
    if (point)
        memmove(point, point + 1, strlen(point));
    long double value = strtold(copy, &end);
    if (end == copy || *end)
        return false;
    for (; decimals; decimals--)
        value /= 10;
    long double size = value < 0 ? -value : value;
    count->divisor = 1;
    for (int i = size < 1 ? MOST_DECIMALS_SMALL : MOST_DECIMALS; i > 0 && size * count->divisor < 1e17L; i--)
        count->divisor *= 10;
    size = size * count->divisor + 0.5L;
    count->digits = size >= 0x1p63L ? TOO_LARGE : value < 0 ? -(int64_t)size : (int64_t)size;
    for (; count->divisor > 1 && count->digits % 10 == 0; count->divisor /= 10)
        count->digits /= 10;
    return true;
}

// Takes the count from the end of a line that has been trimmed.
static bool take_count(struct str *line, struct count *count)
{
    size_t start = line->size;
    while (start && !is_blank(line->at[start - 1]))
        start--;
    struct str text = str_drop(*line, start);
    uint64_t whole;
    if (parse_decimal(text, &whole))
        *count = (struct count){whole > INT64_MAX ? TOO_LARGE : (int64_t)whole, 1};
    else if (!text.size || !parse_real_count(text, count))
        return false;
    *line = str_trim(str_take(*line, start));
    return true;
}

static bool is_comment(struct str line)
{
    return line.at[0] == '#' && (line.size == 1 || is_blank(line.at[1]));
}

static struct error *check_limits(struct str stack)
{
    if (stack.size <= LIMIT_NAME_BYTES) // too short to pass either
        return nullptr;
    for (size_t depth = 0; stack.size; depth++) {
        if (scan_until(&stack, ';').size > LIMIT_NAME_BYTES)
            return error_new(ERROR_LIMIT, "a name is longer than %" PRIu32 " bytes", LIMIT_NAME_BYTES);
        if (depth == LIMIT_STACK_DEPTH)
            return error_new(ERROR_LIMIT, "a stack is deeper than %" PRIu32 " frames", LIMIT_STACK_DEPTH);
    }
    return nullptr;
}

static void add_waiting(struct folded *folded)
{
    uint32_t nodes[MOST_FOLDED_STACKS];
    folded_stacks_add(&folded->stacks, folded->texts, folded->waiting_count, nodes);
    for (size_t i = 0; i < folded->waiting_count; i++)
        profile_add(folded->stacks.profile, folded->metric, nodes[i], folded->values[i]);
    folded->waiting_count = 0;
}

static struct error *add_stack(struct folded *folded, struct str stack, struct count count)
{
    struct metric *metric = &folded->stacks.profile->metrics.at[folded->metric];
    if (folded->waiting_count == MOST_FOLDED_STACKS || count.divisor > metric->divisor) {
        add_waiting(folded);
        metric_rescale(metric, count.divisor);
    }
    int64_t value;
    if (count.digits == TOO_LARGE || ckd_mul(&value, count.digits, metric->divisor / count.divisor))
        return error_hint(error_new(ERROR_LIMIT, "the count does not fit in 63 bits"), "count in a larger unit");
    TRY(check_limits(stack));
    folded->texts[folded->waiting_count] = stack;
    folded->values[folded->waiting_count++] = value;
    if (folded->stacks_ending_in_number == folded->stack_count++)
        folded->stacks_ending_in_number += take_count(&stack, &count) && stack.size;
    return nullptr;
}

static struct error *read_block(struct folded *folded, struct str block)
{
    for (struct str line; scan_line(&block, &line);) {
        folded->line++;
        struct str stack = str_trim(line);
        struct count count;
        if (!stack.size || is_comment(stack))
            continue;
        if (take_count(&stack, &count) && (stack.size || is_blank(line.at[0])))
            TRY(error_context(add_stack(folded, stack, count), "line %zu", folded->line));
        else if (!folded->bad_lines++)
            folded->first_bad_line = folded->line;
    }
    add_waiting(folded);
    return nullptr;
}

static void folded_deinit(struct folded *folded)
{
    folded_stacks_deinit(&folded->stacks);
}

static struct error *folded_read(struct reading *reading, struct input *input)
{
    struct profile *profile = reading->profile;
    profile->knows |= KNOWS_COST | KNOWS_STACKS;
    const struct metric samples = {.name = STR("samples"), .basis = BASIS_SAMPLED};
    SCOPED(folded_deinit) struct folded folded = {{.profile = profile}, profile_metric(profile, samples)};
    if (reading->options->rate)
        profile->metrics.at[folded.metric].seconds = 1 / (double)reading->options->rate;
    for (struct str block;;) {
        TRY(input_lines(input, BLOCK_BYTES, &block));
        if (!block.size)
            break;
        if (!folded.line)
            TRY(input_check_line_ends(block));
        TRY(read_block(&folded, block));
    }
    if (!folded.stack_count)
        return error_hint(error_new(ERROR_MALFORMED, "no line is a stack and a count"),
                          "folded stacks look like `main;parse;read 12`");
    if (folded.bad_lines)
        messages_warn(reading->messages, "%s: line %zu is not a stack and a count; %zu such line%s left out",
                      input->name, folded.first_bad_line, folded.bad_lines, folded.bad_lines == 1 ? " was" : "s were");
    if (folded.stack_count > 1 && folded.stacks_ending_in_number == folded.stack_count)
        messages_warn(reading->messages,
                      "%s: every line ends in two numbers, and the first was taken as part of a name; if difffolded.pl "
                      "wrote this file, give its two inputs to `hotsym diff` instead",
                      input->name);
    return nullptr;
}

// Lines that end in a number are common, so only semicolons make it certain.
static enum match folded_probe(struct str head)
{
    if (str_find_byte(head, '\0') != NOT_FOUND)
        return MATCH_NO;
    if (head.size == PROBE_BYTES) {
        size_t end = str_find_last_byte(head, '\n');
        if (end == NOT_FOUND)
            return str_contains(head, ";") ? MATCH_MAYBE : MATCH_NO;
        head = str_take(head, end);
    }
    size_t stacks = 0, nested = 0, others = 0;
    for (struct str line; scan_line(&head, &line);) {
        line = str_trim(line);
        struct count count;
        if (!line.size || is_comment(line))
            continue;
        bool is_stack = take_count(&line, &count) && line.size;
        stacks += is_stack;
        nested += is_stack && str_find_byte(line, ';') != NOT_FOUND;
        others += !is_stack;
    }
    if (2 * nested > stacks + others)
        return MATCH_YES;
    return (nested ? stacks >= others : stacks && !others) ? MATCH_MAYBE : MATCH_NO;
}

const struct profile_format folded_format = {
    .name = "folded",
    .summary = "folded stacks, as flamegraph.pl takes them",
    .probe = folded_probe,
    .read = folded_read,
};
