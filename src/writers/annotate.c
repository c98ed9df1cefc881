#include "writers/annotate.h"

#include "base/scan.h"
#include "base/sort.h"
#include "writers/view_sheet.h"

enum { TAB_COLUMNS = 8, MOST_FILE_NOTES = 3, HOT_PERCENT = 20 };
enum { NAME, SYMBOL, MODULE, FILE_PATH, SELF_SHARE, SELF, TOTAL_SHARE, TOTAL, BAR, LINE, SOURCE };

struct shown_lines {
    const struct view *view;
    const struct listed_line *lines;
    const struct excerpt *excerpt; // for people
    const struct str *texts;       // beside the lines
    const struct keyed *order;     // for machines
    enum format format;
};

// With its tabs as spaces, and none at its end.
static struct str spaced_text(struct str text, struct arena *arena)
{
    SCOPED(out_free) struct out spaced = {};
    text = str_between(text.at, str_trim(text).size ? str_end(str_trim(text)) : text.at);
    out_make_room(&spaced, text.size);
    while (text.size) {
        out_str(&spaced, scan_until(&text, '\t'));
        out_repeat(&spaced, ' ', text.size ? TAB_COLUMNS - spaced.size % TAB_COLUMNS : 0);
    }
    return arena_copy(arena, out_text(&spaced));
}

// Only JSON can hold a tab.
static const struct str *shown_texts(const struct listed_line *lines, size_t count, enum format format,
                                     struct arena *arena)
{
    struct str *texts = ARENA_NEW(arena, struct str, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = format == FORMAT_JSON ? lines[i].text : spaced_text(lines[i].text, arena);
    return texts;
}

static void fill_for_machines(const void *context, size_t index, struct cell *cells)
{
    const struct shown_lines *shown = context;
    const struct view *view = shown->view;
    const struct listed_line *line = &shown->lines[shown->order[index].index];
    const struct function *function = row_function(view, line->row);
    cells[NAME] = cell_text(function->name);
    cells[SYMBOL] = cell_text(function->symbol);
    cells[MODULE] = cell_text(function->module);
    cells[FILE_PATH] = cell_text(profile_text(view->profile, line->row->file));
    cells[SELF] = cell_amount(line->row->self, view->metric->divisor);
    cells[TOTAL] = cell_amount(view->shows & SHOWS_TOTAL ? line->row->total : ABSENT, view->metric->divisor);
    cells[LINE] = line->number ? cell_unsigned(CELL_ID, line->number) : (struct cell){};
    cells[SOURCE] = cell_text(shown->texts[shown->order[index].index]);
}

static void write_for_machines(const struct listing *listing, const struct sheet *sheet, enum format format,
                               const struct messages *messages, struct out *out)
{
    SCOPED(arena_free) struct arena arena = {};
    const struct str *texts = shown_texts(listing->lines.at, listing->lines.count, format, &arena);
    SCOPED_VEC(struct keyed) order = {};
    vec_each (line, &listing->lines)
        if (line->row)
            vec_push(&order, (struct keyed){key_falling(line->row->self), line - listing->lines.at});
    sort_keyed(order.at, order.count);
    struct table table = {
        {[NAME] = {"name"},
         [SYMBOL] = {"symbol"},
         [MODULE] = {"module"},
         [FILE_PATH] = {"file"},
         [SELF] = {"self"},
         [TOTAL] = {listing->by_line->shows & SHOWS_TOTAL ? "total" : nullptr},
         [LINE] = {"line"},
         [SOURCE] = {"source"}},
        order.count,
        fill_for_machines,
        .context = &(struct shown_lines){listing->by_line, listing->lines.at, .texts = texts, .order = order.at},
    };
    sheet_write(sheet, &table, format, messages, out);
}

static void fill_costs(const struct shown_lines *shown, const struct row *row, struct cell *cells)
{
    const struct view *view = shown->view;
    const struct row *function = shown->excerpt->function;
    bool has_total = view->shows & SHOWS_TOTAL;
    if (row->self) {
        cells[SELF_SHARE] = cell_ratio(CELL_SHARE, row->self, view->total);
        cells[SELF] = view_cost_cell(view, row->self);
    }
    if (has_total && row->total) {
        cells[TOTAL_SHARE] = cell_ratio(CELL_SHARE, row->total, view->total);
        cells[TOTAL] = view_cost_cell(view, row->total);
    }
    cells[BAR] = cell_ratio(CELL_BAR, has_total ? row->total : row->self, has_total ? function->total : function->self);
    cells[SOURCE].style = cells[BAR].kind && cells[BAR].real >= HOT_PERCENT / 100.0 ? STYLE_BOLD : STYLE_PLAIN;
}

static void fill_for_people(const void *context, size_t index, struct cell *cells)
{
    const struct shown_lines *shown = context;
    const struct listed_line *line = &shown->lines[index];
    cells[LINE] = line->number ? cell_unsigned(CELL_ID, line->number) : cell_text(line->row ? STR("?") : STR("..."));
    cells[LINE].style = STYLE_DIM;
    cells[SOURCE] = cell_text(shown->format == FORMAT_MARKDOWN ? str_trim(shown->texts[index]) : shown->texts[index]);
    if (line->row)
        fill_costs(shown, line->row, cells);
}

static void indent_source(const void *context, size_t index, struct out *out)
{
    struct str text = ((const struct shown_lines *)context)->texts[index];
    out_repeat(out, ' ', scan_blanks(&text));
}

static void write_excerpt(const struct listing *listing, const struct excerpt *excerpt, enum format format,
                          struct out *out)
{
    SCOPED(arena_free) struct arena arena = {};
    const struct listed_line *lines = listing->lines.at + excerpt->first_line;
    const struct str *texts = shown_texts(lines, excerpt->line_count, format, &arena);
    bool has_total = listing->by_line->shows & SHOWS_TOTAL && excerpt->function->total != excerpt->function->self;
    struct table table = {
        {
            [SELF_SHARE] = {nullptr, "Self %"},
            [SELF] = {nullptr, "Self"},
            [TOTAL_SHARE] = {nullptr, has_total ? "Total %" : nullptr},
            [TOTAL] = {nullptr, has_total ? "Total" : nullptr},
            [BAR] = {nullptr, "", COLUMN_TERMINAL},
            [LINE] = {nullptr, "Line"},
            [SOURCE] = {nullptr, "Source", COLUMN_SPARSE | (format == FORMAT_MARKDOWN ? COLUMN_NAME : COLUMN_LEFT)},
        },
        excerpt->line_count,
        fill_for_people,
        indent_source,
        .context = &(struct shown_lines){listing->by_line, lines, excerpt, texts, .format = format},
    };
    table_write(&table, format, out);
}

static void write_title(struct str title, enum style style, enum format format, struct out *out)
{
    if (format == FORMAT_MARKDOWN) {
        markdown_write_text(title, out);
    } else {
        out_style(out, style);
        out_safe(out, title);
        out_style(out, STYLE_PLAIN);
    }
}

static void write_function_heading(const struct view *view, const struct row *function, enum format format,
                                   struct out *out)
{
    out_cstr(out, format == FORMAT_MARKDOWN ? "### " : "");
    write_title(function->name, STYLE_BOLD, format, out);
    out_printf(out, ": %s self", cell_words(cell_ratio(CELL_SHARE, function->self, view->total)).text);
    if (view->shows & SHOWS_TOTAL)
        out_printf(out, ", %s total", cell_words(cell_ratio(CELL_SHARE, function->total, view->total)).text);
    out_cstr(out, format == FORMAT_MARKDOWN ? "\n\n" : "\n");
}

static void write_for_people(const struct listing *listing, enum format format, struct out *out)
{
    vec_each (excerpt, &listing->excerpts) {
        bool is_first = excerpt == listing->excerpts.at;
        out_cstr(out, is_first ? "" : "\n");
        if (is_first || excerpt->function != excerpt[-1].function)
            write_function_heading(listing->by_function, excerpt->function, format, out);
        write_title(excerpt->path.size ? excerpt->path : STR("without a source line"), STYLE_CYAN, format, out);
        out_cstr(out, format == FORMAT_MARKDOWN ? "\n\n" : "\n");
        write_excerpt(listing, excerpt, format, out);
    }
}

static void add_notes(const struct listing *listing, struct sheet *sheet)
{
    size_t rest = listing->matches, missing = 0, newer = 0;
    vec_each (excerpt, &listing->excerpts)
        rest -= excerpt == listing->excerpts.at || excerpt->function != excerpt[-1].function;
    if (rest)
        sheet_note(sheet, "%zu more function%s; -n 0 shows all, and --function REGEX chooses.", rest, PLURAL(rest));
    vec_each (file, &listing->files) {
        if (!file->text.input && missing++ < MOST_FILE_NOTES)
            sheet_note(sheet, "Not found: %s", listing->paths.keys.at[file - listing->files.at].at);
        if (file->text.input && file->is_newer && newer++ < MOST_FILE_NOTES)
            sheet_note(sheet, "%s is newer than the program; its lines may have moved.", file->text.input->name);
    }
    if (missing)
        sheet_note(sheet, "%zu source file%s not found; --source-map OLD=NEW says where a folder is now.", missing,
                   missing == 1 ? " was" : "s were");
}

void listing_write(const struct listing *listing, enum format format, const struct messages *messages, struct out *out)
{
    SCOPED(sheet_deinit) struct sheet sheet = {};
    add_notes(listing, &sheet);
    view_describe(listing->by_line, &sheet);
    if (!format_is_for_people(format)) {
        write_for_machines(listing, &sheet, format, messages, out);
        return;
    }
    sheet_begin(&sheet, format, messages, out);
    write_for_people(listing, format, out);
    sheet_end(&sheet, format, out);
}
