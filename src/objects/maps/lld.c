// The indented tables of lld for ELF, of mold, and of lld-link /lldmap. They differ only in their columns:
//
//     VMA LMA Size Align .text
//     VMA LMA Size Align         lib.a(x.o):(.text.main)
//     VMA LMA Size Align                 main
#include "objects/maps/shared/cref.h"
#include "objects/maps/shared/outputs.h"

enum { INDENT = 8, STUB_BYTES = 16 };

struct columns {
    bool has_load_address, is_mold;
    size_t text_column; // unless a number is too wide for its own
};

struct row {
    uint64_t address, load_address, size;
    size_t level; // 0 for an output section, 1 for an input section, 2 for a symbol
    struct str text;
};

static struct str heading_of(struct str *text)
{
    struct str line = {};
    *text = map_from_line_with(*text, " Align Out ");
    scan_line(text, &line);
    return line;
}

static bool has_heading(struct str text, const char *words)
{
    text = str_take(text, MAP_HEAD_BYTES);
    return line_has_words(heading_of(&text), words);
}

// Old versions of lld for ELF have the heading of /lldmap, but 64-bit addresses are wider, and sections are seldom
// pages.
static bool is_for_windows(struct str text)
{
    text = str_take(text, MAP_HEAD_BYTES);
    return str_starts(heading_of(&text), "Address  Size ") &&
           (!str_contains(text, ".o:(") || str_contains(text, " 4096 .")) && !str_contains(text, "<internal>");
}

static enum match lld_probe(struct str text)
{
    return has_heading(text, "VMA LMA Size Align Out In Symbol") ||
                   (has_heading(text, "Address Size Align Out In Symbol") && !is_for_windows(text))
               ? MATCH_YES
               : MATCH_NO;
}

static enum match mold_probe(struct str text)
{
    return has_heading(text, "VMA Size Align Out In Symbol") ? MATCH_YES : MATCH_NO;
}

static enum match lldmap_probe(struct str text)
{
    return has_heading(text, "Address Size Align Out In Symbol") && is_for_windows(text) ? MATCH_YES : MATCH_NO;
}

static ALWAYS_INLINE bool parse_row(struct str line, const struct columns *columns, struct row *row)
{
    uint64_t alignment;
    if (!scan_hex_word(&line, &row->address))
        return false;
    row->load_address = row->address;
    if ((columns->has_load_address && !scan_hex_word(&line, &row->load_address)) ||
        !(columns->is_mold ? scan_decimal_word(&line, &row->size) : scan_hex_word(&line, &row->size)) ||
        !scan_decimal_word(&line, &alignment))
        return false;
    row->level = scan_blanks(&line) / INDENT;
    row->text = line;
    return line.size;
}

static bool is_statement(struct str text)
{
    return str_contains(text, " = ") || str_contains(text, " += ");
}

static uint32_t unit_of(struct module *module, struct str file)
{
    return str_is(file, "<internal>") ? 0 : map_unit(module, file);
}

// file:(section), or a statement of the linker script
static void start_piece(struct piece_reader *reader, const struct row *row)
{
    struct str file = str_trim(row->text);
    struct piece piece = {row->address, row->size};
    size_t colon = str_ends(file, ")") ? str_find_last(file, ":(") : NOT_FOUND;
    if (colon == NOT_FOUND) {
        if (!is_statement(file))
            vec_push(&reader->part->pieces, (struct piece){row->address, row->size, STR("(script data)")});
        return;
    }
    piece.name = str_drop(str_take(file, file.size - 1), colon + 2);
    if (str_starts(piece.name, ".eh_frame+"))
        piece.name = STR(".eh_frame");
    piece.unit = unit_recall(&reader->last_unit, reader->part, str_take(file, colon), unit_of);
    piece_close(reader);
    piece_open(reader, piece);
}

static void read_body(struct module *part, struct str block, const void *context)
{
    const struct output_context *output = context;
    struct piece_reader reader = {part, output->name_flags};
    struct row row;
    for (struct str line; scan_line(&block, &line);) {
        if (!parse_row(line, output->dialect, &row) || !row.level)
            continue;
        if (row.level == 1)
            start_piece(&reader, &row);
        else if (str_is(row.text, "$t") || str_starts(row.text, "$t."))
            part->machine = MACHINE_ARM;
        else if (str_is(reader.piece.name, ".iplt")) // few of its stubs are listed
            piece_add_symbol(&reader, arena_printf(&part->arena, "%.*s@plt", STR_ARG(str_trim(row.text))), row.address,
                             STUB_BYTES);
        else
            piece_add_symbol(&reader, str_trim(row.text), row.address, row.size);
    }
    piece_close(&reader);
}

static bool starts_piece(struct str line, const void *context)
{
    struct row row;
    return parse_row(line, ((const struct output_context *)context)->dialect, &row) && row.level == 1 &&
           str_contains(row.text, ":(");
}

// Whether a line is no input section or symbol. Most of those are told by their indentation alone.
static bool ends_body(struct str line, const void *context)
{
    const struct columns *columns = context;
    struct row row;
    return !str_starts(str_drop(line, columns->text_column), "        ") &&
           (parse_row(line, columns, &row) ? !row.level : str_starts(line, "Symbol  "));
}

// mold lists the headers of the file as sections.
static bool is_header(struct module *module, const struct row *row)
{
    if (str_is(row->text, "EHDR")) {
        module->base = row->address;
        module->alignment = PAGE_BYTES;
    }
    return str_is(row->text, "EHDR") || str_is(row->text, "PHDR") || str_is(row->text, "SHDR");
}

static void read_table(struct module *module)
{
    struct str text = module->input->window, heading = heading_of(&text), line;
    struct columns columns = {str_contains(heading, "LMA"), line_has_words(heading, "VMA Size Align Out In Symbol"),
                              str_find(heading, "Out ")};
    for (text = map_from_line_where(text, ends_body, &columns); scan_line(&text, &line);) {
        struct row row;
        if (!parse_row(line, &columns, &row)) {
            cref_note(module, text);
            break;
        }
        struct str rest = map_from_line_where(text, ends_body, &columns);
        row.text = str_trim(row.text);
        if (!is_statement(row.text) && !is_header(module, &row))
            outputs_add(module, (struct section){row.address, row.size, row.load_address, row.text},
                        str_before(text, rest), (struct map_rows){read_body, starts_piece, &columns});
        text = rest;
    }
}

static struct error *elf_table_read(struct module *module)
{
    read_table(module);
    if (module_section_named(module, ".ARM.attributes") || module_section_named(module, ".ARM.exidx"))
        module->machine = MACHINE_ARM;
    if (module->machine == MACHINE_ARM)
        map_clear_thumb_bits(module);
    if (!module_section_named(module, ".shstrtab"))
        map_warn_cut_short(module);
    outputs_finish(module);
    return map_finish(module, "link again with -Wl,-Map=app.map, from objects that are not stripped");
}

static void number_sections(struct module *module)
{
    for (size_t i = 0; i < module->sections.count; i++)
        module->sections.at[i].number = i + 1;
}

// The pieces of .bss end .data.
static void note_zeroed_tails(struct module *module)
{
    size_t next = 0;
    vec_each (section, &module->sections) {
        uint64_t end = section->address + section->size;
        for (; next < module->pieces.count && module->pieces.at[next].address < end; next++) {
            const struct piece *piece = &module->pieces.at[next];
            if (piece->size && !str_starts(piece->name, ".bss"))
                section->zeroed_tail = 0;
            else if (piece->size && !section->zeroed_tail && piece->address >= section->address)
                section->zeroed_tail = end - piece->address;
        }
    }
}

// The addresses are offsets from an image base that the map does not state.
static struct error *lldmap_read(struct module *module)
{
    module->alignment = PE_ALIGNMENT;
    read_table(module);
    outputs_finish(module);
    map_notice_x86_windows(module);
    number_sections(module);
    note_zeroed_tails(module);
    return map_finish(module, "link again with /lldmap or /map");
}

const struct symbol_format lld_map_format = {"lld-map", "map of lld", lld_probe, elf_table_read};
const struct symbol_format mold_map_format = {"mold-map", "map of mold", mold_probe, elf_table_read};
const struct symbol_format lldmap_format = {"lldmap", "map of lld-link /lldmap", lldmap_probe, lldmap_read};
