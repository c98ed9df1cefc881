// A trial run over the next lines of a log, to learn whether they contradict a source before anything is named from it.
#include "filter/engine.h"

enum { SCOUTED_BYTES = 16 << 10 };

// The scout starts with nothing but this one binary and the frame before, and what it writes or says is dropped.
static void scout(struct log *log, const struct binary *binary, struct str text)
{
    struct target *target = &log->target;
    const struct filter_options options = {.only_given_symbols = log->options->only_given_symbols};
    SCOPED(messages_deinit) struct messages unsaid = {};
    SCOPED(out_free) struct out unwritten = {};
    SCOPED(engine_destroy_at) struct engine *engine = nullptr;
    error_free(engine_create(target->catalog, &options, &unwritten, &engine)); // only a pattern can fail
    struct target *trial = &engine->log.target;
    engine->log.is_scout = true;
    engine->log.last_spot = log->last_spot;
    trial->messages = &unsaid;
    struct binary *copy = target_binary(trial, binary->wanted.path, &binary->wanted.identity);
    copy->source = binary->source;
    copy->binding = binary->binding;
    if (binary->binding == BOUND)
        target_claim(trial, binary->source);
    engine_try(engine, str_between(log->text.at, str_end(text)), text.at);

    const struct standing *found = target_standing(trial, binary->source);
    struct standing *standing = target_standing(target, binary->source);
    standing->scouted_until = log_offset_of(log, str_end(text));
    standing->calls = found->calls;
    if (found->is_refuted && found->refutation)
        evidence_refute(target, binary->source, "%s", found->refutation);
    evidence_judge_calls(target, binary->source);
}

bool cue_check_build(struct cue *cue, struct binary *binary)
{
    struct log *log = cue->log;
    const struct source *source = binary && !log->is_scout ? target_source(&log->target, binary) : nullptr;
    const struct standing *standing = source ? target_standing(&log->target, source) : nullptr;
    struct str text;
    if (!standing || standing->is_confirmed || standing->scouted_until)
        return true;
    if (!cue_look_ahead(cue, SCOUTED_BYTES, &text))
        return false;
    const char *end = last_line(text).at; // half a number would be false evidence
    scout(log, binary, str_between(text.at, MAX(end, str_end(cue_line(cue)))));
    return true;
}
