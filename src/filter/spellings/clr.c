// The function records of a CLR Profiler log: `f 0x8 Function_EIP_0x120f32b4 (UNKNOWN ARGUMENTS) 0 0`. Its other
// numbers are ids and heap addresses, and its reader takes no notes, so no other row may see such a log.
#include "filter/spellings/spellings.h"
#include "readers/clr/header.h"
#include "readers/clr/records.h"

#define SIGNATURE " (UNKNOWN ARGUMENTS) "

enum { HEADER_SEARCH_BYTES = 16 << 20 };

static void place(struct log *log, const uint64_t *header_address)
{
    struct error *error = clr_header_place(log->target.catalog, header_address);
    log->memory.clr = error ? CLR_LOST : CLR_PLACED;
    if (log->error)
        error_free(error);
    else
        log->error = error;
}

static bool find_header(struct str text, uint64_t *address)
{
    struct str line;
    while (scan_line(&text, &line))
        if (clr_header_parse(line, address))
            return true;
    return false;
}

static bool place_by_later_header(struct cue *cue)
{
    struct str text;
    uint64_t address;
    bool has_base = false;
    vec_each (source, &cue->log->target.catalog->sources)
        has_base |= (*source)->base_kind != BASE_PREFERRED;
    if (has_base)
        cue->log->memory.clr = CLR_PLACED;
    else if (cue_look_ahead(cue, HEADER_SEARCH_BYTES, &text))
        place(cue->log, find_header(text, &address) ? &address : nullptr);
    return !cue->log->wanted;
}

// The CLR Profiler ends a name at a blank outside <...>.
static void write_readable(struct out *out, const struct module *module, const struct symbol *symbol)
{
    SCOPED(arena_free) struct arena arena = {};
    struct str name = demangle(&arena, symbol_name(symbol), module->naming, NAME_SHORT);
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++)
        depth += name.at[i] == '<' ? 1 : name.at[i] == '>' && depth ? -1 : 0;
    bool is_balanced = !depth;
    depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        char byte = name.at[i];
        depth += byte == '<' && is_balanced ? 1 : byte == '>' && depth ? -1 : 0;
        if (byte == '\\' || (byte == '<' && !is_balanced))
            out_byte(out, '\\');
        bool is_control = (uint8_t)byte < ' ' || byte == '\x7f';
        out_byte(out, (char)(is_control || (byte == ' ' && !depth) ? '_' : byte));
    }
}

static void write_function(struct log *log, struct str replaced, uint64_t address)
{
    const struct source *source =
        log->memory.clr == CLR_PLACED ? catalog_at(log->target.catalog, address - 1) : nullptr;
    const struct symbol *symbol = source ? module_code_at(source->module, address - 1 - source->bias) : nullptr;
    if (!symbol) {
        if (log->strays)
            numbering_add(log->strays, address - 1);
        log->target.nowhere.unnamed[source ? OBSTACLE_NO_SYMBOL : OBSTACLE_NO_CODE]++;
        return;
    }
    struct out *out = log_replace(log, replaced);
    if (log->options->readable_clr_names || str_find_byte(symbol_name(symbol), ' ') != NOT_FOUND)
        write_readable(out, source->module, symbol);
    else
        symbol_write(symbol, out);
    out_cstr(out, SIGNATURE);
    out_address(out, symbol->address + source->bias);
    out_cstr(out, " 1 "); // a size
}

static bool read_record(struct cue *cue)
{
    struct str line = cue_line(cue);
    uint64_t address;
    bool is_header = clr_header_parse(line, &address);
    if (cue->log->is_helper && (is_header || cue->log->memory.clr == CLR_UNPLACED))
        return cue_leave_to_leader(cue);
    if (is_header) {
        place(cue->log, &address);
        return cue_skip_line(cue);
    }
    struct str start = str_between(line.at, str_end(cue->token)), rest = cue->after;
    if (!str_strip_suffix(&start, CLR_ADDRESS_MARK) || (line.at[0] | 0x20) != 'f' || !scan_hex(&rest, &address) ||
        !str_starts(rest, SIGNATURE))
        return false;
    if (cue->log->memory.clr != CLR_UNPLACED || place_by_later_header(cue))
        write_function(cue->log, str_drop(line, start.size), address);
    return true;
}

static bool foresee_record(struct str text, uint64_t *address)
{
    return str_strip_prefix(&text, "P_") && scan_hex(&text, address);
}

// The marks are in Function_EIP_ and in CLRProfiler_WriteHeader.
const struct recogniser clr_record = {
    read_record,          .mark = "P__W", .origin = FROM_PROCESS, .caller = ROLE_CALLER, .foresee = foresee_record,
    .is_stateless = true,
};

static bool read_start(struct cue *cue)
{
    uint64_t address;
    if (!cue->before.size || ((cue->before.at[0] | 0x20) != 'f' && (cue->before.at[0] | 0x20) != 'z'))
        return false;
    bool is_raw = str_ends(cue->before, CLR_ADDRESS_MARK);
    if (!is_raw && !str_ends(cue->before, "ARGUMENTS) ") && !clr_header_parse(cue_line(cue), &address))
        return false;
    if (is_raw) {
        cue->after = str_between(cue->token.at, str_end(cue_line(cue)));
        cue->token = str_take(cue->token, 0);
    }
    read_record(cue);
    if (!cue->log->wanted)
        cue->log->only = &clr_record;
    return true;
}

const struct recogniser clr_log_start = {read_start, PREFIXED, " _", " ", .replaces = CLR_ADDRESS_MARK};
