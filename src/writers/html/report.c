#include "writers/html/report.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "writers/html/report_tables.h"
#include "writers/picture.h"
#include "writers/view_sheet.h"

enum { FINEST_INVERTED = 20000 }; // callers with less than this part of the total are not followed further

// What is worked out once, however often the page is filled.
struct content {
    const struct view *view;
    const struct listings *listings;
    struct tree *tree; // the view's, whose children get sorted
    uint32_t *order, *places;
    struct tree inverted;
    VEC(struct keyed) edges; // largest first
    struct view threads, modules, types;
    struct view split; // with each thread at the top of its stacks, if there are several
    uint32_t *split_places;
};

void report_select(struct selection *selection)
{
    selection->wants_tree = selection->wants_edges = selection->wants_files = true;
}

static void add_stats(struct page *page, const struct view *view)
{
    const struct metric *metric = view->metric;
    struct cell count = view->total % metric->divisor ? cell_amount(view->total, metric->divisor)
                                                      : cell_amount(view->total / metric->divisor, 1);
    if (view->shows & SHOWS_SELF) {
        AUTO_FREE char *label = memory_printf("%.*s", STR_ARG(metric->seconds > 0 ? STR("time") : metric->name));
        page_pair(page, PAGE_STATS, label, "%s",
                  cell_words(metric->seconds > 0 ? view_cost_cell(view, view->total) : count).text);
        if (metric->seconds > 0 && !metric_is_time(metric))
            page_pair(page, PAGE_STATS, metric->unit.at, "%s", cell_words(count).text);
    }
    if (metric->sample_count && view->total == view->whole && !str_is(metric->unit, "samples"))
        page_pair(page, PAGE_STATS, "samples", "%s", cell_words(cell_amount(metric->sample_count, 1)).text);
    int64_t calls = 0;
    vec_each (row, &view->rows)
        calls += MAX(row->calls, 0);
    if (view->shows & SHOWS_CALLS)
        page_pair(page, PAGE_STATS, "calls", "%s", cell_words(cell_amount(calls, 1)).text);
    if (view->total)
        page_pair(page, PAGE_STATS, "unnamed", "%s",
                  view->unnamed ? cell_words(cell_ratio(CELL_SHARE, view->unnamed, view->total)).text : "none");
}

static void add_facts(struct page *page, const struct view *view)
{
    const struct profile *profile = view->profile;
    const struct selection *selection = &view->selection;
    vec_each (fact, &profile->facts)
        page_pair(page, PAGE_FACTS, fact->label, "%.*s", STR_ARG(fact->value));
    SCOPED(out_free) struct out files = {};
    vec_each (file, &profile->files)
        out_printf(&files, "%s%.*s", files.size ? ", " : "", STR_ARG(path_base_name(*file)));
    page_pair(page, PAGE_FACTS, "Profile", "%.*s (%s)", STR_ARG(out_text(&files)), profile->format);
    static const char *const bases[] = {"sampled", "timed", "counted exactly"};
    page_pair(page, PAGE_FACTS, "Metric", "%.*s, %s", STR_ARG(view->metric->name), bases[view->metric->basis]);
    const char *const filters[][2] = {{"--focus", selection->focus},
                                      {"--ignore", selection->ignore},
                                      {"--hide", selection->hide},
                                      {"--show", selection->show},
                                      {"--thread", selection->thread}};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i][1])
            page_pair(page, PAGE_FACTS, filters[i][0], "%s", filters[i][1]);
}

static void add_records(struct page *page, const struct view *view)
{
    static const struct {
        const char *what;
        unsigned knows, estimate;
    } records[] = {
        {"Cost of each function", KNOWS_COST},
        {"Cost with callees", KNOWS_STACKS | KNOWS_ARC_COSTS | KNOWS_STORED_TOTALS, SHOWS_TOTAL},
        {"Callers and callees", KNOWS_STACKS | KNOWS_ARCS},
        {"Whole stacks", KNOWS_STACKS, SHOWS_TREE},
        {"Counts of calls", KNOWS_CALLS},
        {"Shortest and longest call", KNOWS_DURATIONS},
        {"Threads", KNOWS_THREADS},
    };
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        const char *otherwise = view->estimated & records[i].estimate ? "estimated" : "no";
        page_pair(page, PAGE_RECORDS, records[i].what, "%s",
                  profile_records(view->profile) & records[i].knows ? "yes" : otherwise);
    }
    const char *const estimates[] = {view->estimated & SHOWS_SELF ? "self" : nullptr,
                                     view->estimated & SHOWS_TOTAL ? "total" : nullptr,
                                     view->estimated & SHOWS_TREE ? "graph" : nullptr};
    for (size_t i = 0; i < COUNT_OF(estimates); i++)
        if (estimates[i])
            page_text(page, PAGE_ESTIMATED, "%s", estimates[i]);
}

static void add_notes(struct page *page, const struct view *view)
{
    SCOPED(sheet_deinit) struct sheet sheet = {};
    view_describe(view, &sheet);
    page_notes(page, &sheet);
}

static void add_graphs(struct page *page, const struct content *content, size_t row_count)
{
    const struct view *view = content->view;
    struct page_graph down = {"top-down",
                              "Top down",
                              "Callers above the functions that they call",
                              &view->tree,
                              content->places,
                              row_count,
                              view->shows & SHOWS_TREE_CALLS && !(view->estimated & SHOWS_TREE)};
    struct page_graph up = {
        "inverted",         "Inverted",      "The functions that cost most themselves, above their callers",
        &content->inverted, content->places, row_count};
    if (page_graph(page, &down))
        page_text(page, PAGE_NOTES, "The smallest stacks are not drawn. Their cost stays in every total.");
    page_graph(page, &up);
    if (content->split_places)
        page_graph(page, &(struct page_graph){"threads", "By thread", "Each thread above its own stacks",
                                              &content->split.tree, content->split_places, row_count, down.has_calls});
}

struct listed_edges {
    const struct view *view;
    const struct edge *list; // between places in the table of rows
};

static void fill_edge(const void *context, size_t place, struct cell *cells)
{
    const struct listed_edges *edges = context;
    const struct view *view = edges->view;
    const struct edge *edge = &edges->list[place];
    cells[0] = cell_unsigned(CELL_ID, edge->caller);
    cells[1] = cell_unsigned(CELL_ID, edge->callee);
    cells[2] = cell_amount(view->shows & SHOWS_TOTAL ? edge->total : ABSENT, view->metric->divisor);
    cells[3] = cell_amount(view->shows & SHOWS_EDGE_CALLS ? edge->calls : ABSENT, 1);
    cells[4] = edge->is_uncertain ? cell_unsigned(CELL_ID, 1) : (struct cell){};
}

static void add_edges(struct page *page, const struct content *content, size_t row_count)
{
    const struct view *view = content->view;
    SCOPED_VEC(struct edge) list = {};
    for (size_t i = 0; i < content->edges.count && list.count < 2 * page->most_items; i++) {
        struct edge edge = view->edges.at[content->edges.at[i].index];
        edge.caller = content->places[edge.caller];
        edge.callee = content->places[edge.callee];
        if (MAX(edge.caller, edge.callee) < row_count)
            vec_push(&list, edge);
    }
    struct table table = {{{"caller"}, {"callee"}, {"total"}, {"calls"}, {"uncertain"}},
                          list.count,
                          fill_edge,
                          .context = &(struct listed_edges){view, list.at}};
    page_table(page, PAGE_EDGES, list.count < view->edges.count ? "largest" : "all", STR(""), &table);
}

static void fill_report(const void *context, struct page *page)
{
    const struct content *content = context;
    const struct view *view = content->view;
    add_stats(page, view);
    add_facts(page, view);
    add_records(page, view);
    add_notes(page, view);
    size_t row_count = page_row_count(page, view->rows.count);
    report_add_rows(page, view, content->order, row_count, content->listings);
    if (content->threads.rows.count)
        report_add_groups(page, &content->threads);
    if (content->modules.rows.count)
        report_add_groups(page, &content->modules);
    if (content->types.rows.count)
        report_add_groups(page, &content->types);
    if (view->shows & SHOWS_TREE && view_has_negative_cost(view))
        page_text(page, PAGE_NOTES,
                  "A flame graph cannot show negative costs; `hotsym diff` draws what changed between two profiles.");
    else if (view->shows & SHOWS_TREE)
        add_graphs(page, content, row_count);
    if (view->shows & SHOWS_EDGES)
        add_edges(page, content, row_count);
    if (content->listings)
        listings_add(page, content->listings);
}

// Leaves `other` without rows if the profile cannot be seen so.
static void view_again(const struct view *view, const struct selection *selection, struct view *other)
{
    SCOPED(messages_deinit) struct messages repeated = {};
    struct error *error = view_build(view->profile, view->names, selection, &repeated, other);
    if (error)
        other->rows.count = 0;
    error_free(error);
}

static void group_by(const struct view *view, enum grain by, struct view *groups)
{
    if (by == view->selection.by)
        return;
    struct selection selection = view->selection;
    selection.by = by;
    selection.wants_tree = selection.wants_edges = selection.split_threads = false;
    selection.only_rows = true;
    view_again(view, &selection, groups);
}

static void split_by_thread(struct content *content)
{
    const struct view *view = content->view;
    struct selection selection = view->selection;
    selection.split_threads = true;
    selection.wants_edges = false;
    selection.only_tree = true;
    view_again(view, &selection, &content->split);
    if (!content->split.rows.count)
        return;
    tree_sort(&content->split.tree, nullptr);
    SCOPED(interner_free) struct interner names = {};
    for (size_t place = 0; place < view->rows.count; place++)
        interner_add(&names, view->rows.at[content->order[place]].name);
    AUTO_FREE uint32_t *order = view_order(&content->threads, SORT_SELF);
    AUTO_FREE uint32_t *place_of_thread = NEW(uint32_t, view->profile->threads.count);
    for (size_t place = 0; place < content->threads.rows.count; place++)
        if (content->threads.rows.at[order[place]].thread != NONE)
            place_of_thread[content->threads.rows.at[order[place]].thread] = place;
    uint32_t *place = content->split_places = NEW(uint32_t, content->split.rows.count);
    vec_each (row, &content->split.rows)
        *place++ = row->thread != NONE ? thread_place(place_of_thread[row->thread])
                                       : MIN(interner_find(&names, row->name), view->rows.count);
}

static bool has_modules(const struct names *names)
{
    vec_each (function, &names->functions)
        if (function->module.size)
            return true;
    return false;
}

static void prepare_trees(struct content *content)
{
    const struct view *view = content->view;
    if (!(view->shows & SHOWS_TREE))
        return;
    tree_sort(content->tree, nullptr);
    tree_invert(content->tree, MAX(view->total / FINEST_INVERTED, 1), &content->inverted);
    tree_sort(&content->inverted, nullptr);
}

static void prepare_threads(struct content *content)
{
    const struct view *view = content->view;
    if (view->profile->threads.count)
        group_by(view, BY_THREAD, &content->threads);
    if (content->threads.rows.count > 1 && view->branch_of_node && !view->selection.split_threads)
        split_by_thread(content);
}

static void prepare_groups(struct content *content)
{
    if (has_modules(content->view->names))
        group_by(content->view, BY_MODULE, &content->modules);
    if (content->view->profile->knows & KNOWS_TYPES)
        group_by(content->view, BY_TYPE, &content->types);
}

static void prepare_edges(struct content *content)
{
    const struct view *view = content->view;
    vec_reserve(&content->edges, view->edges.count);
    vec_each (edge, &view->edges) {
        int64_t weight = view->shows & SHOWS_TOTAL ? edge->total : edge->calls;
        vec_push(&content->edges, (struct keyed){key_falling(MAX(weight, 0)), edge - view->edges.at});
    }
    sort_keyed(content->edges.at, content->edges.count);
}

// No part reads what another writes.
static void (*const preparations[])(struct content *) = {prepare_threads, prepare_trees, prepare_groups, prepare_edges};

static void prepare_part(void *content, size_t index, unsigned)
{
    preparations[index](content);
}

static void content_init(struct content *content)
{
    const struct view *view = content->view;
    content->order = view_order(view, view->shows & SHOWS_TOTAL ? SORT_TOTAL : SORT_SELF);
    content->places = order_ranks(content->order, view->rows.count);
    parallel_for(COUNT_OF(preparations), prepare_part, content);
}

static void content_deinit(struct content *content)
{
    free(content->order);
    free(content->places);
    tree_deinit(&content->inverted);
    vec_free(&content->edges);
    view_deinit(&content->threads);
    view_deinit(&content->split);
    free(content->split_places);
    view_deinit(&content->modules);
    view_deinit(&content->types);
}

void report_write(const struct report *report, struct out *out)
{
    const struct view *view = report->view;
    const struct metric *metric = view->metric;
    SCOPED(content_deinit) struct content content = {view, report->listings, &report->view->tree};
    content_init(&content);
    page_write(&(struct page_plan){"profile", view_title(view), metric_noun(metric), metric->seconds, view->total,
                                   metric->divisor, report->messages, fill_report, &content},
               out);
}
