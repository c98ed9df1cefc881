#include "analysis/source_listing.h"

#include "base/files.h"
#include "base/sort.h"

void listing_deinit(struct listing *listing)
{
    vec_each (file, &listing->files)
        source_text_close(&file->text);
    vec_free(&listing->files);
    interner_free(&listing->paths);
    vec_free(&listing->lines);
    vec_free(&listing->excerpts);
}

static const struct source_text *text_of(struct listing *listing, const struct source_map *map, struct str path,
                                         const struct function *function)
{
    uint32_t index = interner_add(&listing->paths, path);
    if (index == listing->files.count) {
        struct listed_file file = {};
        file.is_newer = source_text_open(map, path, &file.text) && function->source &&
                        file_is_newer(file.text.input->name, function->source->module->path);
        vec_push(&listing->files, file);
    }
    return &listing->files.at[index].text;
}

struct lister {
    struct listing *listing;
    const struct listing_options *options;
    struct messages *messages;
    vec_u32 rank_of_function;       // among the chosen, from 1
    VEC(const struct row *) chosen; // rows of the view by function
};

static bool is_wanted(const struct pattern *pattern, const struct view *view, const struct row *row)
{
    const struct function *function = row_function(view, row);
    if (!function || !pattern->text)
        return function && function->file.size && row->self;
    return pattern_matches(pattern, function->name) || pattern_matches(pattern, function->symbol);
}

static void choose_functions(struct lister *lister)
{
    const struct view *view = lister->listing->by_function;
    const struct listing_options *options = lister->options;
    bool by_total = options->functions->text && view->shows & SHOWS_TOTAL;
    AUTO_FREE uint32_t *order = view_order(view, by_total ? SORT_TOTAL : SORT_SELF);
    vec_resize(&lister->rank_of_function, view->names->functions.count);
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct row *row = &view->rows.at[order[i]];
        if (!is_wanted(options->functions, view, row))
            continue;
        if (lister->listing->matches++ < options->most_functions || !options->most_functions)
            lister->rank_of_function.at[row->function] = vec_push(&lister->chosen, row) + 1;
    }
}

// By function; then its own file, its other files, and what has no line; then by line.
static bool line_key(const void *context, uint32_t index, unsigned level, uint64_t *key)
{
    const struct lister *lister = context;
    const struct view *view = lister->listing->by_line;
    const struct row *row = &view->rows.at[index];
    const struct function *function = row_function(view, row);
    if (!function || !lister->rank_of_function.at[row->function])
        *key = UINT64_MAX;
    else if (level == 0)
        *key = pair_key(lister->rank_of_function.at[row->function],
                        !row->line ? 2 : !str_equal(profile_text(view->profile, row->file), function->file));
    else
        *key = pair_key(row->file, row->line);
    return level < 2;
}

static void add_plain_lines(struct listing *listing, const struct source_text *text, uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= MIN(last, text->lines.count); number++)
        vec_push(&listing->lines, (struct listed_line){nullptr, text->lines.at[number - 1], number});
}

// `order` lists rows of one function and one file, by line.
static void add_lines(struct lister *lister, const struct source_text *text, const uint32_t *order, size_t count)
{
    struct listing *listing = lister->listing;
    uint64_t context = lister->options->context, previous = 0;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = &listing->by_line->rows.at[order[i]];
        uint64_t next = previous + 1;
        if (!i || row->line - previous > 2 * context + 2) { // a gap of one line is no shorter than the line
            add_plain_lines(listing, text, next, i ? previous + context : 0);
            if (i && text->input)
                vec_push(&listing->lines, (struct listed_line){});
            next = row->line - MIN(context, row->line - UINT64_C(1));
        }
        add_plain_lines(listing, text, next, row->line - 1);
        bool has_text = row->line <= text->lines.count;
        vec_push(&listing->lines,
                 (struct listed_line){row, has_text ? text->lines.at[row->line - 1] : STR(""), row->line});
        if (text->input && !has_text)
            messages_warn(lister->messages,
                          "%s has fewer lines than the file that was compiled; point --source-map OLD=NEW at the "
                          "sources of this build",
                          text->input->name);
        previous = row->line;
    }
    add_plain_lines(listing, text, previous + 1, previous + context);
}

static void add_excerpt(struct lister *lister, const uint32_t *order, size_t count)
{
    struct listing *listing = lister->listing;
    const struct view *view = listing->by_line;
    const struct row *first = &view->rows.at[order[0]];
    struct excerpt excerpt = {lister->chosen.at[lister->rank_of_function.at[first->function] - 1],
                              profile_text(view->profile, first->file), listing->lines.count};
    if (first->line)
        add_lines(lister, text_of(listing, lister->options->map, excerpt.path, row_function(view, first)), order,
                  count);
    else
        vec_push(&listing->lines, (struct listed_line){first});
    excerpt.line_count = listing->lines.count - excerpt.first_line;
    vec_push(&listing->excerpts, excerpt);
}

static void add_excerpts(struct lister *lister)
{
    const struct view *view = lister->listing->by_line;
    AUTO_FREE uint32_t *order = order_by_levels(view->rows.count, line_key, lister);
    for (size_t first = 0, next; first < view->rows.count; first = next) {
        const struct row *row = &view->rows.at[order[first]];
        if (row->function == NONE || !lister->rank_of_function.at[row->function])
            return;
        for (next = first + 1; next < view->rows.count && row->line; next++) {
            const struct row *other = &view->rows.at[order[next]];
            if (other->function != row->function || other->file != row->file || !other->line)
                break;
        }
        add_excerpt(lister, order + first, next - first);
    }
}

struct error *listing_build(struct listing *listing, const struct listing_options *options, struct messages *messages)
{
    struct lister lister = {listing, options, messages};
    choose_functions(&lister);
    add_excerpts(&lister);
    vec_free(&lister.rank_of_function);
    vec_free(&lister.chosen);
    if (!listing->matches && options->functions->text)
        return error_hint(error_new(ERROR_USAGE, "no function of the profile matches '%s'", options->functions->text),
                          "`hotsym top -n 0` lists them");
    if (!listing->paths.keys.count)
        return error_hint(error_new(ERROR_UNSUPPORTED, "no source lines are known for %s",
                                    options->functions->text ? "the functions that match" : "this profile"),
                          "lines need a profile of sampled addresses, and a program that was built with -g or has a "
                          "PDB; pass it with -e");
    return nullptr;
}
