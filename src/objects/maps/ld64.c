// Apple's ld and ld64.lld:
//
//     # Object files:   [  1] lib.a(x.o)
//     # Sections:       0xADDRESS 0xSIZE SEGMENT SECTION
//     # Symbols:        0xADDRESS 0xSIZE [  1] name
#include "objects/maps/shared/map.h"

struct files {
    VEC(struct str) paths; // by number
};

static enum match ld64_probe(struct str text)
{
    text = str_take(text, MAP_HEAD_BYTES);
    return str_contains(text, "# Path:") && str_contains(text, "# Object files:") ? MATCH_YES : MATCH_NO;
}

// [  1]
static ALWAYS_INLINE bool scan_file_number(struct str *line, uint64_t *number)
{
    scan_blanks(line);
    if (!str_strip_prefix(line, "["))
        return false;
    scan_blanks(line);
    return scan_decimal(line, number) && str_strip_prefix(line, "] ");
}

// Apple's newer linker writes a member as lib.a[3](x.o).
static uint32_t unit_of(struct module *module, struct str path)
{
    struct str member;
    if (!scan_last_parentheses(&path, &member))
        return module_unit(module, path, STR(""));
    return module_unit(module, member, str_ends(path, "]") ? str_take(path, str_find_last_byte(path, '[')) : path);
}

// The map has no section flags. __TEXT holds constants too, whose sections have known names.
static unsigned flags_of(struct str segment, struct str section)
{
    static const char *const constants[] = {"const",   "string",         "literal",        "__swift",
                                            "__objc_", "__unwind",       "__eh_frame",     "__gcc_except",
                                            "__info",  "__init_offsets", "__entitlements", "__ents"};
    if (str_is(section, "__bss") || str_is(section, "__common") || str_is(section, "__thread_bss"))
        return SECTION_WRITABLE | SECTION_ZEROED;
    if (!str_starts(segment, "__TEXT") && !str_is(section, "__text"))
        return str_starts(segment, "__DATA") || str_starts(segment, "__AUTH") ? SECTION_WRITABLE : 0;
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (str_contains(section, constants[i]) && !str_ends(section, "stubs"))
            return 0;
    return SECTION_CODE;
}

static void read_head(struct module *module, struct str text, struct files *files)
{
    for (struct str line; scan_line(&text, &line);) {
        struct section section = {};
        uint64_t number;
        if (str_strip_prefix(&line, "# Path:")) {
            module->name = path_base_name(str_trim(line));
        } else if (str_strip_prefix(&line, "# Arch:")) {
            module->machine = str_contains(line, "arm64")    ? MACHINE_AARCH64
                              : str_contains(line, "x86_64") ? MACHINE_X86_64
                                                             : MACHINE_UNKNOWN;
        } else if (scan_0x_word(&line, &section.address) && scan_0x_word(&line, &section.size)) {
            struct str segment = scan_word(&line), name = scan_word(&line);
            section.load_address = section.address;
            section.name = name;
            section.flags = flags_of(segment, name);
            vec_push(&module->sections, section);
        } else if (scan_file_number(&line, &number) && number <= files->paths.count + 1) {
            *vec_slot(&files->paths, number) = str_trim(line);
        }
    }
}

static void read_symbols(struct module *part, struct str block, const void *context)
{
    const struct files *files = context;
    AUTO_FREE uint32_t *units = NEW(uint32_t, files->paths.count);
    for (struct str line; scan_line(&block, &line);) {
        uint64_t address, size, file;
        if (!scan_0x_word(&line, &address) || !scan_0x_word(&line, &size) || !scan_file_number(&line, &file) ||
            file >= files->paths.count || symbol_name_is_noise(line) || str_starts(line, "__mh_"))
            continue;
        if (!units[file])
            units[file] = unit_of(part, files->paths.at[file]);
        module_add_symbol(
            part, symbol_make(str_trim(line), address, size, SYMBOL_BY_SECTION, size ? 0 : SYMBOL_LABEL, units[file]));
    }
}

// __TEXT starts with the headers: at 0 in a library, and above the zero page in a program.
static uint64_t base_of(const struct module *module)
{
    uint64_t first = module->sections.count ? module->sections.at[0].address : 0;
    return first >> 32 << 32;
}

static struct error *ld64_read(struct module *module)
{
    struct str text = module->input->window, symbols = map_from_heading(text, "# Symbols:");
    AUTO_FREE struct files files = {};
    read_head(module, str_before(text, symbols), &files);
    map_read_rows(module, symbols, (struct map_rows){read_symbols, .context = &files});
    module->base = base_of(module);
    module->alignment = PAGE_BYTES;
    module->naming = NAMING_UNDERSCORE;
    return map_finish(module, "link again with -Wl,-map,app.map");
}

const struct symbol_format ld64_map_format = {"ld64-map", "map of Apple's ld or ld64.lld", ld64_probe, ld64_read};
