// The COFF symbol table. It has no sizes, but each input section has a symbol that says where its object's part lies.
#include "objects/pe/pe.h"

enum { TYPE_MASK = 0x30, TYPE_FUNCTION = 0x20 };
enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_FILE = 103 };

struct record {
    struct str name;
    uint32_t value;
    uint16_t section_number, type;
    uint8_t storage_class;
    struct str auxiliary;
};

// A name that does not fit its field is in the string table: four zeros, then its offset.
static struct str name_in(struct str field, struct str strings)
{
    struct cursor in = cursor_over(field, false);
    return cursor_u32(&in) ? str_string_at(field, 0) : str_string_at(strings, cursor_u32(&in));
}

static struct record next_record(struct cursor *in, struct str strings)
{
    struct record record = {name_in(cursor_bytes(in, 8), strings)};
    record.value = cursor_u32(in);
    record.section_number = cursor_u16(in);
    record.type = cursor_u16(in);
    record.storage_class = cursor_u8(in);
    record.auxiliary = cursor_bytes(in, cursor_u8(in) * COFF_SYMBOL_BYTES);
    return record;
}

static bool is_etext(struct str name)
{
    return str_is(name, "etext") || str_is(name, "_etext") || str_is(name, "__etext");
}

// GNU ld's scripts mark the edges of sections: __bss_start__, __IAT_end__, __rt_psrelocs_end.
static bool is_linker_marker(struct str name)
{
    return is_etext(name) || str_starts(name, "__rt_psrelocs_") ||
           (str_starts(name, "__") &&
            (str_ends(name, "_start__") || str_ends(name, "_end__") || str_ends(name, "_END__")));
}

static void add_record(struct module *module, const struct record *record, const struct section *section, uint32_t unit)
{
    uint64_t address = section->address + record->value;
    bool is_function = (record->type & TYPE_MASK) == TYPE_FUNCTION, is_local = record->storage_class == CLASS_STATIC;
    if (is_etext(record->name))
        module->code_end = address;
    if (record->value >= section->size || symbol_name_is_noise(record->name))
        return;
    if (is_local && !is_function && str_starts(record->name, ".")) {
        struct cursor in = cursor_over(record->auxiliary, false);
        uint32_t size = cursor_u32(&in);
        if (size)
            vec_push(&module->pieces, (struct piece){address, size, record->name, unit});
        return;
    }
    enum symbol_kind kind = is_function                      ? SYMBOL_CODE
                            : is_linker_marker(record->name) ? SYMBOL_BOUNDARY
                                                             : SYMBOL_BY_SECTION;
    if (is_function)
        address = without_mode_bit(module->machine, address);
    unsigned flags = (is_local ? SYMBOL_LOCAL : 0) | (is_function ? 0 : SYMBOL_LABEL);
    flags |= str_starts(record->name, ".weak.") ? SYMBOL_WEAK | SYMBOL_DERIVED : 0;
    module_add_symbol(module, symbol_make(record->name, address, 0, kind, flags, 0));
}

void pe_read_coff_symbols(struct module *module, struct str table, struct str strings)
{
    uint32_t unit = 0;
    for (struct cursor in = cursor_over(table, false); cursor_left(&in) >= COFF_SYMBOL_BYTES;) {
        struct record record = next_record(&in, strings);
        if (record.storage_class == CLASS_FILE) {
            struct str file = name_in(record.auxiliary, strings);
            unit = str_is(file, "fake") ? 0 : module_unit(module, file, STR("")); // the assembler's word for unknown
        } else if ((record.storage_class == CLASS_EXTERNAL || record.storage_class == CLASS_STATIC) &&
                   record.section_number && record.section_number <= module->sections.count) {
            const struct section *section = &module->sections.at[record.section_number - 1];
            if (!(section->flags & SECTION_UNLOADED))
                add_record(module, &record, section, unit);
        }
    }
}
