// The text of `perf script`, and folded stacks. What reads them next takes only names, so they get no lines.
#include "filter/spellings/spellings.h"

#define NO_NAME "[unknown]"

// The "(module)" that ends a frame's line; or empty.
static struct str module_of_line(struct str line)
{
    str_strip_suffix(&line, " (deleted))");
    str_strip_suffix(&line, ")");
    return str_drop(str_drop(line, str_find_last(line, " (")), 2);
}

bool is_perf_address(const struct cue *cue)
{
    if (cue->form == PREFIXED || !str_starts(cue->after, " "))
        return false;
    struct str module = str_ends(cue->after, ")") ? module_of_line(cue->after) : STR("");
    struct str symbol = str_take(cue->after, str_find(cue->after, " ["));
    symbol.size -= last_run(symbol, is_hex_digit).size;
    return str_starts(cue->after, " " NO_NAME) || str_ends(symbol, "+0x") || str_starts(module, "/") ||
           str_starts(module, "[") ||
           (module.size && (str_starts(cue->before, "\t") || str_ends(without_end_gap(cue->before), ":")));
}

static void write_frame(const struct cue *cue, const struct spot *spot, const struct frame *frame, struct out *out)
{
    out_str(out, frame->function);
    out_byte(out, '+');
    out_address(out, spot->offset);
    struct str rest = str_drop(cue->after, strlen(NO_NAME) - cue->token.size);
    out_str(out, frame + 1 < spot->frames + spot->frame_count ? STR(" (inlined)") : rest);
}

// The first frame of a chain was running, and so was the one that entered the kernel.
static bool is_caller(const struct cue *cue, struct str path)
{
    struct str previous = cue_previous_line(cue);
    return str_find_byte(previous, '\t') != NOT_FOUND &&
           (str_starts(path, "[kernel") || !str_starts(module_of_line(previous), "[kernel"));
}

// A broken chain of host frames holds guest addresses that are no frames at all.
static bool has_guest_map(const struct catalog *catalog)
{
    bool found = false;
    vec_each (source, &catalog->sources)
        found |= (*source)->module->machine == MACHINE_POWERPC && !(*source)->module->segments.count;
    return found;
}

// In a chain, a frame in a file is an offset in that file; perf has varied on this, so a mapping is asked first.
static bool read_frame(struct cue *cue)
{
    struct target *target = &cue->log->target;
    struct str replaced = str_between(cue->token.at, str_end(cue_line(cue))), before = cue->before;
    if (!str_starts(replaced, NO_NAME) || !str_strip_suffix(&before, " "))
        return false;
    struct str digits = last_run(before, is_hex_digit), rest = str_drop(replaced, strlen(NO_NAME));
    before.size -= digits.size;
    uint64_t address;
    if (!parse_hex(digits, &address) || (before.size && !is_blank(before.at[before.size - 1])))
        return false;
    if (rest.size && !(str_starts(rest, " (") && str_ends(rest, ")") && !str_contains(rest, " " NO_NAME)))
        return cue_skip_line(cue);
    struct str path = str_ends(rest, " (deleted))") ? STR("[deleted]") : module_of_line(rest);
    bool is_chain = !str_trim(str_drop(before, str_find_last_byte(before, '\t') + 1)).size;
    bool is_file = path.size && path.at[0] != '[';
    if (!address || (!is_file && has_guest_map(target->catalog)))
        return cue_skip_line(cue);
    struct binary *binary = is_file ? target_program_or_library(target, path, nullptr) : nullptr;
    struct mention mention = cue_mention(cue, binary, address, is_chain && is_caller(cue, path));
    const struct mapping *mapping = target_mapping_at(target, address);
    if (is_chain && is_file && !(mapping && mapping->binary == binary))
        mention.position.origin = FROM_FILE;
    const struct spot *spot = log_name(cue->log, mention);
    if (!spot || is_chain)
        return cue_write_frames(cue, replaced, spot, write_frame);
    write_frame(cue, spot, &spot->frames[spot->frame_count - 1], log_replace(cue->log, replaced));
    return true;
}

const struct recogniser perf_frame = {
    read_frame, .mark = "[u", .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_CALLER, .replaces = NO_NAME,
};

// PERF_RECORD_MMAP2 4100/4100: [0x401000(0x1000) @ 0x1000 fd:01 1234 0]: r-xp /bin/app
static bool read_mapping(struct cue *cue)
{
    struct str rest = cue->after;
    struct mapping mapping = {cue->value, .origin = FROM_FILE};
    uint64_t size;
    if (!str_contains(cue->before, "PERF_RECORD_MMAP") || !str_strip_prefix(&rest, "(") || !scan_hex(&rest, &size) ||
        !str_strip_prefix(&rest, ") @ ") || !scan_hex(&rest, &mapping.offset))
        return false;
    struct str details = scan_until(&rest, ']');
    str_strip_prefix(&rest, ":");
    struct str permissions = scan_word(&rest), path = str_trim(rest);
    if (str_strip_prefix(&path, "[kernel.kallsyms]")) // then the symbol whose address stands for the offset
        log_place_by_symbol(cue->log, path, mapping.offset);
    else if (str_starts(path, "/") && !str_starts(path, "//") && str_find_byte(permissions, 'x') != NOT_FOUND) {
        struct identity identity = {};
        if (str_strip_prefix(&details, " <") && str_strip_suffix(&details, ">"))
            identity = identity_from_hex(IDENTITY_BUILD_ID, details);
        mapping.end = range_end(mapping.start, size);
        mapping.binary = target_program_or_library(&cue->log->target, path, nullptr);
        if (identity.kind) { // frames name it by its path alone
            struct binary *identified = target_program_or_library(&cue->log->target, path, &identity);
            target_source(&cue->log->target, identified);
            mapping.binary->source = identified->source;
            mapping.binary->binding = identified->binding;
        }
        target_map(&cue->log->target, mapping);
    }
    return cue_skip_line(cue);
}

const struct recogniser perf_mapping = {read_mapping, PREFIXED, "[", "("};

static void write_folded(struct log *log, struct str address, const struct spot *spot)
{
    struct out *out = log_replace(log, address);
    for (size_t i = spot->frame_count; i--;) {
        for (struct str rest = spot->frames[i].function; rest.size;) {
            out_str(out, scan_until(&rest, ';'));
            out_cstr(out, rest.size ? ":" : "");
        }
        out_cstr(out, i ? ";" : "");
    }
    if (!log->options->drops_folded_address) {
        out_byte(out, '@');
        out_str(out, address);
    }
}

// main;0x401212;0x401300 12
static bool read_folded(struct cue *cue)
{
    struct str frames = without_end_gap(str_between(cue->after.at, cue->log->line_end)); // however deep the stack
    struct str count = last_run(frames, is_digit);
    frames.size -= count.size;
    if (str_strip_suffix(&frames, "."))
        frames.size -= last_run(frames, is_digit).size;
    if (!count.size || !str_ends(frames, " ") || (frames.size > 1 && frames.at[0] != ';'))
        return false;
    const struct spot *spot = log_name(cue->log, cue_mention(cue, nullptr, cue->value, frames.size > 1));
    if (spot)
        write_folded(cue->log, cue->token, spot);
    return true;
}

const struct recogniser folded_frame = {
    read_folded,           PREFIXED,         ";\r\n", "; ", .origin = FROM_PROCESS, .top = ROLE_EXACT,
    .caller = ROLE_CALLER, .replaces = "0x",
};
