// Sections that cannot be used as they are stored: compressed ones, and the debug data of an object file.
#include "base/codec.h"
#include "base/cursor.h"
#include "objects/elf/elf.h"
#include "objects/elf/elf_file.h"

enum { COMPRESSED_BY_ZSTD = 2 }; // ELFCOMPRESS_ZSTD, which older headers lack
enum { STEP_BYTES = 4 << 20 };

static bool is_relocatable(const struct module *module)
{
    struct cursor in = cursor_at(cursor_over(module->input->window, module->big_endian), EI_NIDENT);
    return str_starts(module->input->window, ELFMAG) && cursor_u16(&in) == ET_REL;
}

static bool is_compressed(const struct section *section)
{
    return section->flags & SECTION_COMPRESSED ||
           (str_starts(section->name, ".zdebug") && str_starts(section->contents, "ZLIB"));
}

bool elf_section_is_encoded(const struct module *module, const struct section *section)
{
    return is_compressed(section) ||
           (is_relocatable(module) && !str_ends(section->name, ".dwo") && !str_ends(section->name, "_index"));
}

static struct error *begin_decompressing(struct section_decoding *decoding)
{
    const struct module *module = decoding->module;
    const struct section *section = decoding->section;
    bool has_header = section->flags & SECTION_COMPRESSED; // else GNU's older way: "ZLIB", and a big-endian size
    struct cursor in = cursor_over(section->contents, module->big_endian || !has_header);
    uint32_t type = cursor_u32(&in);
    cursor_take(&in, has_header ? module->word_size - 4 : 0);
    uint64_t size = cursor_word(&in, has_header ? module->word_size : 8);
    cursor_take(&in, has_header ? module->word_size : 0);
    TRY(cursor_check(&in, "compression header"));
    if (has_header && type != ELFCOMPRESS_ZLIB && type != COMPRESSED_BY_ZSTD)
        return error_hint(error_new(ERROR_UNSUPPORTED, "unknown compression type %" PRIu32, type),
                          "run objcopy --decompress-debug-sections on the file");
    TRY(codec_check_size(cursor_left(&in), size));
    if (size > LIMIT_LOADED_BYTES)
        return error_hint(
            error_new(ERROR_LIMIT, "more than %d GiB would have to be held in memory", (int)(LIMIT_LOADED_BYTES >> 30)),
            "run objcopy --decompress-debug-sections on the file");
    decoding->bytes = memory_resize(nullptr, decoding->size = size, 1);
    decoding->rest = cursor_bytes(&in, cursor_left(&in));
    return decoder_create(type == COMPRESSED_BY_ZSTD ? CODEC_ZSTD : CODEC_ZLIB, &decoding->decoder);
}

// The steps are fixed, so that what survives damage does not depend on the order of the questions.
static struct error *decompress_step(struct section_decoding *decoding)
{
    struct str before = decoding->rest;
    size_t at = decoding->ready, end = MIN(at + STEP_BYTES, decoding->size);
    while (at < end || (end == decoding->size && !decoder_is_complete(decoding->decoder))) {
        size_t left = decoding->rest.size, written;
        TRY(decoder_run(decoding->decoder, &decoding->rest, decoding->bytes + at, end - at, &written));
        if (!written && decoding->rest.size == left)
            return error_hint(error_new(ERROR_MALFORMED, "the compressed data does not have its stated size"),
                              "copy the file again");
        at += written;
    }
    decoding->ready = end;
    input_release(decoding->module->input, str_between(before.at, decoding->rest.at));
    return nullptr;
}

struct error *elf_decoding_advance(struct section_decoding *decoding, size_t size)
{
    struct error *error = nullptr;
    while (decoding->decoder && decoding->ready < size) {
        error = decompress_step(decoding);
        if (error || decoding->ready == decoding->size) {
            decoder_destroy(decoding->decoder);
            decoding->decoder = nullptr;
        }
    }
    return error;
}

void elf_decoding_deinit(struct section_decoding *decoding)
{
    decoder_destroy(decoding->decoder);
    free(decoding->bytes);
}

// What a relocation does to the field of `bits` bits that it points at. RISC-V leaves differences to the linker.
struct action {
    uint16_t machine, type;
    uint8_t bits;
    enum { SET, ADD, SUBTRACT } operation;
};

enum { AS_ULEB = 7, RISCV_SET_ULEB = 60, RISCV_SUB_ULEB = 61 };

static const struct action actions[] = {
    {EM_X86_64, R_X86_64_32, 32},
    {EM_X86_64, R_X86_64_64, 64},
    {EM_386, R_386_32, 32},
    {EM_ARM, R_ARM_ABS32, 32},
    {EM_AARCH64, R_AARCH64_ABS32, 32},
    {EM_AARCH64, R_AARCH64_ABS64, 64},
    {EM_PPC, R_PPC_ADDR32, 32},
    {EM_PPC64, R_PPC64_ADDR32, 32},
    {EM_PPC64, R_PPC64_ADDR64, 64},
    {EM_MIPS, R_MIPS_32, 32},
    {EM_MIPS, R_MIPS_64, 64},
    {EM_S390, R_390_32, 32},
    {EM_S390, R_390_64, 64},
    {EM_XTENSA, 1, 32, ADD}, // R_XTENSA_32
    {EM_RISCV, R_RISCV_32, 32},
    {EM_RISCV, R_RISCV_64, 64},
    {EM_RISCV, R_RISCV_SET8, 8},
    {EM_RISCV, R_RISCV_SET16, 16},
    {EM_RISCV, R_RISCV_SET32, 32},
    {EM_RISCV, RISCV_SET_ULEB, AS_ULEB},
    {EM_RISCV, R_RISCV_ADD8, 8, ADD},
    {EM_RISCV, R_RISCV_ADD16, 16, ADD},
    {EM_RISCV, R_RISCV_ADD32, 32, ADD},
    {EM_RISCV, R_RISCV_ADD64, 64, ADD},
    {EM_RISCV, R_RISCV_SUB8, 8, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT},
    {EM_RISCV, RISCV_SUB_ULEB, AS_ULEB, SUBTRACT},
};

// Null for the rest, such as the offsets of thread-local variables, which no line depends on.
static const struct action *action_of(unsigned machine, uint64_t type)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].machine == machine && actions[i].type == type)
            return &actions[i];
    return nullptr;
}

// `field` is at bytes that may be written.
static void apply(struct action action, struct cursor field, uint64_t value)
{
    uint8_t *bytes = (uint8_t *)field.at;
    uint64_t old = action.bits == AS_ULEB ? cursor_uleb(&field) : cursor_word(&field, action.bits / 8);
    value = action.operation == SET ? value : action.operation == ADD ? old + value : old - value;
    size_t size = field.failed ? 0 : (size_t)(field.at - bytes);
    for (size_t i = 0; i < size; i++, value >>= action.bits == AS_ULEB ? 7 : 8) {
        if (action.bits == AS_ULEB)
            bytes[i] = (bytes[i] & 0x80) | (value & 0x7f);
        else
            bytes[field.swap != HOST_IS_BIG_ENDIAN ? size - 1 - i : i] = value;
    }
}

// `addresses` gives the place of each section, by its number.
static void apply_table(const struct elf_file *file, size_t number, const vec_u64 *addresses, struct cursor target)
{
    struct elf_symbols symbols = elf_file_symbols(file, elf_file_section(file, number).sh_link);
    struct elf_relocations table = elf_file_relocations(file, number);
    GElf_Rela relocation;
    for (int i = 0; elf_relocation_at(&table, i, &relocation); i++) {
        const struct action *known = action_of(file->header.e_machine, GELF_R_TYPE(relocation.r_info));
        GElf_Sym symbol;
        size_t section;
        if (!known || !elf_symbol_at(&symbols, GELF_R_SYM(relocation.r_info), &symbol, &section))
            continue;
        struct action action = *known;
        if (!table.has_addends && action.operation == SET)
            action.operation = ADD;
        apply(action, cursor_at(target, relocation.r_offset),
              (section < addresses->count ? addresses->at[section] : 0) + symbol.st_value + relocation.r_addend);
    }
}

static struct error *relocate(const struct module *module, const struct section *section, struct str bytes)
{
    SCOPED(elf_file_close) struct elf_file file = {};
    TRY(elf_file_open((struct module *)module, &file));
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        is_known |= actions[i].machine == file.header.e_machine;
    if (!is_known)
        return error_hint(error_new(ERROR_UNSUPPORTED, "the relocations of this machine are unknown"),
                          "pass the linked program instead");
    AUTO_FREE vec_u64 addresses = {};
    vec_each (other, &module->sections)
        *vec_slot(&addresses, other->number) = other->flags & SECTION_UNLOADED ? 0 : other->address;
    for (size_t number = 1; number < addresses.count; number++)
        if (elf_file_section(&file, number).sh_info == section->number)
            apply_table(&file, number, &addresses, cursor_over(bytes, module->big_endian));
    return nullptr;
}

struct error *elf_decoding_begin(struct section_decoding *decoding)
{
    struct str stored = decoding->section->contents;
    if (is_compressed(decoding->section)) {
        TRY(begin_decompressing(decoding));
    } else {
        decoding->bytes = memcpy(memory_resize(nullptr, stored.size, 1), stored.at, stored.size);
        decoding->size = decoding->ready = stored.size;
    }
    if (!is_relocatable(decoding->module))
        return nullptr;
    struct error *error = elf_decoding_advance(decoding, SIZE_MAX);
    error =
        error ? error : relocate(decoding->module, decoding->section, (struct str){decoding->bytes, decoding->size});
    decoding->ready = error ? 0 : decoding->ready;
    return error;
}
