// What Linux prints: `ring_push+0x12/0x40 [mydrv 0a1b2c3d]` in an oops, and where it was loaded.
#include "base/sort.h"
#include "filter/spellings/spellings.h"

// The kernel's size is the distance to its next symbol, so it includes padding.
static bool has_size(const struct module *module, const struct symbol *symbol, uint64_t size)
{
    const struct symbol *next = symbol, *end = module->symtab.symbols.at + module->symtab.symbols.count;
    const struct symbol *label = vec_floor(&module->symtab.inner_labels, symbol->address + size);
    while (next < end && next->address == symbol->address)
        next++;
    bool is_last =
        next == end || module_section_at(module, next->address) != module_section_at(module, symbol->address);
    uint64_t distance = is_last ? UINT64_MAX : next->address - symbol->address;
    if (size == distance || (size && size < distance && label && label->address == symbol->address + size))
        return true;
    return size < distance && (size >= symbol->size || symbol->flags & SYMBOL_MAY_HIDE ||
                               (is_last && symbol->flags & SYMBOL_SIZE_INFERRED));
}

// The kernel also counts from labels inside a function, such as entry_SYSCALL_64_after_hwframe.
static const struct symbol *inner_label(const struct source *source, struct str name)
{
    vec_each (label, &source->module->symtab.inner_labels)
        if (str_equal(symbol_name(label), name))
            return label;
    return nullptr;
}

static bool has_symbol(struct target *target, const struct source *source, struct str name)
{
    return target_next_named(target, source, name, nullptr) || inner_label(source, name);
}

// The kernel calls snd-hda.ko snd_hda.
static struct binary *binary_of_module(struct target *target, struct str name, const struct identity *identity)
{
    vec_each (source, &target->catalog->sources) {
        struct str file = (*source)->module->name, stem = str_take(file, str_find(file, ".ko"));
        size_t same = 0;
        while (same < MIN(stem.size, name.size) && (stem.at[same] == '-' ? '_' : stem.at[same]) == name.at[same])
            same++;
        if (same == name.size && same == stem.size)
            return target_binary(target, file, identity);
    }
    AUTO_FREE char *file = memory_printf("%.*s.ko", STR_ARG(name));
    return target_binary(target, str_of(file), identity);
}

// The kernel itself may be given under any name.
static struct binary *binary_of_kernel(struct target *target, struct str symbol)
{
    struct binary *binary = nullptr;
    vec_each (source, &target->catalog->sources)
        if ((*source)->is_given && !path_is_library((*source)->module->name) && has_symbol(target, *source, symbol) &&
            (!binary || (*source)->module->lines))
            binary = target_standing(target, *source)->itself;
    return binary ? binary : target_binary(target, STR("vmlinux"), nullptr);
}

// Reads " [mydrv]" or " [mydrv 0a1b2c3d]".
static struct binary *scan_module(struct target *target, struct str *text)
{
    struct str rest = *text;
    if (note_length(rest) || !str_strip_prefix(&rest, " [") || str_find_byte(rest, ']') == NOT_FOUND)
        return nullptr;
    struct str inside = scan_until(&rest, ']'), name = scan_word(&inside);
    if (last_run(name, is_identifier).size != name.size)
        return nullptr;
    struct identity identity = identity_from_hex(IDENTITY_BUILD_ID, str_trim(inside));
    *text = rest;
    return binary_of_module(target, name, &identity);
}

// The size chooses among static functions of one name. Null if none or several fit.
static const struct symbol *find_function(struct target *target, struct binary *binary, struct str name, uint64_t size)
{
    const struct source *source = target_source(target, binary);
    const struct symbol *found = nullptr, *symbol = nullptr;
    bool is_function = false;
    while (source && (symbol = target_next_named(target, source, name, symbol))) {
        is_function |= symbol->kind == SYMBOL_CODE;
        if (symbol->kind != SYMBOL_CODE || !has_size(source->module, symbol, size))
            continue;
        if (found && found->address != symbol->address)
            return nullptr;
        found = symbol;
    }
    if (is_function && !found)
        evidence_refute(target, source, "its %.*s is not 0x%" PRIx64 " bytes long", STR_ARG(name), size);
    if (!target_source(target, binary) && binary->source)
        target_standing(target, binary->source)->itself->unnamed[OBSTACLE_OTHER_BUILD]++;
    return source && !is_function ? inner_label(source, name) : found;
}

static bool is_faulting_line(struct str before)
{
    static const char *const labels[] = {"IP: ",  "IP  ",  "IP [",      "IP is at ",
                                         "pc : ", "epc  ", "PC is at ", "WARNING: "};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (str_contains(before, labels[i]))
            return true;
    return false;
}

// On arm64 and RISC-V the call trace starts with the faulting instruction once more, which arm64 now marks (P).
static bool is_caller(struct cue *cue, uint64_t link_address, uint64_t size)
{
    struct memory *memory = &cue->log->memory;
    if (cue->value == size)
        return true;
    if (is_faulting_line(cue->before) || str_ends(without_end_gap(cue->after), " (P)"))
        memory->kernel_fault = link_address;
    return cue->value && link_address != memory->kernel_fault;
}

// Old kernels put the address first, as `[<ffffffff81234567>] `.
static bool ends_with_run_address(struct str text, uint64_t *address)
{
    strip_last_word(&text, "?");
    return strip_last_word(&text, ">]") && parse_hex(last_run(text, is_hex_digit), address);
}

static bool read_frame(struct cue *cue)
{
    struct target *target = &cue->log->target;
    struct str before = cue->before, rest = cue->after;
    if (str_ends(before, "[<") && str_starts(rest, ">]"))
        return str_contains(rest, "/0x"); // its symbol comes next
    uint64_t size;
    if (!str_strip_suffix(&before, "+") || !str_starts(rest, "/0x") ||
        !(rest = str_drop(rest, 1), scan_hex(&rest, &size)))
        return false;
    struct str name = last_word(before, is_symbol_byte);
    before.size -= name.size;
    struct binary *binary = scan_module(target, &rest);
    binary = binary ? binary : binary_of_kernel(target, name);
    if (!cue_check_build(cue, binary))
        return true;
    const struct symbol *symbol = cue->value <= size ? find_function(target, binary, name, size) : nullptr;
    if (!symbol)
        return cue_skip_to(cue, rest.at + note_length(rest));
    uint64_t address = symbol->address + cue->value;
    struct mention mention = cue_mention(cue, binary, address, is_caller(cue, address, size));
    mention.need = NEEDS_LINES;
    mention.has_run_address = ends_with_run_address(before, &mention.run_address);
    return cue_note(cue, rest.at, mention);
}

const struct recogniser kernel_frame = {
    read_frame, PREFIXED | FULL_WIDTH, "+<", "/>", .origin = FROM_LINK, .top = ROLE_EXACT, .caller = ROLE_CALLER,
};

// Kernel Offset: 0x1a000000 from 0xffffffff81000000
static bool read_offset(struct cue *cue)
{
    struct str rest = cue->after;
    uint64_t start;
    if (!str_ends(cue->before, "Kernel Offset: ") || !str_strip_prefix(&rest, " from ") || !scan_hex(&rest, &start))
        return false;
    log_place_by_symbol(cue->log, STR("_text"), start + cue->value);
    return cue_skip_line(cue);
}

const struct recogniser kernel_offset = {read_offset, PREFIXED, " ", " "};
