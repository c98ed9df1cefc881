#include "writers/html/listings.h"

enum { MOST_FUNCTIONS = 1000, CONTEXT_LINES = 5, LONGEST_LINE = 400 };

static struct error *regroup(const struct view *view, enum grain by, struct messages *messages, struct view *other)
{
    struct selection selection = view->selection;
    selection.by = by;
    selection.wants_tree = selection.wants_edges = selection.split_threads = false;
    return view_build(view->profile, view->names, &selection, messages, other);
}

static void warn_of_files(const struct listing *listing, struct messages *messages)
{
    size_t missing = 0, first_missing = 0;
    for (size_t i = 0; i < listing->files.count; i++) {
        if (listing->files.at[i].is_newer)
            messages_warn(messages, "%s has changed since the program was built, so costs may be on the wrong lines",
                          listing->files.at[i].text.input->name);
        if (!listing->files.at[i].text.input && !missing++)
            first_missing = i;
    }
    if (missing)
        messages_note(messages, "%zu source file%s not found, such as %.*s; --source-map OLD=NEW finds moved trees",
                      missing, missing == 1 ? " was" : "s were", STR_ARG(listing->paths.keys.at[first_missing]));
}

struct error *listings_read(const struct view *view, const struct source_map *map, struct messages *messages,
                            struct listings *listings)
{
    struct listing *listing = &listings->listing;
    TRY(regroup(view, BY_FUNCTION, messages, &listings->by_function));
    TRY(regroup(view, BY_LINE, messages, &listings->by_line));
    TRY(view_require(&listings->by_line, SHOWS_SELF, "the cost of each line"));
    *listing = (struct listing){&listings->by_function, &listings->by_line};
    const struct listing_options options = {map, &(struct pattern){}, MOST_FUNCTIONS, CONTEXT_LINES};
    TRY(listing_build(listing, &options, messages));
    warn_of_files(listing, messages);
    listings->of_function = NEW(uint32_t, view->names->functions.count);
    vec_each (excerpt, &listing->excerpts) {
        uint32_t *place = &listings->of_function[excerpt->function->function];
        if (!*place)
            *place = vec_push(&listings->first_excerpts, excerpt - listing->excerpts.at) + 1;
    }
    vec_push(&listings->first_excerpts, listing->excerpts.count);
    return nullptr;
}

void listings_deinit(struct listings *listings)
{
    listing_deinit(&listings->listing);
    view_deinit(&listings->by_function);
    view_deinit(&listings->by_line);
    vec_free(&listings->first_excerpts);
    free(listings->of_function);
}

// A function's excerpts in one run, each after a line that names its file.
struct function_text {
    const struct view *by_line;
    VEC(struct listed_line) lines;
    int64_t hottest;
};

static int64_t heat_of(const struct view *view, const struct row *row)
{
    return view->shows & SHOWS_TOTAL ? row->total : row->self;
}

enum { SELF, TOTAL, LINE, TEXT, HEAT };

static void fill_line(const void *context, size_t place, struct cell *cells)
{
    const struct function_text *text = context;
    const struct view *view = text->by_line;
    const struct listed_line *line = &text->lines.at[place];
    cells[TEXT] = cell_text(str_take(line->text, LONGEST_LINE));
    if (line->number)
        cells[LINE] = cell_unsigned(CELL_ID, line->number);
    if (!line->row)
        return;
    cells[SELF] = cell_amount(line->row->self ? line->row->self : ABSENT, view->metric->divisor);
    cells[TOTAL] = cell_amount(view->shows & SHOWS_TOTAL ? line->row->total : ABSENT, view->metric->divisor);
    cells[HEAT] = cell_ratio(CELL_SHARE, heat_of(view, line->row), text->hottest);
}

static void add_excerpt(struct function_text *text, const struct listing *listing, const struct excerpt *excerpt)
{
    if (excerpt->path.size)
        vec_push(&text->lines, (struct listed_line){.text = excerpt->path});
    for (size_t i = 0; i < excerpt->line_count; i++) {
        struct listed_line line = listing->lines.at[excerpt->first_line + i];
        if (line.row)
            text->hottest = MAX(text->hottest, heat_of(text->by_line, line.row));
        if (line.row && !line.number)
            line.text = STR("No line is known");
        vec_push(&text->lines, line);
    }
}

void listings_add(struct page *page, const struct listings *listings)
{
    const struct listing *listing = &listings->listing;
    const uint32_t *firsts = listings->first_excerpts.at;
    struct function_text text = {&listings->by_line};
    for (size_t i = 0; i + 1 < listings->first_excerpts.count; i++) {
        text.lines.count = text.hottest = 0;
        for (size_t k = firsts[i]; k < firsts[i + 1]; k++)
            add_excerpt(&text, listing, &listing->excerpts.at[k]);
        struct table table = {{{"self", "Self"}, {"total", "Total"}, {"line", "Line"}, {"text", "Source"}, {"heat"}},
                              text.lines.count,
                              fill_line,
                              .context = &text};
        page_table(page, PAGE_SOURCES, "source", listing->excerpts.at[firsts[i]].function->name, &table);
    }
    vec_free(&text.lines);
}
