// Arm's armlink, as in Keil MDK:
//
//     main.o(i.main) refers to hal.o(i.HAL_Init) for HAL_Init
//     HAL_Init   0x08002221   Thumb Code   34  hal.o(i.HAL_Init)
//     Execution Region RW_IRAM1 (Exec base: 0x20000000, Load base: 0x08006284, Size: 0x1ed8, Max: 0x5000, ABSOLUTE)
//     0x20000000   [0x08006284]   0x00000004   Data   RW   273  [*] .data   lib.l(x.o)
#include "objects/maps/shared/map.h"
#include "objects/maps/shared/section_names.h"

static enum match keil_probe(struct str text)
{
    struct str head = str_take(text, MAP_HEAD_BYTES);
    return str_contains(head, "Tool: armlink") || str_contains(head, "ARM Linker, ") ||
                   map_from_heading(head, "Section Cross References").size ||
                   map_from_heading(head, "Image Symbol Table").size ||
                   map_from_heading(head, "Memory Map of the image").size ||
                   str_contains(head, "Removing Unused input sections from the image")
               ? MATCH_YES
               : MATCH_NO;
}

// The parts of a map, which rules of equals signs divide. Each starts at its title, and is empty if the map lacks it.
struct parts {
    struct str references, removals, symbols, memory_map;
};

static struct parts find_parts(struct str text)
{
    struct parts parts = {};
    const struct {
        const char *title;
        struct str *part;
    } titles[] = {{"Section Cross References", &parts.references},
                  {"Removing Unused input sections", &parts.removals},
                  {"Image Symbol Table", &parts.symbols},
                  {"Memory Map of the image", &parts.memory_map}};
    while (text.size && !parts.memory_map.size) {
        struct str rest = map_from_line_with(text, "========"), part = str_before(text, rest);
        for (size_t i = 0; i < COUNT_OF(titles); i++) {
            struct str title = map_from_line_with(str_take(part, MAP_HEAD_BYTES), titles[i].title);
            if (title.size && !titles[i].part->size)
                *titles[i].part = str_between(title.at, str_end(part));
        }
        scan_until(&rest, '\n');
        text = rest;
    }
    return parts;
}

static bool figure_after(struct str line, const char *key, uint64_t *value)
{
    line = str_drop(line, str_find(line, key));
    return str_strip_prefix(&line, key) && scan_hex(&line, value);
}

// The execution region whose rows are being read. Its stored part and its zeroed part are a section each.
struct placing {
    struct str name;
    uint64_t load_address; // of its next stored byte
    bool is_compressed;    // its stored bytes are then a section of their own
};

static void read_region(struct module *module, struct str line, struct placing *placing)
{
    bool is_load = str_starts(line, "Load");
    scan_word(&line);
    scan_word(&line);
    struct region region = {.name = scan_word(&line), .states_use = true};
    if (!(figure_after(line, "(Base: ", &region.address) || figure_after(line, "(Exec base: ", &region.address)) ||
        !figure_after(line, "Size: ", &region.used) || !figure_after(line, "Max: ", &region.size))
        return;
    uint64_t packed_size = 0;
    figure_after(line, "COMPRESSED[", &packed_size);
    if (is_load) {
        placing->load_address = region.address;
        region.used = packed_size ? packed_size : region.used;
    } else {
        figure_after(line, "Load base: ", &placing->load_address);
    }
    *placing = (struct placing){region.name, placing->load_address, .is_compressed = !is_load && packed_size};
    if (placing->is_compressed) {
        vec_push(&module->sections,
                 (struct section){placing->load_address, packed_size, placing->load_address,
                                  arena_printf(&module->arena, "%.*s (compressed)", STR_ARG(region.name))});
        placing->load_address += packed_size;
    }
    if (region.used)
        map_add_region(module, region);
}

// Adds a run of bytes to the last section, if that is from `first` on and is as zeroed or stored as the run.
static void add_run(struct module *module, size_t first, uint64_t address, uint64_t size, unsigned flags)
{
    if (module->sections.count == first || (vec_last(&module->sections)->flags ^ flags) & SECTION_ZEROED)
        vec_push(&module->sections, (struct section){address});
    struct section *section = vec_last(&module->sections);
    section->flags |= flags;
    section->size = address + size - section->address;
}

// Version 4 and older write x.o(lib.l).
static uint32_t placed_unit(struct module *module, struct str file)
{
    struct str outer = file, inner;
    bool is_reversed = scan_last_parentheses(&outer, &inner) && str_ends(outer, ".o");
    return is_reversed ? module_unit(module, outer, inner) : map_unit(module, file);
}

// Takes the address, the load address if there is one, and the size. Gives the type, such as Code or PAD; or nothing.
static inline struct str scan_placement(struct str *line, struct piece *piece)
{
    if (!scan_0x_word(line, &piece->address))
        return STR("");
    if (!scan_hex_word(line, &piece->size))
        scan_word(line); // "-" or "COMPRESSED"
    scan_hex_word(line, &piece->size);
    return piece->size ? scan_word(line) : STR("");
}

static bool is_placed_piece(struct str line, const void *)
{
    struct str type = scan_placement(&line, &(struct piece){});
    return type.size && !str_is(type, "PAD");
}

// Its sections have only addresses, sizes and flags.
static void read_placed_rows(struct module *part, struct str block, const void *)
{
    size_t first = part->sections.count;
    struct last_unit last = {};
    for (struct str line; scan_line(&block, &line);) {
        struct piece piece = {};
        struct str type = scan_placement(&line, &piece);
        if (str_is(type, "PAD") && part->sections.count > first)
            add_run(part, first, piece.address, piece.size, vec_last(&part->sections)->flags);
        if (!type.size || str_is(type, "PAD"))
            continue;
        unsigned flags = str_is(type, "Zero") ? SECTION_ZEROED : str_is(type, "Data") ? 0 : SECTION_CODE;
        flags |= str_is(scan_word(&line), "RW") ? SECTION_WRITABLE : 0;
        scan_word(&line); // the index
        piece.unit = unit_recall(&last, part, scan_last_word(&line), placed_unit);
        str_strip_prefix(&line, "* ");
        piece.name = str_trim(line);
        vec_push(&part->pieces, piece);
        add_run(part, first, piece.address, piece.size, flags);
    }
}

// Joins the sections from `first` on, which are those of one region, and gives them their name and load addresses.
static void settle_sections(struct module *module, size_t first, struct placing *placing)
{
    size_t count = module->sections.count;
    module->sections.count = first;
    for (size_t i = first; i < count; i++) {
        struct section run = module->sections.at[i];
        add_run(module, first, run.address, run.size, run.flags | (placing->is_compressed ? SECTION_ZEROED : 0));
    }
    for (size_t i = first; i < module->sections.count; i++) {
        struct section *section = &module->sections.at[i];
        bool is_stored = !(section->flags & SECTION_ZEROED);
        section->name = placing->name;
        section->load_address = is_stored ? placing->load_address : section->address;
        section->flags |= section->load_address != section->address ? SECTION_COPIED : 0;
        placing->load_address += is_stored ? section->size : 0;
    }
}

static void read_memory_map(struct module *module, struct str text)
{
    struct placing placing = {};
    for (struct str line; scan_line(&text, &line);) {
        scan_blanks(&line);
        if (str_starts(line, "Load Region ") || str_starts(line, "Execution Region "))
            read_region(module, line, &placing);
        struct str rest = map_from_line_with(text, " Region ");
        size_t first = module->sections.count;
        map_read_rows(module, str_before(text, rest), (struct map_rows){read_placed_rows, is_placed_piece});
        settle_sections(module, first, &placing);
        text = rest;
    }
}

struct symbol_list {
    unsigned flags;
    bool has_pieces; // which know the libraries too
};

// x.o(section)
static uint32_t unit_of_symbol(struct module *module, struct str origin)
{
    struct str section;
    return scan_last_parentheses(&origin, &section) ? map_unit(module, origin) : 0;
}

static void read_symbols(struct module *part, struct str block, const void *context)
{
    const struct symbol_list *list = context;
    for (struct str line; scan_line(&block, &line);) {
        scan_blanks(&line);
        struct str name = scan_name_before_0x(&line);
        uint64_t address, size;
        if (!scan_0x_word(&line, &address))
            continue;
        scan_decimal_word(&line, &size); // the overlay's number
        struct str type = scan_word(&line);
        bool is_code = (str_is(type, "Thumb") || str_is(type, "ARM") || str_is(type, "A64")) && scan_word(&line).size;
        if (!(is_code || str_is(type, "Data")) || !scan_decimal_word(&line, &size) || symbol_name_is_noise(name))
            continue;
        uint32_t unit = list->has_pieces ? 0 : unit_of_symbol(part, str_trim(line));
        module_add_symbol(part,
                          symbol_make(name, address & ~(uint64_t)is_code, size, is_code ? SYMBOL_CODE : SYMBOL_DATA,
                                      list->flags | (size ? 0 : SYMBOL_LABEL), unit));
    }
}

// The references name objects without their libraries, and include those of sections that were then removed.
struct referring {
    struct interner removed, objects;
    VEC(struct str) libraries; // by object
};

static uint32_t unit_of(struct module *part, const struct referring *referring, struct str object)
{
    uint32_t index = interner_find(&referring->objects, object);
    return module_unit(part, object, index == NONE ? STR("") : referring->libraries.at[index]);
}

static void read_references(struct module *part, struct str block, const void *context)
{
    const struct referring *referring = context;
    for (struct str line; scan_line(&block, &line);) {
        struct str from = scan_word(&line), from_section, to_section;
        line = str_drop(line, str_find(line, " to "));
        if (!str_strip_prefix(&line, " to ") || interner_find(&referring->removed, from) != NONE)
            continue;
        struct str to = scan_word(&line);
        if (!str_strip_prefix(&line, " for ") || !scan_last_parentheses(&from, &from_section) ||
            !scan_last_parentheses(&to, &to_section) || str_starts(from_section, ".ARM.ex"))
            continue;
        uint32_t from_unit = unit_of(part, referring, from);
        vec_push(&part->references, (struct reference){from_unit, unit_of(part, referring, to),
                                                       section_name_symbol(from_section), str_trim(line)});
    }
}

static void read_cross_references(struct module *module, struct str text)
{
    struct referring referring = {};
    struct parts parts = find_parts(text);
    for (struct str line; scan_line(&parts.removals, &line);) {
        struct str section = str_is(scan_word(&line), "Removing") ? scan_word(&line) : STR("");
        if (str_strip_suffix(&section, ","))
            interner_add(&referring.removed, section);
    }
    vec_each (unit, &module->units)
        if (interner_add(&referring.objects, unit->object) == referring.libraries.count)
            vec_push(&referring.libraries, unit->library);
    map_read_rows(module, parts.references, (struct map_rows){read_references, .context = &referring});
    interner_free(&referring.removed);
    interner_free(&referring.objects);
    vec_free(&referring.libraries);
}

static void name_after_sections(struct module *module)
{
    vec_each (piece, &module->pieces) {
        struct str name = section_name_symbol(piece->name);
        if (name.size)
            module_add_symbol(module, symbol_make(name, piece->address, piece->size,
                                                  kind_in_section(section_name_flags(piece->name)), SYMBOL_DERIVED,
                                                  piece->unit));
    }
    module->better_symbols = "it has no symbol table: link with --symbols; in uVision, tick Symbols on the Listing tab";
}

static struct error *keil_read(struct module *module)
{
    struct parts parts = find_parts(module->input->window);
    struct str globals = map_from_heading(parts.symbols, "Global Symbols");
    read_memory_map(module, parts.memory_map);
    struct symbol_list list = {SYMBOL_LOCAL, module->pieces.count};
    map_read_rows(module, str_before(parts.symbols, globals), (struct map_rows){read_symbols, .context = &list});
    list.flags = 0;
    map_read_rows(module, globals, (struct map_rows){read_symbols, .context = &list});
    if (!module->symtab.symbols.count)
        name_after_sections(module);
    module->read_references = parts.references.size ? read_cross_references : nullptr;
    module->references_text = module->input->window;
    map_drop_stray_labels(module);
    module->machine = MACHINE_ARM;
    module->naming = NAMING_DEMANGLED;
    return map_finish(module, "link with --map --symbols; in uVision, tick Symbols on the Listing tab");
}

const struct symbol_format keil_map_format = {"keil-map", "map of armlink (Keil)", keil_probe, keil_read};
