// A Mach-O image's symbols. They have no sizes, but the linker lists where every function starts, named or not.
#include "objects/macho/image.h"

enum {
    N_STAB = 0xe0,
    N_TYPE = 0x0e,
    N_SECT = 0x0e,
    N_EXT = 0x01,
    N_PEXT = 0x10,
    N_WEAK_DEF = 0x80,
    N_ALT_ENTRY = 0x200
};
enum { N_FUN = 0x24, N_OSO = 0x66 };

struct entry {
    struct str name;
    uint8_t type, section_number;
    uint16_t description;
    uint64_t value;
};

static size_t entry_size(const struct macho_image *image)
{
    return 8 + image->module->word_size;
}

static struct entry entry_at(const struct macho_image *image, uint64_t index)
{
    struct cursor in = cursor_at(cursor_over(image->symbols, image->module->big_endian), index * entry_size(image));
    uint32_t name_offset = cursor_u32(&in);
    struct entry entry = {name_offset ? str_string_at(image->strings, name_offset) : STR("")};
    entry.type = cursor_u8(&in);
    entry.section_number = cursor_u8(&in);
    entry.description = cursor_u16(&in);
    entry.value = cursor_word(&in, image->module->word_size);
    return entry;
}

static void add_entry(struct module *module, const struct entry *entry)
{
    if (!entry->section_number || entry->section_number > module->sections.count || symbol_name_is_noise(entry->name))
        return;
    const struct section *section = &module->sections.at[entry->section_number - 1];
    if (entry->value - section->address >= section->size || section->flags & SECTION_UNLOADED)
        return; // as __mh_execute_header, which lies before its section
    unsigned flags = (entry->type & (N_EXT | N_PEXT) ? 0 : SYMBOL_LOCAL) |
                     (entry->description & N_WEAK_DEF ? SYMBOL_WEAK : 0) |
                     (entry->description & N_ALT_ENTRY ? SYMBOL_LABEL : 0);
    enum symbol_kind kind = section->flags & SECTION_CODE ? SYMBOL_CODE : SYMBOL_DATA;
    module_add_symbol(module, symbol_make(entry->name, entry->value, 0, kind, flags, 0));
}

// "libz.a(inflate.o)" or "main.o"
static uint32_t unit_named(struct module *module, struct str path)
{
    size_t open = str_find_last_byte(path, '(');
    if (open == NOT_FOUND || !str_strip_suffix(&path, ")"))
        return module_unit(module, path, STR(""));
    return module_unit(module, str_drop(path, open + 1), str_take(path, open));
}

// The debug map that the linker leaves for dsymutil names each object, and then gives each function's address and size.
static void read_entries(const struct macho_image *image)
{
    struct module *module = image->module;
    struct piece piece = {.name = STR("__text")};
    for (size_t i = 0; i < image->symbols.size / entry_size(image); i++) {
        struct entry entry = entry_at(image, i);
        if (entry.type == N_OSO) {
            piece.unit = unit_named(module, entry.name);
        } else if (entry.type == N_FUN && entry.section_number && entry.name.size) {
            piece.address = entry.value;
        } else if (entry.type == N_FUN && piece.unit && piece.address) {
            piece.size = entry.value;
            vec_push(&module->pieces, piece);
            piece.address = 0;
        } else if (!(entry.type & N_STAB) && (entry.type & N_TYPE) == N_SECT) {
            add_entry(module, &entry);
        }
    }
}

// Distances, from the start of __TEXT on. Gives their count.
static size_t read_function_starts(const struct macho_image *image)
{
    struct module *module = image->module;
    struct cursor in = cursor_over(image->function_starts, false);
    size_t count = 0;
    for (uint64_t address = module->base, distance; (distance = cursor_uleb(&in)); count++) {
        address += distance;
        module_add_boundary(module, without_mode_bit(module->machine, address));
    }
    return count;
}

// They are named as in the linker's map: _puts.stub.
static void read_stubs(const struct macho_image *image)
{
    struct module *module = image->module;
    size_t left = image->indirect_symbols.size / 4;
    vec_each (stubs, &image->stubs) {
        struct cursor in =
            cursor_at(cursor_over(image->indirect_symbols, module->big_endian), 4 * (uint64_t)stubs->first_indirect);
        for (uint64_t i = 0; i < stubs->count && cursor_left(&in) && left; i++, left--) {
            struct str name = str_take(entry_at(image, cursor_u32(&in)).name, LIMIT_MANGLED_BYTES);
            if (name.size)
                module_add_symbol(module, symbol_make(JOIN(&module->arena, name, STR(".stub")),
                                                      stubs->address + i * stubs->size, stubs->size, SYMBOL_CODE,
                                                      SYMBOL_DERIVED, 0));
        }
    }
}

void macho_read_symbols(const struct macho_image *image)
{
    struct module *module = image->module;
    read_entries(image);
    size_t named = 0;
    vec_each (symbol, &module->symtab.symbols)
        named += symbol->kind == SYMBOL_CODE;
    if (read_function_starts(image) > named || !named)
        module->better_symbols = "it is stripped: put its dSYM beside it, or pass the unstripped file with -e";
    read_stubs(image);
}
