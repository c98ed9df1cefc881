// link.exe /MAP, and lld-link's imitation of it:
//
//     0001:00000000 000002fdH .text$mn   CODE
//     0001:00000040 _name  00401040 f i  LIB:x.obj
#include "base/sort.h"
#include "objects/maps/shared/section_names.h"
#include "objects/maps/shared/segments.h"

static const char BASE_HEADING[] = "Preferred load address is";

struct symbol_list {
    const segment_spans *spans;
    const unsigned *section_flags; // by number
};

static enum match msvc_probe(struct str text)
{
    return str_contains(str_take(text, MAP_HEAD_BYTES), BASE_HEADING) ? MATCH_YES : MATCH_NO;
}

// LIB:x.obj, where "C:\x.obj" has a drive, not a library.
static uint32_t unit_of(struct module *module, struct str origin)
{
    size_t colon = str_find_last_byte(origin, ':');
    if (colon == NOT_FOUND || (colon == 1 && (str_starts(str_drop(origin, 2), "\\"))))
        return module_unit(module, origin, STR(""));
    return module_unit(module, str_drop(origin, colon + 1), str_take(origin, colon));
}

struct symbol_row {
    struct segmented place;
    struct str name, origin;
    uint64_t address;
    bool is_function;
};

static ALWAYS_INLINE bool parse_row(struct str line, struct symbol_row *row)
{
    if (!scan_segmented(&line, &row->place) || !scan_blanks(&line))
        return false;
    row->name = scan_until(&line, ' ');
    if (!scan_hex_word(&line, &row->address) || !scan_blanks(&line))
        return false;
    row->is_function = str_strip_prefix(&line, "f ");
    scan_blanks(&line);
    str_strip_prefix(&line, "i ");
    scan_blanks(&line);
    row->origin = line;
    return true;
}

// lld-link marks no function with f, so the name must decide. Swift's start with $s.
static bool is_label(struct str name)
{
    return (name.at[0] == '$' && !str_starts(name, "$s")) || (name.at[0] == '.' && section_name_flags(name));
}

// The table does not say where a section starts, so each run of rows adds a bare section that does. A heading is
// passed on as an empty piece, which saves searching the whole text for it.
static void read_symbols(struct module *part, struct str block, const void *context)
{
    const struct symbol_list *list = context;
    struct symbol_row row;
    struct last_unit last = {};
    uint32_t last_number = 0;
    for (struct str line; scan_line(&block, &line);) {
        uint64_t ignored;
        bool is_row = parse_row(line, &row);
        if (!is_row && (str_is(str_trim(line), "Static symbols") || str_starts(str_trim(line), LINES_HEADING)))
            vec_push(&part->pieces, (struct piece){.name = str_trim(line)});
        if (!is_row || !segmented_address(list->spans, row.place, &ignored))
            continue;
        if (row.place.number != last_number)
            vec_push(&part->sections, (struct section){row.address - row.place.offset, .number = row.place.number});
        last_number = row.place.number;
        bool is_code = row.is_function || list->section_flags[row.place.number] & SECTION_CODE;
        if (is_code && !row.is_function && is_label(row.name))
            continue;
        uint32_t unit = unit_recall(&last, part, row.origin, unit_of);
        module_add_symbol(part, symbol_make(row.name, row.address, 0, is_code ? SYMBOL_CODE : SYMBOL_DATA, 0, unit));
    }
}

struct table {
    VEC(struct segment_row) groups;
    VEC(struct str) names; // these three by section number
    VEC(unsigned) flags;
    segment_spans spans;
};

static void table_free(struct table *table)
{
    vec_free(&table->groups);
    vec_free(&table->names);
    vec_free(&table->flags);
    vec_free(&table->spans);
}

// The linker merges small groups into .text, .rdata and .data, and may put them first.
static void add_group(struct table *table, const struct segment_row *row)
{
    uint32_t number = row->start.number;
    struct str *name = vec_slot(&table->names, number), group = str_take(row->name, str_find_byte(row->name, '$'));
    unsigned *flags = vec_slot(&table->flags, number);
    struct segment_span *span = vec_slot(&table->spans, number);
    bool is_main = str_is(group, ".text") || str_is(group, ".rdata") || str_is(group, ".data");
    if (!name->size || (is_main && !(*flags & SECTION_CODE))) {
        *name = group;
        *flags = segment_flags(row->class, group);
    }
    *flags |= segment_flags(row->class, group) & SECTION_CODE;
    span->size = MAX(span->size, row->start.offset + row->size);
    vec_push(&table->groups, *row);
}

static void read_table(struct str *text, struct table *table)
{
    struct segment_row row;
    for (struct str line; scan_line(text, &line) && !str_contains(line, "Publics by Value");)
        if (segment_row_parse(line, &row) && row.start.number)
            add_group(table, &row);
}

// A section without symbols starts on the page after the one before it.
static void place_sections(struct module *module, struct table *table)
{
    vec_each (seen, &module->sections)
        if (!table->spans.at[seen->number].address)
            table->spans.at[seen->number].address = seen->address;
    module->sections.count = 0;
    uint64_t end = module->base + 1;
    for (uint32_t number = 1; number < table->spans.count; number++) {
        struct segment_span *span = &table->spans.at[number];
        if (!span->size)
            continue;
        if (!span->address)
            span->address = end + (-end & (PAGE_BYTES - 1));
        end = span->address + span->size;
        vec_push(&module->sections, (struct section){span->address, span->size, span->address, table->names.at[number],
                                                     .number = number, .flags = table->flags.at[number]});
    }
}

// The group .bss ends .data.
static void note_zeroed_tails(struct module *module, const struct table *table)
{
    vec_each (group, &table->groups) {
        uint64_t address;
        if (!str_is(group->name, ".bss") || !segmented_address(&table->spans, group->start, &address))
            continue;
        struct section *section = vec_floor(&module->sections, address);
        if (section && address + group->size == section->address + section->size)
            section->zeroed_tail = MIN(group->size, section->size);
    }
}

// Once the statics are listed, all code has a name of its own. Anything else that starts a group may lack one.
static void end_symbols_at_groups(struct module *module, const struct table *table, bool has_statics)
{
    vec_each (group, &table->groups) {
        uint64_t address;
        if (group->start.offset && !(has_statics && table->flags.at[group->start.number] & SECTION_CODE) &&
            segmented_address(&table->spans, group->start, &address))
            module_add_symbol(module, symbol_make(group->name, address, 0, SYMBOL_BOUNDARY, 0, 0));
    }
}

static void read_head(struct module *module, struct str *text)
{
    struct str from_base = map_from_line_with(*text, BASE_HEADING), head = str_before(*text, from_base);
    struct str name = str_trim(str_before(head, map_from_line_with(head, "Timestamp is")));
    if (name.size)
        module->name = str_trim(str_drop(name, str_find_last_byte(name, '\n') + 1));
    struct str line = str_trim(scan_until(&from_base, '\n'));
    parse_hex(scan_last_word(&line), &module->base);
    module->alignment = PE_ALIGNMENT;
    *text = from_base;
}

static bool ends_inside_row(struct str text)
{
    struct str line = str_drop(text, str_find_last_byte(text, '\n') + 1), rest = line;
    struct symbol_row row;
    return scan_segmented(&rest, &row.place) && !(parse_row(line, &row) && row.origin.size);
}

static struct str from_heading(const struct module *module, struct str text, const char *start)
{
    vec_each (heading, &module->pieces)
        if (str_starts(heading->name, start))
            return str_between(heading->name.at, str_end(text));
    return str_drop(text, text.size);
}

static void mark_statics(struct module *module, struct str statics)
{
    vec_each (symbol, &module->symtab.symbols) {
        if (statics.size && symbol->name_at > statics.at)
            symbol->flags |= SYMBOL_LOCAL;
        else if (!statics.size && symbol->kind == SYMBOL_CODE)
            symbol->flags |= SYMBOL_MAY_HIDE;
    }
    if (!statics.size)
        module->better_symbols = "it has no \"Static symbols\" part: pass the PDB, or a map that has one";
}

static struct error *msvc_read(struct module *module)
{
    struct str text = module->input->window;
    SCOPED(table_free) struct table table = {};
    read_head(module, &text);
    read_table(&text, &table);
    struct symbol_list list = {&table.spans, table.flags.at};
    map_read_rows(module, text, (struct map_rows){read_symbols, .context = &list});
    struct str statics = from_heading(module, text, "Static"), lines = from_heading(module, text, LINES_HEADING);
    module->pieces.count = 0;
    mark_statics(module, statics);
    place_sections(module, &table);
    note_zeroed_tails(module, &table);
    end_symbols_at_groups(module, &table, statics.size);
    segments_read_lines(module, lines, &table.spans);
    map_notice_x86_windows(module);
    if (ends_inside_row(text))
        map_warn_cut_short(module);
    return map_finish(module, "link again with /MAP, and check that the link succeeds");
}

const struct symbol_format msvc_map_format = {"msvc-map", "map of MSVC or lld-link /map", msvc_probe, msvc_read};
