// A Mach-O file's slices, load commands and sections.
#include "objects/macho/macho.h"

#include "objects/formats.h"
#include "objects/macho/image.h"

enum {
    LC_SEGMENT = 0x1,
    LC_SYMTAB = 0x2,
    LC_DYSYMTAB = 0xb,
    LC_SEGMENT_64 = 0x19,
    LC_UUID = 0x1b,
    LC_FUNCTION_STARTS = 0x26
};
enum { S_TYPE = 0xff, S_ZEROFILL = 0x1, S_SYMBOL_STUBS = 0x8, S_GB_ZEROFILL = 0xc, S_THREAD_LOCAL_ZEROFILL = 0x12 };
enum { S_ATTR_SOME_INSTRUCTIONS = 0x400, S_ATTR_DEBUG = 0x02000000, VM_PROT_WRITE = 2, PAGE = 4096 };
constexpr uint32_t S_ATTR_PURE_INSTRUCTIONS = 0x80000000;

// A Java class starts like a universal file, with its version, 45 or more, in the place of the count.
enum { MOST_SLICES = 44 };

struct header {
    bool big_endian;
    unsigned word_size; // 0 if this is no Mach-O image
    const struct architecture *architecture;
    uint32_t command_count;
    struct cursor commands;
};

static const struct architecture {
    uint32_t type, subtype; // a subtype of NONE stands for any other
    const char *name;
    enum machine machine;
} architectures[] = {
    {0x00000007, NONE, "i386", MACHINE_X86},      {0x01000007, 8, "x86_64h", MACHINE_X86_64},
    {0x01000007, NONE, "x86_64", MACHINE_X86_64}, {0x0000000c, 9, "armv7", MACHINE_ARM},
    {0x0000000c, 11, "armv7s", MACHINE_ARM},      {0x0000000c, 12, "armv7k", MACHINE_ARM},
    {0x0000000c, NONE, "arm", MACHINE_ARM},       {0x0100000c, 2, "arm64e", MACHINE_AARCH64},
    {0x0100000c, NONE, "arm64", MACHINE_AARCH64}, {0x0200000c, NONE, "arm64_32", MACHINE_AARCH64},
    {0x00000012, NONE, "ppc", MACHINE_POWERPC},   {0x01000012, NONE, "ppc64", MACHINE_POWERPC64},
    {0, 0, "unknown", MACHINE_UNKNOWN},
};

static struct header read_header(struct str bytes)
{
    struct header header = {.big_endian = str_starts(bytes, "\xfe\xed\xfa")};
    struct cursor in = cursor_over(bytes, header.big_endian);
    uint32_t magic = cursor_u32(&in), type = cursor_u32(&in), subtype = cursor_u32(&in) & 0xffffff;
    header.word_size = magic == 0xfeedface ? 4 : magic == 0xfeedfacf ? 8 : 0;
    const struct architecture *row = architectures;
    while (row->type && (row->type != type || (row->subtype != NONE && row->subtype != subtype)))
        row++;
    header.architecture = row;
    cursor_take(&in, 4);
    header.command_count = cursor_u32(&in);
    uint32_t commands_size = cursor_u32(&in);
    cursor_take(&in, header.word_size);
    header.commands = cursor_part(&in, commands_size);
    return header;
}

// Gives the type of the next command, or 0 at the end.
static uint32_t next_command(struct header *header, struct cursor *body)
{
    if (!header->command_count)
        return 0;
    header->command_count--;
    uint32_t type = cursor_u32(&header->commands);
    *body = cursor_part(&header->commands, (uint64_t)cursor_u32(&header->commands) - 8);
    return header->commands.failed ? 0 : type;
}

static struct identity uuid_of(struct str bytes)
{
    struct header header = read_header(bytes);
    struct cursor body;
    for (uint32_t type; (type = next_command(&header, &body));)
        if (type == LC_UUID)
            return identity_from_bytes(IDENTITY_UUID, cursor_bytes(&body, 16));
    return (struct identity){};
}

static void read_section(struct macho_image *image, struct cursor *in, bool is_writable)
{
    struct module *module = image->module;
    struct str name = cursor_padded_string(in, 16), segment_name = cursor_padded_string(in, 16);
    uint64_t address = cursor_word(in, module->word_size), size = cursor_word(in, module->word_size);
    uint32_t file_offset = cursor_u32(in);
    cursor_take(in, 12);
    uint32_t traits = cursor_u32(in), first_indirect = cursor_u32(in), stub_size = cursor_u32(in),
             type = traits & S_TYPE;
    cursor_take(in, module->word_size - 4);
    bool is_zeroed = type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL;
    unsigned flags = (traits & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS) ? SECTION_CODE : 0) |
                     (is_writable && !str_is(segment_name, "__TEXT") ? SECTION_WRITABLE : 0) |
                     (is_zeroed ? SECTION_ZEROED : 0) |
                     (traits & S_ATTR_DEBUG || str_is(segment_name, "__DWARF") ? SECTION_UNLOADED : 0);
    // A dSYM lists the program's sections without their contents.
    struct str contents = file_offset && !is_zeroed ? str_take(str_drop(image->bytes, file_offset), size) : STR("");
    vec_push(&module->sections,
             (struct section){address, size, address, name, contents, module->sections.count + 1, flags});
    if (type == S_SYMBOL_STUBS && stub_size)
        vec_push(&image->stubs, (struct macho_stubs){address, size / stub_size, stub_size, first_indirect});
}

static void read_segment(struct macho_image *image, struct cursor *in)
{
    struct module *module = image->module;
    struct str name = cursor_padded_string(in, 16);
    struct segment segment = {cursor_word(in, module->word_size)};
    cursor_take(in, module->word_size);
    segment.file_offset = cursor_word(in, module->word_size);
    segment.file_size = cursor_word(in, module->word_size);
    cursor_take(in, 4);
    uint32_t protection = cursor_u32(in), section_count = cursor_u32(in);
    cursor_take(in, 4);
    if (str_is(name, "__TEXT"))
        module->base = segment.address;
    if (segment.file_size && !str_is(name, "__DWARF"))
        vec_push(&module->segments, segment);
    for (; section_count && !in->failed; section_count--)
        read_section(image, in, protection & VM_PROT_WRITE);
}

// A command gives a table as a file offset and a count of items.
static struct error *read_table(const struct macho_image *image, struct cursor *in, size_t item_size, const char *what,
                                struct str *table)
{
    struct cursor bytes = cursor_at(cursor_over(image->bytes, false), cursor_u32(in));
    uint64_t size = (uint64_t)cursor_u32(in) * item_size;
    *table = cursor_bytes(&bytes, size);
    return size ? cursor_check(&bytes, what) : nullptr;
}

static struct error *read_command(struct macho_image *image, uint32_t type, struct cursor *in)
{
    switch (type) {
    case LC_SEGMENT:
    case LC_SEGMENT_64:
        read_segment(image, in);
        return nullptr;
    case LC_SYMTAB:
        TRY(read_table(image, in, 8 + image->module->word_size, "symbol table", &image->symbols));
        return read_table(image, in, 1, "string table", &image->strings);
    case LC_DYSYMTAB:
        cursor_take(in, 48);
        return read_table(image, in, 4, "indirect symbol table", &image->indirect_symbols);
    case LC_FUNCTION_STARTS:
        return read_table(image, in, 1, "list of function starts", &image->function_starts);
    default:
        return nullptr;
    }
}

static struct error *read_commands(struct macho_image *image, struct header *header)
{
    struct cursor body;
    for (uint32_t type; (type = next_command(header, &body));) {
        TRY(read_command(image, type, &body));
        TRY(cursor_check(&body, "load command"));
    }
    TRY(cursor_check(&header->commands, "load commands"));
    macho_read_symbols(image);
    return nullptr;
}

static struct error *read_image(struct module *module, struct str bytes)
{
    struct header header = read_header(bytes);
    if (!header.word_size)
        return error_hint(
            error_new(ERROR_UNSUPPORTED, "the universal file holds no program, but perhaps a static library"),
            "pass the linked program or its map");
    module->sections.count = module->segments.count = module->pieces.count = module->symtab.symbols.count = 0;
    module->better_symbols = nullptr;
    module->machine = header.architecture->machine;
    module->word_size = header.word_size;
    module->big_endian = header.big_endian;
    module->naming = NAMING_UNDERSCORE;
    module->alignment = PAGE;
    module->identity = uuid_of(bytes);
    struct macho_image image = {module, bytes};
    struct error *error = read_commands(&image, &header);
    vec_free(&image.stubs);
    return error_hint(error, "the file is damaged or cut short; copy it again");
}

struct slices {
    size_t count; // 0 in a thin file
    struct str at[MOST_SLICES];
    struct cursor table;
};

static struct slices read_slices(struct str file)
{
    struct slices slices = {.table = cursor_over(file, true)};
    struct cursor *in = &slices.table;
    uint32_t magic = cursor_u32(in), count = cursor_u32(in);
    unsigned word_size = magic == 0xcafebabe ? 4 : magic == 0xcafebabf ? 8 : 0;
    for (; word_size && count <= MOST_SLICES && slices.count < count; slices.count++) {
        cursor_take(in, 8);
        uint64_t offset = cursor_word(in, word_size), size = cursor_word(in, word_size);
        cursor_take(in, word_size);
        slices.at[slices.count] = str_take(str_drop(file, offset), size);
        if (slices.at[slices.count].size < size)
            cursor_fail(in);
    }
    return slices;
}

static struct error *macho_read(struct module *module)
{
    struct slices slices = read_slices(module->input->window);
    if (slices.count && slices.table.failed)
        return error_hint(error_new(ERROR_MALFORMED, "a slice of the universal file lies past its end"),
                          "copy the file again");
    return read_image(module, slices.count ? slices.at[0] : module->input->window);
}

static enum match macho_probe(struct str text)
{
    return read_header(text).word_size || read_slices(text).count ? MATCH_YES : MATCH_NO;
}

const struct symbol_format macho_format = {"macho", "Mach-O program, library or dSYM, thin or universal", macho_probe,
                                           macho_read};

struct error *macho_choose(struct module *module, const struct identity *wanted, const char *architecture)
{
    struct slices slices = module->format == macho_format.name ? read_slices(module->input->window) : (struct slices){};
    if (slices.count < 2)
        return nullptr;
    SCOPED(out_free) struct out names = {};
    const struct str *named = nullptr;
    for (size_t i = 0; i < slices.count; i++) {
        struct identity uuid = uuid_of(slices.at[i]);
        if (wanted && identity_match(&uuid, wanted) == MATCH_YES)
            return i ? read_image(module, slices.at[i]) : nullptr;
        const char *name = read_header(slices.at[i]).architecture->name;
        if (!named && architecture && strcmp(name, architecture) == 0)
            named = &slices.at[i];
        out_printf(&names, "%s%s", i ? ", " : "", name);
    }
    if (named)
        return named == slices.at ? nullptr : read_image(module, *named);
    if (architecture)
        return error_new(ERROR_USAGE, "it has no slice for %s, only for %.*s", architecture, STR_ARG(out_text(&names)));
    if (!wanted || wanted->kind != IDENTITY_UUID)
        messages_warn(module->messages,
                      "%s is a universal file (%.*s) and its first slice is used; choose one with --arch", module->path,
                      STR_ARG(out_text(&names)));
    return nullptr;
}
