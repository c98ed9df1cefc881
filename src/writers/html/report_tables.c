#include "writers/html/report_tables.h"

#include "writers/view_sheet.h"

enum {
    NAME,
    DOUBT_MARK,
    FIRST_FIGURE, // one for each sort key below SORT_NAME
    MODULE = FIRST_FIGURE + SORT_NAME,
    MEMBERS,
    SYMBOLS_FILE,
    SEGMENTS,
    SOURCE_FILE,
    OBJECT,
    ADDRESS,
    RUN_ADDRESS,
    SYMBOL,
    ALIASES,
    CYCLE,
    CAUSE,
    DOUBT,
    LISTING,
    FIRST_THREAD_FIGURE,
};

static const struct column common_columns[] = {
    [DOUBT_MARK] = {"doubt_mark", "?"},
    [FIRST_FIGURE + SORT_SELF] = {"self", "Self"},
    [FIRST_FIGURE + SORT_TOTAL] = {"total", "Total"},
    [FIRST_FIGURE + SORT_CALLS] = {"calls", "Calls"},
    [FIRST_FIGURE + SORT_CALLS_FROM] = {"calls_from", "Calls made"},
    [FIRST_FIGURE + SORT_SELF_AVERAGE] = {"self_avg", "Self avg"},
    [FIRST_FIGURE + SORT_SELF_MIN] = {"self_min", "Self min"},
    [FIRST_FIGURE + SORT_SELF_MAX] = {"self_max", "Self max"},
    [FIRST_FIGURE + SORT_TOTAL_AVERAGE] = {"total_avg", "Total avg"},
    [FIRST_FIGURE + SORT_TOTAL_MIN] = {"total_min", "Total min"},
    [FIRST_FIGURE + SORT_TOTAL_MAX] = {"total_max", "Total max"},
    [MODULE] = {"module", "Module"},
    [MEMBERS] = {"functions", "Functions"},
    [SYMBOLS_FILE] = {"path", "Path"},
    [SEGMENTS] = {"segments", "Segments"},
    [SOURCE_FILE] = {"file", "File", COLUMN_SPARSE},
    [OBJECT] = {"object", "Object", COLUMN_SPARSE},
    [ADDRESS] = {"address", "Address", COLUMN_SPARSE},
    [RUN_ADDRESS] = {"run_address", "Loaded at", COLUMN_SPARSE},
    [SYMBOL] = {"symbol", "Symbol", COLUMN_SPARSE},
    [ALIASES] = {"aliases", "Aliases", COLUMN_SPARSE},
    [CYCLE] = {"cycle", "Cycle", COLUMN_SPARSE},
    [CAUSE] = {"cause", "No name", COLUMN_SPARSE},
    [DOUBT] = {"doubt", "Uncertain", COLUMN_SPARSE},
    [LISTING] = {"source"},
};

struct listed_rows {
    const struct view *view;
    const uint32_t *order;
    const struct listings *listings;
    struct arena *arena;
    struct interner image_names;
    VEC(const struct image *) images; // beside the names
};

// "0x401a2c", and "0x401a2c (0001:00000a2c)" where the symbols number their sections.
static struct cell address_cell(const struct function *function, struct arena *arena)
{
    uint64_t address = function->entry->address;
    const struct section *section = module_section_at(function->source->module, address);
    if (!section || !section->number || str_is(str_of(function->source->module->format), "elf"))
        return cell_unsigned(CELL_ADDRESS, address);
    return cell_text(arena_printf(arena, "0x%" PRIx64 " (%04" PRIx32 ":%08" PRIx64 ")", address, section->number,
                                  address - section->address));
}

// With the line on which the function starts, if that is known.
static struct cell file_cell(const struct function *function, struct arena *arena)
{
    struct place place = {};
    if (function->file.size && function->entry)
        module_resolve(function->source->module, function->entry->address, &place);
    const struct frame *outer = place.frames.count ? vec_last(&place.frames) : nullptr;
    struct str text = outer && outer->line && str_equal(outer->file, function->file)
                          ? arena_printf(arena, "%.*s:%" PRIu32, STR_ARG(function->file), outer->line)
                          : function->file;
    vec_free(&place.frames);
    return cell_text(text);
}

static void fill_function(const struct listed_rows *rows, const struct row *row, struct cell *cells)
{
    const struct view *view = rows->view;
    const struct function *function = row_function(view, row);
    cells[MODULE] = cell_text(function->module);
    cells[SOURCE_FILE] =
        row->file ? cell_text(profile_text(view->profile, row->file)) : file_cell(function, rows->arena);
    cells[OBJECT] = cell_text(function_object(function));
    if (!str_equal(function->symbol, function->name))
        cells[SYMBOL] = cell_text(function->symbol);
    if (function->entry) {
        cells[ADDRESS] = address_cell(function, rows->arena);
        if (function->source->bias)
            cells[RUN_ADDRESS] = cell_unsigned(CELL_ADDRESS, function->entry->address + function->source->bias);
        cells[ALIASES] = (struct cell){CELL_ALIASES, .symbol = function->entry};
    }
    if (function->cause != NONE)
        cells[CAUSE] = cell_text(view->names->causes.keys.at[function->cause]);
    if (view->doubtful && function_may_hide(function)) {
        cells[DOUBT_MARK] = cell_text(STR("?"));
        cells[DOUBT] = cell_text(STR("this function, or an unlisted static one after it"));
    }
    if (rows->listings && rows->listings->of_function[row->function])
        cells[LISTING] = cell_unsigned(CELL_ID, rows->listings->of_function[row->function] - 1);
}

static size_t thread_figure_count(const struct thread *thread)
{
    return MIN(thread->figures.count, MOST_COLUMNS - FIRST_THREAD_FIGURE);
}

static void fill_thread(const struct thread *thread, struct cell *cells)
{
    for (size_t i = 0; i < thread_figure_count(thread); i++) {
        const struct thread_figure *figure = &thread->figures.at[i];
        cells[FIRST_THREAD_FIGURE + i] = cell_unsigned(figure->is_address ? CELL_ADDRESS : CELL_COUNT, figure->value);
    }
}

static void index_images(struct listed_rows *rows)
{
    vec_each (image, &rows->view->profile->images)
        if (image->path.size)
            *vec_slot(&rows->images, interner_add(&rows->image_names, path_base_name(image->path))) = image;
}

static void fill_module(const struct listed_rows *rows, struct str name, struct cell *cells)
{
    uint32_t index = interner_find(&rows->image_names, name);
    if (index == NONE)
        return;
    const struct image *image = rows->images.at[index];
    cells[SYMBOLS_FILE] = cell_text(str_equal(image->path, name) ? STR("") : image->path);
    cells[SEGMENTS] = cell_text(image->detail);
}

static struct cell figure_cell(const struct view *view, uint32_t index, enum sort_key key)
{
    int64_t figure = view_figure(view, index, key), divisor = view->metric->divisor;
    if (figure == ABSENT || (key == SORT_TOTAL && view->selection.by >= BY_THREAD))
        return (struct cell){};
    if (key == SORT_SELF_AVERAGE || key == SORT_TOTAL_AVERAGE)
        return view_average_cell(view, index, key);
    return key == SORT_CALLS || key == SORT_CALLS_FROM ? cell_unsigned(CELL_COUNT, figure)
                                                       : cell_amount(figure, divisor);
}

static void fill_row(const void *context, size_t place, struct cell *cells)
{
    const struct listed_rows *rows = context;
    const struct view *view = rows->view;
    uint32_t index = rows->order[place];
    const struct row *row = &view->rows.at[index];
    enum grain by = view->selection.by;
    cells[NAME] = cell_text(row->name);
    for (enum sort_key key = SORT_SELF; key < (by == BY_FUNCTION ? SORT_NAME : SORT_SELF_AVERAGE); key++)
        cells[FIRST_FIGURE + key] = figure_cell(view, index, key);
    if (row->function != NONE)
        fill_function(rows, row, cells);
    if (row->thread != NONE && by == BY_THREAD)
        fill_thread(&view->profile->threads.at[row->thread], cells);
    if (by == BY_MODULE)
        fill_module(rows, row->name, cells);
    if (row->cycle && by != BY_MODULE)
        cells[CYCLE] = cell_unsigned(CELL_ID, row->cycle);
    if (index < view->function_counts.count)
        cells[MEMBERS] = cell_unsigned(CELL_COUNT, view->function_counts.at[index]);
}

static void add_table(struct page *page, struct listed_rows rows, size_t count)
{
    static const char *const keys[] = {"functions", "lines", "addresses", "files", "modules", "threads", "types"};
    static const char *const titles[] = {"Functions", "Lines", "Addresses", "Files", "Modules", "Threads", "Types"};
    const struct view *view = rows.view;
    enum grain by = view->selection.by;
    SCOPED(arena_free) struct arena arena = {};
    rows.arena = &arena;
    index_images(&rows);
    struct table table = {.row_count = count, .fill = fill_row, .context = &rows};
    memcpy(table.columns, common_columns, sizeof common_columns);
    table.columns[NAME] = (struct column){"name", grain_title(by)};
    const struct thread *thread = by == BY_THREAD ? view->profile->threads.at : nullptr;
    for (size_t i = 0; thread && i < thread_figure_count(thread); i++)
        table.columns[FIRST_THREAD_FIGURE + i] =
            (struct column){thread->figures.at[i].key, thread->figures.at[i].title};
    page_table(page, PAGE_TABLES, keys[by], str_of(titles[by]), &table);
    interner_free(&rows.image_names);
    vec_free(&rows.images);
}

void report_add_rows(struct page *page, const struct view *view, const uint32_t *order, size_t count,
                     const struct listings *listings)
{
    add_table(page, (struct listed_rows){view, order, listings}, count);
}

void report_add_groups(struct page *page, const struct view *groups)
{
    AUTO_FREE uint32_t *order = view_order(groups, SORT_SELF);
    add_table(page, (struct listed_rows){groups, order}, MIN(groups->rows.count, page->most_items));
}
