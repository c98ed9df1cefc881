#include "filter/patterns.h"

#include "objects/spelling.h"

struct error *patterns_init(struct patterns *patterns, const struct filter_options *options)
{
    vec_reserve(&patterns->list, options->pattern_count); // a compiled expression must not move
    for (size_t i = 0; i < options->pattern_count; i++) {
        const struct filter_pattern *given = &options->patterns[i];
        struct user_pattern *pattern = &patterns->list.at[i];
        int status = regcomp(&pattern->regex, given->regex, REG_EXTENDED);
        if (status) {
            char cause[128];
            regerror(status, &pattern->regex, cause, sizeof cause);
            return error_hint(
                error_new(ERROR_USAGE, "the pattern '%s' is not a regular expression: %s", given->regex, cause),
                "write a POSIX extended expression with the address in a group, such as 'at=([0-9a-f]+)'");
        }
        pattern->role = given->is_return_address ? ROLE_CALLER : ROLE_UNSURE;
        patterns->list.count++;
    }
    return nullptr;
}

void patterns_deinit(struct patterns *patterns)
{
    vec_each (pattern, &patterns->list)
        regfree(&pattern->regex);
    vec_free(&patterns->list);
    out_free(&patterns->line);
}

static struct str group_text(struct str line, regmatch_t group)
{
    return group.rm_so < 0 ? STR("") : str_between(line.at + group.rm_so, line.at + group.rm_eo);
}

static struct pattern_match find_in_line(struct patterns *patterns, struct str line, int flags)
{
    struct pattern_match first = {};
    patterns->line.size = 0;
    out_str(&patterns->line, line);
    for (char *nul; line.size && (nul = memchr(patterns->line.buffer, 0, line.size));)
        for (; nul < patterns->line.buffer + line.size; nul++)
            *nul = *nul ? *nul : '\n'; // which no line holds
    out_byte(&patterns->line, 0);
    vec_each (pattern, &patterns->list) {
        regmatch_t groups[3];
        if (regexec(&pattern->regex, patterns->line.buffer, COUNT_OF(groups), groups, flags) != 0)
            continue;
        struct str whole = group_text(line, groups[0]);
        size_t last = groups[2].rm_so >= groups[1].rm_eo && groups[2].rm_so >= 0 ? 2 : pattern->regex.re_nsub > 0;
        if (whole.size && (!first.whole.at || whole.at < first.whole.at))
            first = (struct pattern_match){whole, last == 2 ? group_text(line, groups[1]) : STR(""),
                                           group_text(line, groups[last]), pattern->role};
    }
    return first;
}

struct pattern_match patterns_find(struct patterns *patterns, const struct log *log, const char *start, const char *end)
{
    enum { PIECE_BYTES = 4096, OVERLAP_BYTES = 512 }; // a long line is searched in pieces
    while (patterns->list.count && start < end) {
        struct str rest = str_take(str_between(start, log->horizon), PIECE_BYTES), line = {};
        bool is_cut = rest.size == PIECE_BYTES && str_find_byte(rest, '\n') == NOT_FOUND;
        scan_line(&rest, &line);
        int flags = (start > log->text.at && start[-1] != '\n' ? REG_NOTBOL : 0) | (is_cut ? REG_NOTEOL : 0);
        struct pattern_match match = find_in_line(patterns, line, flags);
        start = is_cut ? rest.at - OVERLAP_BYTES : rest.at;
        if (match.whole.at && match.whole.at < MIN(start, end))
            return match;
    }
    return (struct pattern_match){};
}

// Without 0x, and also as module+offset.
static bool parse_position(struct log *log, const struct pattern_match *match, struct position *position)
{
    struct spelling spelling = {SPELLED_NUMBER};
    struct str text = match->address, module = match->module;
    if (!spelling_parse_number(text, &spelling.value) && !spelling_parse(text, &spelling)) {
        text = last_run(text, is_hex_digit); // a pattern without a group
        if (!parse_hex(text, &spelling.value))
            return false;
    } else if (spelling.kind == SPELLED_NAME && str_find_byte(text, '+') != NOT_FOUND) {
        module = spelling.module.size ? spelling.module : spelling.name;
    } else if (spelling.kind != SPELLED_NUMBER && !parse_hex(last_run(text, is_hex_digit), &spelling.value)) {
        return false;
    }
    *position = module.size
                    ? (struct position){target_binary(&log->target, module, nullptr), FROM_IMAGE, spelling.value}
                    : (struct position){nullptr, FROM_PROCESS, spelling.value};
    return true;
}

void pattern_match_note(struct log *log, const struct pattern_match *match)
{
    struct cue cue = {log, .token = match->whole};
    struct mention mention = {.role = match->role};
    cue_find_line(&cue);
    cue_skip_to(&cue, cue.after.at);
    if (parse_position(log, match, &mention.position))
        cue_note(&cue, cue.after.at, mention);
}
