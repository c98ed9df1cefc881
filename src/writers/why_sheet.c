#include "writers/why_sheet.h"

#include "writers/sheet.h"
#include "writers/unit.h"

struct chain_rows {
    const struct module *module;
    const struct chain *chain;
};

static void fill_link(const void *context, size_t index, struct cell *cells)
{
    const struct chain_rows *rows = context;
    const struct link *link = &rows->chain->links.at[index];
    const struct unit *unit = &rows->module->units.at[link->unit];
    const struct str texts[] = {link->symbol, unit->object, unit->library, link->wanted};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cells[i] = cell_text(texts[i]);
}

static void write_link(const struct chain_rows *rows, const struct link *link, struct out *out)
{
    SCOPED(arena_free) struct arena arena = {};
    SCOPED(out_free) struct out line = {};
    if (link != rows->chain->links.at) {
        out_cstr(&line, link->wanted.size ? "  " : "  it");
        out_str(&line, demangle(&arena, link->wanted, rows->module->naming, NAME_SHORT));
        out_cstr(&line, " is wanted by ");
    }
    out_str(&line, demangle(&arena, link->symbol, rows->module->naming, NAME_SHORT));
    out_cstr(&line, link->symbol.size && link->unit ? " in " : "");
    unit_write(&rows->module->units.at[link->unit], &line);
    out_safe(out, out_text(&line));
    out_byte(out, '\n');
}

void chain_write(const struct module *module, const struct chain *chain, enum format format,
                 const struct messages *messages, struct out *out)
{
    struct chain_rows rows = {module, chain};
    SCOPED(sheet_deinit) struct sheet sheet = {};
    if (chain->links.count == 1)
        sheet_note(&sheet,
                   "The map records no reference to it from another object: its own was named on the linker's "
                   "command line, or kept by its script.%s",
                   vec_last(&module->references)->is_deciding ? " With -Wl,--cref, a map lists more references." : "");
    if (format == FORMAT_TEXT) {
        vec_each (link, &chain->links)
            write_link(&rows, link, out);
        sheet_end(&sheet, format, out);
        return;
    }
    struct table table = {.columns = {{"symbol", "Symbol", COLUMN_NAME},
                                      {"object", "Object", COLUMN_LEFT},
                                      {"library", "Library", COLUMN_LEFT},
                                      {"wants", "Wants", COLUMN_NAME}},
                          .row_count = chain->links.count,
                          .fill = fill_link,
                          .context = &rows};
    sheet_write(&sheet, &table, format, messages, out);
}
