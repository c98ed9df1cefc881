#include "cli/sides.h"
#include "writers/diff_sheet.h"
#include "writers/html/comparison.h"

static const struct option_spec diff_options[] = {
    {"by", 0, "WHAT",
     "for profiles: function, line, file, module, thread or type; for sizes: the levels of `hotsym size`"},
    {},
};

static void describe_side(const struct side *side, const char *name, struct sheet *sheet)
{
    if (!side->runs.count) {
        sheet_heading(sheet, "%s: %s", name, side->sizes.source->module->path);
        return;
    }
    const struct view *view = &side->runs.at[0]->view;
    AUTO_FREE char *more = side->runs.count > 1 ? memory_printf(" and %zu more", side->runs.count - 1) : nullptr;
    AUTO_FREE char *unnamed = view->unnamed
                                  ? memory_printf("; %s unnamed, which `hotsym top` explains",
                                                  cell_words(cell_ratio(CELL_SHARE, view->unnamed, view->total)).text)
                                  : nullptr;
    sheet_heading(sheet, "%s: %.*s%s%s", name, STR_ARG(view->profile->files.at[0]), more ? more : "",
                  unnamed ? unnamed : "");
}

static struct str side_file(const struct side *side)
{
    return path_base_name(side->runs.count ? side->runs.at[0]->profile.files.at[0]
                                           : str_of(side->sizes.source->module->path));
}

static void describe_regions(const struct sides *sides, struct sheet *sheet)
{
    vec_each (new, &sides->new.sizes.regions.list)
        vec_each (old, &sides->old.sizes.regions.list)
            if (str_equal(old->region->name, new->region->name) && (old->used || new->used))
                sheet_heading(sheet, "%.*s: %s to %s bytes used (%s)", STR_ARG(new->region->name),
                              cell_words(cell_unsigned(CELL_COUNT, old->used)).text,
                              cell_words(cell_unsigned(CELL_COUNT, new->used)).text,
                              cell_words((struct cell){CELL_CHANGE, .value = (int64_t)(new->used - old->used)}).text);
}

static void warn_of_unused_options(struct run *run)
{
    for (const struct option_spec *spec = selection_options; spec->name; spec++)
        if (strcmp(spec->name, "by") != 0 && run_option(run, spec->name))
            messages_warn(&run->messages, "--%s is for profiles, and does nothing to sizes", spec->name);
}

static struct error *compare(struct run *run, struct sides *sides, struct diff *diff)
{
    if (sides->old.runs.count || sides->new.runs.count)
        return sides_compare_runs(run, sides, diff);
    warn_of_unused_options(run);
    struct size_nesting nesting = {};
    TRY(size_nesting_parse(run_option(run, "by") ? run_option(run, "by") : "symbol", &nesting));
    TRY(sides_measure(run, sides, &nesting, true));
    diff_sizes(&sides->old.sizes, &sides->new.sizes, diff);
    return nullptr;
}

static struct error *run_diff(struct run *run)
{
    struct table_style style;
    TRY(run_table_style(run, 30, &style));
    SCOPED(sides_deinit) struct sides sides = {};
    TRY(sides_read(run, (struct selection){.wants_tree = run_wants_page(run)}, &sides));
    SCOPED(diff_deinit) struct diff diff = {};
    TRY(compare(run, &sides, &diff));
    SCOPED(sheet_deinit) struct sheet sheet = {};
    diff_describe(&diff, &sheet);
    describe_side(&sides.old, "Old", &sheet);
    describe_side(&sides.new, "New", &sheet);
    describe_regions(&sides, &sheet);
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    AUTO_FREE char *title =
        memory_printf("%.*s → %.*s", STR_ARG(side_file(&sides.old)), STR_ARG(side_file(&sides.new)));
    if (run_wants_page(run))
        comparison_write(&diff, str_of(title), &sheet, &run->messages, out);
    else
        diff_write(&diff, &sheet, style.most_rows, style.format, &run->messages, out);
    return nullptr;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "what changed between two profiles, or two binaries",
    .usage = "OLD NEW [OPTION...] | --old FILE... --new FILE... [OPTION...]",
    .description =
        "Compares two profiles, or the sizes in two programs or maps, in absolute units. Functions are joined by name, "
        "across clone suffixes. Each row of a profile has a verdict: slower, faster or within noise; or "
        "unknown, if one side may hold it without its name.\n"
        "Each profile after --old or --new is one run, and several runs let the verdict allow for a noisy machine. "
        "-o FILE.html draws a differential flame graph, and --format markdown suits a pull request.",
    .examples = "hotsym diff old.data new.data\nhotsym diff --old old/app old/gmon.out --new new/app "
                "new/gmon.out\nhotsym diff old.map new.map --by object",
    .options = {side_options, diff_options, table_options, selection_options, symbol_options, reading_options,
                output_options},
    .has_page = true,
    .run = run_diff,
};
