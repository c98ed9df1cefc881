// Watcom's wlink:
//
//     _TEXT   CODE   AUTO   0001:00000010   0000db8b
//     Module: lib.lib(source)
//     0001:00002c10+ main_
#include "objects/maps/shared/segments.h"

enum { PARAGRAPH_BYTES = 16 };

static enum match watcom_probe(struct str text)
{
    text = str_take(text, MAP_HEAD_BYTES);
    return str_contains(text, "Watcom Linker Version") || str_contains(text, "WATCOM Linker Version") ? MATCH_YES
                                                                                                      : MATCH_NO;
}

// In real mode a segment is a place. Otherwise it is the number of an object, and a base places only the first.
static bool scan_address(struct str *text, bool is_real_mode, uint64_t *address, uint32_t *object)
{
    struct segmented place;
    *object = 0;
    if (!scan_segmented(text, &place)) {
        const char *start = text->at;
        return scan_hex_digits(text, address) && text->at - start >= 8;
    }
    if (is_real_mode) {
        *address = (uint64_t)place.number * PARAGRAPH_BYTES + place.offset;
        return true;
    }
    *object = place.number;
    *address = (place.number == 1 ? 0 : unplaced_address(place.number)) + place.offset;
    return place.number;
}

static void read_segments(struct module *module, struct str text, bool is_real_mode)
{
    for (struct str line; scan_line(&text, &line);) {
        struct str size = scan_last_word(&line), start = scan_last_word(&line);
        struct section section = {.name = scan_word(&line)};
        uint32_t object;
        if (!parse_hex(size, &section.size) || !scan_address(&start, is_real_mode, &section.address, &object))
            continue;
        struct str class = scan_word(&line);
        section.load_address = section.address;
        section.flags = segment_flags(class, section.name);
        section.number = (uint32_t)section.address ? 0 : object; // an object's offsets count from its first segment
        vec_push(&module->sections, section);
    }
}

static uint32_t unit_of(struct module *module, struct str origin)
{
    struct str source = {};
    origin = str_trim(origin);
    scan_last_parentheses(&origin, &source);
    bool is_library = str_equal_ignoring_case(str_drop(origin, str_find_last_byte(origin, '.')), STR(".lib"));
    return is_library ? module_unit(module, source, origin) : module_unit(module, origin, STR(""));
}

static bool starts_module(struct str line, const void *)
{
    return str_starts(line, "Module: ");
}

// The mark after an address is * for unused, + for used only in its module, and s for static.
static void read_symbols(struct module *part, struct str block, const void *is_real_mode)
{
    uint32_t unit = 0, object;
    uint64_t address;
    for (struct str line; scan_line(&block, &line);) {
        if (str_strip_prefix(&line, "Module: ")) {
            unit = unit_of(part, line);
        } else if (line.size && !is_blank(line.at[0]) &&
                   scan_address(&line, *(const bool *)is_real_mode, &address, &object)) {
            struct str name = str_trim(str_drop(line, 1));
            if (name.size && !str_is(name, "__DOSseg__"))
                module_add_symbol(
                    part, symbol_make(name, address, 0, SYMBOL_BY_SECTION, line.at[0] == 's' ? SYMBOL_LOCAL : 0, unit));
        }
    }
}

static void mark_if_statics_lack(struct module *module)
{
    vec_each (symbol, &module->symtab.symbols)
        if (symbol->flags & SYMBOL_LOCAL)
            return;
    vec_each (symbol, &module->symtab.symbols)
        symbol->flags |= SYMBOL_MAY_HIDE;
    module->better_symbols = "it lists no statics: link with `option statics`";
}

static struct error *watcom_read(struct module *module)
{
    struct str text = module->input->window, segments = map_from_line_with(text, "|   Segments   |");
    struct str symbols = map_from_line_with(segments, "|   Memory Map   |"), head = str_before(text, segments);
    struct str image = map_from_line_with(head, "Executable Image: ");
    if (image.size)
        module->name = path_base_name(str_trim(str_drop(scan_until(&image, '\n'), strlen("Executable Image: "))));
    bool is_real_mode = str_contains(head, "a DOS executable") || str_contains(head, "a DOS .COM") ||
                        str_contains(head, "a DOS dynamic");
    read_segments(module, str_before(segments, symbols), is_real_mode);
    symbols = str_before(symbols, map_from_line_with(str_drop(symbols, str_find(symbols, "Module: ")), "  +---"));
    map_read_rows(module, symbols, (struct map_rows){read_symbols, starts_module, &is_real_mode});
    mark_if_statics_lack(module);
    module->naming = NAMING_DEMANGLED;
    module->alignment = is_real_mode ? PARAGRAPH_BYTES : 0;
    return map_finish(module, "link again with `option map`");
}

const struct symbol_format watcom_map_format = {"watcom-map", "Watcom map", watcom_probe, watcom_read};
