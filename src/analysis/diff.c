#include "analysis/diff.h"

#include "base/sort.h"

static uint64_t size_of_change(struct change change)
{
    return change.new > change.old ? (uint64_t)change.new - (uint64_t)change.old
                                   : (uint64_t)change.old - (uint64_t)change.new;
}

static bool row_key(const void *rows, uint32_t index, unsigned level, uint64_t *key)
{
    const struct diff_row *row = (const struct diff_row *)rows + index;
    *key = ~(level == 0   ? size_of_change(row->self)
             : level == 1 ? size_of_change(row->total)
                          : (uint64_t)row->self.new);
    return level < 3;
}

uint32_t *diff_keep_rows(struct diff *diff, const struct diff_row *rows, size_t count)
{
    AUTO_FREE uint32_t *order = order_by_levels(count, row_key, rows);
    uint32_t *row_of_group = NEW(uint32_t, count);
    vec_reserve(&diff->rows, count);
    for (size_t i = 0; i < count; i++) {
        prefetch_record(&rows[order[MIN(i + PREFETCH_STEP, count - 1)]]);
        if (rows[order[i]].in_old || rows[order[i]].in_new)
            row_of_group[order[i]] = vec_push(&diff->rows, rows[order[i]]);
    }
    return row_of_group;
}

void diff_deinit(struct diff *diff)
{
    vec_free(&diff->rows);
    tree_deinit(&diff->tree);
    arena_free(&diff->arena);
}

const char *verdict_name(const struct diff *diff, enum verdict verdict)
{
    static const char *const of_costs[] = {"within noise", "slower", "faster", "unknown"};
    static const char *const of_sizes[] = {"unchanged", "larger", "smaller", "unknown"};
    return (diff->metric ? of_costs : of_sizes)[verdict];
}
