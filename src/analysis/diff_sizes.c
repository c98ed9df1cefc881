// The difference between two binaries, in which every change is beyond noise.
#include "analysis/diff.h"
#include "analysis/join.h"

// A row's name has lost the folder that shows an object to be temporary, so their base names are noted first.
static void find_temporaries(struct arena *arena, const struct module *module, struct interner *temporaries)
{
    vec_each (unit, &module->units)
        if (!str_equal(stable_object_name(arena, unit->object), unit->object))
            interner_add(temporaries, path_base_name(unit->object));
}

static struct str stable_row_name(struct arena *arena, const struct sizes *sizes, const struct size_row *row,
                                  const struct interner *temporaries)
{
    enum size_level level = sizes->nesting.levels[row->depth];
    if (level != LEVEL_OBJECT && level != LEVEL_FILE)
        return row->name;
    bool is_temporary = interner_find(temporaries, row->name) != NONE;
    return stable_object_name(arena, is_temporary ? JOIN(arena, STR("tmp/"), row->name) : row->name);
}

static void add_size_items(struct join *join, const struct sizes *sizes, uint32_t run, struct function *functions,
                           vec_i64 *values)
{
    AUTO_FREE struct str *paths = NEW(struct str, sizes->nesting.depth > 1 ? sizes->rows.count : 0);
    SCOPED(interner_free) struct interner temporaries = {};
    find_temporaries(join->arena, sizes->source->module, &temporaries);
    for (size_t i = 0; i < sizes->rows.count; i++) {
        const struct size_row *row = &sizes->rows.at[i];
        struct str prefix = row->parent == NONE ? STR("") : paths[row->parent],
                   name = stable_row_name(join->arena, sizes, row, &temporaries);
        if (row->depth + 1 < sizes->nesting.depth) {
            paths[i] = prefix.size ? arena_printf(join->arena, "%.*s: %.*s", STR_ARG(prefix), STR_ARG(name)) : name;
            continue;
        }
        if (row->symbol)
            functions[i] =
                (struct function){.symbol = symbol_name(row->symbol), .source = sizes->source, .entry = row->symbol};
        vec_push(&join->items, (struct join_item){name, prefix, &functions[i], run});
        vec_push(values, row->size);
    }
}

static enum verdict exact_verdict(struct change change)
{
    return change.new == change.old ? VERDICT_SAME : change.new > change.old ? VERDICT_MORE : VERDICT_LESS;
}

// If only one side omits names, it may hold the symbols that it lacks in its unnamed bytes, or at the end of others.
static void doubt_names(struct diff *diff, const struct module *old, const struct module *new, bool rows_are_symbols)
{
    bool new_omits = new->better_symbols, any = false;
    if (new_omits == !!old->better_symbols)
        return;
    vec_each (row, &diff->rows) {
        bool looks_short = row->self.verdict == (new_omits ? VERDICT_LESS : VERDICT_MORE);
        bool is_sure = rows_are_symbols && (new_omits ? row->in_new : row->in_old) && (looks_short || !row->is_unnamed);
        if (row->self.verdict && !is_sure) {
            row->self.verdict = VERDICT_UNKNOWN;
            any = true;
        }
    }
    const struct module *module = new_omits ? new : old;
    if (any)
        diff->doubt = arena_printf(&diff->arena, "%s may hold symbols that it does not name; %s.", module->path,
                                   module->better_symbols)
                          .at;
}

// Without debug data the same bytes count for other files, or for none.
static void doubt_files(struct diff *diff, const struct module *bare)
{
    vec_each (row, &diff->rows)
        if (row->self.verdict)
            row->self.verdict = VERDICT_UNKNOWN;
    diff->doubt =
        arena_printf(&diff->arena, "%s has no debug data to name its files; pass a build with -g.", bare->path).at;
}

static void withhold_verdicts(struct diff *diff, const struct sizes *old, const struct sizes *new)
{
    const struct size_nesting *by = &new->nesting;
    const struct module *before = old->source->module, *after = new->source->module;
    if (size_nests(by, LEVEL_FILE) && !before->lines != !after->lines)
        doubt_files(diff, before->lines ? after : before);
    else if (size_nests(by, LEVEL_SYMBOL) || size_nests(by, LEVEL_NAMESPACE) || size_nests(by, LEVEL_TEMPLATE))
        doubt_names(diff, before, after, by->levels[by->depth - 1] == LEVEL_SYMBOL);
}

// The rows of both sides, joined, on the heap. What the join needed is freed, and so serves the caller's next array.
static struct diff_row *join_sizes(struct arena *arena, const struct sizes *old, const struct sizes *new, size_t *count)
{
    SCOPED(join_deinit) struct join join = {.arena = arena};
    AUTO_FREE struct function *functions = NEW(struct function, old->rows.count + new->rows.count);
    AUTO_FREE vec_i64 values = {};
    vec_reserve(&join.items, old->rows.count + new->rows.count);
    add_size_items(&join, old, 0, functions, &values);
    add_size_items(&join, new, 1, functions + old->rows.count, &values);
    join_run(&join);
    struct diff_row *rows = NEW(struct diff_row, join.names.count);
    for (size_t i = 0; i < values.count; i++) {
        const struct join_item *item = &join.items.at[i];
        struct diff_row *row = &rows[join.groups[i]];
        row->name = join.names.at[join.groups[i]];
        diff_row_offer_symbol(row, item->function->symbol);
        *(item->run ? &row->self.new : &row->self.old) += values.at[i];
        *(item->run ? &row->in_new : &row->in_old) = true;
        row->is_unnamed |= !item->function->entry || item->function->entry->flags & SYMBOL_MAY_HIDE;
        row->self.verdict = exact_verdict(row->self);
    }
    *count = join.names.count;
    return rows;
}

void diff_sizes(const struct sizes *old, const struct sizes *new, struct diff *diff)
{
    *diff = (struct diff){.divisor = 1, .run_counts = {1, 1}, .whole = {old->total, new->total}};
    diff->whole.verdict = exact_verdict(diff->whole);
    size_t count;
    AUTO_FREE struct diff_row *rows = join_sizes(&diff->arena, old, new, &count);
    free(diff_keep_rows(diff, rows, count));
    withhold_verdicts(diff, old, new);
}
