// The public face of a profile: its rows, and its report.
#include "analysis/marks.h"
#include "api/api.h"
#include "base/files.h"
#include "base/out_file.h"
#include "readers/load.h"
#include "writers/export/export.h"
#include "writers/html/report.h"

static_assert(HOTSYM_ABSENT == ABSENT, "figures pass through unchanged"); // NOLINT(misc-redundant-expression)

struct hotsym_profile {
    struct files files;
    struct selection selection;
    struct profile profile;
    pthread_mutex_t lock; // over the members above, which a report adds to
    hotsym_summary summary;
    hotsym_row *rows;
    uint32_t *order; // of the rows
    bool has_no_report;
};

static struct error *take_selection(hotsym_profile *self, const hotsym_options *options)
{
    struct arena *arena = &self->files.arena;
    self->selection = (struct selection){
        .metric = public_text(arena, str_of(options->metric)),
        .focus = public_text(arena, str_of(options->focus)),
        .ignore = public_text(arena, str_of(options->ignore)),
        .hide = public_text(arena, str_of(options->hide)),
        .show = public_text(arena, str_of(options->show)),
        .thread = public_text(arena, str_of(options->thread)),
        .no_inlines = options->no_inlines,
        .wants_files = options->with_files,
        .only_rows = true,
    };
    return options->by ? grain_parse(options->by, &self->selection.by) : nullptr;
}

struct named_view {
    struct names names;
    struct view view;
};

static void named_view_deinit(struct named_view *named)
{
    view_deinit(&named->view);
    names_deinit(&named->names);
}

static struct error *build_view(hotsym_profile *self, const struct selection *selection, struct named_view *named)
{
    TRY(symbolize(&self->profile, &self->files.catalog, selection_detail(selection, &self->profile), &named->names));
    return view_build(&self->profile, &named->names, selection, &self->files.messages, &named->view);
}

static hotsym_row public_row(const struct view *view, uint32_t index, struct arena *arena)
{
    const struct row *row = &view->rows.at[index];
    const struct function *function = row_function(view, row);
    const char *name = arena_copy(arena, row->name).at;
    struct str symbol = function ? function->symbol : STR("");
    return (hotsym_row){
        .name = name,
        .symbol = symbol.size && str_equal(symbol, row->name) ? name : public_text(arena, symbol),
        .module = function ? public_text(arena, function->module) : nullptr,
        .file = public_text(arena, row_file(view, row)),
        .line = row->line,
        .is_uncertain = function && view->doubtful && function_may_hide(function),
        .self = view_figure(view, index, SORT_SELF),
        .total = view_figure(view, index, SORT_TOTAL),
        .calls = view_figure(view, index, SORT_CALLS),
        .self_min = view_figure(view, index, SORT_SELF_MIN),
        .self_max = view_figure(view, index, SORT_SELF_MAX),
        .total_min = view_figure(view, index, SORT_TOTAL_MIN),
        .total_max = view_figure(view, index, SORT_TOTAL_MAX),
        .hint = function && function->cause != NONE ? public_text(arena, view->names->causes.keys.at[function->cause])
                                                    : nullptr,
    };
}

static void publish_view(hotsym_profile *self, const struct view *view)
{
    struct arena *arena = &self->files.arena;
    bool has_cost = view->shows & SHOWS_SELF;
    self->summary = (hotsym_summary){
        .format = self->profile.format,
        .metric = public_text(arena, view->metric->name),
        .unit = public_text(arena, view->metric->unit),
        .divisor = view->metric->divisor,
        .seconds = view->metric->seconds,
        .total = has_cost ? view->total : ABSENT,
        .unnamed = has_cost ? view->unnamed : ABSENT,
        .row_count = view->rows.count,
        .self_is_estimated = view->estimated & SHOWS_SELF,
        .total_is_estimated = view->estimated & SHOWS_TOTAL,
    };
    self->order = view_order(view, has_cost ? SORT_SELF : SORT_CALLS);
    self->rows = NEW(hotsym_row, view->rows.count);
    for (size_t i = 0; i < view->rows.count; i++)
        self->rows[i] = public_row(view, i, arena);
}

static struct error *read_profile(hotsym_profile *self, const char *const *files, size_t count,
                                  const hotsym_options *options)
{
    struct catalog *catalog = &self->files.catalog;
    files_init(&self->files, options);
    profile_init(&self->profile);
    TRY(take_selection(self, options));
    struct read_options reading = {options->from, .rate = options->rate,
                                   .wants_addresses = grain_needs_lines(self->selection.by)};
    self->has_no_report = options->no_report;
    reading.needs_no_stacks =
        self->has_no_report && self->selection.by == BY_FUNCTION && !selection_cuts_stacks(&self->selection);
    SCOPED(loader_deinit) struct loader loader = {catalog, .options = &reading};
    for (size_t i = 0; i < count; i++)
        TRY(loader_add(&loader, files[i]));
    TRY(loader_read(&loader, &self->profile));
    SCOPED(named_view_deinit) struct named_view named = {};
    TRY(build_view(self, &self->selection, &named));
    publish_view(self, &named.view);
    return nullptr;
}

hotsym_error *hotsym_profile_open(const char *const *files, size_t count, const hotsym_options *options,
                                  hotsym_profile **profile)
{
    IN_PLAIN_LOCALE;
    *profile = NEW(hotsym_profile, 1);
    struct error *error = read_profile(*profile, files, count, options ? options : &(hotsym_options){});
    if (error) {
        hotsym_profile_close(*profile);
        *profile = nullptr;
    }
    return public_error(error);
}

void hotsym_profile_close(hotsym_profile *profile)
{
    if (profile) {
        free(profile->rows);
        free(profile->order);
        profile_deinit(&profile->profile);
        files_deinit(&profile->files);
    }
    free(profile);
}

const char *hotsym_profile_warning(const hotsym_profile *profile, size_t index)
{
    return files_warning(&profile->files, index);
}

const hotsym_summary *hotsym_profile_summary(const hotsym_profile *profile)
{
    return &profile->summary;
}

const hotsym_row *hotsym_profile_row(const hotsym_profile *profile, size_t index)
{
    return index < profile->summary.row_count ? &profile->rows[profile->order[index]] : nullptr;
}

static struct error *write_report(hotsym_profile *self, const char *path)
{
    if (self->has_no_report)
        return error_hint(error_new(ERROR_USAGE, "the profile was opened with no_report"), "open it without");
    struct selection selection = self->selection;
    selection.only_rows = false;
    report_select(&selection);
    selection_settle(&selection);
    SCOPED(named_view_deinit) struct named_view named = {};
    TRY(build_view(self, &selection, &named));
    bool is_input = catalog_holds_file(&self->files.catalog, path);
    vec_each (input, &self->profile.files)
        is_input |= paths_name_one_file(input->at, path);
    if (is_input)
        return error_hint(error_new(ERROR_USAGE, "%s: the output would overwrite an input", path),
                          "choose another name");
    SCOPED(out_file_close) struct out_file file = {};
    TRY(error_context(out_file_open(&file, path), "%s", path));
    report_write(&(struct report){&named.view, &self->files.messages}, &file.out);
    return error_context(out_file_commit(&file), "%s", path);
}

hotsym_error *hotsym_profile_write_report(hotsym_profile *profile, const char *path)
{
    IN_PLAIN_LOCALE;
    pthread_mutex_lock(&profile->lock);
    struct error *error = write_report(profile, path);
    pthread_mutex_unlock(&profile->lock);
    return public_error(error);
}
