// Lines that say where something was loaded: /proc/PID/maps, and gdb's `info proc mappings`, `info sharedlibrary` and
// `info files`.
#include "filter/spellings/spellings.h"

enum { LARGEST_HOLE = 4 << 20 };

// Learns from the mappings of files, which are FROM_FILE, in the order that the log lists them.
static void learn_mapping(struct log *log, struct mapping mapping, bool is_code)
{
    struct mapping *last = &log->memory.last_listed;
    bool continues = last->binary == mapping.binary && mapping.start - last->end <= LARGEST_HOLE;
    if (!continues)
        *last = (struct mapping){mapping.start, .offset = mapping.offset, .binary = mapping.binary};
    last->end = mapping.end;
    // The start of the image also suits a map or a debug file, which know no file offsets.
    if (!last->offset)
        mapping = (struct mapping){mapping.start, mapping.end, mapping.start - last->start, FROM_IMAGE, mapping.binary};
    if (is_code)
        target_map(&log->target, mapping);
}

static bool is_permissions(struct str word)
{
    return word.size == 4 && strchr("r-", word.at[0]) && strchr("w-", word.at[1]) && strchr("ps", word.at[3]);
}

static struct binary *binary_at_end(struct log *log, struct str rest)
{
    scan_gap(&rest);
    rest = without_end_gap(rest);
    str_strip_prefix(&rest, "target:");
    bool is_gone = str_strip_suffix(&rest, " (deleted)");
    return str_starts(rest, "/") && !is_gone ? target_binary(&log->target, rest, nullptr) : nullptr;
}

// 55e0a4c01000-55e0a4c03000 r-xp 00001000 fd:01 1234 /bin/app
static bool learn_proc_row(struct log *log, struct mapping mapping, struct str rest)
{
    struct str permissions = scan_word(&rest);
    if (!is_permissions(permissions) || !parse_hex(scan_word(&rest), &mapping.offset) ||
        str_find_byte(scan_word(&rest), ':') == NOT_FOUND || !scan_word(&rest).size)
        return false;
    if ((mapping.binary = binary_at_end(log, rest)))
        learn_mapping(log, mapping, permissions.at[2] == 'x');
    return true;
}

// 0x555555555000 0x555555556000 0x1000 0x1000 r-xp /bin/app, or 0x7ffff7df9380 0x7ffff7f4c92d Yes (*) /lib/libc.so.6
static bool learn_gdb_row(struct log *log, struct mapping mapping, struct str rest)
{
    struct str word = scan_word(&rest);
    uint64_t size;
    if (str_is(word, "Yes") || str_is(word, "No")) {
        str_strip_prefix(&rest, " (*)");
        // The range is that of .text, unless it is of whole pages, and so of all the segments.
        bool is_image = mapping.start % PAGE_BYTES == 0 && mapping.end % PAGE_BYTES == 0;
        mapping.origin = is_image ? FROM_IMAGE : FROM_TEXT;
        if ((mapping.binary = binary_at_end(log, rest)))
            target_map(&log->target, mapping);
        return true;
    }
    if (!parse_hex(word, &size) || size != mapping.end - mapping.start || !parse_hex(scan_word(&rest), &mapping.offset))
        return false;
    struct str path = rest, permissions = scan_word(&rest);
    if ((mapping.binary = binary_at_end(log, is_permissions(permissions) ? rest : path)))
        learn_mapping(log, mapping, !is_permissions(permissions) || permissions.at[2] == 'x');
    return true;
}

bool log_learn_map_row(struct log *log, struct str text)
{
    struct mapping mapping = {.origin = FROM_FILE};
    scan_gap(&text);
    if (!scan_hex(&text, &mapping.start))
        return false;
    if (str_strip_prefix(&text, "-"))
        return scan_hex(&text, &mapping.end) && learn_proc_row(log, mapping, text);
    return scan_gap(&text) && scan_hex(&text, &mapping.end) && scan_gap(&text) && learn_gdb_row(log, mapping, text);
}

static bool read_row(struct cue *cue)
{
    return log_learn_map_row(cue->log, str_between(cue->token.at, str_end(cue_line(cue)))) && cue_skip_line(cue);
}

const struct recogniser memory_map_row = {read_row, PREFIXED, BLANK, " -"};
const struct recogniser proc_maps_row = {read_row, FULL_WIDTH | LONG_RUN, BLANK, "-"};

// 0x0000555555555110 - 0x00005555555553de is .text in /lib/libc.so.6
static bool read_gdb_section(struct cue *cue)
{
    struct str rest = cue->after, history = cue_history(cue);
    struct mapping mapping = {cue->value, .origin = FROM_TEXT};
    if (!str_strip_prefix(&rest, " - ") || !scan_hex(&rest, &mapping.end) || !str_strip_prefix(&rest, " is "))
        return false;
    struct str program = str_drop(history, str_find_last(history, "\t`"));
    if (str_strip_prefix(&rest, ".text in "))
        mapping.binary = binary_at_end(cue->log, rest);
    else if (str_is(rest, ".text") && str_strip_prefix(&program, "\t`"))
        mapping.binary = binary_at_end(cue->log, scan_until(&program, '\''));
    if (mapping.binary)
        target_map(&cue->log->target, mapping);
    return cue_skip_line(cue);
}

const struct recogniser gdb_section = {read_gdb_section, PREFIXED, BLANK, " "};

void log_place_by_symbol(struct log *log, struct str name, uint64_t run_address)
{
    struct target *target = &log->target;
    vec_each (source, &target->catalog->sources) {
        const struct symbol *symbol = (*source)->is_given ? target_next_named(target, *source, name, nullptr) : nullptr;
        if (symbol && (run_address - symbol->address) % PAGE_BYTES == 0)
            target_place(target, target_standing(target, *source)->itself, run_address, symbol->address);
    }
}

// gdb's `0x555555555297 <main+15>` needs no name, but tells where its module is.
static bool read_gdb_symbol(struct cue *cue)
{
    struct str rest = cue->after;
    uint64_t offset = 0;
    if (!scan_gap(&rest) || !str_strip_prefix(&rest, "<") || str_find_byte(rest, '>') == NOT_FOUND)
        return false;
    struct str inside = scan_until(&rest, '>'), name = scan_until(&inside, '+');
    if (!inside.size || parse_decimal(inside, &offset))
        log_place_by_symbol(cue->log, name, cue->value - offset);
    return false;
}

const struct recogniser gdb_symbol = {read_gdb_symbol, PREFIXED, nullptr, " "};
