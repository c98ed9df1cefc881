// ESP-IDF: `Backtrace: 0x400d1f28:0x3ffb4e10 0x400d2a41:0x3ffb4e30`, and the hash of the ELF file that follows it.
#include "filter/spellings/spellings.h"

#include <elf.h>
#include <sha2.h>

#define HASH_LABEL "ELF file SHA256:"

enum { REPORT_BYTES = 16 << 10, LEAST_HASH_DIGITS = 8, CALL_BYTES = 3, WORD_BYTES = sizeof "0x400d1f28" - 1 };

// The application, and not the bootloader or the ROM beside it.
static const struct source *application(struct target *target)
{
    const struct source *only = nullptr;
    size_t count = 0;
    vec_each (entry, &target->catalog->sources) {
        if (!(*entry)->is_given || !str_starts((*entry)->module->input->window, ELFMAG))
            continue;
        if (symtab_next_named(&(*entry)->module->symtab, STR("esp_app_desc"), nullptr))
            return *entry;
        only = *entry;
        count++;
    }
    return count == 1 && !str_contains(only->module->name, "bootloader") ? only : nullptr;
}

static void check_hash(struct log *log, struct str text)
{
    struct target *target = &log->target;
    struct memory *memory = &log->memory;
    if (!memory->has_esp_hash && (memory->esp_application = application(target))) {
        struct str bytes = memory->esp_application->module->input->window;
        SHA256Data((const uint8_t *)bytes.at, bytes.size, memory->esp_hash);
    }
    memory->has_esp_hash = true;
    scan_gap(&text);
    size_t digits = 0, zeros = 0;
    for (; digits < text.size && is_hex_digit(text.at[digits]); digits++)
        zeros += text.at[digits] == '0';
    if (!memory->esp_application || digits < LEAST_HASH_DIGITS || zeros == digits)
        return;
    struct str stated = str_take(text, digits), ours = str_take(str_of(memory->esp_hash), digits);
    if (str_equal_ignoring_case(stated, ours)) // the device has been flashed since the last one
        evidence_accept(target, memory->esp_application);
    else
        evidence_refute(target, memory->esp_application, "its SHA-256 starts with %.*s, not %.*s", STR_ARG(ours),
                        STR_ARG(stated));
}

bool esp_check_ahead(struct cue *cue)
{
    struct log *log = cue->log;
    struct str text;
    bool has_elf = false;
    vec_each (source, &log->target.catalog->sources)
        has_elf |= (*source)->module->segments.count > 0;
    if (!has_elf || log_offset_of(log, cue->token.at) < log->memory.esp_hash_until)
        return true;
    if (!cue_look_ahead(cue, REPORT_BYTES, &text))
        return false;
    text = str_take(text, str_find(text, "Rebooting..."));
    text = str_drop(text, str_find(text, HASH_LABEL));
    log->memory.esp_hash_until = log_offset_of(log, text.at);
    if (str_strip_prefix(&text, HASH_LABEL))
        check_hash(log, text);
    return true;
}

static bool read_hash(struct cue *cue)
{
    if (!str_ends(without_end_gap(cue->before), HASH_LABEL))
        return false;
    check_hash(cue->log, str_between(cue->token.at, str_end(cue_line(cue))));
    return cue_skip_line(cue);
}

const struct recogniser esp_hash = {read_hash, FULL_WIDTH | LONG_RUN, " ", ".\r\n", .earlier = ": m"};

// Some versions put no blank between the pairs.
static bool scan_pair(struct str *text, uint64_t *code)
{
    struct str rest = *text;
    uint64_t stack;
    scan_blanks(&rest);
    struct str second = str_take(str_drop(rest, WORD_BYTES + 1), WORD_BYTES);
    if (!str_starts(str_drop(rest, WORD_BYTES), ":0x") || !parse_hex(str_take(rest, WORD_BYTES), code) ||
        second.size != WORD_BYTES || !parse_hex(second, &stack))
        return false;
    *text = str_drop(rest, 2 * (size_t)WORD_BYTES + 1);
    return true;
}

// Each address has had the length of a call taken off, even the first, which the register dump has whole.
static bool read_backtrace(struct cue *cue)
{
    struct memory *memory = &cue->log->memory;
    struct str line = cue_line(cue), rest = str_drop(line, cue->before.size), trial = rest;
    uint64_t address;
    if (!scan_pair(&trial, &address))
        return false;
    if (!esp_check_ahead(cue))
        return true;
    for (bool is_first = true; scan_pair(&rest, &address); is_first = false) {
        bool is_fault = is_first && address + CALL_BYTES == memory->program_counter;
        cue_note(cue, rest.at, cue_mention(cue, nullptr, is_fault ? memory->program_counter : address, !is_fault));
        rest = str_drop(line, (size_t)(cue->log->resume - line.at));
    }
    return true;
}

const struct recogniser esp_backtrace = {
    read_backtrace, PREFIXED, nullptr, ":", .origin = FROM_PROCESS, .top = ROLE_EXACT, .caller = ROLE_ADJUSTED,
};
