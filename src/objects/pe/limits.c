// Where the functions of a PE file end, for symbols that do not say.
#include "base/sort.h"
#include "objects/pe/pe.h"

enum {
    X64_CHAINED = 4 << 3, // UNW_FLAG_CHAININFO, in the first byte of the unwind data
    ARM_FRAGMENT = 2,     // in the low bits of an entry
    X86_JUMP = 0xe9,
    X86_JUMP_BYTES = 5,
    X86_ALIGNMENT = 16,
    MOST_SEARCHED_BYTES = 64 << 10,
};

struct unwound {
    uint64_t address, size;
    bool continues; // a later part of a function, not its entry
};

typedef VEC(struct unwound) vec_unwound;

static struct unwound next_x64_entry(const struct module *module, struct cursor *in)
{
    uint32_t start = cursor_u32(in), end = cursor_u32(in), data = cursor_u32(in);
    struct cursor info = pe_cursor_at(module, module->base + data);
    return (struct unwound){module->base + start, end > start ? end - start : 0,
                            data & 1 || cursor_u8(&info) & X64_CHAINED};
}

// The length, in instructions, is packed into the entry or starts the unwind data.
static struct unwound next_arm_entry(const struct module *module, struct cursor *in)
{
    uint32_t start = cursor_u32(in) & ~UINT32_C(1), data = cursor_u32(in);
    struct cursor info = pe_cursor_at(module, module->base + data);
    uint64_t length = data & 3 ? data >> 2 & 0x7ff : cursor_u32(&info) & 0x3ffff;
    return (struct unwound){module->base + start, length * (module->machine == MACHINE_ARM ? 2 : 4),
                            (data & 3) == ARM_FRAGMENT};
}

static vec_unwound read_unwound(const struct module *module)
{
    vec_unwound functions = {};
    bool is_x64 = module->machine == MACHINE_X86_64;
    if (!is_x64 && module->machine != MACHINE_ARM && module->machine != MACHINE_AARCH64)
        return functions;
    struct pe_range directory = pe_directory(module, PE_EXCEPTIONS);
    struct cursor table = pe_cursor_at(module, directory.address);
    for (table = cursor_part(&table, directory.size); cursor_left(&table);) {
        struct unwound entry = is_x64 ? next_x64_entry(module, &table) : next_arm_entry(module, &table);
        struct unwound *last = functions.count ? vec_last(&functions) : nullptr;
        if (entry.continues && last && last->address + last->size == entry.address)
            last->size += entry.size;
        else if (entry.size)
            vec_push(&functions, entry);
    }
    vec_sort_by_key(&functions);
    return functions;
}

// Without unwind data there is only the code to go by: an incremental linker's jump, or the padding that aligns the
// next function. To end too early leaves an address unknown, which is better than a wrong name. 0 if nothing is found.
static uint64_t x86_padded_size(const struct module *module, uint64_t address)
{
    struct cursor in = pe_cursor_at(module, address);
    struct str code = cursor_bytes(&in, MIN(cursor_left(&in), MOST_SEARCHED_BYTES));
    if (code.size && (uint8_t)code.at[0] == X86_JUMP)
        return X86_JUMP_BYTES;
    for (size_t size = X86_ALIGNMENT - address % X86_ALIGNMENT; size <= code.size; size += X86_ALIGNMENT) {
        struct str body = str_take(code, size);
        if (str_ends(body, "\xcc\xcc") || str_ends(body, "\xc3\xcc") || str_ends(body, "\x90\x90\x90"))
            return size;
    }
    return 0;
}

void pe_limit_functions(struct module *module)
{
    AUTO_FREE vec_unwound functions = read_unwound(module);
    bool is_x86 = module->machine == MACHINE_X86 || module->machine == MACHINE_X86_64;
    for (size_t i = 0, count = module->symtab.symbols.count; i < count; i++) {
        struct symbol *symbol = &module->symtab.symbols.at[i];
        if (symbol->size || symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_BOUNDARY)
            continue;
        uint64_t address = symbol->address;
        const struct unwound *before = vec_floor(&functions, address);
        const struct unwound *next = before ? before + 1 : functions.at;
        if (before && before->address == address) {
            symbol->size = before->size;
            symbol->flags &= ~SYMBOL_MAY_HIDE;
            continue;
        }
        uint64_t padded = is_x86 && symbol->flags & SYMBOL_MAY_HIDE ? x86_padded_size(module, address) : 0;
        if (padded)
            module_add_boundary(module, address + padded);
        if (next && next < functions.at + functions.count)
            module_add_boundary(module, next->address);
    }
}
