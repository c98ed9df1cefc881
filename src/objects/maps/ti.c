// Texas Instruments' linker:
//
//       FLASH      00000000   00100000  000086b0  000f7950  R  X
//     .text      0    00000208    00005bfc   [RUN ADDR = 20000000]
//                       000016dc    00000a4e     [lib.lib :] x.obj (.text:name)
//     [page] 000016dd  name
#include "base/sort.h"
#include "objects/maps/shared/pieces.h"

enum { PAGE_SHIFT = 48, SECTIONS_TO_COMPARE = 256 };

struct global {
    uint64_t key; // the address, with the page above PAGE_SHIFT if the list has pages
    struct str name;
    bool is_claimed; // by a section
};

struct globals {
    VEC(struct global) list; // by key
    bool have_pages;
};

// The output section whose rows are being read.
struct output {
    unsigned name_flags;
    uint64_t key_shift, address_shift; // from a row's origin to its key and to its address
    const struct global *globals;      // those that lie in it
    size_t global_count;
    bool has_thumb_bits;
};

static enum match ti_probe(struct str text)
{
    struct str head = str_take(text, MAP_HEAD_BYTES);
    return str_contains(head, "OUTPUT FILE NAME:") && str_contains(head, " Linker ") ? MATCH_YES : MATCH_NO;
}

static void read_regions(struct module *module, struct str text)
{
    for (struct str line; scan_line(&text, &line) && !str_contains(line, "ALLOCATION MAP");) {
        struct region region = {.name = scan_word(&line), .states_use = true};
        if (scan_hex_word(&line, &region.address) && scan_hex_word(&line, &region.size) &&
            scan_hex_word(&line, &region.used))
            map_add_region(module, region);
    }
}

// The list mixes in numbers, the edges of sections, and the debugger's breakpoints.
static bool names_a_place(struct str name)
{
    return name.size && name.at[0] != '.' && name.at[0] != '$' && !str_starts(name, "C$$") &&
           !(str_starts(name, "__") && (str_ends(name, "_SIZE") || str_ends(name, "_END") || str_ends(name, "_BASE") ||
                                        str_ends(name, "_Base") || str_ends(name, "_Limit") || str_ends(name, "__"))) &&
           !str_is(name, "__TI_args_main") && !symbol_name_is_marker(name) && !str_is(name, "end") &&
           !str_is(name, "cinit") && !str_is(name, "pinit") && !str_is(name, "binit");
}

// They are listed by name and then by address. The second list needs no sorting, but may be absent or cut short.
static struct str choose_list(struct str text)
{
    scan_until(&text, '\n');
    struct str second = map_from_line_with(text, "GLOBAL "), first = str_before(text, second);
    bool is_by_address = str_contains(scan_until(&second, '\n'), "BY Symbol Address");
    return is_by_address && str_trim(second).size >= str_trim(first).size ? second : first;
}

static void read_globals(struct module *module, struct str text, struct globals *globals)
{
    text = choose_list(text);
    for (struct str line; scan_line(&text, &line) && !str_starts(line, "GLOBAL ") && !str_starts(line, "[");) {
        uint64_t page = 0, address;
        globals->have_pages |= str_starts(line, "page ");
        if ((globals->have_pages && !scan_decimal_word(&line, &page)) || !scan_hex_word(&line, &address))
            continue;
        struct str name = str_trim(line);
        module->naming |= str_is(name, "_main") ? NAMING_UNDERSCORE : 0;
        if (names_a_place(name))
            vec_push(&globals->list, (struct global){(page << PAGE_SHIFT) + address, name});
    }
    vec_sort_by_key(&globals->list);
}

// Pages are separate address spaces, and an address alone means the first: that of the code.
static bool hides_another(const struct module *module, const struct section *section)
{
    for (size_t i = 0; i < MIN(module->sections.count, SECTIONS_TO_COMPARE); i++) {
        const struct section *other = &module->sections.at[i];
        if (!(other->flags & SECTION_UNLOADED) && other->address < section->address + section->size &&
            section->address < other->address + other->size)
            return true;
    }
    return false;
}

// What follows the name. False if the section takes no room anywhere.
static bool parse_output(struct str line, uint64_t *page, struct section *section, unsigned *name_flags)
{
    if (!scan_decimal_word(&line, page) || !scan_hex_word(&line, &section->load_address) ||
        !scan_hex_word(&line, &section->size) || !section->size || str_contains(line, "DSECT") ||
        str_contains(line, "FAILED"))
        return false;
    struct str run = str_drop(line, str_find(line, "RUN ADDR = "));
    if (!str_strip_prefix(&run, "RUN ADDR = ") || !scan_hex(&run, &section->address))
        section->address = section->load_address;
    *name_flags = section_name_flags(section->name);
    section->flags = *name_flags & (SECTION_CODE | SECTION_WRITABLE);
    section->flags |= section->address != section->load_address ? SECTION_COPIED : 0;
    section->flags |= str_contains(line, "NOLOAD") ? SECTION_ZEROED : str_contains(line, "COPY") ? SECTION_UNLOADED : 0;
    if (str_contains(line, "UNINITIALIZED"))
        section->flags = *name_flags = SECTION_WRITABLE | SECTION_ZEROED;
    return true;
}

struct input_row {
    uint64_t origin, size;
    struct str name, file;
};

static inline bool parse_input(struct str line, struct input_row *row)
{
    if (!scan_hex_word(&line, &row->origin) || !scan_hex_word(&line, &row->size))
        return false;
    line = str_trim(line);
    if (str_ends(line, "]")) // [fill = 0]
        line = str_trim(str_take(line, str_find(line, " [")));
    if (!scan_last_parentheses(&line, &row->name))
        return false;
    row->file = line;
    return true;
}

// ": x.obj" is a member of the same library as the row before.
static bool names_its_file(struct str line, const void *)
{
    struct input_row row;
    return parse_input(line, &row) && !str_starts(row.file, ": ");
}

static uint32_t unit_of(struct module *module, struct str file, struct str *library)
{
    size_t colon = str_starts(file, ": ") ? 0 : str_find(file, " : ");
    if (colon == NOT_FOUND)
        return module_unit(module, str_trim(file), STR(""));
    if (colon)
        *library = str_trim(str_take(file, colon));
    return module_unit(module, str_trim(str_drop(file, colon + 2)), *library);
}

// Gives the open piece its globals, from `*next` on. The rows rise, so those before it are done with.
static void add_globals(struct piece_reader *reader, const struct output *output, uint64_t key, size_t *next)
{
    bool has_thumb_bit = output->has_thumb_bits && reader->kind == SYMBOL_CODE;
    while (*next < output->global_count && output->globals[*next].key < key)
        ++*next;
    for (; *next < output->global_count && output->globals[*next].key - key < reader->piece.size; ++*next) {
        const struct global *global = &output->globals[*next];
        piece_add_symbol(reader, global->name, (reader->piece.address + global->key - key) & ~(uint64_t)has_thumb_bit,
                         0);
    }
}

static void read_inputs(struct module *part, struct str block, const void *context)
{
    const struct output *output = context;
    struct piece_reader reader = {part, output->name_flags};
    struct input_row row;
    struct str library = {};
    size_t next_global = 0;
    for (struct str line; scan_line(&block, &line);) {
        if (!parse_input(line, &row))
            continue;
        if (!str_equal(row.file, reader.last_unit.origin))
            reader.last_unit = (struct last_unit){row.file, unit_of(part, row.file, &library)};
        piece_open(&reader,
                   (struct piece){row.origin + output->address_shift, row.size, row.name, reader.last_unit.unit});
        add_globals(&reader, output, row.origin + output->key_shift, &next_global);
        piece_close_with_statics(&reader);
    }
}

// Where sections overlap, the first gets the globals.
static void claim_globals(struct globals *globals, uint64_t key, uint64_t size, struct output *output)
{
    size_t first = vec_count_below(&globals->list, key);
    for (size_t i = first; i < globals->list.count && globals->list.at[i].key - key < size; i++) {
        if (globals->list.at[i].is_claimed)
            break;
        globals->list.at[i].is_claimed = true;
        output->globals = &globals->list.at[first];
        output->global_count++;
    }
}

static void read_output(struct module *module, struct str name, struct str line, struct str body,
                        struct globals *globals)
{
    struct section section = {.name = name};
    struct output output = {.has_thumb_bits = module->machine == MACHINE_ARM};
    uint64_t page;
    if (!parse_output(line, &page, &section, &output.name_flags))
        return;
    bool is_hidden = page && hides_another(module, &section), is_loaded = !(section.flags & SECTION_UNLOADED);
    output.key_shift = section.address - section.load_address + (globals->have_pages ? page << PAGE_SHIFT : 0);
    if (is_loaded && (globals->have_pages || !is_hidden))
        claim_globals(globals, section.load_address + output.key_shift, section.size, &output);
    section.address += is_hidden ? unplaced_address(page) : 0;
    output.address_shift = section.address - section.load_address;
    vec_push(&module->sections, section);
    if (is_loaded)
        map_read_rows(module, body, (struct map_rows){read_inputs, names_its_file, &output});
}

// A long name stands alone, and "*" takes its place on the next line.
static void read_sections(struct module *module, struct str text, struct globals *globals)
{
    struct str name = {};
    for (struct str line; scan_line(&text, &line) && !str_starts(line, "MODULE SUMMARY") &&
                          !str_starts(line, "LINKER GENERATED") && !str_starts(line, "GLOBAL ");) {
        struct str first = scan_word(&line), rest = map_from_line_where(text, line_is_flush, nullptr);
        name = str_is(first, "*") ? name : first;
        read_output(module, name, line, str_before(text, rest), globals);
        text = rest;
    }
}

static void read_head(struct module *module, struct str head)
{
    struct str banner = map_from_line_with(head, " Linker "), output = map_from_line_with(head, "OUTPUT FILE NAME:");
    banner = scan_until(&banner, '\n');
    scan_until(&output, '<');
    output = scan_until(&output, '\n');
    if (output.size)
        module->name = path_base_name(scan_until(&output, '>'));
    if (str_contains(banner, "ARM") || str_contains(banner, "TMS470"))
        module->machine = MACHINE_ARM;
    if (str_contains(banner, "C2000"))
        messages_note(module->messages, "%s: on C2000, addresses and sizes count 16-bit words", module->path);
}

static struct error *ti_read(struct module *module)
{
    struct str text = module->input->window, sections = map_from_heading(text, "SECTION ALLOCATION MAP");
    AUTO_FREE struct globals globals = {};
    read_head(module, str_take(text, MAP_HEAD_BYTES));
    read_regions(module, map_from_heading(str_before(text, sections), "MEMORY CONFIGURATION"));
    read_globals(module, map_from_line_with(sections, "GLOBAL SYMBOLS"), &globals);
    read_sections(module, sections, &globals);
    module->better_symbols = "it lists no statics: compile with --gen_func_subsections, or pass the .out file with -e";
    return map_finish(module, "link again with --map_file, and leave sym_name in --mapfile_contents");
}

const struct symbol_format ti_map_format = {"ti-map", "map of TI's linker", ti_probe, ti_read};
