#include "objects/maps/shared/layout.h"

#include "objects/maps/shared/section_names.h"

enum { ADDRESS_DIGITS = 8 };

struct layout_row {
    uint64_t offset, size, address;
    struct str name, origin;
};

struct block {
    struct str name;
    unsigned flags;
    bool has_columns;
};

static ALWAYS_INLINE bool scan_address(struct str *line, uint64_t *value)
{
    scan_blanks(line);
    struct str rest = *line;
    if (!scan_hex_word(&rest, value) || line->size - rest.size != ADDRESS_DIGITS)
        return false;
    *line = rest;
    return true;
}

static inline bool parse_row(struct str line, struct layout_row *row)
{
    if (!scan_address(&line, &row->offset))
        return false;
    struct str rest = line;
    uint64_t ignored;
    if (scan_hex_word(&rest, &row->size) && scan_address(&rest, &row->address)) {
        line = rest;
        if (scan_address(&rest, &ignored) && str_trim(rest).size) // else it is a name such as deadbeef
            line = rest;
        scan_decimal_word(&line, &ignored);
    } else {
        row->address = row->offset;
        row->size = 0;
    }
    scan_blanks(&line);
    row->name = str_trim(scan_until(&line, '\t'));
    row->origin = line;
    return row->name.size;
}

struct str layout_heading(struct str line)
{
    line = str_trim(line);
    bool is_heading = str_strip_suffix(&line, " section layout") || str_is(line, ".text") || str_is(line, ".init") ||
                      str_is(line, ".data");
    return is_heading ? line : STR("");
}

bool layout_is_row(struct str line)
{
    struct layout_row row;
    uint64_t number;
    if (!parse_row(line, &row))
        return false;
    if (row.size)
        return (row.offset == row.address || is_blank(line.at[0])) && !scan_hex_word(&row.name, &number);
    char first = row.name.at[0]; // an address and a name, not a count, a second address or a comment
    return (is_letter(first) || first == '_' || first == '@') && !parse_hex(scan_word(&row.name), &number);
}

uint32_t layout_unit(struct module *module, struct str origin)
{
    struct str object = origin = str_trim(origin), library = scan_word(&object);
    bool is_member = object.size && str_find_byte(library, '.') != NOT_FOUND;
    return is_member ? module_unit(module, str_trim(object), library) : module_unit(module, origin, STR(""));
}

// Such a row covers all that one object gave to the section. ".foo" is also how a function's entry can be spelled,
// but that row has a size of its own and a name that is no section's.
static bool names_a_section(struct str name, const struct block *block)
{
    return str_equal(name, block->name) ||
           (name.at[0] == '.' && (section_name_flags(name) || str_starts(name, "...") || !block->flags ||
                                  str_equal(str_take(name, block->name.size), block->name)));
}

static void add_row(struct module *part, const struct block *block, struct layout_row row, struct last_unit *last)
{
    if (!row.size) { // an entry is a label inside a function; but an assembler's routine is an entry of its section
        row.name = str_take(row.name, str_find(row.name, " (entry of ."));
        if (str_contains(row.name, " (entry of "))
            return;
    }
    uint32_t unit = unit_recall(last, part, row.origin, layout_unit);
    if (names_a_section(row.name, block))
        vec_push(&part->pieces, (struct piece){row.address, row.size, row.name, unit});
    else
        module_add_symbol(part, symbol_make(row.name, row.address, row.size, kind_in_section(block->flags),
                                            row.size ? 0 : SYMBOL_LABEL, unit));
}

static void stretch_section(struct section *section, uint64_t address, uint64_t size)
{
    if (!section->size)
        section->address = section->load_address = address;
    section->size = MAX(section->size, size);
}

// The rows give their offsets in the section, which tells where it lies. Each call adds what it has seen of it.
static void read_rows(struct module *part, struct str text, const void *context)
{
    const struct block *block = context;
    struct section section = {.name = block->name, .flags = block->flags & ~NAME_IS_KNOWN};
    struct layout_row row;
    struct last_unit last = {};
    for (struct str line; scan_line(&text, &line);) {
        if (!parse_row(line, &row) || str_is(row.name, "*fill*"))
            continue;
        stretch_section(&section, row.address - row.offset, range_end(row.offset, row.size));
        add_row(part, block, row, &last);
    }
    if (block->has_columns)
        vec_push(&part->sections, section);
}

static void join_sections(struct module *module, size_t first)
{
    for (size_t i = first + 1; i < module->sections.count; i++)
        stretch_section(&module->sections.at[first], module->sections.at[i].address, module->sections.at[i].size);
    module->sections.count = first + 1;
}

// In a partial link or a REL module every section starts at 0. Only .text keeps those addresses.
static void set_aside_if_unplaced(struct module *module, size_t first_symbol, size_t first_piece)
{
    struct section *section = vec_last(&module->sections);
    if (!section->size || section->address || str_is(section->name, ".text"))
        return;
    section->address = section->load_address = unplaced_address(module->sections.count);
    for (size_t i = first_symbol; i < module->symtab.symbols.count; i++)
        module->symtab.symbols.at[i].address += section->address;
    for (size_t i = first_piece; i < module->pieces.count; i++)
        module->pieces.at[i].address += section->address;
}

static void read_block(struct module *module, struct str name, struct str text, bool is_partial)
{
    if (str_is(name, ".note"))
        return;
    struct block block = {name, section_name_flags(name), layout_has_columns(text)};
    size_t first_symbol = module->symtab.symbols.count, first_piece = module->pieces.count;
    size_t first_section = module->sections.count;
    map_read_rows(module, text, (struct map_rows){read_rows, .context = &block});
    if (!block.has_columns)
        return;
    join_sections(module, first_section);
    if (is_partial)
        set_aside_if_unplaced(module, first_symbol, first_piece);
}

static bool ends_block(struct str line, const void *)
{
    return layout_heading(line).size || str_is(str_trim(line), "Memory map:");
}

static bool text_starts_at_zero(struct str text)
{
    struct layout_row row;
    struct str line;
    text = map_from_heading(text, ".text section layout");
    scan_line(&text, &line);
    while (scan_line(&text, &line) && !layout_heading(line).size)
        if (parse_row(line, &row))
            return row.address == row.offset && is_blank(line.at[0]);
    return false;
}

bool layout_has_columns(struct str block)
{
    return str_starts(str_trim(block), "Starting");
}

struct str layout_read(struct module *module, struct str text)
{
    bool is_partial = text_starts_at_zero(text);
    for (struct str line, name = STR(".text");; name = layout_heading(line)) {
        struct str rest = map_from_line_where(text, ends_block, nullptr);
        read_block(module, name, str_before(text, rest), is_partial);
        text = rest;
        if (!scan_line(&text, &line) || !layout_heading(line).size)
            return rest;
    }
}
