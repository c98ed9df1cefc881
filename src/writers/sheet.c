#include "writers/sheet.h"

#include "base/json.h"

void sheet_deinit(struct sheet *sheet)
{
    vec_each (text, &sheet->headings)
        free(*text);
    vec_each (text, &sheet->notes)
        free(*text);
    vec_free(&sheet->headings);
    vec_free(&sheet->notes);
    out_free(&sheet->members);
}

void sheet_heading(struct sheet *sheet, const char *format, ...)
{
    char *text;
    FORMAT_INTO(text, format);
    vec_push(&sheet->headings, text);
}

void sheet_note(struct sheet *sheet, const char *format, ...)
{
    char *text;
    FORMAT_INTO(text, format);
    vec_push(&sheet->notes, text);
}

struct out *sheet_member(struct sheet *sheet, const char *key)
{
    json_key(&sheet->members, key);
    return &sheet->members;
}

void sheet_limit(struct sheet *sheet, struct table *table, size_t most)
{
    if (!most || table->row_count <= most)
        return;
    size_t rest = table->row_count - most;
    table->row_count = most;
    table->fill_unsorted = nullptr;
    sheet_note(sheet, "%s more row%s; -n 0 shows all.", cell_words(cell_unsigned(CELL_COUNT, rest)).text, PLURAL(rest));
    for (size_t i = sheet->notes.count - 1; i > 0; i--) { // it belongs next to the table
        char *note = sheet->notes.at[i];
        sheet->notes.at[i] = sheet->notes.at[i - 1];
        sheet->notes.at[i - 1] = note;
    }
}

static void write_messages(const struct messages *messages, bool warnings, struct out *out)
{
    json_key(out, warnings ? "warnings" : "notes");
    const char *separator = "";
    out_byte(out, '[');
    vec_each (message, &messages->list) {
        if (message->is_warning == warnings) {
            out_cstr(out, separator);
            json_string(out, str_of(message->text));
            separator = ", ";
        }
    }
    out_byte(out, ']');
}

static void write_sentence(const char *text, enum format format, enum style style, struct out *out)
{
    if (format == FORMAT_MARKDOWN) {
        markdown_write_text(str_of(text), out);
        out_cstr(out, "\n\n");
    } else {
        out_style(out, style);
        out_safe(out, str_of(text));
        out_style(out, STYLE_PLAIN);
        out_byte(out, '\n');
    }
}

void sheet_begin(const struct sheet *sheet, enum format format, const struct messages *messages, struct out *out)
{
    if (format == FORMAT_JSON) {
        out_cstr(out, "{\"schema\": 1");
        out_str(out, out_text(&sheet->members));
        write_messages(messages, true, out);
        write_messages(messages, false, out);
    } else if (format != FORMAT_CSV) {
        vec_each (heading, &sheet->headings)
            write_sentence(*heading, format, heading == sheet->headings.at ? STYLE_BOLD : STYLE_PLAIN, out);
        out_cstr(out, format == FORMAT_TEXT && sheet->headings.count ? "\n" : "");
    }
    // Markdown is posted elsewhere, where nobody sees standard error.
    vec_each (message, &messages->list) {
        if (format == FORMAT_MARKDOWN && message->is_warning) {
            out_cstr(out, "**Warning:** ");
            write_sentence(message->text, format, STYLE_PLAIN, out);
        }
    }
}

void sheet_end(const struct sheet *sheet, enum format format, struct out *out)
{
    if (format == FORMAT_JSON) {
        out_cstr(out, "}\n");
    } else if (format != FORMAT_CSV) {
        out_cstr(out, sheet->notes.count ? "\n" : "");
        vec_each (note, &sheet->notes)
            write_sentence(*note, format, STYLE_DIM, out);
    }
}

void sheet_write(const struct sheet *sheet, const struct table *table, enum format format,
                 const struct messages *messages, struct out *out)
{
    sheet_begin(sheet, format, messages, out);
    if (format == FORMAT_JSON)
        json_key(out, "rows");
    table_write(table, format, out);
    sheet_end(sheet, format, out);
}
