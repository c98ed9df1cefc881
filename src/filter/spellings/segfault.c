// The line that Linux logs about a program that it killed.
#include "filter/spellings/spellings.h"

// The one mapping that the kernel names is that of the code, which need not start the image.
static bool code_mapping_start(const struct module *module, uint64_t size, uint64_t *link_address)
{
    const struct section *text = module_section_named(module, ".text");
    vec_each (segment, &module->segments) {
        if (!text || text->address - segment->address >= segment->file_size)
            continue;
        *link_address = segment->address - segment->address % PAGE_BYTES;
        return size - (segment->address + segment->file_size - *link_address) < 16 * (uint64_t)PAGE_BYTES;
    }
    return false;
}

// `segfault at 0 ip 000055e0a4c01165 sp … in app[55e0a4c01000+2000]`; since Linux 6.10, `app[1165,55e0a4c01000+2000]`.
static bool read_segfault(struct cue *cue)
{
    struct str line = cue_line(cue), before = cue->before;
    str_strip_suffix(&before, ":");
    if (!strip_last_word(&before, "ip") && !strip_last_word(&before, "sp"))
        return false;
    struct str ip = str_drop(line, str_find(line, " ip")), rest = str_drop(cue->after, str_find(cue->after, " in "));
    uint64_t address, first, start, size, link;
    if (!(str_strip_prefix(&ip, " ip ") || str_strip_prefix(&ip, " ip:")) || !scan_hex(&ip, &address) ||
        !str_strip_prefix(&rest, " in "))
        return false;
    struct str path = scan_until(&rest, '[');
    if (!scan_hex(&rest, &first))
        return false;
    start = first;
    bool has_offset = str_strip_prefix(&rest, ",") && scan_hex(&rest, &start);
    if (!str_strip_prefix(&rest, "+") || !scan_hex(&rest, &size) || !str_strip_prefix(&rest, "]"))
        return false;
    struct binary *binary = target_binary(&cue->log->target, path, nullptr);
    const struct source *source = target_source(&cue->log->target, binary);
    struct mention mention = cue_mention(cue, binary, address, false);
    if (has_offset)
        mention.position = (struct position){binary, FROM_FILE, first};
    else if (source && code_mapping_start(source->module, size, &link))
        mention.position = (struct position){binary, FROM_LINK, address - start + link};
    mention.has_run_address = true;
    mention.run_address = address;
    return cue_note(cue, rest.at, mention);
}

static bool may_follow_pointer_label(const struct cue *cue)
{
    return cue->token.at - cue->log->text.at >= 2 && cue->token.at[-2] == 'p';
}

const struct recogniser kernel_segfault = {
    read_segfault,          FULL_WIDTH | LONG_RUN, " :",           " ",
    .origin = FROM_PROCESS, .top = ROLE_EXACT,     .earlier = "p", .glance = may_follow_pointer_label,
};
