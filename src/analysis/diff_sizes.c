// The difference between two binaries, in which every change has a verdict.
#include "analysis/diff.h"
#include "analysis/join.h"

static struct str stable_row_name(struct arena *arena, const struct sizes *sizes, const struct size_row *row)
{
    enum size_level level = sizes->nesting.levels[row->depth];
    return level == LEVEL_OBJECT || level == LEVEL_FILE ? stable_object_name(arena, row->name) : row->name;
}

static void add_size_items(struct join *join, const struct sizes *sizes, uint32_t run, vec_i64 *values)
{
    AUTO_FREE struct str *paths = NEW(struct str, sizes->nesting.depth > 1 ? sizes->rows.count : 0);
    struct function *functions = ARENA_NEW(join->arena, struct function, sizes->rows.count);
    for (size_t i = 0; i < sizes->rows.count; i++) {
        const struct size_row *row = &sizes->rows.at[i];
        struct str prefix = row->parent == NONE ? STR("") : paths[row->parent],
                   name = stable_row_name(join->arena, sizes, row);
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

void diff_sizes(const struct sizes *old, const struct sizes *new, struct diff *diff)
{
    *diff = (struct diff){.divisor = 1, .run_counts = {1, 1}, .whole = {old->total, new->total}};
    diff->whole.verdict = exact_verdict(diff->whole);
    SCOPED(join_deinit) struct join join = {.arena = &diff->arena};
    vec_i64 values = {0};
    vec_reserve(&join.items, old->rows.count + new->rows.count);
    add_size_items(&join, old, 0, &values);
    add_size_items(&join, new, 1, &values);
    join_run(&join);
    AUTO_FREE struct diff_row *rows = NEW(struct diff_row, join.names.count);
    for (size_t i = 0; i < values.count; i++) {
        const struct join_item *item = &join.items.at[i];
        struct diff_row *row = &rows[join.groups[i]];
        row->name = join.names.at[join.groups[i]];
        diff_row_offer_symbol(row, item->function->symbol);
        *(item->run ? &row->self.new : &row->self.old) += values.at[i];
        *(item->run ? &row->in_new : &row->in_old) = true;
        row->self.verdict = exact_verdict(row->self);
    }
    free(diff_keep_rows(diff, rows, join.names.count));
    vec_free(&values);
}
