// An ELF file's symbol table: .symtab, else .dynsym.
#include "base/cursor.h"
#include "objects/elf/elf.h"
#include "objects/elf/elf_file.h"

enum { DESCRIPTOR_BYTES = 24 };

// Linkers put these at the edges of sections. They end what comes before, and name nothing.
static bool is_linker_marker(struct str name)
{
    str_strip_prefix(&name, "_");
    str_strip_prefix(&name, "_");
    return str_is(name, "etext") || str_is(name, "edata") || str_is(name, "end") || str_is(name, "bss_start");
}

// GNU ld lists its own Arm stubs after the last object's local symbols, as if they were that object's.
static bool is_veneer(struct str name)
{
    return str_starts(name, "__") &&
           (str_ends(name, "_veneer") || str_ends(name, "_from_thumb") || str_ends(name, "_from_arm"));
}

void elf_follow_descriptors(struct module *module)
{
    const struct section *descriptors = module_section_named(module, ".opd");
    if (module->machine != MACHINE_POWERPC64 || !descriptors)
        return;
    struct cursor table = cursor_over(descriptors->contents, module->big_endian);
    vec_each (symbol, &module->symtab.symbols) {
        struct cursor in = cursor_at(table, symbol->address - descriptors->address);
        uint64_t entry = symbol->kind == SYMBOL_CODE ? cursor_u64(&in) : 0;
        if (entry) {
            symbol->address = entry;
            symbol->size = symbol->size == DESCRIPTOR_BYTES ? 0 : symbol->size; // older compilers size the descriptor
        }
    }
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *entry, const struct section *section,
                       struct str name, uint32_t unit)
{
    struct module *module = file->module;
    unsigned type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
    unsigned flags = binding == STB_LOCAL ? SYMBOL_LOCAL : binding == STB_WEAK ? SYMBOL_WEAK : 0;
    uint64_t address = entry->st_value + (file->header.e_type == ET_REL && section ? section->address : 0);
    enum symbol_kind kind = SYMBOL_DATA;
    if (type == STT_FUNC || type == STT_GNU_IFUNC) {
        kind = SYMBOL_CODE;
        address = without_mode_bit(module->machine, address);
        if (!entry->st_size && (str_strip_suffix(&name, "$plt") || str_strip_suffix(&name, "$pltgot"))) // by mold
            name = JOIN(&module->arena, name, STR("@plt"));
    } else if (type == STT_NOTYPE) {
        if (str_is(name, "etext") || str_is(name, "_etext"))
            module->code_end = address;
        if (!section || address - section->address >= section->size)
            return;
        kind = is_linker_marker(name) ? SYMBOL_BOUNDARY : section->flags & SECTION_CODE ? SYMBOL_CODE : SYMBOL_DATA;
        flags |= SYMBOL_LABEL;
    } else if (type != STT_OBJECT) {
        return;
    }
    bool is_inside = section && address - section->address != section->size; // else it only marks a section's end
    if (entry->st_size || is_inside)
        module_add_symbol(module, symbol_make(name, address, entry->st_size, kind, flags,
                                              binding == STB_LOCAL && !is_veneer(name) ? unit : 0));
}

void elf_read_symbols(const struct elf_file *file)
{
    struct module *module = file->module;
    size_t table = elf_file_find_section(file, SHT_SYMTAB);
    if (!table) {
        table = elf_file_find_section(file, SHT_DYNSYM);
        module->better_symbols = "it is stripped: pass the unstripped file with -e, or install its debug symbols";
    }
    struct elf_symbols symbols = elf_file_symbols(file, table);
    size_t count = cursor_left(&symbols.entries) / symbols.entry_size;
    vec_reserve(&module->symtab.symbols, count);
    memory_populate(module->symtab.symbols.at, count * sizeof(struct symbol));
    uint32_t unit = 0;
    GElf_Sym entry;
    size_t number;
    for (size_t i = 1; elf_symbol_at(&symbols, i, &entry, &number); i++) {
        struct str name = str_string_at(symbols.names, entry.st_name);
        const struct section *section =
            number && number <= module->sections.count ? &module->sections.at[number - 1] : nullptr;
        bool is_in_memory = section ? !(section->flags & SECTION_UNLOADED) : entry.st_shndx == SHN_ABS;
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            unit = module_unit(module, name, STR(""));
        else if (is_in_memory && !symbol_name_is_noise(name))
            add_symbol(file, &entry, section, name, unit);
    }
    elf_follow_descriptors(module);
}
