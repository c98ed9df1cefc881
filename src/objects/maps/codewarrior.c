// CodeWarrior's mwld: a tree of references, the section layouts (see layout.h), and a table of sections:
//
//      2] name (func,global) found in library object
//     .text START SIZE FILE_OFFSET [ROM_ADDRESS RAM_BUFFER] [S_RECORD_LINE]
#include "objects/maps/shared/layout.h"
#include "objects/maps/shared/section_names.h"

static enum match codewarrior_probe(struct str text)
{
    if (str_starts(str_trim(str_take(text, MAP_HEAD_BYTES)), "Link map of "))
        return MATCH_YES;
    struct str line, block = map_from_line_with(str_take(text, PROBE_BYTES), " section layout");
    return scan_line(&block, &line) && layout_has_columns(block) ? MATCH_YES : MATCH_NO;
}

struct tree_node {
    struct str name;
    uint32_t unit;
};

static void read_tree(struct module *module, struct str text)
{
    SCOPED_VEC(struct tree_node) path = {};
    for (struct str line; scan_line(&text, &line);) {
        uint64_t depth;
        scan_blanks(&line);
        if (!scan_decimal(&line, &depth) || !str_strip_prefix(&line, "] ") || !depth || depth > path.count + 1)
            continue;
        size_t found = str_find(line, " found in ");
        path.count = depth - 1;
        if (found == NOT_FOUND || str_starts(line, ">>>"))
            continue;
        struct tree_node node = {str_take(line, str_find_byte(line, ' ')),
                                 layout_unit(module, str_drop(line, found + strlen(" found in ")))};
        if (path.count)
            vec_push(&module->references,
                     (struct reference){vec_last(&path)->unit, node.unit, vec_last(&path)->name, node.name});
        vec_push(&path, node);
    }
}

// The table has the true sizes, padding included, and the sections that have no rows.
static void read_section_row(struct module *module, struct str line, bool has_rom_column, struct interner *names)
{
    struct section row = {.name = scan_word(&line)};
    uint64_t file_offset;
    row.flags = section_name_flags(row.name) & ~NAME_IS_KNOWN;
    if (!scan_hex_word(&line, &row.address) || !scan_hex_word(&line, &row.size))
        return;
    if (!scan_hex_word(&line, &file_offset))
        row = (struct section){.size = row.address, .name = row.name, .flags = SECTION_UNLOADED};
    if (!has_rom_column || !scan_hex_word(&line, &row.load_address) || row.flags & SECTION_ZEROED)
        row.load_address = row.address;
    row.flags |= row.load_address != row.address ? SECTION_COPIED : 0;
    uint32_t index = interner_add(names, row.name);
    struct section *section = vec_slot(&module->sections, index);
    if (address_is_unplaced(section->address))
        row.address = row.load_address = section->address;
    *section = row;
}

static void read_section_table(struct module *module, struct str text)
{
    SCOPED(interner_free) struct interner names = {};
    size_t count = 0;
    vec_each (section, &module->sections)
        if (section->size && interner_add(&names, section->name) == count)
            module->sections.at[count++] = *section;
    module->sections.count = count;
    bool has_rom_column = false;
    for (struct str line; scan_line(&text, &line) && !str_contains(line, "Linker generated symbols:");) {
        has_rom_column |= str_contains(line, " ROM ");
        read_section_row(module, line, has_rom_column, &names);
    }
}

static struct error *codewarrior_read(struct module *module)
{
    struct str text = module->input->window, layouts = map_from_line_with(text, " section layout");
    module->word_size = 4;
    module->big_endian = true;
    module->machine = MACHINE_POWERPC;
    read_tree(module, str_before(text, layouts));
    read_section_table(module, layout_read(module, layouts));
    return map_finish(module, "link again with -map, and check that the link succeeds");
}

const struct symbol_format codewarrior_map_format = {"codewarrior-map", "CodeWarrior map", codewarrior_probe,
                                                     codewarrior_read};
