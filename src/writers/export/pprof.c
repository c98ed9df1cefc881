// pprof's profile.proto, compressed. Each row is a location, and each thread a label.
#include "base/protobuf.h"
#include "profile/pprof_fields.h"
#include "writers/encode.h"
#include "writers/export/export.h"

enum { MOST_VARINT_BYTES = 5 }; // of 32 bits

struct pprof {
    const struct view *view;
    struct out message;
    struct interner strings, modules;
    struct numbering functions;
    VEC(struct sample_type {
        struct whole_unit unit;
        int64_t *values; // by branch
    }) types;
    struct arena arena;
};

static void put_text(struct pprof *pprof, struct out *out, unsigned field, struct str text)
{
    proto_number(out, field, interner_add(&pprof->strings, text));
}

static void add_type(struct pprof *pprof, struct whole_unit unit, int64_t *values)
{
    vec_push(&pprof->types, (struct sample_type){unit, values});
    size_t type = proto_begin(&pprof->message, PPROF_SAMPLE_TYPE);
    put_text(pprof, &pprof->message, TYPE_NAME, unit.name);
    put_text(pprof, &pprof->message, TYPE_UNIT, str_equal(unit.unit, STR("samples")) ? STR("count") : unit.unit);
    proto_end(&pprof->message, type);
}

static void add_metric(struct pprof *pprof, const struct export_job *job, const struct metric *metric)
{
    const struct view *view = pprof->view;
    size_t count = view->tree.branches.count;
    int64_t *values = metric == view->metric ? NEW(int64_t, count) : view_branch_values(view, metric);
    int64_t step = metric->divisor;
    for (size_t i = 0; i < count; i++) {
        values[i] = metric == view->metric ? view->tree.branches.at[i].self : values[i];
        step_admit(&step, values[i]);
    }
    add_type(pprof, whole_unit_for(job, metric, step, &pprof->arena), values);
    if (metric == view->metric)
        put_text(pprof, &pprof->message, PPROF_DEFAULT_TYPE, vec_last(&pprof->types)->unit.name);
}

static void add_types(struct pprof *pprof, const struct export_job *job)
{
    const struct view *view = pprof->view;
    bool has_calls = false;
    vec_each (metric, &view->profile->metrics) {
        if (metric == view->metric || view->branch_of_node) {
            add_metric(pprof, job, metric);
            has_calls |= str_is(metric->name, "calls");
        }
    }
    if (has_calls || !(view->shows & SHOWS_TREE_CALLS) || view->estimated & SHOWS_TREE)
        return;
    int64_t *calls = NEW(int64_t, view->tree.branches.count);
    for (size_t i = 1; i < view->tree.branches.count; i++)
        calls[i] = view->tree.branches.at[i].calls;
    add_type(pprof, (struct whole_unit){STR("calls"), STR("count"), 1}, calls);
}

static void put_label(struct pprof *pprof, struct out *labels, const char *key, unsigned field, uint64_t value)
{
    if (!value)
        return;
    size_t label = proto_begin(labels, SAMPLE_LABEL);
    put_text(pprof, labels, LABEL_KEY, str_of(key));
    proto_number(labels, field, value);
    proto_end(labels, label);
}

static void put_thread(struct pprof *pprof, struct out *labels, const struct thread *thread)
{
    put_label(pprof, labels, "thread", LABEL_TEXT, interner_add(&pprof->strings, thread->name));
    put_label(pprof, labels, "tid", LABEL_NUMBER, thread->id);
    put_label(pprof, labels, "pid", LABEL_NUMBER, thread->process_id);
}

static void put_sample(struct pprof *pprof, uint32_t branch, struct str locations, struct str labels)
{
    bool has_cost = false;
    vec_each (type, &pprof->types)
        has_cost |= type->values[branch] && type->values[branch] != ABSENT;
    if (!has_cost)
        return;
    struct out *out = &pprof->message;
    size_t sample = proto_begin(out, PPROF_SAMPLE);
    proto_bytes(out, SAMPLE_LOCATION, locations);
    size_t values = proto_begin(out, SAMPLE_VALUE);
    vec_each (type, &pprof->types)
        proto_varint(out, whole_value(&type->unit, type->values[branch]));
    proto_end(out, values);
    out_str(out, labels);
    proto_end(out, sample);
}

static void put_samples(struct pprof *pprof)
{
    const struct view *view = pprof->view;
    SCOPED(out_free) struct out labels = {}, id = {};
    // The leaf comes first, so the stack grows down from the end.
    size_t size = view->tree.branches.count * MOST_VARINT_BYTES;
    AUTO_FREE char *room = memory_resize(nullptr, size, 1);
    char *end = room + size, *start = end;
    for (struct walk walk = {}; tree_walk(&view->tree, &walk);) {
        uint32_t row = view->tree.branches.at[walk.branch].row;
        id.size = 0;
        if (!is_thread_row(view, row))
            proto_varint(&id, row + 1);
        else if (walk.is_leaving)
            labels.size = 0;
        else
            put_thread(pprof, &labels, &view->profile->threads.at[view->rows.at[row].thread]);
        if (walk.is_leaving) {
            start += id.size;
            continue;
        }
        if (id.size)
            memcpy(start -= id.size, id.buffer, id.size);
        put_sample(pprof, walk.branch, str_between(start, end), out_text(&labels));
    }
}

// Names are given, so the mapping says that pprof need not look for the file.
static uint32_t mapping_id(struct pprof *pprof, const struct function *function)
{
    size_t count = pprof->modules.keys.count;
    uint32_t id = interner_add(&pprof->modules, function ? function->module : STR("")) + 1;
    if (id > count) {
        size_t mapping = proto_begin(&pprof->message, PPROF_MAPPING);
        proto_number(&pprof->message, MAPPING_ID, id);
        put_text(pprof, &pprof->message, MAPPING_FILE, pprof->modules.keys.at[id - 1]);
        proto_number(&pprof->message, MAPPING_HAS_FUNCTIONS, 1);
        proto_end(&pprof->message, mapping);
    }
    return id;
}

// pprof keeps a line's file in its function, so there is one for each function and file.
static uint32_t function_id(struct pprof *pprof, const struct row *row)
{
    const struct function *function = row_function(pprof->view, row);
    uint32_t file = interner_add(&pprof->strings, row_file(pprof->view, row));
    uint32_t name = interner_add(&pprof->strings, function ? function->name : row->name);
    size_t count = pprof->functions.keys.count;
    uint32_t id = numbering_add(&pprof->functions, pair_key(name, file)) + 1;
    if (id > count) {
        size_t begun = proto_begin(&pprof->message, PPROF_FUNCTION);
        proto_number(&pprof->message, FUNCTION_ID, id);
        proto_number(&pprof->message, FUNCTION_NAME, name);
        // Where the two are equal, pprof shortens the name, and would join functions that differ.
        if (function && !str_equal(function->symbol, function->name))
            put_text(pprof, &pprof->message, FUNCTION_SYSTEM_NAME, function->symbol);
        proto_number(&pprof->message, FUNCTION_FILE, file);
        proto_end(&pprof->message, begun);
    }
    return id;
}

static void put_location(struct pprof *pprof, uint32_t index)
{
    const struct row *row = &pprof->view->rows.at[index];
    struct out *out = &pprof->message;
    uint32_t mapping = mapping_id(pprof, row_function(pprof->view, row)), function = function_id(pprof, row);
    size_t location = proto_begin(out, PPROF_LOCATION);
    proto_number(out, LOCATION_ID, index + 1);
    proto_number(out, LOCATION_MAPPING, mapping);
    proto_number(out, LOCATION_ADDRESS, row->site == NONE ? 0 : pprof->view->profile->sites.at[row->site].address);
    size_t line = proto_begin(out, LOCATION_LINE);
    proto_number(out, LINE_FUNCTION, function);
    proto_number(out, LINE_NUMBER, row->line);
    proto_end(out, line);
    proto_end(out, location);
}

static void put_comments(struct pprof *pprof)
{
    vec_each (fact, &pprof->view->profile->facts)
        put_text(pprof, &pprof->message, PPROF_COMMENT,
                 arena_printf(&pprof->arena, "%s: %.*s", fact->label, STR_ARG(fact->value)));
    if (pprof->view->estimated & SHOWS_TREE)
        put_text(pprof, &pprof->message, PPROF_COMMENT, STR("The stacks are estimated from callers and callees."));
}

static void pprof_deinit(struct pprof *pprof)
{
    vec_each (type, &pprof->types)
        free(type->values);
    vec_free(&pprof->types);
    out_free(&pprof->message);
    interner_free(&pprof->strings);
    interner_free(&pprof->modules);
    numbering_free(&pprof->functions);
    arena_free(&pprof->arena);
}

static struct error *write_pprof(const struct export_job *job, struct out *out)
{
    const struct view *view = job->view;
    SCOPED(pprof_deinit) struct pprof pprof = {view};
    export_note_estimate(job);
    interner_add(&pprof.strings, STR(""));
    add_types(&pprof, job);
    put_samples(&pprof);
    // pprof takes the first mapping for the program, and the costliest function is the best sign of that.
    AUTO_FREE uint32_t *order = view_order(view, SORT_SELF);
    for (size_t i = 0; i < view->rows.count; i++)
        if (!is_thread_row(view, order[i]))
            put_location(&pprof, order[i]);
    put_comments(&pprof);
    vec_each (text, &pprof.strings.keys)
        proto_bytes(&pprof.message, PPROF_STRING, *text);
    out_gzip(out, out_text(&pprof.message));
    return nullptr;
}

const struct export_format pprof_export = {
    .name = "pprof",
    .what = "a pprof profile",
    .suffixes = {".pb.gz", ".pprof", ".pprof.gz"},
    .needs = SHOWS_SELF,
    .takes_negative_costs = true,
    .is_binary = true,
    .selection =
        {.wants_tree = true, .only_tree = true, .wants_files = true, .split_threads = true, .all_metrics = true},
    .write = write_pprof,
};
