// What Windows records of a crash: in the Event Log, in a problem signature, and in Report.wer.
#include "base/cursor.h"
#include "filter/spellings/spellings.h"

#define WER_VALUE ".Value=" // Report.wer gives each value on the line after its label

static const struct layout {
    const char *offset, *module, *time_stamp;
    const char *event; // what the numbered fields mean depends on it
} layouts[] = {
    {"Fault offset", "Faulting module name", "time stamp"},
    {"Exception Offset", "Fault Module Name", "Fault Module Timestamp"},
    {"P8", "P4:", "P6:", "APPCRASH"},
};

// When the linker ran, as a PE file or an MSVC map has it; or 0.
static uint64_t link_time(const struct module *module)
{
    enum { HEADER_POINTER = 0x3c, STAMP_IN_HEADER = 8, MAP_HEAD_BYTES = 512 };
    struct str bytes = module->input->window, head = str_take(bytes, MAP_HEAD_BYTES);
    uint64_t stamp = 0;
    if (str_starts(bytes, "MZ")) {
        struct cursor in = cursor_over(str_drop(bytes, HEADER_POINTER), false);
        in = cursor_over(str_drop(bytes, (size_t)cursor_u32(&in) + STAMP_IN_HEADER), false);
        return cursor_u32(&in);
    }
    head = str_drop(head, str_find(head, "Timestamp is "));
    return str_strip_prefix(&head, "Timestamp is ") && scan_hex(&head, &stamp) ? stamp : 0;
}

static struct str after_last(struct str text, const char *label)
{
    return str_drop(str_drop(text, str_find_last(text, label)), strlen(label));
}

// The value that `text` starts with, which may be on the next line.
static struct str field_value(struct str text)
{
    str_strip_prefix(&text, ":");
    struct str line = str_take(text, find_line_break(text));
    if (!without_end_gap(line).size) {
        text = str_trim(str_drop(text, line.size));
        line = str_take(text, find_line_break(text));
        line = str_contains(line, WER_VALUE) ? after_last(line, WER_VALUE) : line;
    }
    return without_end_gap(str_trim(scan_until(&line, ',')));
}

static const struct layout *layout_of(const struct cue *cue, struct str earlier)
{
    struct str label = cue->before;
    if (str_ends(label, WER_VALUE))
        label = cue_previous_line(cue);
    else if (!strip_last_word(&label, ":"))
        return nullptr;
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        if (strip_last_word(&label, layout->offset))
            return !layout->event || str_is(field_value(after_last(earlier, "Event Name")), layout->event) ? layout
                                                                                                           : nullptr;
    return nullptr;
}

// One log may hold the crashes of several builds.
static void check_time_stamp(struct target *target, struct binary *binary, struct str text)
{
    target_source(target, binary);
    uint64_t stamp, ours = binary->source ? link_time(binary->source->module) : 0;
    if (!ours || !scan_hex(&text, &stamp) || !stamp)
        return;
    if (stamp == ours)
        evidence_accept(target, binary->source);
    else
        evidence_refute(target, binary->source, "its time stamp is 0x%" PRIx64 ", not 0x%" PRIx64, ours, stamp);
}

static bool read_fault(struct cue *cue)
{
    struct target *target = &cue->log->target;
    struct str earlier = str_between(cue_history(cue).at, cue->token.at);
    const struct layout *layout = layout_of(cue, earlier);
    if (!layout)
        return false;
    struct str fields = after_last(earlier, layout->module), name = field_value(fields);
    struct binary *binary = name.size ? target_binary(target, name, nullptr) : &target->nowhere;
    check_time_stamp(target, binary, field_value(after_last(fields, layout->time_stamp)));
    return cue_note(cue, cue->after.at, cue_mention(cue, binary, cue->value, false));
}

static bool may_follow_label(const struct cue *cue)
{
    struct str before = str_between(cue->log->text.at, cue->token.at);
    return !str_ends(before, "=") || str_ends(before, WER_VALUE);
}

const struct recogniser windows_fault = {
    read_fault, PREFIXED | FULL_WIDTH, " \t=", .origin = FROM_IMAGE, .top = ROLE_EXACT, .glance = may_follow_label,
};
