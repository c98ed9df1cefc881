// The callgrind format (valgrind.org/docs/manual/cl-format.html), for KCachegrind and callgrind_annotate.
#include "base/scan.h"
#include "writers/export/export.h"
#include "writers/picture.h"

// One metric's costs, in the order of the view's rows and edges.
struct event {
    struct whole_unit unit;
    int64_t *self, *along_edge;
    int64_t *from_outside; // by row: the part of its total that no edge brings
};

enum name_kind { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KINDS };

// What the file says of a row, in one small record, since edges lead to rows out of order.
struct position {
    uint32_t names[NAME_KINDS]; // indexes into the names of each kind
    uint32_t line;
};

struct callgrind {
    const struct view *view;
    VEC(struct event) events;
    struct interner names[NAME_KINDS];
    VEC(bool) is_written[NAME_KINDS]; // beside the names
    VEC(struct position) positions;   // by row
    struct arena arena;
};

static void take_own_costs(const struct view *view, struct event *event)
{
    for (size_t i = 0; i < view->rows.count; i++) {
        event->self[i] = view->rows.at[i].self;
        event->from_outside[i] = view->rows.at[i].total;
    }
    for (size_t i = 0; i < view->edges.count; i++)
        event->along_edge[i] = view->edges.at[i].total;
}

// `other` is the view of another metric. Its rows are matched by name.
static void take_other_costs(const struct view *view, const struct view *other, struct event *event)
{
    SCOPED(interner_free) struct interner names = {};
    SCOPED(numbering_free) struct numbering pairs = {};
    vec_each (row, &view->rows)
        interner_add(&names, row->name);
    vec_each (edge, &view->edges)
        numbering_add(&pairs, pair_key(edge->caller, edge->callee));
    AUTO_FREE uint32_t *rows = NEW(uint32_t, other->rows.count);
    for (size_t i = 0; i < other->rows.count; i++) {
        if ((rows[i] = interner_find(&names, other->rows.at[i].name)) != NONE) {
            event->self[rows[i]] = other->rows.at[i].self;
            event->from_outside[rows[i]] = other->rows.at[i].total;
        }
    }
    vec_each (edge, &other->edges) {
        uint32_t index = numbering_find(&pairs, pair_key(rows[edge->caller], rows[edge->callee]));
        if (index != NONE)
            event->along_edge[index] = edge->total;
    }
}

static void add_event(struct callgrind *file, const struct export_job *job, const struct view *costs)
{
    const struct view *view = file->view;
    struct event event = {.self = ARENA_NEW(&file->arena, int64_t, view->rows.count),
                          .along_edge = ARENA_NEW(&file->arena, int64_t, view->edges.count),
                          .from_outside = ARENA_NEW(&file->arena, int64_t, view->rows.count)};
    if (costs == view)
        take_own_costs(view, &event);
    else
        take_other_costs(view, costs, &event);
    int64_t step = costs->metric->divisor;
    for (size_t i = 0; i < view->rows.count; i++) {
        step_admit(&step, event.self[i]);
        event.from_outside[i] = MAX(event.from_outside[i], 0);
    }
    for (size_t i = 0; i < view->edges.count; i++) {
        event.along_edge[i] = MAX(event.along_edge[i], 0);
        step_admit(&step, event.along_edge[i]);
        int64_t *rest = &event.from_outside[view->edges.at[i].callee];
        if (view->edges.at[i].caller != view->edges.at[i].callee)
            *rest = costs->estimated ? 0 : MAX(*rest - event.along_edge[i], 0);
    }
    event.unit = whole_unit_for(job, costs->metric, step, &file->arena);
    vec_push(&file->events, event);
}

// The view's own metric comes first, as viewers show that one.
static struct error *add_events(struct callgrind *file, const struct export_job *job)
{
    const struct view *view = file->view;
    add_event(file, job, view);
    vec_each (metric, &view->profile->metrics) {
        if (metric == view->metric)
            continue;
        struct selection selection = view->selection;
        selection.metric = metric->name.at;
        SCOPED(view_deinit) struct view other = {};
        TRY(view_build(view->profile, view->names, &selection, job->messages, &other));
        add_event(file, job, &other);
    }
    return nullptr;
}

static struct position position_of(struct callgrind *file, const struct row *row)
{
    const struct function *function = row_function(file->view, row);
    const struct str texts[NAME_KINDS] = {function ? function->module : STR(""), function ? function->file : STR(""),
                                          function ? function->name : row->name};
    struct position position = {.line = row->line};
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        position.names[kind] = interner_add(&file->names[kind], texts[kind]);
    return position;
}

// The first use of a name gives it a number, and later ones give only that.
static void write_name(struct callgrind *file, struct str key, enum name_kind kind, uint32_t index, struct out *out)
{
    bool *is_written = vec_slot(&file->is_written[kind], index);
    out_str(out, key);
    out_unsigned(out, index + 1);
    out_byte(out, ')');
    if (!*is_written) {
        struct str name = file->names[kind].keys.at[index];
        out_byte(out, ' ');
        out_safe(out, name.size ? name : STR("???"));
    }
    out_byte(out, '\n');
    *is_written = true;
}

static void write_caller(struct callgrind *file, const struct position *position, struct out *out)
{
    const struct str keys[NAME_KINDS] = {STR("\nob=("), STR("fl=("), STR("fn=(")};
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        write_name(file, keys[kind], kind, position->names[kind], out);
}

enum cost_kind { COST_SELF, COST_ALONG_EDGE, COST_FROM_OUTSIDE };

static void write_costs(const struct callgrind *file, uint32_t line, enum cost_kind kind, size_t index, struct out *out)
{
    out_unsigned(out, line);
    vec_each (event, &file->events) {
        const int64_t *const costs[] = {event->self, event->along_edge, event->from_outside};
        out_byte(out, ' ');
        out_signed(out, whole_value(&event->unit, costs[kind][index]));
    }
    out_byte(out, '\n');
}

// The cost after `calls=0` would be read as the caller's own, so an unknown count is written as 1.
static void write_call(struct callgrind *file, uint32_t callee, int64_t calls, struct out *out)
{
    const struct str keys[NAME_KINDS] = {STR("cob=("), STR("cfi=("), STR("cfn=(")};
    const struct position *position = &file->positions.at[callee];
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        write_name(file, keys[kind], kind, position->names[kind], out);
    out_cstr(out, "calls=");
    out_signed(out, MAX(calls, 1));
    out_byte(out, ' ');
    out_unsigned(out, position->line);
    out_byte(out, '\n');
}

static void write_rows(struct callgrind *file, struct out *out)
{
    const struct view *view = file->view;
    vec_each (row, &view->rows)
        vec_push(&file->positions, position_of(file, row));
    size_t edge = 0;
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct row *row = &view->rows.at[i];
        write_caller(file, &file->positions.at[i], out);
        uint32_t lines_file =
            row->function == NONE ? NONE : interner_add(&file->names[NAME_OF_FILE], row_file(view, row));
        if (lines_file != NONE && lines_file != file->positions.at[i].names[NAME_OF_FILE])
            write_name(file, STR("fi=("), NAME_OF_FILE, lines_file, out);
        write_costs(file, row->line, COST_SELF, i, out);
        for (; edge < view->edges.count && view->edges.at[edge].caller == i; edge++) {
            __builtin_prefetch(
                &file->positions.at[view->edges.at[MIN(edge + PREFETCH_STEP, view->edges.count - 1)].callee]);
            write_call(file, view->edges.at[edge].callee, view->edges.at[edge].calls, out);
            write_costs(file, row->line, COST_ALONG_EDGE, edge, out);
        }
    }
}

// Viewers take a called function's total and calls from its callers. Where one also starts stacks, or its calls are
// counted, a caller named "(root)" brings the rest.
static void write_root(struct callgrind *file, struct out *out)
{
    const struct view *view = file->view;
    AUTO_FREE bool *is_called = NEW(bool, view->rows.count);
    AUTO_FREE int64_t *calls = NEW(int64_t, view->rows.count);
    vec_each (edge, &view->edges) {
        is_called[edge->callee] = true;
        calls[edge->callee] += MAX(edge->calls, 0);
    }
    bool has_begun = false;
    for (size_t i = 0; i < view->rows.count; i++) {
        int64_t other_calls = view->shows & SHOWS_EDGE_CALLS ? MAX(view->rows.at[i].calls, 0) - calls[i] : 0;
        bool has_other_cost = false;
        vec_each (event, &file->events)
            has_other_cost |= is_called[i] && event->from_outside[i] > 0;
        if (other_calls <= 0 && !has_other_cost)
            continue;
        if (!has_begun) {
            struct position root = position_of(file, &(struct row){STR("(root)"), .function = NONE});
            write_caller(file, &root, out);
            has_begun = true;
        }
        write_call(file, i, other_calls, out);
        write_costs(file, 0, COST_FROM_OUTSIDE, i, out);
    }
}

static void write_head(const struct callgrind *file, struct out *out)
{
    const struct view *view = file->view;
    out_cstr(out, "# callgrind format\nversion: 1\ncreator: hotsym " HOTSYM_VERSION "\ncmd: ");
    out_safe(out, view_title(view));
    if (view->edges.count && !(view->shows & SHOWS_EDGE_CALLS))
        out_cstr(out, "\ndesc: Calls: not counted");
    if (view->estimated & SHOWS_TOTAL)
        out_cstr(out, "\ndesc: Inclusive costs: estimated from call counts");
    out_cstr(out, "\npositions: line\nevents:");
    vec_each (event, &file->events) {
        struct str name = event->unit.nanoseconds ? event->unit.unit : event->unit.name;
        out_byte(out, ' ');
        for (size_t i = 0; i < name.size; i++)
            out_byte(out, is_identifier(name.at[i]) ? name.at[i] : '_');
    }
    out_cstr(out, "\nsummary:");
    vec_each (event, &file->events) {
        int64_t total = 0;
        for (size_t i = 0; i < view->rows.count; i++)
            total += whole_value(&event->unit, event->self[i]);
        out_printf(out, " %" PRId64, total);
    }
    out_byte(out, '\n');
}

static void callgrind_deinit(struct callgrind *file)
{
    vec_free(&file->events);
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++) {
        interner_free(&file->names[kind]);
        vec_free(&file->is_written[kind]);
    }
    vec_free(&file->positions);
    arena_free(&file->arena);
}

static struct error *write_callgrind(const struct export_job *job, struct out *out)
{
    SCOPED(callgrind_deinit) struct callgrind file = {job->view};
    TRY(add_events(&file, job));
    write_head(&file, out);
    write_rows(&file, out);
    write_root(&file, out);
    return nullptr;
}

const struct export_format callgrind_export = {
    .name = "callgrind",
    .what = "a callgrind profile",
    .suffixes = {".callgrind", ".cachegrind"},
    .prefix = "callgrind.",
    .needs = SHOWS_SELF,
    .selection = {.wants_edges = true, .wants_files = true, .all_metrics = true},
    .write = write_callgrind,
};
