#include "objects/elf/elf_file.h"

#include <pthread.h>

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

struct error *elf_file_open(struct module *module, struct elf_file *file)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libelf);
    *file = (struct elf_file){module, elf_memory((char *)module->input->window.at, module->input->window.size)};
    if (!gelf_getehdr(file->elf, &file->header))
        return error_hint(error_new(ERROR_MALFORMED, "damaged ELF header"), "copy the file again");
    return nullptr;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
}

GElf_Shdr elf_file_section(const struct elf_file *file, size_t number)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(file->elf, number), &header) ? header : (GElf_Shdr){};
}

size_t elf_file_find_section(const struct elf_file *file, unsigned type)
{
    for (size_t number = 1; number <= file->module->sections.count; number++)
        if (elf_file_section(file, number).sh_type == type)
            return number;
    return 0;
}

struct str elf_file_contents(const struct elf_file *file, size_t number)
{
    GElf_Shdr header = elf_file_section(file, number);
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL)
        return STR("");
    return str_take(str_drop(file->module->input->window, header.sh_offset), header.sh_size);
}

static bool is_table(GElf_Shdr header, unsigned type, unsigned other_type)
{
    return (header.sh_type == type || header.sh_type == other_type) && !(header.sh_flags & SHF_COMPRESSED);
}

struct elf_symbols elf_file_symbols(const struct elf_file *file, size_t number)
{
    const struct module *module = file->module;
    GElf_Shdr header = elf_file_section(file, number);
    struct str entries = is_table(header, SHT_SYMTAB, SHT_DYNSYM) ? elf_file_contents(file, number) : STR("");
    size_t long_numbers = header.sh_type == SHT_SYMTAB ? elf_file_find_section(file, SHT_SYMTAB_SHNDX) : 0;
    return (struct elf_symbols){cursor_over(entries, module->big_endian),
                                cursor_over(elf_file_contents(file, long_numbers), module->big_endian),
                                elf_file_contents(file, header.sh_link),
                                module->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)};
}

struct elf_relocations elf_file_relocations(const struct elf_file *file, size_t number)
{
    GElf_Shdr section = elf_file_section(file, number);
    Elf_Data *entries =
        is_table(section, SHT_REL, SHT_RELA) ? elf_getdata(elf_getscn(file->elf, number), nullptr) : nullptr;
    const GElf_Ehdr *header = &file->header;
    return (struct elf_relocations){entries, section.sh_type == SHT_RELA,
                                    header->e_machine == EM_MIPS && header->e_ident[EI_CLASS] == ELFCLASS64 &&
                                        header->e_ident[EI_DATA] == ELFDATA2LSB};
}

bool elf_relocation_at(const struct elf_relocations *table, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (table->has_addends ? !gelf_getrela(table->entries, index, relocation)
                           : !gelf_getrel(table->entries, index, &plain))
        return false;
    if (!table->has_addends)
        *relocation = (GElf_Rela){plain.r_offset, plain.r_info};
    if (table->is_mips64el && relocation->r_info >> 56) // the symbol comes first, and the type last
        relocation->r_info = GELF_R_INFO((uint32_t)relocation->r_info, relocation->r_info >> 56);
    return true;
}
