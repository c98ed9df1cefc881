// A PE file's headers, sections and debug directory.
#include "objects/pe/pe.h"

#include "base/scan.h"
#include "base/sort.h"
#include "objects/formats.h"

enum {
    PE32_MAGIC = 0x10b,
    PE32_PLUS_MAGIC = 0x20b,
    FILE_HEADER_BYTES = 20,
    DEBUG_ENTRY_BYTES = 28,
    DEBUG_TYPE_CODEVIEW = 2,
    LOAD_ALIGNMENT = 0x1000, // programs move by 64 KiB, but drivers and firmware by a page
};

constexpr uint32_t SCN_CODE = 0x00000020;
constexpr uint32_t SCN_EXECUTE = 0x20000000;
constexpr uint32_t SCN_WRITE = 0x80000000;

void pe_set_machine(struct module *module, unsigned code)
{
    static const struct {
        unsigned code, word_size;
        enum machine machine;
    } machines[] = {
        {0x014c, 4, MACHINE_X86},     {0x8664, 8, MACHINE_X86_64},  {0x01c0, 4, MACHINE_ARM},
        {0x01c2, 4, MACHINE_ARM},     {0x01c4, 4, MACHINE_ARM},     {0xaa64, 8, MACHINE_AARCH64},
        {0xa641, 8, MACHINE_AARCH64}, {0xa64e, 8, MACHINE_AARCH64}, {0x01f0, 4, MACHINE_POWERPC},
        {0x01f2, 4, MACHINE_POWERPC}, {0x0166, 4, MACHINE_MIPS},    {0x5064, 8, MACHINE_RISCV},
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].code == code) {
            module->machine = machines[i].machine;
            module->word_size = machines[i].word_size;
        }
    }
    module->alignment = LOAD_ALIGNMENT;
}

// MinGW's debug sections have addresses, but nothing reads them at run time.
static bool is_debug_section(struct str name)
{
    return str_starts(name, ".debug_") || str_starts(name, ".zdebug_") || str_starts(name, ".gnu_debug") ||
           str_starts(name, ".stab");
}

void pe_add_section(struct module *module, struct cursor *header, struct str image, struct str strings)
{
    struct str name = cursor_padded_string(header, 8);
    uint32_t size = cursor_u32(header), rva = cursor_u32(header);
    uint32_t stored_size = cursor_u32(header), file_offset = cursor_u32(header);
    cursor_take(header, 12);
    uint32_t traits = cursor_u32(header);
    uint64_t name_offset, address = module->base + rva;
    if (strings.size && str_starts(name, "/") && parse_decimal(str_drop(name, 1), &name_offset))
        name = str_string_at(strings, name_offset);
    size = size ? size : stored_size;
    stored_size = file_offset ? MIN(stored_size, size) : 0; // the rest is padding
    unsigned flags = (traits & (SCN_CODE | SCN_EXECUTE) ? SECTION_CODE : 0) |
                     (traits & SCN_WRITE ? SECTION_WRITABLE : 0) | (stored_size ? 0 : SECTION_ZEROED) |
                     (is_debug_section(name) ? SECTION_UNLOADED : 0);
    vec_push(&module->sections,
             (struct section){address, size, address, name, str_take(str_drop(image, file_offset), stored_size),
                              module->sections.count + 1, flags});
    if (stored_size && !(flags & SECTION_UNLOADED))
        vec_push(&module->segments, (struct segment){address, file_offset, stored_size});
}

// The format has the sections in rising order.
const struct section *pe_section_at(const struct module *module, uint64_t address)
{
    const struct section *section = vec_floor(&module->sections, address);
    return section && address - section->address < section->size ? section : nullptr;
}

struct cursor pe_cursor_at(const struct module *module, uint64_t address)
{
    const struct section *section = pe_section_at(module, address);
    return cursor_over(section ? str_drop(section->contents, address - section->address) : STR(""), false);
}

// What follows the PE signature; a failed cursor if there is none.
static struct cursor file_header(struct str image)
{
    struct cursor in = cursor_at(cursor_over(image, false), 0x3c);
    in = cursor_at(in, cursor_u32(&in));
    if (!str_equal(cursor_bytes(&in, 4), STR("PE\0\0")))
        cursor_fail(&in);
    return in;
}

struct pe_range pe_directory(const struct module *module, enum pe_directory directory)
{
    struct cursor in = file_header(module->input->window);
    cursor_take(&in, FILE_HEADER_BYTES);
    cursor_take(&in, cursor_u16(&in) == PE32_MAGIC ? 90 : 106);
    if (cursor_u32(&in) <= directory)
        return (struct pe_range){};
    cursor_take(&in, 8 * directory);
    uint32_t rva = cursor_u32(&in), size = cursor_u32(&in);
    return rva ? (struct pe_range){module->base + rva, size} : (struct pe_range){};
}

// RSDS is followed by the PDB's GUID and age. MinGW's --build-id uses the same record, without a path.
static void read_debug_directory(struct module *module)
{
    struct pe_range directory = pe_directory(module, PE_DEBUG);
    struct cursor entries = pe_cursor_at(module, directory.address);
    for (size_t left = directory.size / DEBUG_ENTRY_BYTES; left && cursor_take(&entries, 12); left--) {
        uint32_t type = cursor_u32(&entries), size = cursor_u32(&entries), rva = cursor_u32(&entries);
        uint32_t file_offset = cursor_u32(&entries);
        struct cursor record = rva ? pe_cursor_at(module, module->base + rva)
                                   : cursor_at(cursor_over(module->input->window, false), file_offset);
        record = cursor_part(&record, size);
        if (type == DEBUG_TYPE_CODEVIEW && str_is(cursor_bytes(&record, 4), "RSDS")) {
            module->identity = identity_from_bytes(IDENTITY_PDB, cursor_bytes(&record, 20));
            module->debug_path = cursor_padded_string(&record, cursor_left(&record));
            return;
        }
    }
}

static struct error *read_optional_header(struct module *module, struct cursor in)
{
    unsigned magic = cursor_u16(&in);
    module->word_size = magic == PE32_MAGIC ? 4 : 8;
    cursor_take(&in, magic == PE32_MAGIC ? 26 : 22);
    module->base = cursor_word(&in, module->word_size);
    TRY(cursor_check(&in, "optional header"));
    if (magic != PE32_MAGIC && magic != PE32_PLUS_MAGIC)
        return error_new(ERROR_MALFORMED, "the optional header is neither PE32 nor PE32+, but %#x", magic);
    return nullptr;
}

static void read_symbols(struct module *module, struct str table, struct str strings)
{
    pe_read_coff_symbols(module, table, strings);
    if (module->symtab.symbols.count) {
        module->naming = module->machine == MACHINE_X86 ? NAMING_UNDERSCORE : 0;
    } else {
        pe_read_exports(module);
        module->better_symbols =
            module->debug_path.size
                ? arena_printf(&module->arena,
                               "it names only its exports: put %.*s beside it, pass that too with -e, or name its "
                               "folder with --symbol-path",
                               STR_ARG(path_base_name(module->debug_path)))
                      .at
                : "it names only its exports: link with /DEBUG or /MAP (MSVC), or without -s (MinGW)";
    }
    pe_limit_functions(module);
}

static struct error *read_image(struct module *module)
{
    struct str image = module->input->window;
    struct cursor in = file_header(image);
    pe_set_machine(module, cursor_u16(&in));
    unsigned section_count = cursor_u16(&in);
    cursor_take(&in, 4);
    uint64_t table_offset = cursor_u32(&in), table_size = (uint64_t)cursor_u32(&in) * COFF_SYMBOL_BYTES;
    unsigned optional_size = cursor_u16(&in);
    cursor_take(&in, 2);
    TRY(cursor_check(&in, "PE header"));
    TRY(read_optional_header(module, cursor_part(&in, optional_size)));

    struct cursor tail = cursor_at(cursor_over(image, false), table_offset);
    struct str table = table_offset ? cursor_bytes(&tail, table_size) : STR("");
    struct cursor strings_size = tail;
    struct str strings = table_offset ? cursor_bytes(&tail, cursor_u32(&strings_size)) : STR("");
    TRY(table_size ? cursor_check(&tail, "COFF symbol table") : nullptr);
    for (unsigned i = 0; i < section_count && !in.failed; i++)
        pe_add_section(module, &in, image, strings);
    TRY(cursor_check(&in, "section table"));
    vec_each (segment, &module->segments)
        if (segment->file_offset + segment->file_size > image.size)
            return error_new(ERROR_MALFORMED, "the section at byte %" PRIu64 " runs past the end of the file",
                             segment->file_offset);
    read_debug_directory(module);
    read_symbols(module, table, strings);
    return nullptr;
}

static struct error *pe_read(struct module *module)
{
    return error_hint(read_image(module), "the file is damaged or cut short; copy it again");
}

static enum match pe_probe(struct str text)
{
    return str_starts(text, "MZ") && !file_header(text).failed ? MATCH_YES : MATCH_NO;
}

const struct symbol_format pe_format = {"pe", "Windows program, DLL or driver", pe_probe, pe_read};
