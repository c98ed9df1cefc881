// Tombstones: `#01 pc 000000000004a1c8  lib/arm64/libgame.so (Game::tick()+72) (BuildId: 0a1b2c3d4e5f6071)`.
#include "filter/spellings/spellings.h"

// Reads " (…)", whose parentheses may nest.
static bool scan_group(struct str *text, struct str *inside)
{
    size_t depth = 0;
    for (size_t i = 1; str_starts(*text, " (") && i < text->size; i++) {
        depth += text->at[i] == '(';
        if (text->at[i] == ')' && !--depth) {
            *inside = str_drop(str_take(*text, i), 2);
            *text = str_drop(*text, i + 1);
            return true;
        }
    }
    return false;
}

// `Game::tick()+72`. The offset is decimal, and is left out if it is 0.
static void take_function(struct str group, struct function_claim *function)
{
    struct str digits = last_run(group, is_digit), name = str_take(group, group.size - digits.size);
    if (str_strip_suffix(&name, "+") && parse_decimal(digits, &function->offset))
        function->name = name;
}

static bool read_frame(struct cue *cue)
{
    struct str before = cue->before, rest = cue->after, group;
    uint64_t number;
    if (!strip_last_word(&before, "pc") || !ends_with_frame_number(before, &number))
        return false;
    if (str_starts(rest, " (offset ")) // some versions put it before the path
        scan_group(&rest, &group);
    if (!scan_gap(&rest))
        return false;
    struct str path = without_end_colors(scan_word(&rest));
    rest = str_between(str_end(path), str_end(cue->after));
    struct identity identity = {};
    struct function_claim function = {};
    while (!scan_build_id(&rest, &identity) && scan_group(&rest, &group))
        take_function(group, &function);
    path = str_drop(path, str_find_last_byte(path, '!') + 1); // a library inside a package
    struct binary *binary = target_binary(&cue->log->target, path, &identity);
    if (!cue_check_build(cue, binary))
        return true;
    struct mention mention = cue_mention(cue, binary, cue->value, number);
    mention.function = function;
    mention.need = function.name.size ? NEEDS_LINES : NEEDS_NAME;
    cue_note(cue, rest.at, mention);
    return cue_skip_line(cue);
}

const struct recogniser android_frame = {
    read_frame, PREFIXED | FULL_WIDTH, " ", " \t", .origin = FROM_LINK, .top = ROLE_EXACT, .caller = ROLE_ADJUSTED,
};
