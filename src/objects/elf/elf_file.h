// An ELF file while it is being read into a module.
#pragma once

#include "base/cursor.h"
#include "symbols/module.h"

#include <gelf.h>

struct elf_file {
    struct module *module; // until it is sealed, sections.at[i] is the section with number i + 1
    Elf *elf;
    GElf_Ehdr header;
};

// Close it even after an error.
struct error *elf_file_open(struct module *module, struct elf_file *file);
void elf_file_close(struct elf_file *file);

// The number of the first section of a type; or 0.
size_t elf_file_find_section(const struct elf_file *file, unsigned type);

// The header of section `number`; all zeros if there is none.
GElf_Shdr elf_file_section(const struct elf_file *file, size_t number);

// The stored bytes of section `number`; empty if there is none.
struct str elf_file_contents(const struct elf_file *file, size_t number);

// A section of another type is an empty table.
struct elf_symbols {
    struct cursor entries, long_numbers;
    struct str names;
    size_t entry_size;
};

struct elf_relocations {
    Elf_Data *entries;
    bool has_addends, is_mips64el;
};

struct elf_symbols elf_file_symbols(const struct elf_file *file, size_t number);
struct elf_relocations elf_file_relocations(const struct elf_file *file, size_t number);

// False past the last.
bool elf_relocation_at(const struct elf_relocations *table, int index, GElf_Rela *relocation);

// The same. `*section` is the number of the symbol's section, or 0 if it is in none. This is three times as fast as
// gelf_getsym, which would be a large part of a short run.
static inline bool elf_symbol_at(const struct elf_symbols *table, uint64_t index, GElf_Sym *symbol, size_t *section)
{
    struct cursor in = cursor_at(table->entries, index * table->entry_size);
    bool is_wide = table->entry_size == sizeof(Elf64_Sym);
    symbol->st_name = cursor_u32(&in);
    symbol->st_value = is_wide ? 0 : cursor_u32(&in);
    symbol->st_size = is_wide ? 0 : cursor_u32(&in);
    symbol->st_info = cursor_u8(&in);
    symbol->st_other = cursor_u8(&in);
    symbol->st_shndx = cursor_u16(&in);
    if (is_wide) {
        symbol->st_value = cursor_u64(&in);
        symbol->st_size = cursor_u64(&in);
    }
    *section = symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : 0;
    if (symbol->st_shndx == SHN_XINDEX) {
        struct cursor long_number = cursor_at(table->long_numbers, index * sizeof(Elf32_Word));
        *section = cursor_u32(&long_number);
    }
    return !in.failed;
}

void elf_read_symbols(const struct elf_file *file);

// Names the stubs that call shared libraries, as puts@plt.
void elf_read_plt(const struct elf_file *file);
