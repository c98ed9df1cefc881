// Registers, as Cortex-M handlers, Zephyr and ESP-IDF dump them, and any other number that lies in known code.
#include "filter/spellings/spellings.h"

enum label_kind { LABEL_NONE, LABEL_DATA, LABEL_PC, LABEL_RETURN, LABEL_WINDOWED_RETURN };

struct label {
    enum label_kind kind;
    struct str name;
    bool has_separator; // as in "pc=" and "pc :"
};

// `list` is in lower case, with a blank around each word.
static bool is_listed(struct str name, const char *list)
{
    char word[16] = " ";
    if (!name.size || name.size + 3 > sizeof word)
        return false;
    for (size_t i = 0; i < name.size; i++)
        word[i + 1] = (char)(name.at[i] | 0x20);
    word[name.size + 1] = ' ';
    return strstr(list, word);
}

static bool ends_as_listed(struct str name, const char *list)
{
    for (size_t size = 2; size <= MIN(name.size, 8); size++)
        if (is_listed(str_drop(name, name.size - size), list))
            return true;
    return false;
}

static enum label_kind kind_of_label(const struct cue *cue, struct str name, struct str earlier)
{
    if (is_listed(name, " pc rip eip epc mepc sepc epc1 epc2 epc3 epc4 elr nip srr0 ") ||
        (is_listed(name, " address ") && strip_last_word(&earlier, "instruction")))
        return LABEL_PC;
    if (is_listed(name, " lr ra ") || (is_listed(name, " address ") && strip_last_word(&earlier, "return")))
        return LABEL_RETURN;
    if (str_is(name, "A0") && (str_contains(earlier, "PS ") || strip_last_word(&earlier, "**"))) // Xtensa's
        return LABEL_WINDOWED_RETURN;
    if (is_listed(name, " address ") && str_ends(without_end_gap(earlier), "FAR"))
        return LABEL_DATA;
    if (name.size && is_digit(name.at[0]) && strip_last_word(&earlier, "[") &&
        is_listed(last_word(earlier, is_identifier), " s d ")) // s[ 0]
        return LABEL_DATA;
    struct str family = str_take(name, name.size - last_run(name, is_digit).size);
    if (family.size < name.size && is_listed(family, " r x w a s t v d gpr cr dr "))
        return LABEL_DATA;
    if (is_listed(name, " ip ")) // on Arm, a scratch register
        return str_ends(earlier, "/") || str_contains(cue_line(cue), "lr") || str_contains(cue_line(cue), "LR")
                   ? LABEL_DATA
                   : LABEL_NONE;
    bool is_data =
        is_listed(name, " rax rbx rcx rdx rsi rdi rbp rsp eax ebx ecx edx esi edi ebp esp sp msp psp fp bp sl "
                        "sb gp tp ps sar ctr xer lbeg lend mtvec vtor control id crc ") ||
        ends_as_listed(name, " sr far vaddr tval cause status flags mask size len length bytes count offset "
                             "error errno stamp version checksum ");
    return is_data ? LABEL_DATA : LABEL_NONE;
}

// The word before the number: `PC=`, `r14/lr:  `, `(r15/pc): `, `"pc": "`, `pc : [<`, `pc (/32): `.
static struct label label_before(const struct cue *cue)
{
    struct label label = {};
    struct str text = cue->before;
    (void)(str_strip_suffix(&text, "[<") || str_strip_suffix(&text, "\""));
    label.has_separator = strip_last_word(&text, ":") || strip_last_word(&text, "=");
    strip_last_word(&text, "(/32)");
    bool is_enclosed = strip_last_word(&text, ")") || strip_last_word(&text, "]") || strip_last_word(&text, "\"");
    text = without_end_gap(text);
    label.name = last_word(text, is_identifier);
    struct str outer = str_take(text, text.size - label.name.size);
    if (is_enclosed && is_listed(label.name, " r14 r15 ") && // LR [R14]
        (strip_last_word(&outer, "[") || strip_last_word(&outer, "("))) {
        text = without_end_gap(outer);
        label.name = last_word(text, is_identifier);
    }
    struct str earlier = str_take(text, text.size - label.name.size);
    label.name = str_take(label.name, str_find(label.name, "_EL"));             // ELR_EL1
    label.name = str_drop(label.name, str_find_last_byte(label.name, '_') + 1); // stacked_pc
    label.kind = kind_of_label(cue, label.name, earlier);
    return label;
}

// Xtensa keeps the size of the register window in the top two bits. The caller has those of the running code.
static uint64_t without_window_bits(struct log *log, uint64_t address)
{
    const uint64_t low_bits = 0x3fffffff, usual_top = 0x40000000;
    uint64_t near = (address & low_bits) | (log->memory.program_counter & ~low_bits);
    return target_binary_at(&log->target, near - 1) ? near : (address & low_bits) | usual_top;
}

// Zephyr puts ` [name+0x22]` after a register, and so may an earlier run of ours.
static struct function_claim function_in_note(struct str text)
{
    struct function_claim function = {};
    struct str rest = str_take(text, note_length(text));
    if (!str_strip_prefix(&rest, " [") || !str_strip_suffix(&rest, "]"))
        return function;
    struct str name = scan_until(&rest, '+');
    if (is_plain_symbol(name) && parse_hex(rest, &function.offset))
        function.name = name;
    return function;
}

// ESP-IDF names its build after the registers, and Zephyr its functions. If it fails, as cue_look_ahead.
static bool check_build_ahead(struct cue *cue, const struct label *label, uint64_t address)
{
    bool may_be_esp = label->kind == LABEL_PC && (str_ends(cue->before, "PC : ") || str_ends(cue->before, "  : ") ||
                                                  str_ends(cue->before, "called at PC "));
    if (may_be_esp && !esp_check_ahead(cue))
        return false;
    return !is_listed(label->name, " ra mepc elr ") ||
           cue_check_build(cue, target_binary_at(&cue->log->target, address));
}

static bool read_register(struct cue *cue, const struct label *label, const char *end)
{
    enum { EXCEPTION_RETURN = 0xffffff };
    struct log *log = cue->log;
    uint64_t address = cue->value;
    if (label->kind != LABEL_PC && (!address || address >> 8 == EXCEPTION_RETURN))
        return true;
    if (!check_build_ahead(cue, label, address))
        return true;
    if (label->kind == LABEL_PC)
        log->memory.program_counter = address;
    else if (label->kind == LABEL_WINDOWED_RETURN)
        address = without_window_bits(log, address);
    else
        address -= address % 2;
    // Zephyr's call trace may start with the faulting address under the label ra.
    bool is_caller = label->kind != LABEL_PC && !(str_is(label->name, "ra") && address == log->memory.program_counter);
    struct mention mention = cue_mention(cue, nullptr, address, is_caller);
    mention.role = is_caller ? mention.role : ROLE_EXACT;
    // A process has libraries that nobody asked about, and its backtrace repeats these.
    mention.need = label->has_separator && cue->digits <= 8 ? NEEDS_NAME : MAY_BE_DATA;
    mention.function = function_in_note(str_between(end, str_end(cue->after)));
    return cue_note(cue, end, mention);
}

// Not a size, a decimal number, an offset, the end of a range, or one that a debugger or we have named.
static bool may_be_address(const struct cue *cue)
{
    enum { LEAST_ADDRESS = 0x1000, FULL_DIGITS = 8, KIBIBYTE = 1 << 10, MEBIBYTE = 1 << 20 };
    struct str before = cue->before, after = cue->after;
    if (!cue->value || (cue->value < LEAST_ADDRESS && cue->digits < FULL_DIGITS))
        return false;
    if (cue->value < MEBIBYTE && (cue->value + 1) % KIBIBYTE < 2) // a round size, or its mask
        return false;
    if (cue->form != PREFIXED && cue->token.at[0] != '0' && last_run(cue->token, is_digit).size == cue->token.size)
        return false;
    bool is_joined = before.size > 1 && !is_blank(before.at[before.size - 2]);
    if (before.size && is_joined && strchr("+-@./\\]", before.at[before.size - 1]))
        return false;
    if (after.size > 1 && strchr("+-./\\", after.at[0]) && is_identifier(after.at[1]))
        return false;
    return !str_starts(after, " <") && !str_ends(before, " + ") && !is_perf_address(cue);
}

// Zephyr on x86 has `0: 0x0010a3f2` and so on under a heading.
static bool is_in_numbered_trace(const struct cue *cue)
{
    struct str before = cue->before;
    uint64_t number;
    if (!str_strip_suffix(&before, ": ") || !parse_decimal(last_run(before, is_digit), &number))
        return false;
    struct str rows = str_between(cue_history(cue).at, str_end(before));
    rows = str_drop(rows, str_find_last(rows, "call trace:"));
    for (; number && rows.size; number--)
        rows = str_drop(str_drop(rows, str_find(rows, ": 0x")), 1);
    return rows.size && !str_contains(rows, ": 0x");
}

static bool is_in_backtrace(const struct cue *cue)
{
    return str_ends(cue->before, "[<") || str_contains(cue->before, "acktrace:") ||
           str_contains(cue->before, "all stack:") || str_contains(cue->before, "all trace:") ||
           is_in_numbered_trace(cue);
}

static bool may_be_code(const struct cue *cue)
{
    return (cue->value >= cue->log->target.lowest && cue->value <= cue->log->target.highest) || cue->log->strays;
}

// A 32-bit register counts even outside the code, as a sign of the wrong symbols.
static bool deserves_reading(const struct cue *cue)
{
    if (may_be_code(cue) || cue->digits > 8)
        return may_be_code(cue);
    struct str before = without_end_gap(str_between(cue->log->text.at, cue->token.at));
    return (before.size && strchr(":=\"<", before.at[before.size - 1])) || str_ends(before, " A0");
}

static bool read_number(struct cue *cue)
{
    struct log *log = cue->log;
    // A user's pattern puts its note after the whole match, and may not match once that is there.
    if (log->options->pattern_count && note_length(str_drop(cue->after, str_find(cue->after, " ["))) &&
        !note_length(cue->after))
        return true;
    const char *end = cue->after.at + (str_ends(cue->before, "[<") && str_starts(cue->after, ">]") ? 2 : 0);
    struct label label = label_before(cue);
    if (label.kind > LABEL_DATA && !str_contains(str_take(cue->after, 32), " <"))
        return read_register(cue, &label, end);
    if (label.kind || !may_be_code(cue) || !may_be_address(cue))
        return cue_skip_to(cue, end + note_length(str_between(end, str_end(log->text))));
    struct mention mention = cue_mention(cue, nullptr, cue->value, is_in_backtrace(cue));
    mention.need = MAY_BE_DATA;
    return cue_note(cue, end, mention);
}

const struct recogniser plain_number = {
    read_number,
    ANY_NUMBER,
    .origin = FROM_PROCESS,
    .top = ROLE_UNSURE,
    .caller = ROLE_RETURN,
    .is_only_for_code = true,
    .glance = deserves_reading,
};
