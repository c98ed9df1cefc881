// kProfiler Mark 2 data sets as profiles. Each function record becomes one node, after the threads' and in file order.
#include "base/sort.h"
#include "profile/bind.h"
#include "readers/hooks.h"
#include "readers/kprofiler/data_set.h"

// How far into a function its entry address can lie. In 64-bit code, MSVC may put the prologue before the hook's call.
enum { ENTRY_REACH_32 = 16, ENTRY_REACH_64 = 256 };

struct entry {
    uint64_t run_address;
    uint32_t site, reach;
};

struct kprofiler {
    VEC(struct entry) entries;
    uint64_t profiled_ticks, overhead_ticks, sleep_ticks, calls;
};

static enum match kprofiler_probe(struct str head)
{
    return kprf_has_magic(head) ? MATCH_YES : MATCH_NO;
}

static bool numbers_its_sections(const struct module *module)
{
    vec_each (section, &module->sections)
        if (section->number)
            return true;
    return false;
}

// On Windows a segment is a PE section, so section:offset holds wherever the module was loaded. Elsewhere, and for
// symbols that know no sections, only the run-time address can be looked up.
static struct error *choose_space(const struct reading *reading, struct str path, bool is_only_module,
                                  enum address_space *space)
{
    struct source *source;
    TRY(catalog_match(reading->catalog, &(struct wanted){path}, &source));
    if (!source && is_only_module && reading->catalog->sources.count == 1)
        source = reading->catalog->sources.at[0];
    *space =
        !str_starts(path, "/") && (!source || numbers_its_sections(source->module)) ? SPACE_SECTION_OFFSET : SPACE_RUN;
    return nullptr;
}

// Gives each segment its image.
static struct error *add_images(const struct reading *reading, const struct kprf_data_set *set, vec_u32 *images)
{
    struct profile *profile = reading->profile;
    bool is_only_module = true;
    vec_each (segment, &set->segments)
        is_only_module &= str_equal(segment->path, set->segments.at[0].path);
    vec_each (segment, &set->segments) {
        enum address_space space;
        TRY(choose_space(reading, segment->path, is_only_module, &space));
        uint32_t index = profile_image(profile, segment->path, (struct identity){}, space);
        vec_push(images, index);
        struct image *image = &profile->images.at[index];
        image->is_main = str_equal_ignoring_case(str_drop(segment->path, segment->path.size - 4), STR(".exe"));
        AUTO_FREE char *words = memory_printf("segment %" PRIu32 " at %#" PRIx64 ", %" PRIu64 " bytes", segment->number,
                                              kprf_run_address(set, segment->base), segment->size);
        if (image->detail.size < 4096 && !str_contains(image->detail, words))
            image->detail = arena_printf(&profile->arena, "%.*s%s%s", STR_ARG(image->detail),
                                         image->detail.size ? "; " : "", words);
    }
    return nullptr;
}

// The recorder subtracts its overhead, and counters of two CPUs can disagree, so a figure may have gone below 0.
static int64_t not_negative(uint64_t value, bool *was_negative)
{
    *was_negative |= (int64_t)value < 0;
    return MAX((int64_t)value, 0);
}

// False if a figure was negative.
static bool add_figures(struct profile *profile, uint32_t metric, uint32_t node, const struct kprf_function *function)
{
    bool bad = false;
    int64_t calls = *vec_slot(&profile->calls, node) = not_negative(function->calls_to, &bad);
    profile_add(profile, metric, node, not_negative(function->on_top.sum, &bad));
    *vec_slot(&profile->stored_totals, node) =
        (struct stored_totals){not_negative(function->on_stack.sum, &bad), not_negative(function->calls_from, &bad)};
    if (function->on_top.min == KPRF_NO_CALL)
        return !bad;
    struct durations durations = {calls, not_negative(function->on_top.min, &bad),
                                  not_negative(function->on_top.max, &bad), not_negative(function->on_stack.min, &bad),
                                  not_negative(function->on_stack.max, &bad)};
    if (!bad)
        *vec_slot(&profile->durations, node) = durations;
    return !bad;
}

// Gives each function's site, on the heap. They are made in order of address, in which symbols are quickest to find.
static uint32_t *add_sites(const struct reading *reading, const struct kprf_data_set *set, vec_u32 *images)
{
    struct kprofiler *state = reading->state;
    struct profile *profile = reading->profile;
    SCOPED_VEC(struct keyed) order = {};
    vec_each (function, &set->functions)
        vec_push(&order, (struct keyed){kprf_run_address(set, function->entry), function - set->functions.at});
    sort_keyed(order.at, order.count);
    uint32_t *sites = NEW(uint32_t, order.count), reach = set->pointer_size == 4 ? ENTRY_REACH_32 : ENTRY_REACH_64;
    vec_each (place, &order) {
        const struct kprf_function *function = &set->functions.at[place->index];
        const struct kprf_segment *segment = function->segment;
        struct site site = {place->key, segment ? *vec_slot(images, segment - set->segments.at) : 0,
                            .kind = SITE_ENTRY};
        if (segment && profile->images.at[site.image].space == SPACE_SECTION_OFFSET)
            site.address = pair_key(segment->number, (uint32_t)(function->entry - segment->base));
        sites[place->index] = profile_new_site(profile, site);
        vec_push(&state->entries, (struct entry){place->key, sites[place->index], reach});
    }
    return sites;
}

static void add_functions(const struct reading *reading, const struct kprf_data_set *set, vec_u32 *images,
                          const char *file)
{
    struct profile *profile = reading->profile;
    AUTO_FREE uint32_t *sites = add_sites(reading, set, images);
    uint32_t metric = ticks_metric(reading);
    size_t negative = 0;
    for (size_t i = 0; i < set->functions.count; i++)
        negative += !add_figures(profile, metric, profile_new_node(profile, ROOT, sites[i]), &set->functions.at[i]);
    if (negative)
        messages_warn(reading->messages,
                      "%s: %zu function%s had figures below 0, which count as 0; the clocks of the CPUs may disagree",
                      file, negative, PLURAL(negative));
}

// Records with one id add up, as the system reuses ids and several files may be given.
static void add_thread(const struct reading *reading, const struct kprf_data_set *set, const struct kprf_thread *record)
{
    enum { STACK_BASE, STACK_DEPTH };
    const struct thread_figure figures[] = {
        [STACK_BASE] = {"stack_base", "Stack base", kprf_run_address(set, record->stack_base), .is_address = true},
        [STACK_DEPTH] = {"max_stack", "Stack bytes", record->most_stack_bytes},
        {"sleep", "Sleep", record->sleep_ticks},
        {"overhead", "Overhead", record->overhead_ticks},
        {"unwinds", "Unwinds", record->unwinds},
        {"overflows", "Overflows", record->overflows},
        {"stack_switch_rejects", "Switch rejects", record->stack_switch_rejects},
    };
    struct profile *profile = reading->profile;
    uint32_t index = profile_thread(profile, 0, record->id);
    struct thread *thread = &profile->threads.at[index];
    if (!thread->has_totals) {
        thread->name = arena_copy(&profile->arena, record->name);
        vec_append(&thread->figures, figures, COUNT_OF(figures));
    }
    for (size_t i = STACK_DEPTH; thread->has_totals && i < COUNT_OF(figures); i++) {
        uint64_t *value = &thread->figures.at[i].value;
        *value = i == STACK_DEPTH ? MAX(*value, figures[i].value) : range_end(*value, figures[i].value);
    }
    thread->has_totals = true;
    thread->self += MAX((int64_t)record->profiled_ticks, 0);
    thread->calls += MAX((int64_t)record->calls, 0);

    struct kprofiler *state = reading->state;
    state->profiled_ticks += record->profiled_ticks;
    state->overhead_ticks += record->overhead_ticks;
    state->sleep_ticks += record->sleep_ticks;
    state->calls += record->calls;
}

// Says what the recorder itself lost. Sums that disagree are mentioned only when nothing else explains them.
static void warn_of_losses(struct messages *messages, const struct kprf_data_set *set, const char *file)
{
    size_t before = messages->list.count, running = 0;
    uint64_t overflows = 0, rejects = 0, thread_ticks = 0, thread_calls = 0, ticks = 0, calls = 0;
    vec_each (thread, &set->threads) {
        running += thread->state != KPRF_TERMINATED;
        overflows += thread->overflows;
        rejects += thread->stack_switch_rejects;
        thread_ticks += thread->profiled_ticks;
        thread_calls += thread->calls;
    }
    vec_each (function, &set->functions) {
        ticks += function->on_top.sum;
        calls += function->calls_to;
    }
    if (set->functions.count && set->functions.count == set->function_area.capacity)
        messages_warn(messages,
                      "%s: the function table was full at %zu, so any function first called after that is "
                      "missing; record again with a larger one",
                      file, set->functions.count);
    if (set->threads.count && set->threads.count == set->thread_area.capacity)
        messages_warn(messages,
                      "%s: the thread table was full at %zu, so any later thread is missing; "
                      "record again with a larger one",
                      file, set->threads.count);
    if (overflows)
        messages_warn(messages,
                      "%s: calls nested deeper than the recorder's %" PRIu32 " frames %" PRIu64 " time%s; "
                      "the deeper ones count as self time of the last frame",
                      file, set->most_frames, overflows, PLURAL(overflows));
    if (rejects)
        messages_warn(messages,
                      "%s: the recorder ignored %" PRIu64 " call%s on another stack, "
                      "whose exits may have ended other calls early",
                      file, rejects, PLURAL(rejects));
    if (running)
        messages_warn(messages, "%s: saved while %zu thread%s still ran; calls that had not returned have no time",
                      file, running, PLURAL(running));
    if (messages->list.count == before && (ticks != thread_ticks || calls != thread_calls))
        messages_warn(messages,
                      "%s: the functions have %" PRIu64 " ticks in %" PRIu64 " calls, but the threads %" PRIu64
                      " in %" PRIu64 "; the recorder miscounts after a longjmp and when threads race",
                      file, ticks, calls, thread_ticks, thread_calls);
}

static struct error *kprofiler_read(struct reading *reading, struct input *input)
{
    SCOPED(kprf_deinit) struct kprf_data_set set = {};
    AUTO_FREE vec_u32 images = {};
    TRY(input_load(input));
    TRY(kprf_parse(input->window, &set));
    TRY(add_images(reading, &set, &images));
    if (!reading->state)
        reading->state = NEW(struct kprofiler, 1);
    struct profile *profile = reading->profile;
    profile->knows |=
        KNOWS_COST | KNOWS_CALLS | KNOWS_DURATIONS | KNOWS_STORED_TOTALS | KNOWS_CALLS_FROM | KNOWS_THREADS;
    profile->caveat = "kProfiler2 stores no callers, and its totals count each level of a recursion again.";
    profile_add_fact(profile, "Command", set.command_line);
    vec_each (thread, &set.threads)
        add_thread(reading, &set, thread);
    add_functions(reading, &set, &images, input->name);
    warn_of_losses(reading->messages, &set, input->name);
    return nullptr;
}

static void add_sums(struct profile *profile, const struct kprofiler *state)
{
    const struct {
        const char *label;
        uint64_t value;
    } sums[] = {{"Profiled ticks", state->profiled_ticks},
                {"Sleep ticks", state->sleep_ticks},
                {"Overhead ticks", state->overhead_ticks},
                {"Recorded calls", state->calls}};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        profile_add_fact(profile, sums[i].label, arena_printf(&profile->arena, "%" PRIu64, sums[i].value));
}

// An entry that lies in a symbol.
struct located {
    uint64_t offset; // from the symbol's start
    const struct entry *entry;
    const struct symbol *function;
    const struct module *module;
};

// A function has one entry, near its start. Any other in the same symbol is a function that the symbols lack.
static struct error *disown_misplaced_entries(const struct reading *reading, const struct kprofiler *state)
{
    struct profile *profile = reading->profile;
    TRY(profile_bind(profile, reading->catalog));
    SCOPED_VEC(struct located) all = {};
    vec_each (entry, &state->entries) {
        uint64_t link;
        struct source *source = site_locate(profile, reading->catalog, &profile->sites.at[entry->site], &link);
        const struct symbol *function = source ? module_code_at(source->module, link) : nullptr;
        if (function)
            vec_push(&all, (struct located){link - function->address, entry, function, source->module});
    }
    vec_sort_by_key(&all);
    SCOPED(numbering_free) struct numbering functions = {};
    SCOPED_VEC(uint64_t) nearest = {};
    vec_reserve(&functions.keys, all.count);
    size_t misplaced = 0;
    profile->knows |= KNOWS_STARTS;
    vec_each (located, &all) {
        uint32_t index = numbering_add(&functions, (uintptr_t)located->function);
        if (index == nearest.count)
            vec_push(&nearest, located->offset);
        if (located->offset >= located->entry->reach || located->offset != *vec_slot(&nearest, index)) {
            struct site *site = &profile->sites.at[located->entry->site];
            struct str path = profile->images.at[site->image].path;
            *site = unnamed_entry(profile, path.size ? path : located->module->name, located->entry->run_address);
            misplaced++;
        } else if (located->offset >= ENTRY_REACH_32) {
            profile->knows &= ~KNOWS_STARTS;
        }
    }
    warn_of_unnamed_entries(reading, profile->files.at[0].at, misplaced, all.count);
    return nullptr;
}

static struct error *kprofiler_finish(struct reading *reading)
{
    AUTO_FREE struct kprofiler *state = reading->state;
    if (!state)
        return nullptr;
    add_sums(reading->profile, state);
    struct error *error = disown_misplaced_entries(reading, state);
    vec_free(&state->entries);
    return error;
}

const struct profile_format kprofiler_format = {
    .name = "kprofiler2",
    .summary = "kProfiler Mark 2 totals for functions and threads (.kPrf2)",
    .probe = kprofiler_probe,
    .read = kprofiler_read,
    .finish = kprofiler_finish,
};
