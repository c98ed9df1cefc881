// `game.exe+0x1030`, and the stacks and module lists of WinDbg.
#include "filter/spellings/spellings.h"
#include "objects/spelling.h"

enum { IMAGE_ALIGNMENT = 64 << 10 };

static bool is_module_byte(char byte)
{
    return is_identifier(byte) || (byte && strchr(".-+/\\:~", byte)) || (uint8_t)byte >= 0x80;
}

static bool has_module_suffix(struct str name)
{
    return path_is_library(name) || str_equal_ignoring_case(str_drop(name, name.size - MIN(name.size, 4)), STR(".exe"));
}

// A name without a suffix may as well be a function's.
static bool is_given_module(struct target *target, struct str name)
{
    vec_each (entry, &target->catalog->sources) {
        const struct module *module = (*entry)->module;
        if ((*entry)->is_given && (str_equal_ignoring_case(path_stem(module->name), path_base_name(name)) ||
                                   str_equal(module->name, path_base_name(name))))
            return !target_next_named(target, *entry, name, nullptr);
    }
    return false;
}

// Where only exports were known, the offset runs far past its symbol. Overloads cannot be told apart.
static bool find_symbol_offset(struct target *target, struct str name, struct mention *mention)
{
    struct binary *binary = mention->position.binary;
    const struct source *source = target_source(target, binary);
    const struct symbol *symbol = source ? target_next_named(target, source, name, nullptr) : nullptr;
    for (const struct symbol *other = symbol; other; other = target_next_named(target, source, name, other))
        if (other->address != symbol->address)
            return false;
    if (!symbol)
        return false;
    mention->need = mention->position.address <= symbol->size ? NEEDS_LINES : MAY_BE_DATA;
    mention->position = (struct position){binary, FROM_LINK, symbol->address + mention->position.address};
    return true;
}

// `site` is `module+0x1030` or `module!name+0x15`, and `mention` has the offset.
static bool note_site(struct cue *cue, struct str site, const char *end, struct mention mention)
{
    struct target *target = &cue->log->target;
    size_t bang = str_find_byte(site, '!');
    mention.position.binary = target_binary(target, str_take(site, bang), nullptr);
    if (bang != NOT_FOUND && !find_symbol_offset(target, str_drop(site, bang + 1), &mention))
        return cue_skip_to(cue, end + note_length(str_between(end, str_end(cue->log->text))));
    const struct source *source = mention.has_run_address ? target_source(target, mention.position.binary) : nullptr;
    uint64_t base = source && mention.position.origin == FROM_LINK ? source->module->base : 0;
    mention.has_run_address &= (mention.run_address - mention.position.address + base) % PAGE_BYTES == 0;
    return cue_note(cue, end, mention);
}

// Its run-time address may come just before a frame, and before that its number: `#2 `, `[2] `, `2: ` or ` 2  `.
static void read_surroundings(struct str before, struct mention *mention)
{
    (void)(str_strip_suffix(&before, "(") || str_strip_suffix(&before, "[") || strip_last_word(&before, "-"));
    struct str rest = without_end_gap(before), digits = last_word(rest, is_identifier);
    mention->has_run_address = digits.size >= 8 && parse_hex(digits, &mention->run_address);
    before = mention->has_run_address ? str_take(rest, rest.size - digits.size) : before;
    rest = without_end_gap(before);
    bool is_set_off = str_strip_suffix(&rest, "]") || str_strip_suffix(&rest, ":") || str_ends(before, "  ");
    digits = last_word(rest, is_identifier);
    rest = without_end_colors(str_take(rest, rest.size - digits.size));
    bool is_alone = !rest.size || str_ends(rest, "[") || str_ends(rest, " ") || str_ends(rest, "\t");
    uint64_t number;
    if (digits.size <= 3 && parse_decimal(digits, &number) && number &&
        (str_ends(rest, "#") || (is_alone && (is_set_off || !without_end_gap(rest).size))))
        mention->role = ROLE_RETURN;
}

static bool read_module_offset(struct cue *cue)
{
    struct str before = cue->before;
    if (!str_strip_suffix(&before, "+") && !str_strip_suffix(&before, " + "))
        return false;
    size_t bang = str_find_last_byte(before, '!');
    bool has_symbol = bang != NOT_FOUND && bang + 1 < before.size && !is_blank(before.at[bang + 1]);
    struct str module = last_word(has_symbol ? str_take(before, bang) : before, is_module_byte);
    if (!module.size || !(has_module_suffix(module) || is_given_module(&cue->log->target, module)))
        return false;
    struct str site = str_between(module.at, str_end(before));
    before.size -= site.size;
    struct mention mention = cue_mention(cue, nullptr, cue->value, str_starts(cue->after, ";"));
    read_surroundings(before, &mention);
    bool is_enclosed = (str_ends(before, "[") && str_starts(cue->after, "]")) ||
                       (str_ends(before, "(") && str_starts(cue->after, ")"));
    return note_site(cue, site, cue->after.at + is_enclosed, mention);
}

const struct recogniser module_offset = {
    read_module_offset, PREFIXED, "+ ", .origin = FROM_IMAGE, .top = ROLE_UNSURE, .caller = ROLE_RETURN,
};

// Reads 8 or 16 digits after blanks.
static bool scan_column(struct str *text, uint64_t *value)
{
    struct str rest = *text, word = scan_word(&rest);
    if ((word.size != 8 && word.size != 16 && word.size != 17) || !is_hex_digit(word.at[1]) ||
        !spelling_parse_number(word, value))
        return false;
    *text = rest;
    return true;
}

// The second column of a stack's row is where that frame returns to, which is in the next row's function.
static bool parse_return_column(struct str line, uint64_t *address)
{
    for (uint64_t stack; scan_gap(&line), line.size; scan_word(&line))
        if (scan_column(&line, &stack))
            return scan_column(&line, address);
    return false;
}

// 01 000000d4`1c2ff8a0 00007ff6`a1b21075 : (arguments) : game!World::update+0x15
static bool read_stack_row(struct cue *cue, struct str rest)
{
    for (uint64_t argument; scan_column(&rest, &argument) || (scan_blanks(&rest), str_strip_prefix(&rest, ": "));) {
    }
    struct str previous = cue_previous_line(cue), offset = str_drop(rest, str_find(rest, "+0x"));
    struct str site = str_take(rest, rest.size - offset.size);
    struct mention mention = cue_mention(cue, nullptr, 0, false);
    mention.has_run_address = parse_return_column(previous, &mention.run_address);
    if (mention.has_run_address || (str_contains(previous, "(Inline") && !str_ends(cue->before, "01 ")))
        mention.role = cue->recogniser->caller;
    struct str word = scan_word(&rest);
    if (str_starts(word, "0x") && str_find_byte(word, '`') != NOT_FOUND &&
        spelling_parse_number(word, &mention.position.address)) {
        mention = (struct mention){{nullptr, FROM_PROCESS, mention.position.address}, mention.role};
        return cue_note(cue, str_end(word), mention);
    }
    if (!str_strip_prefix(&offset, "+") || !scan_hex(&offset, &mention.position.address))
        return str_find_byte(word, '!') != NOT_FOUND && cue_skip_line(cue);
    if (str_find_byte(word, '!') == NOT_FOUND && site.size > word.size)
        return false;
    if (!str_contains(offset, " @ "))
        note_site(cue, site, offset.at, mention);
    return cue_skip_line(cue);
}

// ModLoad: 00007ff6`a1b20000 00007ff6`a1b48000   C:\Games\game.exe, and the rows of `lm`.
static bool read_row(struct cue *cue)
{
    struct str rest = cue->after;
    uint64_t second;
    if (!scan_column(&rest, &second) || !scan_blanks(&rest) || !rest.size)
        return false;
    struct str name = rest, word = scan_word(&name);
    bool is_load = str_ends(without_end_gap(cue->before), "ModLoad:");
    bool is_listed = cue->value && cue->value % IMAGE_ALIGNMENT == 0 && second % PAGE_BYTES == 0 &&
                     second > cue->value && last_run(word, is_identifier).size == word.size &&
                     !parse_hex(word, &(uint64_t){});
    if (!is_load && !is_listed)
        return read_stack_row(cue, rest);
    struct target *target = &cue->log->target;
    target_map(target, (struct mapping){cue->value, second, 0, FROM_IMAGE,
                                        target_binary(target, is_load ? without_end_gap(rest) : word, nullptr)});
    return cue_skip_line(cue);
}

const struct recogniser windbg_row = {
    read_row, FULL_WIDTH, BLANK, " ", .origin = FROM_IMAGE, .top = ROLE_EXACT, .caller = ROLE_CALLER,
};
