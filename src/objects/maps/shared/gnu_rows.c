#include "objects/maps/shared/gnu_rows.h"

#include "objects/maps/shared/cref.h"

enum { REASON_COLUMN = 30 };

// "referrer.o (symbol)"
static void add_reason(struct module *module, struct str member, struct str reason)
{
    struct str symbol;
    reason = str_trim(reason);
    if (!scan_last_parentheses(&reason, &symbol) || (reason.size && !str_ends(reason, " ")))
        return;
    reason = str_trim(reason);
    str_strip_suffix(&reason, " (symbol from plugin)");
    uint32_t from = map_unit(module, reason);
    vec_push(&module->references,
             (struct reference){from, map_unit(module, str_trim(member)), .to_symbol = symbol, .is_deciding = true});
}

void gnu_read_members(struct module *module, struct str head)
{
    for (struct str line, before = {}; scan_line(&head, &line); before = line) {
        if (line.size > 1 && line.at[0] == ' ' && line.at[1] != ' ')
            return; // the discarded sections
        if (line.size <= REASON_COLUMN || line.at[REASON_COLUMN - 1] != ' ' || line.at[REASON_COLUMN - 2] != ' ')
            continue;
        add_reason(module, line.at[0] == ' ' ? before : str_take(line, REASON_COLUMN), str_drop(line, REASON_COLUMN));
    }
}

// NAME = VALUE, PROVIDE (...) or ASSERT (...)
static bool is_statement(struct str text)
{
    struct str first = scan_until(&text, ' ');
    return str_starts(text, "= ") || (str_starts(text, "(") && (str_starts(first, "PROVIDE") ||
                                                                str_is(first, "ASSERT") || str_is(first, "HIDDEN")));
}

static bool is_script_data(struct str text)
{
    return str_starts(text, "LONG 0x") || str_starts(text, "BYTE 0x") || str_starts(text, "SHORT 0x") ||
           str_starts(text, "QUAD 0x") || str_starts(text, "SQUAD 0x");
}

// gold calls what it makes itself "** PLT", "** string table" and so on.
static struct str scan_piece_name(struct str *line)
{
    *line = str_drop(*line, 1);
    struct str name = str_take(*line, str_starts(*line, "** ") ? str_find(*line, " 0x") : str_find_byte(*line, ' '));
    *line = str_drop(*line, name.size);
    return str_trim(name);
}

static void start_piece(struct piece_reader *reader, struct piece piece, struct str file)
{
    piece_close_with_statics(reader);
    if (is_script_data(file))
        piece.name = STR("(script data)");
    else if (str_is(piece.name, "*fill*") || str_is(piece.name, "** fill"))
        piece.size = 0;
    else if (piece.size)
        piece.unit = unit_recall(&reader->last_unit, reader->part, file, map_unit);
    piece_open(reader, piece);
}

// A stub is listed under the name and version of what it calls.
static void add_symbol(struct piece_reader *reader, struct str name, uint64_t address)
{
    if (str_starts(reader->piece.name, ".plt")) {
        if (str_is(name, "_PROCEDURE_LINKAGE_TABLE_"))
            return;
        name = arena_printf(&reader->part->arena, "%.*s@plt", STR_ARG(str_take(name, str_find_byte(name, '@'))));
    }
    piece_add_symbol(reader, name, address, 0);
}

static bool starts_piece(struct str line, const void *)
{
    return line.size > 1 && line.at[1] != ' ';
}

static void read_body(struct module *part, struct str block, const void *context)
{
    struct piece_reader reader = {part, ((const struct output_context *)context)->name_flags};
    struct piece piece = {};
    for (struct str line; scan_line(&block, &line);) {
        if (starts_piece(line, nullptr))
            piece.name = scan_piece_name(&line);
        if (!scan_0x_word(&line, &piece.address))
            continue;
        size_t gap = scan_blanks(&line);
        if (scan_0x_word(&line, &piece.size))
            start_piece(&reader, piece, str_drop(line, 1));
        else if (gap > 1 && !is_statement(line)) // one space is before "(size before relaxing)"
            add_symbol(&reader, str_trim(line), piece.address);
    }
    piece_close_with_statics(&reader);
}

// Takes a second line off `text` if the numbers are there.
static bool parse_output(struct str line, struct str *text, struct section *section)
{
    struct str rest = *text;
    *section = (struct section){.name = scan_word(&line)};
    if (!str_trim(line).size && is_blank(rest.size ? rest.at[0] : 0))
        scan_line(&rest, &line);
    if (!scan_0x_word(&line, &section->address) || !scan_0x_word(&line, &section->size))
        return false;
    line = str_drop(line, str_find(line, "0x"));
    if (!scan_hex(&line, &section->load_address))
        section->load_address = section->address;
    *text = rest;
    return true;
}

// A PE section is listed with the padding that it gets in the file. Its last row tells where it really ends.
static void drop_file_padding(struct section *section, struct str body)
{
    enum { FILE_ALIGNMENT = 512 };
    while (section->size % FILE_ALIGNMENT == 0 && body.size) {
        size_t start = str_find_last_byte(str_take(body, body.size - 1), '\n') + 1;
        struct str line = str_trim(str_drop(body, start));
        uint64_t address, size;
        body.size = start;
        line = str_drop(line, str_find(line, "0x"));
        if (!scan_0x_word(&line, &address) || !scan_0x_word(&line, &size) || !size)
            continue;
        if (section->address + section->size - (address + size) < MIN(FILE_ALIGNMENT, section->size))
            section->size = address + size - section->address;
        return;
    }
}

static void note_image_base(struct module *module, struct str statements)
{
    enum { STATEMENT_BYTES = 1 << 20 };
    struct str line = map_from_line_with(str_take(statements, STATEMENT_BYTES), " __image_base__ = ");
    if (scan_0x_word(&line, &module->base))
        module->alignment = PE_ALIGNMENT;
}

struct str gnu_read_sections(struct module *module, struct str text)
{
    struct str output = {};
    text = map_from_line_where(text, line_is_flush, nullptr);
    for (struct str line; scan_line(&text, &line);) {
        struct section section;
        bool is_section = parse_output(line, &text, &section);
        if (!is_section && cref_is_heading(line)) {
            cref_note(module, text);
            break;
        }
        struct str rest = map_from_line_where(text, line_is_flush, nullptr), body = str_before(text, rest);
        if (is_section && module->alignment == PE_ALIGNMENT)
            drop_file_padding(&section, body);
        if (is_section)
            outputs_add(module, section, body, (struct map_rows){read_body, starts_piece});
        else if (str_starts(line, "OUTPUT("))
            output = line;
        else if (!module->sections.count)
            note_image_base(module, body);
        text = rest;
    }
    return output;
}

struct error *gnu_finish(struct module *module)
{
    module->better_symbols = "it lists no statics: compile with -ffunction-sections -fdata-sections, or pass the "
                             "program itself with -e";
    outputs_finish(module);
    pieces_name_cold_parts(module);
    return map_finish(module, "link again with -Wl,-Map=app.map, and check that the link succeeds");
}
