#include "filter/crew.h"

enum { LONGEST_REST = 64, MOST_BYTES_PER_CUE = 1024 };

void crew_deinit(struct crew *crew)
{
    for (size_t i = 0; i < COUNT_OF(crew->helpers); i++)
        engine_destroy_at(&crew->helpers[i]);
    for (size_t i = 0; i < COUNT_OF(crew->parts); i++)
        out_free(&crew->parts[i].out);
}

struct shift {
    struct crew *crew;
    const struct engine *leader;
};

static void help(void *context, size_t index, unsigned worker)
{
    const struct shift *shift = context;
    const struct log *known = &shift->leader->log;
    struct part *part = &shift->crew->parts[index];
    struct engine **helper = &shift->crew->helpers[worker];
    if (!*helper)
        error_free(engine_create(known->target.catalog, known->options, nullptr, helper)); // only a pattern can fail
    struct log *log = &(*helper)->log;
    struct out out = part->out; // apart from its neighbours in the cache
    out.size = 0;
    log->is_helper = true;
    log->out = &out;
    log->text = known->text;
    log->copied = log->resume = part->text.at;
    log->only = known->only;
    log->memory.clr = known->memory.clr;
    log->target.lowest = known->target.lowest;
    log->target.highest = known->target.highest;
    memset(log->target.nowhere.unnamed, 0, sizeof part->unnamed);
    engine_take_cues(*helper, str_end(part->text));
    *part = (struct part){part->text, out, log->copied, log->resume};
    memcpy(part->unnamed, log->target.nowhere.unnamed, sizeof part->unnamed);
}

// Whole lines of ordinary length.
static size_t cut_parts(struct crew *crew, struct str text)
{
    size_t count = 0;
    while (count < CREW_MOST_PARTS) {
        size_t size = str_find_last_byte(str_take(text, CREW_PART_BYTES), '\n') + 1;
        if (!size)
            break;
        crew->parts[count++].text = str_take(text, size);
        text = str_drop(text, size);
    }
    return count;
}

// Up to the first cue that a helper had to leave, since that may change what the later ones mean.
static bool accept_parts(const struct crew *crew, size_t count, struct log *log)
{
    for (const struct part *part = crew->parts; part < crew->parts + count; part++) {
        if (part->copied > part->text.at)
            out_str(log_replace(log, str_between(part->text.at, part->copied)), out_text(&part->out));
        log->resume = part->resume;
        for (size_t i = 0; i < OBSTACLE_COUNT; i++)
            log->target.nowhere.unnamed[i] += part->unnamed[i];
        if (part->resume != str_end(part->text))
            return false;
    }
    return true;
}

static uint64_t count_cues(const struct crew *crew, const struct engine *leader)
{
    uint64_t cues = leader->cues;
    for (size_t i = 0; i < COUNT_OF(crew->helpers); i++)
        cues += crew->helpers[i] ? crew->helpers[i]->cues : 0;
    return cues;
}

void crew_run(struct crew *crew, struct engine *leader, const char *end)
{
    struct log *log = &leader->log;
    struct str text = str_between(log->resume, end);
    uint64_t cues = count_cues(crew, leader);
    bool is_worth_sharing = (cues - crew->cues) * MOST_BYTES_PER_CUE > text.size; // going by the last stretch
    crew->cues = cues;
    if (crew->rest) {
        crew->rest--;
    } else if (is_worth_sharing && text.size > 2 * (size_t)CREW_PART_BYTES && log->copied == log->resume &&
               !log->options->pattern_count && parallel_workers() > 1) {
        size_t count = cut_parts(crew, text);
        parallel_for(count, help, &(struct shift){crew, leader});
        bool is_done = accept_parts(crew, count, log);
        crew->rest = is_done ? 0 : crew->next_rest;
        crew->next_rest = is_done ? 0 : MIN(2 * crew->next_rest + 1, LONGEST_REST);
    }
    engine_run(leader, end);
}
