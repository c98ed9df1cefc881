// The rows of a view as a table.
#include "writers/view_sheet.h"

// Machines and people get columns of their own for the figures, as people see times and shares.
enum {
    NAME,
    SYMBOL,
    ALIASES,
    MODULE_KEY,
    FILE_KEY,
    LINE,
    ADDRESS,
    OBJECT,
    ID,
    SELF_SHARE,
    BAR,
    SELF_SHOWN,
    SELF,
    TOTAL_SHARE,
    TOTAL_SHOWN,
    TOTAL,
    CALLS,
    CALLS_FROM,
    FIRST_DURATION, // then one for each sort key from SORT_SELF_AVERAGE to SORT_TOTAL_MAX, for people
    SELF_MIN = FIRST_DURATION + SORT_NAME - SORT_SELF_AVERAGE,
    SELF_MAX,
    TOTAL_MIN,
    TOTAL_MAX,
    CYCLE,
    UNCERTAIN,
    DOUBT_MARK,
    MODULE_SHOWN,
    FUNCTION_COUNT,
    DETAIL,
    FIRST_THREAD_FIGURE,
};

const char *grain_title(enum grain by)
{
    static const char *const titles[] = {"Function", "Line", "Address", "File", "Module", "Thread", "Type"};
    return titles[by];
}

static void fill_function(const struct view *view, const struct row *row, struct cell *cells)
{
    const struct function *function = row_function(view, row);
    cells[ALIASES] = (struct cell){CELL_ALIASES};
    cells[FILE_KEY] = cell_text(profile_text(view->profile, row->file));
    if (!function)
        return;
    cells[SYMBOL] = cell_text(function->symbol);
    cells[MODULE_KEY] = cell_text(function->module);
    cells[MODULE_SHOWN] = cell_text(function->module);
    cells[MODULE_SHOWN].style = STYLE_DIM;
    cells[NAME].style = function->cause == NONE ? STYLE_PLAIN : STYLE_YELLOW;
    if (!row->file)
        cells[FILE_KEY] = cell_text(function->file);
    if (function->entry)
        cells[ALIASES] = (struct cell){CELL_ALIASES, .symbol = function->entry};
    if (view->doubtful && function_may_hide(function)) {
        cells[UNCERTAIN] = cell_unsigned(CELL_FLAG, true);
        cells[DOUBT_MARK] = cell_text(STR("?"));
        cells[OBJECT] = cell_text(function_object(function));
    }
    if (row->line)
        cells[LINE] = cell_unsigned(CELL_ID, row->line);
    if (row->site != NONE)
        cells[ADDRESS] = cell_unsigned(CELL_ADDRESS, view->profile->sites.at[row->site].address);
}

static void fill_thread(const struct thread *thread, struct cell *cells)
{
    cells[ID] = cell_unsigned(CELL_ID, thread->id);
    for (size_t i = 0; i < MIN(thread->figures.count, MOST_COLUMNS - FIRST_THREAD_FIGURE); i++)
        cells[FIRST_THREAD_FIGURE + i] =
            cell_unsigned(thread->figures.at[i].is_address ? CELL_ADDRESS : CELL_COUNT, thread->figures.at[i].value);
}

// An average can be far below one stored unit, so it gains decimals until it has three digits.
struct cell view_average_cell(const struct view *view, uint32_t index, enum sort_key key)
{
    const struct row *row = &view->rows.at[index];
    const int64_t largest = INT64_MAX / 100;
    int64_t sum = key == SORT_SELF_AVERAGE ? row->self : row->total, divisor = view->metric->divisor;
    for (; sum > 0 && sum / row->calls < 100 && sum < largest && divisor < largest; divisor *= 10)
        sum *= 10;
    return cell_amount(sum / row->calls + (sum % row->calls > (row->calls - 1) / 2), divisor);
}

static void fill_durations(const struct view *view, uint32_t index, struct cell *cells)
{
    static const unsigned exact[SORT_NAME] = {[SORT_SELF_MIN] = SELF_MIN,
                                              [SORT_SELF_MAX] = SELF_MAX,
                                              [SORT_TOTAL_MIN] = TOTAL_MIN,
                                              [SORT_TOTAL_MAX] = TOTAL_MAX};
    for (enum sort_key key = SORT_SELF_AVERAGE; key < SORT_NAME; key++) {
        int64_t figure = view_figure(view, index, key);
        struct cell cell = figure == ABSENT || exact[key] ? cell_amount(figure, view->metric->divisor)
                                                          : view_average_cell(view, index, key);
        cells[FIRST_DURATION + key - SORT_SELF_AVERAGE] =
            metric_cell(&(struct metric){.seconds = view->metric->seconds, .divisor = cell.divisor}, cell.value);
        if (exact[key])
            cells[exact[key]] = cell_amount(figure, view->metric->divisor);
    }
}

// Sorted rows lie all over memory. Each step asks for what the next one will read.
PREFETCHER prefetch_rows(const struct view_rows *rows, size_t place)
{
    const struct view *view = rows->view;
    if (place + 2 * PREFETCH_STEP >= view->rows.count)
        return;
    prefetch_record(&view->rows.at[rows->order[place + 2 * PREFETCH_STEP]]);
    const struct row *row = &view->rows.at[rows->order[place + PREFETCH_STEP]];
    __builtin_prefetch(row->name.at);
    if (row->function != NONE)
        prefetch_record(row_function(view, row));
}

static void fill_row(const void *context, size_t index, struct cell *cells)
{
    const struct view_rows *rows = context;
    const struct view *view = rows->view;
    const struct row *row = &view->rows.at[index];
    cells[NAME] = cell_text(row->name);
    fill_function(view, row, cells);
    if (row->thread != NONE)
        fill_thread(&view->profile->threads.at[row->thread], cells);
    for (size_t i = 0; view->selection.by == BY_MODULE && i < view->profile->images.count; i++)
        if (view->profile->images.at[i].detail.size &&
            str_equal(path_base_name(view->profile->images.at[i].path), row->name))
            cells[DETAIL] = cell_text(view->profile->images.at[i].detail);
    cells[FUNCTION_COUNT] = cell_amount(value_at(&view->function_counts, index), 1);
    cells[SELF_SHARE] = cell_ratio(CELL_SHARE, row->self, view->total);
    cells[BAR] = cell_ratio(CELL_BAR, row->self, view->total);
    cells[BAR].style = STYLE_RED;
    cells[SELF_SHOWN] = view_cost_cell(view, row->self);
    cells[SELF] = view->self_is_whole ? cell_amount(row->self / view->metric->divisor, 1)
                                      : cell_amount(row->self, view->metric->divisor);
    cells[TOTAL_SHARE] = cell_ratio(CELL_SHARE, row->total, view->total);
    cells[TOTAL_SHOWN] = view_cost_cell(view, row->total);
    cells[TOTAL] = cell_amount(row->total, view->metric->divisor);
    cells[CALLS] = cell_amount(row->calls, 1);
    if (view->shows & SHOWS_CALLS_FROM)
        cells[CALLS_FROM] = cell_amount(view->calls_from.at[index], 1);
    if (view->shows & SHOWS_DURATIONS || rows->every_figure)
        fill_durations(view, index, cells);
    if (row->cycle)
        cells[CYCLE] = cell_unsigned(CELL_ID, row->cycle);
}

static void fill_place(const void *context, size_t place, struct cell *cells)
{
    const struct view_rows *rows = context;
    prefetch_rows(rows, place);
    fill_row(rows, rows->order[place], cells);
}

static bool has_several_modules(const struct view *view)
{
    struct str first = {};
    vec_each (function, &view->names->functions) {
        if (first.size && function->module.size && function->module.at != first.at &&
            !str_equal(function->module, first))
            return true;
        first = first.size ? first : function->module;
    }
    return false;
}

static void add_naming_columns(const struct view *view, struct column *columns)
{
    enum grain by = view->selection.by;
    columns[NAME] = (struct column){"name", grain_title(by), COLUMN_NAME};
    if (by <= BY_ADDRESS) {
        columns[SYMBOL].key = "symbol";
        columns[ALIASES].key = "aliases";
        columns[MODULE_KEY].key = "module";
        if (has_several_modules(view))
            columns[MODULE_SHOWN] = (struct column){nullptr, "Module", COLUMN_LEFT};
    }
    columns[FILE_KEY].key = by <= BY_FILE ? "file" : nullptr;
    columns[LINE].key = by == BY_LINE || by == BY_ADDRESS ? "line" : nullptr;
    columns[ADDRESS].key = by == BY_ADDRESS ? "address" : nullptr;
    columns[ID].key = by == BY_THREAD ? "id" : nullptr;
    if (by == BY_MODULE) {
        columns[FUNCTION_COUNT] = (struct column){"functions", "Functions"};
        columns[DETAIL] = (struct column){"detail", "Segments", COLUMN_LEFT | COLUMN_SPARSE};
    }
    if (view->doubtful && by <= BY_ADDRESS) {
        columns[OBJECT] = (struct column){"object", nullptr, COLUMN_SPARSE};
        columns[UNCERTAIN] = (struct column){"uncertain", nullptr, COLUMN_SPARSE};
        columns[DOUBT_MARK] = (struct column){nullptr, "", COLUMN_SPARSE};
    }
    const struct thread *thread = by == BY_THREAD ? view->profile->threads.at : nullptr;
    for (size_t i = 0; thread && i < MIN(thread->figures.count, MOST_COLUMNS - FIRST_THREAD_FIGURE); i++)
        columns[FIRST_THREAD_FIGURE + i] = (struct column){thread->figures.at[i].key, thread->figures.at[i].title};
}

static void add_figure_columns(const struct view_rows *rows, struct column *columns)
{
    static const char *const duration_titles[] = {"Self avg",  "Self min",  "Self max",
                                                  "Total avg", "Total min", "Total max"};
    const struct view *view = rows->view;
    bool counts_too = view->metric->seconds > 0 && !metric_is_time(view->metric);
    if (view->shows & SHOWS_SELF) {
        columns[SELF_SHARE].title = "Self %";
        columns[BAR] = (struct column){nullptr, "", COLUMN_TERMINAL};
        columns[SELF_SHOWN].title = "Self";
        columns[SELF] = (struct column){"self", !counts_too                             ? nullptr
                                                : str_is(view->metric->unit, "samples") ? "Samples"
                                                                                        : view->metric->unit.at};
    }
    if (view->shows & SHOWS_TOTAL) {
        columns[TOTAL].key = "total";
        columns[TOTAL_SHARE].title = view->selection.by < BY_THREAD ? "Total %" : nullptr;
        columns[TOTAL_SHOWN].title = view->selection.by < BY_THREAD ? "Total" : nullptr;
    }
    if (view->shows & SHOWS_CALLS)
        columns[CALLS] = (struct column){"calls", "Calls"};
    if (view->shows & SHOWS_CALLS_FROM)
        columns[CALLS_FROM] = (struct column){"calls_from", rows->every_figure ? "Calls made" : nullptr};
    for (enum sort_key key = SORT_SELF_AVERAGE; key < SORT_NAME; key++) {
        bool is_shown = rows->every_figure ||
                        (view->shows & SHOWS_DURATIONS && (key == SORT_TOTAL_AVERAGE || key == SORT_TOTAL_MAX));
        if (is_shown && !(sort_key_needs(key) & ~view->shows))
            columns[FIRST_DURATION + key - SORT_SELF_AVERAGE].title = duration_titles[key - SORT_SELF_AVERAGE];
    }
    if (view->shows & SHOWS_DURATIONS) {
        columns[SELF_MIN].key = "self_min";
        columns[SELF_MAX].key = "self_max";
        columns[TOTAL_MIN].key = "total_min";
        columns[TOTAL_MAX].key = "total_max";
    }
    if (view->profile->knows & KNOWS_ARCS)
        columns[CYCLE] = (struct column){"cycle", "Cycle", COLUMN_SPARSE};
}

struct table view_table(const struct view_rows *rows)
{
    struct table table = {
        .row_count = rows->view->rows.count, .fill = fill_place, .fill_unsorted = fill_row, .context = rows};
    add_naming_columns(rows->view, table.columns);
    add_figure_columns(rows, table.columns);
    return table;
}
