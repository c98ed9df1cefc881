// The export directory. Most functions are not in it, so those that are must not reach to the next export.
#include "objects/pe/pe.h"

struct exports {
    struct module *module;
    struct pe_range directory;
    struct cursor addresses;
};

static void add_export(const struct exports *exports, uint32_t index, struct str name)
{
    struct module *module = exports->module;
    struct cursor entry = cursor_at(exports->addresses, 4 * (uint64_t)index);
    uint32_t rva = cursor_u32(&entry);
    uint64_t address = module->base + rva;
    const struct section *section = pe_section_at(module, address);
    bool is_forwarded = address - exports->directory.address < exports->directory.size;
    if (!section || is_forwarded)
        return;
    bool is_code = section->flags & SECTION_CODE;
    if (is_code)
        address = without_mode_bit(module->machine, address);
    unsigned flags = SYMBOL_MAY_HIDE | (name.size ? 0 : SYMBOL_DERIVED);
    if (!name.size) {
        struct cursor first = pe_cursor_at(module, exports->directory.address + 16);
        name = arena_printf(&module->arena, "Ordinal%" PRIu32, cursor_u32(&first) + index);
    }
    module_add_symbol(module, symbol_make(name, address, 0, is_code ? SYMBOL_CODE : SYMBOL_DATA, flags, 0));
}

void pe_read_exports(struct module *module)
{
    struct exports exports = {module, pe_directory(module, PE_EXPORTS)};
    struct cursor in = pe_cursor_at(module, exports.directory.address);
    cursor_take(&in, 20);
    uint32_t count = cursor_u32(&in), name_count = cursor_u32(&in);
    exports.addresses = pe_cursor_at(module, module->base + cursor_u32(&in));
    struct cursor names = pe_cursor_at(module, module->base + cursor_u32(&in));
    struct cursor indexes = pe_cursor_at(module, module->base + cursor_u32(&in));
    if (!exports.directory.size || !count)
        return;
    if (!cursor_holds(&exports.addresses, count, 4) || !cursor_holds(&names, name_count, 4) ||
        !cursor_holds(&indexes, name_count, 2)) {
        messages_warn(module->messages, "%s: the export table is damaged, and is not used", module->path);
        return;
    }
    AUTO_FREE bool *is_named = NEW(bool, count);
    for (uint32_t i = 0; i < name_count; i++) {
        struct cursor name = pe_cursor_at(module, module->base + cursor_u32(&names));
        uint32_t index = cursor_u16(&indexes);
        if (index < count) {
            add_export(&exports, index, cursor_padded_string(&name, MIN(cursor_left(&name), LIMIT_MANGLED_BYTES)));
            is_named[index] = true;
        }
    }
    for (uint32_t index = 0; index < MIN(count, UINT16_MAX + 1); index++)
        if (!is_named[index])
            add_export(&exports, index, STR(""));
}
