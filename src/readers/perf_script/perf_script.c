// The text that `perf script` prints. All cores turn parts of it into tokens, and take turns to join those in order.
#include "base/parallel.h"
#include "base/scan.h"
#include "readers/perf_script/tokens.h"

enum { BATCH_BYTES = 8 << 20, PART_BYTES = 128 << 10, MOST_PARTS = BATCH_BYTES / PART_BYTES + 1, PROBED_LINES = 12 };

struct script {
    struct script_samples samples;
    uint64_t line_number, lost;
    bool has_chain;                     // the stack is from lines of its own, not from the head
    const struct token_head *last_head; // if it began the last sample, and is in this part

    // A line that is the head of a sample if frames follow it.
    bool is_in_doubt;
    struct script_head doubtful;
    uint64_t skipped_count, first_skipped;
};

// The work on one block of text.
struct batch {
    struct script *script;
    struct script_part parts[MOST_PARTS];
    size_t count;
    pthread_mutex_t lock; // for what follows
    bool is_ready[MOST_PARTS + 1];
    bool is_joining;
    size_t joined;
    struct error *error;
};

static void skip_doubtful_line(struct script *script, uint64_t line_number)
{
    if (script->is_in_doubt && !script->skipped_count++)
        script->first_skipped = line_number;
    script->is_in_doubt = false;
}

static struct error *begin_chain(struct script *script)
{
    if (script->is_in_doubt || !script->samples.is_open) {
        TRY(script_samples_begin(&script->samples, script->is_in_doubt ? &script->doubtful : &(struct script_head){}));
        script->last_head = nullptr;
    }
    script->samples.stack.count = 0;
    script->samples.tally->has_chains = true;
    script->is_in_doubt = false;
    script->has_chain = true;
    return nullptr;
}

static inline struct error *add_frame(struct script *script, const struct token_text *text)
{
    uint32_t frame = text->frame;
    if (frame == NONE)
        TRY(script_samples_frame(&script->samples, text->text, text->key, script->has_chain, &frame));
    vec_push(&script->samples.stack, (struct stacked_frame){frame});
    return nullptr;
}

static struct error *read_head(struct script *script, const struct script_part *part, const struct token_head *head)
{
    script->has_chain = false;
    TRY(head == script->last_head ? script_samples_again(&script->samples)
                                  : script_samples_begin(&script->samples, &head->fields));
    script->last_head = head;
    return head->frame_text != NONE ? add_frame(script, &part->texts.at[head->frame_text]) : nullptr;
}

// `line_count` starts as 0, and gets the number of their lines.
static struct error *read_callers(struct script *script, const struct script_part *part, uint32_t index,
                                  uint32_t *line_count)
{
    struct script_samples *samples = &script->samples;
    const struct token_callers *callers = &part->callers.at[index];
    if (callers->known != NONE) {
        samples->open.node = samples->callers.at[callers->known].node;
        *line_count += samples->callers.at[callers->known].line_count;
        return nullptr;
    }
    uint32_t inner_count = samples->stack.count;
    const struct token_text *texts = part->texts.at + callers->first_text;
    for (size_t i = 0; i < callers->text_count; i++)
        if (texts[i].frame != NONE || script_is_frame(texts[i].text))
            TRY(add_frame(script, &texts[i]));
    if (callers->outer != NONE)
        TRY(read_callers(script, part, callers->outer, line_count));
    *line_count += callers->text_count;
    vec_push(&samples->new_callers, (struct new_callers){callers->key, samples->ended_count, inner_count, *line_count});
    return nullptr;
}

static struct error *end_chain(struct script *script)
{
    bool had_chain = script->has_chain;
    script->has_chain = false;
    return had_chain ? script_samples_end(&script->samples) : nullptr;
}

// Fields such as registers take the place of the blank line after a chain.
static struct error *read_other(struct script *script, const struct script_head *head, struct str line)
{
    struct profile *profile = script->samples.reading->profile;
    if (!script->has_chain || !is_blank(line.at[0])) {
        script->is_in_doubt = true;
        script->doubtful = *head;
        script->doubtful.thread_name = profile_text(profile, profile_string(profile, str_take(head->thread_name, 64)));
    }
    return end_chain(script);
}

static void read_record(struct script *script, struct str rest)
{
    uint64_t count;
    if (str_is(scan_word(&rest), "PERF_RECORD_LOST") && str_is(scan_word(&rest), "lost") &&
        parse_decimal(scan_word(&rest), &count))
        script->lost += count;
}

static struct error *read_token(struct script *script, const struct script_part *part, struct token token)
{
    if (token.kind != LINE_FRAME)
        skip_doubtful_line(script, script->line_number - 1);
    switch (token.kind) {
    case LINE_BLANK:
        return end_chain(script);
    case LINE_HEAD:
        return read_head(script, part, &part->heads.at[token.index]);
    case LINE_FRAME:
        if (!script->has_chain)
            TRY(begin_chain(script));
        return add_frame(script, &part->texts.at[token.index]);
    case LINE_CALLERS: {
        uint32_t line_count = 0;
        TRY(read_callers(script, part, token.index, &line_count));
        script->line_number += line_count - 1;
        return nullptr;
    }
    case LINE_SOURCE:
        if (script->samples.stack.count)
            script_samples_place(&script->samples, part->texts.at[token.index].text);
        return nullptr;
    case LINE_RECORD:
        read_record(script, part->heads.at[token.index].fields.rest);
        return nullptr;
    case LINE_OTHER:
        return read_other(script, &part->heads.at[token.index].fields, part->heads.at[token.index].line);
    default:
        return nullptr;
    }
}

static struct error *read_part(struct script *script, const struct script_part *part)
{
    script->last_head = nullptr;
    vec_each (callers, &part->callers)
        if (callers->known != NONE)
            __builtin_prefetch(&script->samples.callers.at[callers->known]);
    vec_each (token, &part->tokens) {
        script->line_number++;
        TRY(read_token(script, part, *token));
    }
    return nullptr;
}

// Whoever finds the next part ready, and nobody joining, joins as far as it can.
static void read_in_turn(void *context, size_t index, unsigned)
{
    struct batch *batch = context;
    script_part_tokenize(&batch->parts[index], &batch->script->samples);
    pthread_mutex_lock(&batch->lock);
    batch->is_ready[index] = true;
    while (!batch->is_joining && !batch->error && batch->is_ready[batch->joined]) {
        const struct script_part *part = &batch->parts[batch->joined++];
        batch->is_joining = true;
        pthread_mutex_unlock(&batch->lock);
        struct error *error = read_part(batch->script, part);
        pthread_mutex_lock(&batch->lock);
        batch->is_joining = false;
        batch->error = error;
    }
    pthread_mutex_unlock(&batch->lock);
}

static struct error *read_batch(struct batch *batch, struct str text)
{
    script_samples_reserve(&batch->script->samples, text.size);
    for (batch->count = batch->joined = 0; text.size; batch->count++)
        batch->parts[batch->count].text = scan_lines(&text, batch->count + 1 < MOST_PARTS ? PART_BYTES : text.size);
    memset(batch->is_ready, 0, sizeof batch->is_ready);
    parallel_for(batch->count, read_in_turn, batch);
    return error_context(batch->error, "line %" PRIu64, batch->script->line_number);
}

static struct error *read_all(struct batch *batch, struct input *input)
{
    struct script *script = batch->script;
    struct reading *reading = script->samples.reading;
    for (struct str text = STR("\n"); text.size;) {
        TRY(input_lines(input, BATCH_BYTES, &text));
        if (!script->line_number)
            TRY(input_check_line_ends(text));
        TRY(read_batch(batch, text));
    }
    TRY(script_samples_end(&script->samples));
    script_samples_flush(&script->samples);
    skip_doubtful_line(script, script->line_number);
    if (script->skipped_count > (script->first_skipped == 1)) // a title is no fault
        messages_warn(reading->messages,
                      "%s: skipped %" PRIu64 " line%s that perf script does not print, from line %" PRIu64, input->name,
                      script->skipped_count, PLURAL(script->skipped_count), script->first_skipped);
    warn_of_lost_samples(reading, input, script->lost);
    return nullptr;
}

static struct error *perf_script_read(struct reading *reading, struct input *input)
{
    struct script script = {{.reading = reading, .tally = perf_tally_of(reading)}};
    struct batch batch = {&script};
    struct error *error = read_all(&batch, input);
    for (size_t i = 0; i < MOST_PARTS; i++)
        script_part_deinit(&batch.parts[i]);
    script_samples_deinit(&script.samples);
    return error;
}

// With few fields, only the padding tells a frame from a row of a map or a list of addresses.
static bool is_padded_by_perf(enum line_kind kind, struct str line, const struct script_head *head,
                              const struct script_frame *frame)
{
    if (kind == LINE_FRAME)
        return str_starts(line, "\t ") && line.size == 1 + 16;
    return head->has_tid && frame->symbol.size && str_ends(str_between(line.at, head->frame.at), "    ");
}

static enum match perf_script_probe(struct str text)
{
    if (str_find_byte(text, '\0') != NOT_FOUND)
        return MATCH_NO;
    if (str_starts(text, "# ========") && str_contains(str_take(text, 64), "# captured on"))
        return MATCH_YES;
    enum match match = MATCH_NO;
    bool follows_head = false;
    size_t probed = 0;
    for (struct str line; probed < PROBED_LINES && scan_line(&text, &line);) {
        struct script_head head;
        struct script_frame frame;
        enum line_kind kind = script_classify(line, &head);
        bool has_frame = (kind == LINE_FRAME || kind == LINE_HEAD) &&
                         script_parse_frame(kind == LINE_HEAD ? head.frame : line, &frame);
        bool is_full_head = kind == LINE_HEAD && (head.time.size || head.event.size);
        if ((has_frame && (is_full_head || follows_head || is_padded_by_perf(kind, line, &head, &frame))) ||
            (is_full_head && head.time.size && head.has_tid && head.event.size))
            return MATCH_YES;
        if (has_frame && (frame.module.size || (frame.symbol.size && (kind == LINE_HEAD || line.at[0] == '\t'))))
            match = MATCH_MAYBE;
        follows_head = is_full_head ||
                       (kind == LINE_OTHER && head.has_tid && head.thread_name.size && text.size && text.at[0] == '\t');
        probed += kind != LINE_COMMENT && kind != LINE_BLANK && kind != LINE_RECORD;
    }
    return match;
}

const struct profile_format perf_script_format = {"perf-script", "text from `perf script`", perf_script_probe,
                                                  perf_script_read, .finish = perf_tally_finish};
