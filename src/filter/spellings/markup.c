// LLVM's symbolizer markup. The elements stay, so that llvm-symbolizer --filter-markup can still read the log.
#include "filter/spellings/spellings.h"

enum { MOST_MODULES = 1 << 14 };

// Decimal, or hexadecimal after 0x.
static bool scan_field(struct str *fields, uint64_t *value)
{
    struct str field = scan_until(fields, ':');
    return str_starts(field, "0x") ? parse_hex(field, value) : parse_decimal(field, value);
}

// {{{module:0:app:elf:0a1b2c3d4e5f6071}}}
static void learn_module(struct log *log, struct str fields)
{
    uint64_t id;
    if (!scan_field(&fields, &id) || id >= MOST_MODULES)
        return;
    size_t type = str_find_last(fields, ":elf:");
    struct identity identity = identity_from_hex(IDENTITY_BUILD_ID, str_drop(str_drop(fields, type), strlen(":elf:")));
    *vec_slot(&log->memory.markup_modules, id) = target_binary(&log->target, str_take(fields, type), &identity);
}

// {{{mmap:0x55e0a4c00000:0x5000:load:0:rx:0x0}}}
static void learn_mapping(struct log *log, struct str fields)
{
    uint64_t start, size, id, link;
    if (scan_field(&fields, &start) && scan_field(&fields, &size) && str_strip_prefix(&fields, "load:") &&
        scan_field(&fields, &id) && id < log->memory.markup_modules.count && log->memory.markup_modules.at[id] &&
        scan_until(&fields, ':').size && scan_field(&fields, &link))
        target_map(&log->target,
                   (struct mapping){start, range_end(start, size), link, FROM_LINK, log->memory.markup_modules.at[id]});
}

static bool read_element(struct cue *cue)
{
    struct log *log = cue->log;
    struct str fields = str_take(cue->after, str_find(cue->after, "}}}"));
    if (fields.size == cue->after.size || !str_strip_prefix(&fields, "{"))
        return false;
    const char *end = fields.at + fields.size + strlen("}}}");
    struct str tag = scan_until(&fields, ':');
    uint64_t number, address;
    bool is_frame = str_is(tag, "bt") && scan_field(&fields, &number), is_data = str_is(tag, "data");
    if ((is_frame || is_data || str_is(tag, "pc")) && scan_field(&fields, &address)) {
        struct mention mention = cue_mention(cue, nullptr, address, fields.size ? str_is(fields, "ra") : is_frame);
        mention.role = is_data ? ROLE_DATA : mention.role;
        mention.need = is_data ? MAY_BE_DATA : NEEDS_NAME;
        return cue_note(cue, end, mention);
    }
    if (str_is(tag, "module")) {
        learn_module(log, fields);
    } else if (str_is(tag, "mmap")) {
        learn_mapping(log, fields);
    } else if (str_is(tag, "reset")) {
        log->memory.markup_modules.count = 0;
        target_unmap_all(&log->target);
    } else if (!str_is(tag, "symbol")) {
        return false;
    }
    return cue_skip_to(cue, end);
}

const struct recogniser markup_element = {
    read_element, .mark = "{{", .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_CALLER,
};
