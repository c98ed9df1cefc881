#include "readers/perf_script/tokens.h"

#include "base/scan.h"

typedef char sixteen_bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t two_words __attribute__((vector_size(16)));

// The whole lines at the start of `text` that begin with a tab, as the first does. Most of a file passes through here.
static struct str indented_lines(struct str text)
{
    enum { STEP = 64, AHEAD = 4096 };
    size_t at = 0;
    for (; at + STEP < text.size; at += STEP) {
        sixteen_bytes ends = {};
        __builtin_prefetch(text.at + MIN(at + AHEAD, text.size));
#pragma GCC unroll 4
        for (size_t i = at; i < at + STEP; i += sizeof ends)
            ends |= (sixteen_bytes)((*(const sixteen_bytes *)(text.at + i) == '\n') &
                                    (*(const sixteen_bytes *)(text.at + i + 1) != '\t'));
        if (((two_words)ends)[0] | ((two_words)ends)[1])
            break;
    }
    struct str rest = str_drop(text, at);
    do
        scan_until(&rest, '\n');
    while (str_starts(rest, "\t"));
    return str_take(text, text.size - rest.size);
}

static uint32_t add_callers(struct script_part *part, uint32_t head, struct str lines)
{
    uint32_t index = vec_push(&part->callers, (struct token_callers){lines, head, .outer = NONE});
    memo_key_make(&part->callers.at[index].key, part->heads.at[head].thread_key, lines);
    return index;
}

// The site of an inlined frame depends on the line after it, so a chain is never split there.
static bool ends_function(struct str line)
{
    return !str_ends(str_trim(line), " (inlined)");
}

// Takes the rest of a chain, if it is plain frames up to a blank line.
static void take_callers(struct script_part *part, uint32_t head, struct str *text)
{
    struct str lines = indented_lines(*text), rest = str_drop(*text, lines.size);
    if (!str_starts(rest, "\n") && !str_starts(rest, "\r\n"))
        return;
    vec_push(&part->tokens, (struct token){LINE_CALLERS, add_callers(part, head, lines)});
    *text = rest;
}

// Whether the line is the last head again, but for its time.
static bool repeats_head(const struct script_part *part, struct str line)
{
    const struct token_head *last = part->heads.count ? vec_last(&part->heads) : nullptr;
    if (!last || !last->is_model || line.size != last->line.size)
        return false;
    size_t start = (size_t)(last->fields.time.at - last->line.at), end = start + last->fields.time.size;
    for (size_t i = start; i < end; i++)
        if (line.at[i] != last->line.at[i] && !(is_digit(line.at[i]) && is_digit(last->line.at[i])))
            return false;
    return str_equal(str_take(line, start), str_take(last->line, start)) &&
           str_equal(str_drop(line, end), str_drop(last->line, end));
}

static uint32_t add_text(struct script_part *part, struct str text)
{
    vec_reserve(&part->texts, part->texts.count + 1);
    struct token_text *added = &part->texts.at[part->texts.count];
    added->text = text;
    memo_key_make(&added->key, (struct memo_key){}, text);
    return part->texts.count++;
}

static struct token token_of_line(struct script_part *part, struct str line)
{
    if (!line.size)
        return (struct token){LINE_BLANK};
    if (repeats_head(part, line))
        return (struct token){LINE_HEAD, part->heads.count - 1};
    vec_reserve(&part->heads, part->heads.count + 1);
    struct token_head *head = &part->heads.at[part->heads.count];
    const struct script_head *fields = &head->fields;
    enum line_kind kind = script_classify(line, &head->fields);
    if (kind != LINE_HEAD && kind != LINE_RECORD && kind != LINE_OTHER)
        return (struct token){kind, add_text(part, line)};
    head->line = line;
    head->is_model = kind == LINE_HEAD && fields->time.size;
    head->frame_text = fields->frame.size ? add_text(part, fields->frame) : NONE;
    memo_key_make(&head->thread_key, (struct memo_key){fields->pid << 1 | fields->has_tid, fields->tid},
                  fields->thread_name);
    return (struct token){kind, part->heads.count++};
}

static void split_text(struct script_part *part)
{
    uint32_t head = NONE; // while the innermost function of its chain is being read
    for (struct str text = part->text, line; scan_line(&text, &line);) {
        struct token token = token_of_line(part, line);
        vec_push(&part->tokens, token);
        if (token.kind != LINE_FRAME) {
            head = token.kind == LINE_HEAD ? token.index : NONE;
        } else if (head != NONE && ends_function(line)) {
            if (str_starts(text, "\t"))
                take_callers(part, head, &text);
            head = NONE;
        }
    }
}

// Takes lines off until the rest fits in fewer steps, so that chains with the same outer part are cut alike.
static void split_callers(struct script_part *part, size_t index, bool keeps_outer)
{
    enum { OUTER_STEP = 512 };
    struct token_callers *callers = &part->callers.at[index];
    struct str rest = callers->lines, line;
    size_t outer_size = keeps_outer ? (rest.size - 1) / OUTER_STEP * OUTER_STEP : 0;
    callers->first_text = part->texts.count;
    while (scan_line(&rest, &line)) {
        add_text(part, line);
        if (rest.size <= outer_size && ends_function(line) && script_is_frame(line))
            break;
    }
    callers->text_count = part->texts.count - callers->first_text;
    if (rest.size) {
        uint32_t outer = add_callers(part, callers->head, rest);
        part->callers.at[index].outer = outer;
    }
}

// Of callers that are new to their thread, most have an outer part that is not. Only the rest is split into lines.
static void recall_callers(struct script_part *part, const struct memo *memo)
{
    enum { MOST_ROUNDS = 4 };
    for (size_t round = 1, first = 0, end; (end = part->callers.count) > first; round++, first = end) {
        for (size_t i = first; i < end; i++)
            memo_prefetch(memo, part->callers.at[i].key);
        for (size_t i = first; i < end; i++)
            if ((part->callers.at[i].known = memo_recall(memo, part->callers.at[i].key)) == NONE)
                split_callers(part, i, round < MOST_ROUNDS);
    }
}

static void recall_frames(struct script_part *part, const struct memo *memo)
{
    enum { AHEAD = 16 };
    for (size_t i = 0; i < part->texts.count; i++) {
        memo_prefetch(memo, part->texts.at[MIN(i + AHEAD, part->texts.count - 1)].key);
        part->texts.at[i].frame = memo_recall(memo, part->texts.at[i].key);
    }
}

void script_part_tokenize(struct script_part *shared, const struct script_samples *samples)
{
    struct script_part part = *shared; // its neighbours belong to other threads
    part.tokens.count = part.heads.count = part.callers.count = part.texts.count = 0;
    split_text(&part);
    recall_callers(&part, &samples->callers_memo);
    recall_frames(&part, &samples->frame_memo);
    *shared = part;
}

void script_part_deinit(struct script_part *part)
{
    vec_free(&part->tokens);
    vec_free(&part->heads);
    vec_free(&part->callers);
    vec_free(&part->texts);
}
