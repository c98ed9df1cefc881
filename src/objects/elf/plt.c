// PLT stubs have no symbols. Each jumps through a slot of the GOT, and that slot's relocation names the target.
// The stubs are decoded, because their order and size differ from linker to linker.
#include "base/cursor.h"
#include "base/sort.h"
#include "objects/elf/elf_file.h"

struct slot {
    uint64_t address;
    struct str name;
};

// A slot that an indirect function of the same file fills. Its relocation has only the function's address.
struct indirect_slot {
    uint64_t function, address;
    const struct symbol *symbol;
};

struct plt {
    struct module *module;
    const struct stub_style *style;
    VEC(struct slot) slots;
    VEC(struct indirect_slot) indirect_slots;
    uint64_t got; // what %ebx holds in 32-bit x86 code
};

// If a stub starts at `in`, which is at `address`: its slot. Else 0.
typedef uint64_t stub_decoder(const struct plt *plt, struct cursor in, uint64_t address);

struct stub_style {
    stub_decoder *decode;
    unsigned alignment, most_bytes;
    unsigned indirect_relocation;
};

static bool skip_bytes(struct cursor *in, const char *bytes)
{
    bool found = str_starts((struct str){(const char *)in->at, cursor_left(in)}, bytes);
    cursor_take(in, found ? strlen(bytes) : 0);
    return found;
}

static uint64_t decode_x86(const struct plt *plt, struct cursor in, uint64_t address)
{
    size_t start = cursor_offset(&in);
    if (!skip_bytes(&in, "\xf3\x0f\x1e\xfa")) // endbr64, endbr32
        skip_bytes(&in, "\xf3\x0f\x1e\xfb");
    if (skip_bytes(&in, "\x41\xbb")) // mold's mov $index, %r11d
        cursor_u32(&in);
    skip_bytes(&in, "\xf2"); // bnd
    if (skip_bytes(&in, "\xff\xa3"))
        return (uint32_t)(plt->got + cursor_u32(&in));
    if (!skip_bytes(&in, "\xff\x25"))
        return 0;
    int32_t offset = (int32_t)cursor_u32(&in);
    return plt->module->machine == MACHINE_X86 ? (uint32_t)offset : address + (cursor_offset(&in) - start) + offset;
}

static int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

// [bti c;] adrp x16, page; ldr x17, [x16, offset]
static uint64_t decode_aarch64(const struct plt *, struct cursor in, uint64_t address)
{
    address += skip_bytes(&in, "\x5f\x24\x03\xd5") ? 4 : 0;
    uint32_t adrp = cursor_u32(&in), ldr = cursor_u32(&in);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = sign_extend((adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3), 21);
    return (address & ~UINT64_C(0xfff)) + pages * 4096 + (ldr >> 10 & 0xfff) * 8;
}

// add ip, pc, #a; add ip, ip, #b (once or twice); ldr pc, [ip, #c]!
static uint64_t decode_arm(const struct plt *, struct cursor in, uint64_t address)
{
    uint32_t slot = (uint32_t)address + 8, word = cursor_u32(&in);
    if (word >> 12 != 0xe28fc)
        return 0;
    for (int adds = 0; adds < 3 && (!adds || word >> 12 == 0xe28cc); adds++, word = cursor_u32(&in)) {
        uint64_t doubled = (word & 0xff) * UINT64_C(0x100000001); // so that a shift rotates
        slot += (uint32_t)(doubled >> (word >> 7 & 30));
    }
    return word >> 12 == 0xe5bcf ? slot + (word & 0xfff) : 0;
}

// auipc t3, high; lw or ld t3, low(t3)
static uint64_t decode_riscv(const struct plt *, struct cursor in, uint64_t address)
{
    uint32_t auipc = cursor_u32(&in), load = cursor_u32(&in);
    if ((auipc & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return 0;
    return address + sign_extend(auipc & 0xfffff000, 32) + sign_extend(load >> 20, 12);
}

// Without addends, the slot itself holds the function's address.
static uint64_t stored_word(const struct module *module, uint64_t address)
{
    vec_each (section, &module->sections) {
        if (address - section->address < section->contents.size && !(section->flags & SECTION_UNLOADED)) {
            struct cursor in =
                cursor_at(cursor_over(section->contents, module->big_endian), address - section->address);
            return cursor_word(&in, module->word_size);
        }
    }
    return 0;
}

static void read_slots(const struct elf_file *file, struct plt *plt, size_t number)
{
    GElf_Shdr header = elf_file_section(file, number);
    if (!(header.sh_flags & SHF_ALLOC))
        return;
    struct elf_relocations relocations = elf_file_relocations(file, number);
    struct elf_symbols symbols = elf_file_symbols(file, header.sh_link);
    GElf_Rela relocation;
    GElf_Sym symbol;
    size_t section;
    for (int i = 0; elf_relocation_at(&relocations, i, &relocation); i++) {
        uint64_t index = GELF_R_SYM(relocation.r_info);
        if (index && elf_symbol_at(&symbols, index, &symbol, &section)) {
            vec_push(&plt->slots, (struct slot){relocation.r_offset, str_string_at(symbols.names, symbol.st_name)});
        } else if (GELF_R_TYPE(relocation.r_info) == plt->style->indirect_relocation) {
            uint64_t function =
                relocations.has_addends ? (uint64_t)relocation.r_addend : stored_word(plt->module, relocation.r_offset);
            function = without_mode_bit(plt->module->machine, function);
            vec_push(&plt->indirect_slots, (struct indirect_slot){function, relocation.r_offset});
        }
    }
}

static void name_indirect_slots(struct plt *plt)
{
    if (!plt->indirect_slots.count)
        return;
    vec_sort_by_key(&plt->indirect_slots);
    vec_each (symbol, &plt->module->symtab.symbols) {
        struct indirect_slot *last = vec_floor(&plt->indirect_slots, symbol->address);
        if (last && last->function == symbol->address &&
            (!last->symbol || symbol_compare_aliases(symbol, last->symbol) < 0))
            last->symbol = symbol;
    }
    vec_each (slot, &plt->indirect_slots) {
        const struct indirect_slot *last = vec_floor(&plt->indirect_slots, slot->function);
        struct str name = last && last->symbol ? symbol_name(last->symbol) : STR("");
        vec_push(&plt->slots, (struct slot){slot->address, str_take(name, str_find_byte(name, '@'))});
    }
}

static void name_stubs(struct plt *plt, const struct section *section)
{
    struct module *module = plt->module;
    const struct stub_style *style = plt->style;
    size_t first = module->symtab.symbols.count;
    struct cursor code = cursor_over(section->contents, false);
    uint64_t previous = 0;
    for (size_t offset = 0; offset < section->contents.size; offset += style->alignment) {
        uint64_t address = section->address + offset, target = style->decode(plt, cursor_at(code, offset), address);
        if (!target || target == previous) // the same stub, seen again past its first instruction
            continue;
        previous = target;
        struct symbol *before = module->symtab.symbols.count > first ? vec_last(&module->symtab.symbols) : nullptr;
        if (before && symbol_end(before) > address)
            before->size = address - before->address;
        const struct slot *slot = vec_floor(&plt->slots, target);
        if (slot && slot->address == target && slot->name.size)
            module_add_symbol(module, symbol_make(JOIN(&module->arena, slot->name, STR("@plt")), address,
                                                  MIN(style->most_bytes, section->size - offset), SYMBOL_CODE,
                                                  SYMBOL_DERIVED, 0));
    }
}

void elf_read_plt(const struct elf_file *file)
{
    static const struct stub_style styles[] = {
        [MACHINE_X86] = {decode_x86, 8, 16, R_386_IRELATIVE},
        [MACHINE_X86_64] = {decode_x86, 8, 16, R_X86_64_IRELATIVE},
        [MACHINE_ARM] = {decode_arm, 4, 24, R_ARM_IRELATIVE},
        [MACHINE_AARCH64] = {decode_aarch64, 4, 24, R_AARCH64_IRELATIVE},
        [MACHINE_RISCV] = {decode_riscv, 4, 24, R_RISCV_IRELATIVE},
    };
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct module *module = file->module;
    const struct stub_style *style = module->machine < COUNT_OF(styles) ? &styles[module->machine] : nullptr;
    const struct section *got = module_section_named(module, ".got.plt");
    got = got ? got : module_section_named(module, ".got");
    if (!style || !style->decode || !got || !got->contents.size)
        return;
    struct plt plt = {module, style, .got = got->address};
    for (size_t number = 1; number <= module->sections.count; number++)
        read_slots(file, &plt, number);
    name_indirect_slots(&plt);
    vec_sort_by_key(&plt.slots);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const struct section *section = module_section_named(module, sections[i]);
        if (section)
            name_stubs(&plt, section);
    }
    vec_free(&plt.slots);
    vec_free(&plt.indirect_slots);
}
