#include "cli/sides.h"
#include "writers/diff_sheet.h"

enum { MAX_SLOWDOWN, MAX_GROWTH, MAX_USED };

static const struct option_spec check_options[] = {
    [MAX_SLOWDOWN] = {"max-slowdown", 0, "PERCENT", "how much slower the whole, and each function, may get"},
    [MAX_GROWTH] = {"max-growth", 0, "LIMIT",
                    "how much a binary or a region may grow, as [REGION=]BYTES or [REGION=]PERCENT; may repeat"},
    [MAX_USED] = {"max-used", 0, "LIMIT",
                  "how full a region may be, as [REGION=]PERCENT or [REGION=]BYTES; may repeat"},
    {"function", 0, "REGEX", "hold only these functions to --max-slowdown"},
    {"format", 0, FORMAT_NAMES, "how to write the findings"},
    {},
};

// Functions without names all share one row, in which a slowdown could hide. A function fails from 1% of the total.
static struct error *check_names(const struct side *side, struct messages *messages)
{
    vec_each (study, &side->runs) {
        const struct view *view = &(*study)->view;
        if (view->total && view->unnamed == view->total)
            return error_hint(
                error_new(ERROR_MISMATCH, "%.*s: nothing in it has a name", STR_ARG(view->profile->files.at[0])),
                "pass its symbols; `hotsym top` says which are missing");
        if (view->unnamed > view->total / 100)
            messages_note(messages, "%.*s: %s is unnamed, and cannot be checked by function; `hotsym top` says why",
                          STR_ARG(view->profile->files.at[0]),
                          cell_words(cell_ratio(CELL_SHARE, view->unnamed, view->total)).text);
    }
    return nullptr;
}

static struct error *apply_limit(struct run *run, const struct given_option *option, struct sides *sides,
                                 struct diff *diff, struct findings *findings)
{
    AUTO_FREE char *flag = memory_printf("--%s", option->spec->name);
    struct limit limit;
    TRY(limit_parse(flag, option->value, &limit));
    if (option->spec == &check_options[MAX_SLOWDOWN]) {
        if (!limit.is_share || limit.region.size)
            return run_usage_error(run, "%s takes a percentage, such as 10%%", flag);
        TRY(diff->metric ? nullptr : sides_compare_runs(run, sides, diff));
        TRY(check_names(&sides->old, &run->messages));
        TRY(check_names(&sides->new, &run->messages));
        return gate_slowdown(diff, &limit, run_option(run, "function"), findings);
    }
    const struct size_nesting nesting = {{LEVEL_LIBRARY}, .depth = 1}; // only the totals matter
    bool has_old = option->spec == &check_options[MAX_GROWTH] || sides->old.catalog.sources.count;
    TRY(sides_measure(run, sides, &nesting, has_old));
    return (option->spec == &check_options[MAX_GROWTH] ? gate_growth : gate_use)(has_old ? &sides->old.sizes : nullptr,
                                                                                 &sides->new.sizes, &limit, findings);
}

static bool is_limit(const struct given_option *option)
{
    return option->spec == &check_options[MAX_SLOWDOWN] || option->spec == &check_options[MAX_GROWTH] ||
           option->spec == &check_options[MAX_USED];
}

static struct error *run_check(struct run *run)
{
    struct table_style style;
    TRY(run_table_style(run, 0, &style));
    if (!run_option(run, "max-slowdown") &&
        (run_option(run, "function") || (!run_option(run, "max-growth") && !run_option(run, "max-used"))))
        return run_usage_error(run, run_option(run, "function")
                                        ? "--function needs --max-slowdown"
                                        : "give a limit: --max-slowdown, --max-growth or --max-used");
    SCOPED(sides_deinit) struct sides sides = {};
    TRY(sides_read(run, (struct selection){}, &sides));
    SCOPED(diff_deinit) struct diff diff = {};
    AUTO_FREE struct findings findings = {};
    vec_each (option, &run->options)
        if (is_limit(option))
            TRY(apply_limit(run, option, &sides, &diff, &findings));
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    findings_write(&findings, diff.metric ? &diff : nullptr, style.format, &run->messages, out);
    run->status = findings.over ? 1 : 0;
    return nullptr;
}

const struct command check_command = {
    .name = "check",
    .summary = "a gate for CI on time and size",
    .usage = "--old FILE... --new FILE... LIMIT...",
    .description =
        "Exits with 1, and names the figure, if a limit is passed. A slowdown counts only if it is beyond noise too, "
        "as `hotsym diff` judges it. Missing, empty or too little data is an error, with exit status 2, and never a "
        "pass.",
    .examples = "hotsym check --old old.data --new new.data --max-slowdown 10%\nhotsym check --old old.map --new "
                "new.map --max-growth FLASH=2K --max-used RAM=90%",
    .options = {side_options, check_options, selection_options, symbol_options, reading_options, output_options},
    .run = run_check,
};
