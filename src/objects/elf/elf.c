// ELF of either class and byte order, through libelf: headers, segments, sections and the build ID.
#include "objects/elf/elf_file.h"
#include "objects/formats.h"

static enum machine machine_of(unsigned code)
{
    static const struct {
        unsigned code;
        enum machine machine;
    } machines[] = {
        {EM_386, MACHINE_X86},         {EM_X86_64, MACHINE_X86_64}, {EM_ARM, MACHINE_ARM},
        {EM_AARCH64, MACHINE_AARCH64}, {EM_PPC, MACHINE_POWERPC},   {EM_PPC64, MACHINE_POWERPC64},
        {EM_RISCV, MACHINE_RISCV},     {EM_MIPS, MACHINE_MIPS},     {EM_XTENSA, MACHINE_XTENSA},
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].code == code)
            return machines[i].machine;
    return MACHINE_UNKNOWN;
}

static void read_build_id(struct module *module, Elf_Data *notes)
{
    GElf_Nhdr note;
    for (size_t at = 0, name, body; notes && (at = gelf_getnote(notes, at, &note, &name, &body));) {
        const char *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && str_equal((struct str){bytes + name, note.n_namesz}, STR("GNU\0")))
            module->identity = identity_from_bytes(IDENTITY_BUILD_ID, (struct str){bytes + body, note.n_descsz});
    }
}

// A section that a segment stores elsewhere than it runs is copied at start-up.
static void note_load_addresses(struct module *module, const GElf_Phdr *segment)
{
    vec_each (section, &module->sections) {
        uint64_t offset = section->address - segment->p_vaddr;
        if (offset < segment->p_filesz && !(section->flags & (SECTION_ZEROED | SECTION_UNLOADED))) {
            section->load_address = segment->p_paddr + offset;
            section->flags |= SECTION_COPIED;
        }
    }
}

// A debug file keeps the segments' addresses but not their bytes. In the program, each lay at the first offset after
// the one before that agrees with its address within its alignment.
static struct segment restored_segment(const struct module *module, const GElf_Phdr *segment)
{
    const struct segment *before = module->segments.count ? vec_last(&module->segments) : &(struct segment){};
    uint64_t free_from = before->file_offset + before->file_size;
    uint64_t gap = (segment->p_vaddr - free_from) & (MAX(segment->p_align, 1) - 1);
    return (struct segment){segment->p_vaddr, free_from + gap, segment->p_memsz};
}

static bool lacks_code_bytes(const struct module *module)
{
    const struct section *text = module_section_named(module, ".text");
    return text && text->flags & SECTION_ZEROED;
}

static void read_segments(const struct elf_file *file)
{
    enum { PAGE = 4096, MOST_SEGMENTS = 4096 };
    struct module *module = file->module;
    bool is_debug_file = lacks_code_bytes(module);
    GElf_Phdr segment;
    for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_NOTE && !module->identity.kind)
            read_build_id(module,
                          elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR));
        if (segment.p_type != PT_LOAD)
            continue;
        uint64_t page = segment.p_vaddr - segment.p_vaddr % PAGE;
        module->base = module->segments.count ? MIN(module->base, page) : page;
        vec_push(&module->segments, is_debug_file
                                        ? restored_segment(module, &segment)
                                        : (struct segment){segment.p_vaddr, segment.p_offset, segment.p_filesz});
        if (segment.p_paddr != segment.p_vaddr)
            note_load_addresses(module, &segment);
    }
    module->alignment = PAGE;
}

static unsigned section_flags(const GElf_Shdr *header)
{
    bool is_tls_template = header->sh_flags & SHF_TLS && header->sh_type == SHT_NOBITS; // overlaps what follows
    return (header->sh_flags & SHF_EXECINSTR ? SECTION_CODE : 0) |
           (header->sh_flags & SHF_WRITE ? SECTION_WRITABLE : 0) |
           (header->sh_type == SHT_NOBITS ? SECTION_ZEROED : 0) |
           (header->sh_flags & SHF_ALLOC && !is_tls_template ? 0 : SECTION_UNLOADED) |
           (header->sh_flags & SHF_COMPRESSED ? SECTION_COMPRESSED : 0);
}

static struct error *read_sections(const struct elf_file *file)
{
    size_t count = 0, names_number = 0;
    if (elf_getshdrnum(file->elf, &count) != 0 || (!count && file->header.e_shoff))
        return error_hint(error_new(ERROR_MALFORMED,
                                    "the section table at byte %" PRIu64 " lies past the end of the file",
                                    (uint64_t)file->header.e_shoff),
                          "the file is cut short; copy it again");
    elf_getshdrstrndx(file->elf, &names_number);
    struct str names = elf_file_contents(file, names_number);
    for (size_t number = 1; number < count; number++) {
        GElf_Shdr header = elf_file_section(file, number);
        vec_push(&file->module->sections,
                 (struct section){header.sh_addr, header.sh_size, header.sh_addr, str_string_at(names, header.sh_name),
                                  elf_file_contents(file, number), number, section_flags(&header)});
        if (header.sh_type == SHT_NOTE && !file->module->identity.kind)
            read_build_id(file->module, elf_getdata(elf_getscn(file->elf, number), nullptr));
    }
    return nullptr;
}

// In an object file every section starts at 0. Lay them end to end, code first, so that .text keeps its offsets.
static void place_sections(const struct elf_file *file)
{
    uint64_t next = 0;
    for (int code = 1; code >= 0; code--) {
        vec_each (section, &file->module->sections) {
            if (section->flags & SECTION_UNLOADED || !!(section->flags & SECTION_CODE) != code)
                continue;
            uint64_t alignment = elf_file_section(file, section->number).sh_addralign;
            next += alignment ? -next & (alignment - 1) : 0;
            section->address = section->load_address = next;
            next += section->size;
        }
    }
}

static struct error *elf_read(struct module *module)
{
    SCOPED(elf_file_close) struct elf_file file = {};
    TRY(elf_file_open(module, &file));
    module->word_size = file.header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    module->big_endian = file.header.e_ident[EI_DATA] == ELFDATA2MSB;
    module->machine = machine_of(file.header.e_machine);
    TRY(read_sections(&file));
    if (file.header.e_type == ET_REL)
        place_sections(&file);
    read_segments(&file);
    elf_read_symbols(&file);
    elf_read_plt(&file);
    return nullptr;
}

static enum match elf_probe(struct str text)
{
    return str_starts(text, ELFMAG) ? MATCH_YES : MATCH_NO;
}

const struct symbol_format elf_format = {"elf", "ELF program, library or object", elf_probe, elf_read};
