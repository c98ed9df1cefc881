#include "cli/sides.h"

#include "base/parallel.h"
#include "cli/mistakes.h"

// Does a job on each side, the two at once. What they say, and the error that counts, is as if the old one went first.
typedef struct error *side_job(const struct run *run, struct side *side, const void *argument);

struct both {
    const struct run *run;
    struct side *sides[2];
    side_job *job;
    const void *argument;
    struct error *errors[2];
};

static void work_on_side(void *context, size_t index, unsigned)
{
    struct both *both = context;
    both->errors[index] = both->job(both->run, both->sides[index], both->argument);
}

static struct error *on_both_sides(struct run *run, struct sides *sides, side_job *job, const void *argument)
{
    struct both both = {run, {&sides->old, &sides->new}, job, argument};
    parallel_for(COUNT_OF(both.sides), work_on_side, &both);
    messages_copy(&run->messages, &sides->old.messages);
    messages_copy(&run->messages, &sides->new.messages);
    if (!both.errors[0])
        return both.errors[1];
    error_free(both.errors[1]);
    return both.errors[0];
}

static struct error *load_seat(struct loader *loader, const vec_seated_file *files, enum seat seat)
{
    vec_each (file, files)
        if (file->seat == seat)
            TRY(file->is_symbols ? mistake_in_symbols(catalog_add(loader->catalog, file->text), file->text)
                                 : loader_add(loader, file->text));
    return nullptr;
}

// For an old side without symbols: --old a.out --new b.out -e app
static struct error *borrow_symbols(struct catalog *catalog, const vec_seated_file *files)
{
    vec_each (file, files) {
        if (file->seat == SEAT_NEW && file->is_symbols) {
            TRY(seated_file_check_shared(file));
            TRY(catalog_add(catalog, file->text));
        }
    }
    return nullptr;
}

struct request {
    struct run *run;
    const vec_seated_file *files;
    struct selection selection;
};

static struct error *read_side(const struct run *run, struct side *side, const void *argument)
{
    const struct request *request = argument;
    struct read_options options = {.from = run_option(run, "from")};
    SCOPED(loader_deinit) struct loader loader = {&side->catalog, .options = &options};
    TRY(load_seat(&loader, request->files, SEAT_SHARED));
    if (loader.waiting.count)
        return run_usage_error(run, "%s must follow --old or --new", loader.waiting.at[0].input->name);
    size_t shared = side->catalog.sources.count;
    TRY(load_seat(&loader, request->files, side->seat));
    if (side->seat == SEAT_OLD && loader.waiting.count && side->catalog.sources.count == shared)
        TRY(borrow_symbols(&side->catalog, request->files));
    while (loader.waiting.count) {
        struct study *study = NEW(struct study, 1);
        vec_push(&side->runs, study);
        study->selection = request->selection;
        TRY(study_take_options(request->run, study)); // not earlier: for sizes, --by has other values
        if (side->seat == SEAT_OLD)
            study->options.progress = nullptr; // there is one bar
        TRY(study_read_run(study, &loader));
        TRY(study_view(study, &side->catalog));
    }
    return nullptr;
}

static void side_init(struct side *side, const struct run *run, enum seat seat)
{
    *side = (struct side){seat, .catalog = {.search = run->catalog.search, .messages = &side->messages}};
    side->catalog.search.folders = (typeof(side->catalog.search.folders)){}; // each frees its own
    vec_append(&side->catalog.search.folders, run->catalog.search.folders.at, run->catalog.search.folders.count);
}

struct error *sides_read(struct run *run, struct selection selection, struct sides *sides)
{
    AUTO_FREE vec_seated_file files = {};
    TRY(run_seat_files(run, &files));
    vec_each (file, &files)
        vec_push(&run->inputs, file->text);
    side_init(&sides->old, run, SEAT_OLD);
    side_init(&sides->new, run, SEAT_NEW);
    return on_both_sides(run, sides, read_side, &(struct request){run, &files, selection});
}

struct error *sides_compare_runs(const struct run *run, const struct sides *sides, struct diff *diff)
{
    if (!sides->old.runs.count || !sides->new.runs.count)
        return run_usage_error(run, "the %s side has no profile", sides->old.runs.count ? "new" : "old");
    SCOPED_VEC(const struct view *) views = {};
    vec_each (study, &sides->old.runs)
        vec_push(&views, &(*study)->view);
    vec_each (study, &sides->new.runs)
        vec_push(&views, &(*study)->view);
    return diff_profiles(views.at, sides->old.runs.count, sides->new.runs.count, diff);
}

struct measure {
    const struct size_nesting *nesting;
    bool with_old;
};

static struct error *measure_side(const struct run *run, struct side *side, const void *argument)
{
    const struct measure *measure = argument;
    if (side->sizes.source || (side->seat == SEAT_OLD && !measure->with_old))
        return nullptr;
    size_t given = 0;
    vec_each (source, &side->catalog.sources)
        given += (*source)->is_given;
    if (given != 1)
        return run_usage_error(run, "the %s side needs one program or map to measure, and has %zu",
                               side->seat == SEAT_OLD ? "old" : "new", given);
    return sizes_build(side->catalog.sources.at[0], measure->nesting, &side->sizes);
}

struct error *sides_measure(struct run *run, struct sides *sides, const struct size_nesting *nesting, bool with_old)
{
    return on_both_sides(run, sides, measure_side, &(struct measure){nesting, with_old});
}

static void side_deinit(struct side *side)
{
    sizes_deinit(&side->sizes);
    vec_each (study, &side->runs) {
        study_deinit(*study);
        free(*study);
    }
    vec_free(&side->runs);
    catalog_deinit(&side->catalog);
    messages_deinit(&side->messages);
}

void sides_deinit(struct sides *sides)
{
    side_deinit(&sides->old);
    side_deinit(&sides->new);
}
