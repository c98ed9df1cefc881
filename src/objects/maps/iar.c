// IAR ILINK:
//
//     "P1":  place in [from 0x800'0000 to 0x801'ffff] { ro };
//       .text     ro code   0x800'00ec   [4]  0x22a4  cli.o [4]
//     HAL_Init    0x800'4db5   [0x20]  Code  Gb  hal.o [5]
//     [4] = folder or library
#include "objects/maps/shared/map.h"

typedef VEC(struct str) origins; // by the number in brackets

static enum match iar_probe(struct str text)
{
    return str_contains(str_take(text, MAP_HEAD_BYTES), "IAR ELF Linker") ? MATCH_YES : MATCH_NO;
}

// 0x800'4db5
static inline bool scan_grouped(struct str *text, uint64_t *value)
{
    struct str rest = *text;
    scan_blanks(&rest);
    if (!str_strip_prefix(&rest, "0x"))
        return false;
    uint64_t sum = 0;
    size_t size = 0;
    for (; size < rest.size && (is_hex_digit(rest.at[size]) || rest.at[size] == '\''); size++)
        sum = rest.at[size] == '\'' ? sum : sum << 4 | hex_digit_values[(uint8_t)rest.at[size]];
    *value = sum;
    *text = str_drop(rest, size);
    return size;
}

// From its title to the next.
static struct str part_of(struct str text, const char *title)
{
    text = map_from_heading(text, title);
    scan_until(&text, '\n');
    return str_before(text, map_from_line_with(text, "********"));
}

static void read_origins(struct str entries, origins *list)
{
    uint64_t number;
    entries = str_drop(entries, str_find_last(entries, "\n[1] = "));
    for (struct str line; scan_line(&entries, &line);)
        if (str_strip_prefix(&line, "[") && scan_decimal(&line, &number) && str_strip_prefix(&line, "] = ") &&
            number <= list->count + 1)
            *vec_slot(list, number) = str_trim(line);
}

static uint32_t unit_of(struct module *module, struct str object, const origins *list)
{
    struct str rest = str_trim(object), last = scan_last_word(&rest);
    uint64_t number;
    if (!str_strip_prefix(&last, "[") || !scan_decimal(&last, &number))
        return 0; // made by the linker
    bool is_member = number < list->count && str_ends(list->at[number], ".a");
    return module_unit(module, rest, is_member ? list->at[number] : STR(""));
}

static void read_regions(struct module *module, struct str directives)
{
    struct str label = {};
    for (struct str line; scan_line(&directives, &line);) {
        if (str_strip_prefix(&line, "\""))
            label = scan_until(&line, '"');
        while ((line = str_drop(line, str_find(line, "[from "))).size) {
            uint64_t first, last;
            line = str_drop(line, strlen("[from "));
            if (!scan_grouped(&line, &first) || !str_strip_prefix(&line, " to") || !scan_grouped(&line, &last))
                continue;
            bool is_new = true;
            vec_each (region, &module->regions)
                is_new &= region->address != first || region->size != last - first + 1;
            if (is_new)
                map_add_region(module, (struct region){first, last - first + 1, label});
        }
    }
}

// Initialised variables take no room where they run: their bytes are in a constant section of their own.
static bool strip_kind(struct str *name, unsigned *flags)
{
    enum { VARIABLE = SECTION_WRITABLE | SECTION_ZEROED };
    static const struct {
        const char *word;
        unsigned flags;
    } kinds[] = {{"ro code", SECTION_CODE},
                 {"rw code", SECTION_CODE | VARIABLE},
                 {"const", 0},
                 {"ro data", 0},
                 {"inited", VARIABLE},
                 {"zero", VARIABLE},
                 {"uninit", VARIABLE},
                 {"rw data", VARIABLE}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (str_strip_suffix(name, kinds[i].word)) {
            *flags = kinds[i].flags;
            *name = str_trim(*name);
            return true;
        }
    }
    return false;
}

// The map lists only input sections. A run of one name, with the gaps after its members, makes a section.
static void add_to_run(struct module *module, const struct piece *piece, unsigned flags, bool continues)
{
    struct section *run =
        continues && piece->address >= vec_last(&module->sections)->address ? vec_last(&module->sections) : nullptr;
    if (run)
        run->size = piece->address - run->address;
    if (run && str_equal(run->name, piece->name) && run->flags == flags)
        run->size += piece->size;
    else
        vec_push(&module->sections,
                 (struct section){piece->address, piece->size, piece->address, piece->name, .flags = flags});
}

static void read_placement(struct module *module, struct str text, const origins *list)
{
    bool continues = false;
    for (struct str line, before = {}; scan_line(&text, &line); before = line) {
        struct str rest = line;
        struct piece piece = {.name = scan_name_before_0x(&rest)};
        uint64_t alignment;
        unsigned flags;
        continues &= !str_starts(line, "\"");
        if (!strip_kind(&piece.name, &flags) || !scan_grouped(&rest, &piece.address))
            continue;
        scan_decimal_word(&rest, &alignment);
        if (!scan_grouped(&rest, &piece.size) || !piece.size)
            continue;
        piece.name = piece.name.size ? piece.name : str_trim(before);
        piece.unit = unit_of(module, rest, list);
        flags |= str_starts(piece.name, ".textrw") ? SECTION_CODE : 0; // __ramfunc, which is listed as "inited"
        vec_push(&module->pieces, piece);
        add_to_run(module, &piece, flags, continues);
        continues = true;
    }
}

// A long name stands alone on the line before. Without `list`, the pieces give the symbols their units.
static void read_entries(struct module *part, struct str block, const void *list)
{
    for (struct str line, name = {}; scan_line(&block, &line);) {
        uint64_t address, size = 0;
        if (line_is_flush(line, nullptr))
            name = scan_name_before_0x(&line);
        if (!scan_grouped(&line, &address))
            continue;
        scan_grouped(&line, &size);
        struct str type = scan_word(&line), binding = scan_word(&line);
        unsigned flags = str_is(binding, "Lc") ? SYMBOL_LOCAL : str_is(binding, "Wk") ? SYMBOL_WEAK : 0;
        if (name.size && (str_is(type, "Code") || str_is(type, "Data")))
            module_add_symbol(part,
                              symbol_make(name, address, size, type.at[0] == 'C' ? SYMBOL_CODE : SYMBOL_DATA,
                                          flags | (size ? 0 : SYMBOL_LABEL), list ? unit_of(part, line, list) : 0));
    }
}

// The linker's totals leave out the gaps between the parts of a placement.
static void sum_regions(struct module *module)
{
    vec_each (region, &module->regions) {
        region->states_use = true;
        vec_each (section, &module->sections)
            region->used += section->address - region->address < region->size ? section->size : 0;
    }
}

static void read_head(struct module *module, struct str head)
{
    struct str banner = map_from_line_with(head, "IAR ELF Linker"), output = map_from_line_with(head, "Output file");
    if (str_contains(scan_until(&banner, '\n'), " for ARM"))
        module->machine = MACHINE_ARM;
    scan_until(&output, '=');
    struct str path = str_trim(scan_until(&output, '\n'));
    path = path.size ? path : str_trim(str_drop(scan_until(&output, '\n'), 1));
    if (path.size)
        module->name = path_base_name(path);
}

static struct error *iar_read(struct module *module)
{
    struct str text = module->input->window, placement = part_of(text, "*** PLACEMENT SUMMARY");
    struct str entries = part_of(text, "*** ENTRY LIST"), rows = map_from_line_with(placement, "  -------  ");
    AUTO_FREE origins list = {};
    read_head(module, str_take(text, MAP_HEAD_BYTES));
    read_origins(entries, &list);
    read_regions(module, str_before(placement, rows));
    read_placement(module, rows, &list);
    sum_regions(module);
    map_read_rows(module, entries,
                  (struct map_rows){read_entries, line_is_flush, module->pieces.count ? nullptr : &list});
    if (module->machine == MACHINE_ARM)
        map_clear_thumb_bits(module);
    map_drop_stray_labels(module);
    if (entries.size && !list.count)
        map_warn_cut_short(module);
    module->naming = NAMING_DEMANGLED;
    return map_finish(module, "link again with --map, and check that the link succeeds");
}

const struct symbol_format iar_map_format = {"iar-map", "IAR ILINK map", iar_probe, iar_read};
