// Reading the text around a cue.
#include "filter/cue.h"

enum { NEIGHBOURHOOD_BYTES = 256, MOST_CUES_IN_LINE = 64 };

void cue_find_line(struct cue *cue)
{
    struct log *log = cue->log;
    const char *start = cue->token.at, *end = start + cue->token.size;
    if (!log->line_end || start > log->line_end) {
        size_t known = MIN((size_t)(start - log->text.at), LIMIT_CONTEXT_BYTES);
        struct str later = str_between(start, log->horizon);
        log->cues_in_line = 0;
        log->line_start = last_line(str_between(start - known, start)).at;
        log->line_end = start + str_take(later, find_line_break(later)).size;
    }
    cue->before = str_between(log->line_start, start);
    cue->after = str_between(end, MAX(end, log->line_end));
    if ((size_t)(log->line_end - log->line_start) >= LIMIT_CONTEXT_BYTES || ++log->cues_in_line > MOST_CUES_IN_LINE) {
        cue->before = str_drop(cue->before, cue->before.size - MIN(cue->before.size, NEIGHBOURHOOD_BYTES));
        cue->after = str_take(cue->after, NEIGHBOURHOOD_BYTES);
    }
}

const char *cue_line_end(const struct cue *cue)
{
    struct str rest = str_between(cue->log->line_end, str_end(cue->log->text));
    if (!str_starts(rest, "\r"))
        return "\n";
    return str_starts(rest, "\r\n") || str_starts(rest, "\r\r\n") ? "\r\n" : "\r";
}

struct str cue_history(const struct cue *cue)
{
    const char *end = cue->before.at;
    return str_between(end - MIN((size_t)(end - cue->log->text.at), LIMIT_CONTEXT_BYTES / 16), end);
}

struct str cue_previous_line(const struct cue *cue)
{
    struct str text = cue_history(cue);
    str_strip_suffix(&text, "\r"); // some consoles send LF CR
    if (str_strip_suffix(&text, "\n"))
        while (str_ends(text, "\r"))
            text.size--;
    return last_line(text);
}

bool cue_look_ahead(struct cue *cue, size_t size, struct str *text)
{
    struct log *log = cue->log;
    size_t start = (size_t)(cue->before.at - log->text.at);
    *text = str_take(str_drop(log->text, start), size);
    if (text->size < size && log_offset_of(log, cue->token.at) >= log->waited_until)
        log->wanted = start + size;
    return !log->wanted;
}
