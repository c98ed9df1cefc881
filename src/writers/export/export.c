#include "writers/export/export.h"

#include "writers/picture.h"

#include <math.h>

extern const struct export_format svg_export, folded_export, pprof_export, callgrind_export, speedscope_export,
    dot_export, chrome_export;

const struct export_format *export_format_at(size_t index)
{
    static const struct export_format *const formats[] = {
        &svg_export, &folded_export, &pprof_export, &callgrind_export, &speedscope_export, &dot_export, &chrome_export,
    };
    return index < COUNT_OF(formats) ? formats[index] : nullptr;
}

const struct export_format *export_format_of_path(struct str path)
{
    struct str name = path_base_name(path);
    const struct export_format *format;
    for (size_t i = 0; (format = export_format_at(i)); i++) {
        for (size_t k = 0; k < COUNT_OF(format->suffixes) && format->suffixes[k]; k++) {
            struct str suffix = str_of(format->suffixes[k]);
            if (str_equal_ignoring_case(str_drop(name, name.size - suffix.size), suffix))
                return format;
        }
    }
    for (size_t i = 0; (format = export_format_at(i)); i++)
        if (format->prefix && str_starts(name, format->prefix))
            return format;
    return nullptr;
}

struct error *export_prepare(const struct export_format *format, struct view *view)
{
    if (format->wants_timeline && !(view->profile->knows & KNOWS_TIMELINE))
        return error_hint(error_new(ERROR_UNSUPPORTED,
                                    "%s needs the start and end of each call, which this profile lacks", format->what),
                          "read a Chrome trace, such as `uftrace dump --chrome` writes, or choose another format");
    TRY(view_require(view, format->needs, format->what));
    if (!format->takes_negative_costs && view_has_negative_cost(view))
        return error_hint(
            error_new(ERROR_UNSUPPORTED, "%s cannot show the negative costs in this profile", format->what),
            "export it as pprof or folded, or compare its two sides with `hotsym diff`");
    if (format->orders_by_name) {
        AUTO_FREE uint32_t *order = view_order(view, SORT_NAME), *ranks = order_ranks(order, view->rows.count);
        tree_sort(&view->tree, ranks);
    }
    return nullptr;
}

void export_note_estimate(const struct export_job *job)
{
    if (job->view->estimated & SHOWS_TREE)
        messages_note(job->messages,
                      "%s data has callers but no stacks, so these stacks are an estimate; --to callgrind keeps the "
                      "calls as they were recorded",
                      job->view->profile->format);
}

struct whole_unit whole_unit_for(const struct export_job *job, const struct metric *metric, int64_t step,
                                 struct arena *arena)
{
    int64_t factor = metric->divisor / step;
    if (factor == 1)
        return (struct whole_unit){metric->name, metric->unit, step};
    double nanoseconds = metric->seconds * 1e9 / (double)factor;
    if (nanoseconds > 0.999)
        return (struct whole_unit){STR("time"), STR("nanoseconds"), step, nanoseconds};
    struct str name = arena_printf(arena, "%.*s_x%" PRId64, STR_ARG(metric->name), factor);
    messages_note(job->messages, "the format has no fractions, so %.*s are written times %" PRId64 ", as %.*s",
                  STR_ARG(metric->name), factor, STR_ARG(name));
    return (struct whole_unit){name, STR("count"), step};
}

int64_t whole_value(const struct whole_unit *unit, int64_t value)
{
    int64_t steps = value == ABSENT ? 0 : value / unit->step;
    return unit->nanoseconds ? llroundl((long double)steps * unit->nanoseconds) : steps;
}
