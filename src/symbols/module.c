#include "symbols/module.h"

#include "base/sort.h"

struct module *module_create(struct input *input, struct messages *messages)
{
    struct module *module = NEW(struct module, 1);
    module->input = input;
    module->messages = messages;
    module->path = input->name;
    module->name = path_base_name(str_of(input->name));
    module_unit(module, STR(""), STR(""));
    return module;
}

void module_destroy(struct module *module)
{
    if (!module)
        return;
    if (module->lines)
        module->lines->destroy(module->lines_state);
    vec_each (companion, &module->companions)
        module_destroy(*companion);
    vec_free(&module->companions);
    vec_free(&module->sections);
    vec_free(&module->pieces);
    vec_free(&module->units);
    hash_index_free(&module->unit_index);
    vec_free(&module->regions);
    vec_free(&module->segments);
    vec_free(&module->references);
    symtab_deinit(&module->symtab);
    arena_free(&module->arena);
    input_close(module->input);
    free(module);
}

static bool same_unit(const void *units, uint32_t index, const void *key)
{
    const struct unit *a = (const struct unit *)units + index, *b = key;
    return str_equal(a->object, b->object) && str_equal(a->library, b->library);
}

uint32_t module_unit(struct module *module, struct str object, struct str library)
{
    struct unit unit = {object, library};
    if (module->units.count && same_unit(module->units.at, module->units.count - 1, &unit))
        return module->units.count - 1;
    uint64_t hash = hash_bytes(object.at, object.size) + 3 * hash_bytes(library.at, library.size);
    uint32_t index = hash_index_add(&module->unit_index, hash, same_unit, module->units.at, &unit, module->units.count);
    if (index == module->units.count)
        vec_push(&module->units, unit);
    return index;
}

void module_load_references(struct module *module)
{
    if (module->read_references)
        module->read_references(module, module->references_text);
    module->read_references = nullptr;
}

const char *machine_name(enum machine machine)
{
    static const char *const names[] = {
        [MACHINE_UNKNOWN] = "unknown",     [MACHINE_X86] = "x86",
        [MACHINE_X86_64] = "x86-64",       [MACHINE_ARM] = "Arm",
        [MACHINE_AARCH64] = "AArch64",     [MACHINE_POWERPC] = "PowerPC",
        [MACHINE_POWERPC64] = "PowerPC64", [MACHINE_RISCV] = "RISC-V",
        [MACHINE_MIPS] = "MIPS",           [MACHINE_XTENSA] = "Xtensa",
    };
    return names[machine];
}

const struct section *module_section_at(const struct module *module, uint64_t address)
{
    size_t rank = count_at_most(module->sections.at, module->loaded_section_count, sizeof(struct section), address);
    const struct section *section = rank ? &module->sections.at[rank - 1] : nullptr;
    return section && address - section->address < section->size ? section : nullptr;
}

const struct section *module_section_named(const struct module *module, const char *name)
{
    vec_each (section, &module->sections)
        if (str_is(section->name, name))
            return section;
    return nullptr;
}

const struct piece *module_piece_at(const struct module *module, uint64_t address)
{
    const struct piece *piece = vec_floor(&module->pieces, address);
    return piece && address - piece->address < piece->size ? piece : nullptr;
}

const struct symbol *module_code_at(const struct module *module, uint64_t address)
{
    const struct symbol *symbol = symtab_find(&module->symtab, address);
    return symbol && symbol->kind == SYMBOL_CODE ? symbol : nullptr;
}

enum match module_identity_match(const struct module *module, const struct identity *recorded)
{
    if (recorded->kind == IDENTITY_BUILD_ID && !module->identity.kind && strcmp(module->format, "elf") == 0)
        return MATCH_NO;
    return identity_match(&module->identity, recorded);
}

bool modules_have_same_code(const struct module *a, const struct module *b)
{
    const struct section *in_a = module_section_named(a, ".text"), *in_b = module_section_named(b, ".text");
    return in_a && in_b && in_a->contents.size && in_a->address == in_b->address &&
           str_equal(in_a->contents, in_b->contents);
}

bool module_refutes_start(const struct module *module, uint64_t address)
{
    const struct symbol *symbol = module_code_at(module, address);
    return symbol && address - symbol->address > 1 && !(symbol->flags & SYMBOL_MAY_HIDE); // 1 is a Thumb bit
}

bool module_holds(const struct module *module, uint64_t address)
{
    return module_section_at(module, address) || symtab_find(&module->symtab, address);
}

bool module_holds_code(const struct module *module, uint64_t address)
{
    const struct section *section = module_section_at(module, address);
    return (section && section->flags & SECTION_CODE) || module_code_at(module, address);
}

bool module_address_of_file_offset(const struct module *module, uint64_t file_offset, uint64_t *address)
{
    vec_each (segment, &module->segments) {
        if (file_offset - segment->file_offset < segment->file_size) {
            *address = segment->address + (file_offset - segment->file_offset);
            return true;
        }
    }
    return false;
}

bool module_address_of_section_offset(const struct module *module, uint32_t number, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; number && i < module->loaded_section_count; i++) {
        if (module->sections.at[i].number == number) {
            *address = module->sections.at[i].address + offset;
            return true;
        }
    }
    return false;
}

void module_prepare(const struct module *module, const uint64_t *addresses, size_t count)
{
    if (module->lines && module->lines->prepare && count > 1)
        module->lines->prepare(module->lines_state, addresses, count);
}

void module_resolve(const struct module *module, uint64_t address, struct place *place)
{
    place->symbol = symtab_find(&module->symtab, address);
    place->frames.count = 0;
    place->build_folder = STR("");
    if (module->lines && (!place->symbol || place->symbol->kind == SYMBOL_CODE))
        module->lines->resolve(module->lines_state, address, place);
    if (!place->symbol)
        return;
    if (!place->frames.count)
        vec_push(&place->frames, (struct frame){});
    if (!vec_last(&place->frames)->function.size)
        vec_last(&place->frames)->function = symbol_name(place->symbol);
}

// Whether a symbol is that of a function, or of a clone of it.
static bool stands_for(const struct symbol *symbol, struct str function)
{
    struct str name = symbol_name(symbol);
    return str_equal(name, function) || str_equal(str_take(name, str_find_byte(name, '.')), function);
}

// A library's own name for a public function, as __libc_malloc is.
static bool is_inner_name(struct str function, struct str name)
{
    return str_starts(function, "_") && !str_starts(name, "_Z") &&
           memmem(function.at, function.size, name.at, name.size);
}

const struct symbol *place_lines_symbol(const struct place *place)
{
    size_t count = place->symbol && place->frames.count ? symbol_alias_count(place->symbol) : 0;
    struct str function = count ? vec_last(&place->frames)->function : STR("");
    if (!count || is_inner_name(function, symbol_name(place->symbol)))
        return place->symbol;
    for (size_t i = 0; i <= count; i++)
        if (stands_for(place->symbol + i, function))
            return place->symbol + i;
    return place->symbol;
}

struct frame module_data_definition(const struct module *module, const struct symbol *symbol)
{
    bool may_know = module->lines && module->lines->define && symbol->kind == SYMBOL_DATA;
    return may_know ? module->lines->define(module->lines_state, symbol) : (struct frame){};
}
