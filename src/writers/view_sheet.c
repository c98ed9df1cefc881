// The heading, notes and JSON envelope of a view.
#include "writers/view_sheet.h"

#include "base/json.h"
#include "base/sort.h"

char *metric_phrase(const struct metric *metric, int64_t value)
{
    bool is_whole = value % metric->divisor == 0;
    struct cell_words count =
        cell_words(is_whole ? cell_amount(value / metric->divisor, 1) : cell_amount(value, metric->divisor));
    struct cell_words time = cell_words(metric_cell(metric, value));
    bool has_own_name = !str_equal(metric->name, metric->unit);
    struct str unit = value == metric->divisor && str_is(metric->unit, "samples") ? STR("sample") : metric->unit;
    if (metric_is_time(metric))
        return has_own_name && !str_is(metric->name, "time")
                   ? memory_printf("%s of %.*s", time.text, STR_ARG(metric->name))
                   : memory_printf("%s", time.text);
    if (metric->seconds > 0)
        return memory_printf("%s in %s %.*s", time.text, count.text, STR_ARG(unit));
    if (has_own_name && !str_is(metric->unit, "count") && !str_is(metric->unit, "events"))
        return memory_printf("%s %.*s of %.*s", count.text, STR_ARG(unit), STR_ARG(metric->name));
    return memory_printf("%s %.*s", count.text, STR_ARG(has_own_name ? metric->name : unit));
}

static void describe_total(const struct view *view, struct sheet *sheet)
{
    const struct profile *profile = view->profile;
    SCOPED(out_free) struct out line = {};
    if (profile->files.count)
        out_str(&line, profile->files.at[0]);
    if (profile->files.count > 1)
        out_printf(&line, " and %zu more", profile->files.count - 1);
    AUTO_FREE char *whole = metric_phrase(view->metric, view->whole);
    out_printf(&line, ": %s", view->shows & SHOWS_SELF ? whole : "calls only");
    if (view->metric->sample_count && !str_is(view->metric->unit, "samples"))
        out_printf(&line, " in %s sample%s", cell_words(cell_amount(view->metric->sample_count, 1)).text,
                   PLURAL(view->metric->sample_count));
    sheet_heading(sheet, "%.*s", STR_ARG(out_text(&line)));
    AUTO_FREE char *kept = metric_phrase(view->metric, view->total);
    if (view->total != view->whole)
        sheet_heading(sheet, "The filters keep %s (%s); shares are of that.", kept,
                      cell_words(cell_ratio(CELL_SHARE, view->total, view->whole)).text);

    int64_t divisor = view->metric->divisor;
    json_string(sheet_member(sheet, "metric"), view->metric->name);
    json_string(sheet_member(sheet, "unit"), view->metric->unit);
    if (view->metric->seconds > 0)
        out_printf(sheet_member(sheet, "seconds_per_unit"), "%.12g", view->metric->seconds);
    cell_write_json(cell_amount(view->shows & SHOWS_SELF ? view->total : ABSENT, divisor),
                    sheet_member(sheet, "total"));
    if (view->total != view->whole)
        out_fixed(sheet_member(sheet, "unfiltered_total"), view->whole, divisor);
}

static void describe_estimates(const struct view *view, struct sheet *sheet)
{
    if (!view->estimated)
        return;
    out_cstr(sheet_member(sheet, "estimated"), view->estimated & SHOWS_SELF ? "[\"self\", \"total\"]" : "[\"total\"]");
    if (view->estimated & SHOWS_SELF)
        sheet_note(
            sheet,
            "All figures are estimates: the source has no stacks, so the filters act on stacks guessed from its arcs.");
    else if (view->estimated & SHOWS_TREE)
        sheet_note(
            sheet,
            "The tree is an estimate: the source has no stacks, so each function's cost is shared among its callers.");
    else if (view->profile->knows & KNOWS_ARC_COSTS)
        sheet_note(sheet, "The total of a function in a cycle is an estimate, which is too high if it is recursive.");
    else
        sheet_note(sheet, "Totals are estimates: they suppose that every call of a function costs the same.");
}

static bool cause_key(const void *view, uint32_t cause, unsigned level, uint64_t *key)
{
    *key = key_falling(((const struct view *)view)->unnamed_by_cause[cause]);
    return !level;
}

static void describe_unnamed(const struct view *view, struct sheet *sheet)
{
    enum { MOST_NOTES = 4 };
    const struct interner *causes = &view->names->causes;
    AUTO_FREE uint32_t *order = order_by_levels(causes->keys.count, cause_key, view);
    out_fixed(sheet_member(sheet, "unnamed"), view->unnamed, view->metric->divisor);
    struct out *list = sheet_member(sheet, "unnamed_causes");
    if (view->total && view->selection.by < BY_THREAD)
        sheet_note(sheet, "Unnamed: %s%s",
                   view->unnamed ? cell_words(cell_ratio(CELL_SHARE, view->unnamed, view->total)).text : "none",
                   view->unnamed ? "" : ".");
    out_byte(list, '[');
    size_t count = 0;
    for (; count < causes->keys.count && view->unnamed_by_cause[order[count]]; count++) {
        int64_t cost = view->unnamed_by_cause[order[count]];
        out_cstr(list, count ? ", {\"self\": " : "{\"self\": ");
        out_fixed(list, cost, view->metric->divisor);
        json_key(list, "cause");
        json_string(list, causes->keys.at[order[count]]);
        out_byte(list, '}');
        if (count < MOST_NOTES && view->selection.by < BY_THREAD)
            sheet_note(sheet, "%7s %.*s", cell_words(cell_ratio(CELL_SHARE, cost, view->total)).text,
                       STR_ARG(causes->keys.at[order[count]]));
    }
    out_byte(list, ']');
    if (count > MOST_NOTES && view->selection.by < BY_THREAD)
        sheet_note(sheet, "        and %zu smaller cause%s, which --format json lists", count - MOST_NOTES,
                   PLURAL(count - MOST_NOTES));
}

static void describe_other_metrics(const struct view *view, struct sheet *sheet)
{
    SCOPED(out_free) struct out names = {};
    vec_each (metric, &view->profile->metrics)
        if (metric != view->metric)
            out_printf(&names, "%s%.*s", names.size ? ", " : "", STR_ARG(metric->name));
    if (names.size && !view->selection.metric)
        sheet_note(sheet, "--metric can also count %.*s.", STR_ARG(out_text(&names)));
}

void view_describe(const struct view *view, struct sheet *sheet)
{
    describe_total(view, sheet);
    describe_estimates(view, sheet);
    describe_other_metrics(view, sheet);
    if (view->profile->caveat) {
        sheet_note(sheet, "%s", view->profile->caveat);
        json_string(sheet_member(sheet, "caveat"), str_of(view->profile->caveat));
    }
    if (view->doubtful && view->selection.by == BY_FUNCTION)
        sheet_note(sheet, "? marks a function or an unlisted static after it in the same object (%s).",
                   cell_words(cell_ratio(CELL_SHARE, view->doubtful, view->total)).text);
    describe_unnamed(view, sheet);
}
