// IAR XLINK, the linker for 8051, AVR and MSP430. Its module map lists the parts of segments and their symbols:
//
//       PROGRAM MODULE, NAME : uart
//     CODE
//       Relative segment, address: [SPACE] 62AE - 62CF (0x22 bytes), align: 1
//                ENTRY                   ADDRESS         REF BY
//                uart_init               62AE            main (main)
#include "objects/maps/shared/map.h"

enum { NAME_COLUMN = 11 };

static enum match xlink_probe(struct str text)
{
    return str_contains(str_take(text, MAP_HEAD_BYTES), "IAR Universal Linker") ? MATCH_YES : MATCH_NO;
}

// The last letters of a segment's name say what it holds: DATA16_Z is zeroed, and DATA16_ID initialises DATA16_I.
static unsigned flags_of(struct str segment)
{
    static const char *const variables[] = {"_I", "_Z", "_N", "_AN", "STACK", "HEAP", "REGISTERS", "VREG"};
    static const char *const constants[] = {"_ID", "_C", "_AC", "_F", "INITTAB", "SWITCH", "CHECKSUM", "DIFUNCT"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (str_ends(segment, variables[i]))
            return SECTION_WRITABLE | SECTION_ZEROED | (str_is(segment, "CODE_I") ? SECTION_CODE : 0);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (str_ends(segment, constants[i]))
            return 0;
    return SECTION_CODE;
}

// "[SPACE] START - END". Spaces overlap, and an address alone means that of the code, so any other is set aside.
static bool scan_range(struct str *line, uint64_t *shift, struct piece *range)
{
    static const char *const spaces[] = {"DATA", "IDATA", "XDATA", "BIT"};
    struct str rest = *line, space = scan_word(&rest);
    uint64_t last;
    *shift = 0;
    if (space.size && !parse_hex(space, &last) && !str_ends(space, ",")) {
        uint32_t number = 0;
        while (number < COUNT_OF(spaces) && !str_is(space, spaces[number]))
            number++;
        *shift = str_is(space, "CODE") ? 0 : unplaced_address(number + 1);
        *line = rest;
    }
    if (!scan_hex_word(line, &range->address) || !str_is(scan_word(line), "-") || !scan_hex_word(line, &last) ||
        last < range->address || last > UINT32_MAX)
        return false;
    range->size = last - range->address + 1;
    range->address += *shift;
    return true;
}

struct part_reader {
    struct module *module;
    struct str library, segment;
    struct str name; // of a symbol whose address is on the next line
    uint32_t unit;
    uint64_t shift;
    unsigned flags;
    bool is_placed;
};

static void start_part(struct part_reader *reader, struct str line)
{
    struct piece piece = {.name = reader->segment, .unit = reader->unit};
    reader->is_placed = true;
    if (scan_range(&line, &reader->shift, &piece))
        vec_push(&reader->module->pieces, piece);
}

static void read_symbol(struct part_reader *reader, struct str line)
{
    uint64_t address;
    if (line.at[NAME_COLUMN] != ' ') {
        line = str_drop(line, NAME_COLUMN);
        reader->name = str_trim(str_take(line, str_find(line, "  ")));
        line = str_drop(line, reader->name.size);
        if (str_is(reader->name, "ENTRY") || str_is(reader->name, "LOCAL"))
            reader->flags = str_is(reader->name, "LOCAL") ? SYMBOL_LOCAL : 0;
        if (!str_trim(line).size)
            return;
    }
    if (reader->name.size && reader->is_placed && scan_hex_word(&line, &address))
        module_add_symbol(
            reader->module,
            symbol_make(reader->name, address + reader->shift, 0,
                        flags_of(reader->segment) & SECTION_CODE && !reader->shift ? SYMBOL_CODE : SYMBOL_DATA,
                        reader->flags, reader->unit));
    reader->name.size = 0;
}

static void read_modules(struct module *module, struct str text)
{
    struct part_reader reader = {module};
    for (struct str line; scan_line(&text, &line);) {
        size_t indent = scan_blanks(&(struct str){line.at, line.size});
        struct str rest = str_trim(line);
        if (!rest.size)
            continue;
        if (!indent) {
            reader.segment = str_take(rest, str_find(rest, " (was "));
            reader.is_placed = false; // as absolute symbols are
        } else if (indent >= NAME_COLUMN) {
            read_symbol(&reader, line);
        } else if (str_strip_prefix(&rest, "FILE NAME : ")) {
            reader.library = rest;
        } else if (str_strip_prefix(&rest, "PROGRAM MODULE, NAME : ")) {
            reader.unit = module_unit(module, rest, STR(""));
        } else if (str_strip_prefix(&rest, "LIBRARY MODULE, NAME : ")) {
            reader.unit = module_unit(module, rest, reader.library);
        } else if (str_contains(rest, " segment, address: ")) {
            start_part(&reader, str_drop(rest, str_find_byte(rest, ':') + 1));
        }
    }
}

// NAME [SPACE] START - END SIZE TYPE ALIGN, where a row without a name is one more range of the segment before.
static void read_segments(struct module *module, struct str text)
{
    struct str name = {};
    for (struct str line; scan_line(&text, &line);) {
        struct piece range;
        uint64_t shift;
        if (line.size && !is_blank(line.at[0])) {
            name = str_take(line, str_find(line, "  "));
            line = str_drop(line, name.size);
        }
        if (scan_range(&line, &shift, &range))
            vec_push(&module->sections,
                     (struct section){range.address, range.size, range.address, name,
                                      .flags = shift ? SECTION_WRITABLE | SECTION_ZEROED : flags_of(name)});
    }
}

static struct error *xlink_read(struct module *module)
{
    struct str text = module->input->window, modules = map_from_line_with(text, " MODULE MAP ");
    struct str segments = map_from_line_with(text, " SEGMENTS IN ADDRESS ORDER ");
    read_modules(module, segments.at > modules.at ? str_before(modules, segments) : modules);
    read_segments(module, segments);
    map_drop_stray_labels(module);
    module->naming = NAMING_DEMANGLED;
    return map_finish(module, "link with -xms; in the IDE, tick Segment map and Module map under Linker > List");
}

const struct symbol_format iar_xlink_map_format = {"iar-xlink-map", "IAR XLINK map", xlink_probe, xlink_read};
