#include "readers/perf_data/frame_rules.h"

#include <dwarf.h>

enum { EH_FRAME, DEBUG_FRAME, MOST_OPERANDS = 16 };

static const struct section *debug_frame_of(const struct module *module)
{
    const struct section *section = module_section_named(module, ".debug_frame");
    if (!section)
        section = module_section_named(module, ".zdebug_frame");
    for (size_t i = 0; !section && i < module->companions.count; i++)
        section = module_section_named(module->companions.at[i], ".debug_frame");
    return section && section->contents.size ? section : nullptr;
}

// libdw would decompress every debug section of the real file, and in place. So it gets a file with just this one.
static void open_debug_frame(struct frame_section *opened, const struct module *module)
{
    static const char names[] = "\0.zdebug_frame\0.debug_frame";
    struct wrapper {
        Elf64_Ehdr header;
        Elf64_Shdr sections[3];
        char names[32];
    } file = {};
    const struct section *section = debug_frame_of(module);
    if (!section || module->word_size != 8 || module->big_endian != HOST_IS_BIG_ENDIAN)
        return;
    memcpy(&file.header, module->input->window.at, sizeof file.header);
    memcpy(file.names, names, sizeof names);
    file.header.e_phoff = file.header.e_phnum = 0;
    file.header.e_shoff = offsetof(struct wrapper, sections);
    file.header.e_shnum = COUNT_OF(file.sections);
    file.header.e_shstrndx = 1;
    file.sections[1] = (Elf64_Shdr){0, SHT_STRTAB, .sh_offset = offsetof(struct wrapper, names), sizeof names};
    file.sections[2] = (Elf64_Shdr){str_starts(section->name, ".z") ? 1 : sizeof ".zdebug_frame" + 1,
                                    SHT_PROGBITS,
                                    section->flags & SECTION_COMPRESSED ? SHF_COMPRESSED : 0,
                                    .sh_offset = sizeof file,
                                    section->contents.size,
                                    .sh_addralign = 8};
    opened->copy = NEW(char, sizeof file + section->contents.size);
    memcpy(opened->copy, &file, sizeof file);
    memcpy(opened->copy + sizeof file, section->contents.at, section->contents.size);
    opened->elf = elf_memory(opened->copy, sizeof file + section->contents.size);
    opened->dwarf = dwarf_begin_elf(opened->elf, DWARF_C_READ, nullptr);
    opened->cfi = dwarf_getcfi(opened->dwarf);
}

bool frame_table_open(struct frame_table *table, const struct module *module)
{
    const struct section *eh_frame = module_section_named(module, ".eh_frame");
    bool has_eh_frame = eh_frame && eh_frame->contents.size;
    if (strcmp(module->format, "elf") != 0 || (!has_eh_frame && !debug_frame_of(module)))
        return false;
    table->module = module;
    if (has_eh_frame) {
        struct frame_section *opened = &table->sections[EH_FRAME];
        opened->elf = elf_memory((char *)module->input->window.at, module->input->window.size);
        opened->cfi = dwarf_getcfi_elf(opened->elf);
    }
    return true;
}

void frame_table_close(struct frame_table *table)
{
    dwarf_cfi_end(table->sections[EH_FRAME].cfi);
    for (size_t i = 0; i < COUNT_OF(table->sections); i++) {
        dwarf_end(table->sections[i].dwarf);
        elf_end(table->sections[i].elf);
        free(table->sections[i].copy);
    }
}

// On the heap; or null.
static Dwarf_Frame *find_frame(struct frame_table *table, uint64_t address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(table->sections[EH_FRAME].cfi, address, &frame) == 0)
        return frame;
    if (!table->tried_debug_frame)
        open_debug_frame(&table->sections[DEBUG_FRAME], table->module);
    table->tried_debug_frame = true;
    return dwarf_cfi_addrframe(table->sections[DEBUG_FRAME].cfi, address, &frame) == 0 ? frame : nullptr;
}

static struct expression keep(struct arena *arena, const Dwarf_Op *operations, size_t count)
{
    return (struct expression){
        memcpy(arena_alloc(arena, count * sizeof *operations), operations, count * sizeof *operations), count};
}

const struct frame_rule *frame_rule_find(struct frame_table *table, uint64_t address, unsigned registers,
                                         struct arena *arena)
{
    AUTO_FREE Dwarf_Frame *frame = find_frame(table, address);
    struct frame_rule model = {};
    Dwarf_Op room[3], *operations;
    size_t count;
    int return_register = frame ? dwarf_frame_info(frame, nullptr, nullptr, &model.is_signal) : -1;
    if (return_register < 0 || return_register >= (int)registers || dwarf_frame_cfa(frame, &operations, &count) != 0 ||
        !count)
        return nullptr;
    model.return_register = return_register;
    model.cfa = keep(arena, operations, count);
    struct saved_register saved[FRAME_REGISTERS];
    for (int number = 0; number < (int)registers; number++) {
        if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
            return nullptr;
        if (count)
            saved[model.saved_count++] = (struct saved_register){keep(arena, operations, count), number};
        if (number == return_register) {
            model.return_is_saved = count > 0;
            model.is_outermost = !count && operations; // "undefined", where "same value" has a null pointer
        }
    }
    struct frame_rule *rule = arena_alloc(arena, sizeof model + model.saved_count * sizeof *saved);
    *rule = model;
    memcpy(rule->saved, saved, model.saved_count * sizeof *saved);
    return rule;
}

bool frame_state_read(struct frame_state *state, uint64_t address, uint64_t *value)
{
    struct cursor in = state->stack;
    cursor_take(&in, address - state->stack_address);
    *value = cursor_u64(&in);
    state->left_stack |= in.failed && address >= state->stack_address;
    return !in.failed;
}

static bool combine(unsigned operation, uint64_t *left, uint64_t right)
{
    switch (operation) {
    case DW_OP_plus:
        return *left += right, true;
    case DW_OP_minus:
        return *left -= right, true;
    case DW_OP_mul:
        return *left *= right, true;
    case DW_OP_and:
        return *left &= right, true;
    case DW_OP_shl:
        return *left <<= right % 64, true;
    case DW_OP_ge:
        return *left = (int64_t)*left >= (int64_t)right, true;
    default:
        return false;
    }
}

// For an operation that takes no operand and pushes one.
static bool push_value(const Dwarf_Op *step, const struct frame_state *state, uint64_t cfa, uint64_t *value)
{
    unsigned atom = step->atom;
    if (atom == DW_OP_call_frame_cfa)
        *value = cfa;
    else if ((atom == DW_OP_bregx || atom == DW_OP_regx) && step->number < FRAME_REGISTERS)
        *value = state->registers[step->number] + (atom == DW_OP_bregx ? step->number2 : 0);
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        *value = state->registers[atom - DW_OP_breg0] + step->number;
    else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        *value = atom - DW_OP_lit0;
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        *value = step->number;
    else
        return false;
    return true;
}

// Knows the operations that compilers, linkers and the assembly of common libraries put in CFI.
static bool evaluate(struct expression expression, struct frame_state *state, uint64_t cfa, uint64_t *result)
{
    uint64_t stack[MOST_OPERANDS];
    size_t depth = 0;
    for (const Dwarf_Op *step = expression.operations; step < expression.operations + expression.count; step++) {
        if (depth < MOST_OPERANDS && push_value(step, state, cfa, &stack[depth]))
            depth++;
        else if (depth && step->atom == DW_OP_plus_uconst)
            stack[depth - 1] += step->number;
        else if ((depth && step->atom == DW_OP_drop) ||
                 (depth > 1 && combine(step->atom, &stack[depth - 2], stack[depth - 1])))
            depth--;
        else if (step->atom != DW_OP_stack_value &&
                 !(depth && step->atom == DW_OP_deref && frame_state_read(state, stack[depth - 1], &stack[depth - 1])))
            return false;
    }
    *result = depth ? stack[depth - 1] : 0;
    return depth;
}

static bool restore(struct expression place, struct frame_state *state, uint64_t cfa, uint64_t *value)
{
    unsigned last = place.operations[place.count - 1].atom;
    return evaluate(place, state, cfa, value) &&
           (last == DW_OP_stack_value || last == DW_OP_regx || frame_state_read(state, *value, value));
}

bool frame_rule_apply(const struct frame_rule *rule, struct frame_state *state, uint64_t *cfa)
{
    uint64_t values[FRAME_REGISTERS];
    if (!evaluate(rule->cfa, state, 0, cfa))
        return false;
    for (size_t i = 0; i < rule->saved_count; i++) {
        if (restore(rule->saved[i].place, state, *cfa, &values[i]))
            continue;
        if (rule->saved[i].number == rule->return_register)
            return false;
        // In an epilogue the CFI still points below the stack pointer, at what has been popped already.
        values[i] = state->registers[rule->saved[i].number];
    }
    for (size_t i = 0; i < rule->saved_count; i++)
        state->registers[rule->saved[i].number] = values[i];
    return true;
}
