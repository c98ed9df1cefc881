// Mesa's win32kprof.py of July 2008: a flat profile of an enter-exit trace.
#include "base/scan.h"
#include "cli/study.h"
#include "readers/enter_exit/enter_exit.h"

static const struct option_spec win32kprof_options[] = {
    {"map", 'm', "FILE", "the linker map, or any other source of symbols"},
    {"base", 'b', "HEX", "the run-time address of section 1, instead of inferring it"},
    {"align", 'a', "N", "round an inferred base down to a multiple of this; 16 unless given"},
    {"verbose", 'v', nullptr, "list the entries and exits; given twice, with their addresses"},
    {"hook-cost", 0, "N", "deduct this many ticks for each hook, instead of 96"},
    {"version", 0, nullptr, "show the version"},
    {},
};

struct event_listing {
    const struct profile *profile;
    struct out *out;
    unsigned verbosity;
    VEC(struct str) names; // by site; empty until needed
    struct arena arena;
};

static void event_listing_deinit(struct event_listing *listing)
{
    vec_free(&listing->names);
    arena_free(&listing->arena);
}

// The listing is written as the trace is read, before it is known which namesakes need telling apart.
static struct str site_name(struct event_listing *listing, uint32_t index)
{
    struct str *name = vec_slot(&listing->names, index);
    if (name->size)
        return *name;
    const struct site *site = &listing->profile->sites.at[index];
    const struct source *source = listing->profile->images.at[site->image].source;
    const struct symbol *function = source ? module_code_at(source->module, site->address) : nullptr;
    return *name = function ? demangle(&listing->arena, symbol_name(function), source->module->naming, NAME_SHORT)
                            : arena_printf(&listing->arena, "0x%" PRIx64, site->address);
}

static void start_line(const struct trace_event *event, struct out *out)
{
    for (uint64_t least = 1000000000; least > 1 && event->stamp < least; least /= 10)
        out_byte(out, ' ');
    out_unsigned(out, event->stamp);
    out_cstr(out, event->kind == TRACE_ENTRY ? " >> " : " << ");
}

static void list_event(void *context, const struct trace_event *event)
{
    struct event_listing *listing = context;
    struct out *out = listing->out;
    if (listing->verbosity > 1) {
        start_line(event, out);
        out_cstr(out, "0x");
        out_hex(out, event->address, 8);
        out_byte(out, '\n');
    }
    if (event->kind == TRACE_EARLY_EXIT)
        return;
    start_line(event, out);
    if (event->site == NONE)
        out_address(out, event->address);
    else
        out_safe(out, site_name(listing, event->site));
    if (event->kind == TRACE_EXIT) {
        out_cstr(out, " +");
        out_signed(out, event->self);
    }
    out_byte(out, '\n');
}

static struct error *take_alignment(const struct run *run, uint32_t *alignment)
{
    const char *text = run_option(run, "align");
    uint64_t value = TRACE_ALIGNMENT;
    bool is_number = !text || (strpbrk(text, "xX") ? parse_hex : parse_decimal)(str_of(text), &value);
    if (!is_number || value < 8 || value > UINT32_MAX || value & (value - 1))
        return run_usage_error(run, "--align needs a power of two from 8 up, not '%s'", text);
    *alignment = value;
    return nullptr;
}

// The script knew only the offsets within sections, so its base is that of section 1, not of the image.
static struct error *open_map(struct run *run)
{
    const char *map = run_option(run, "map"), *text = run_option(run, "base");
    uint64_t base = 0;
    if (text && !parse_hex(str_of(text), &base))
        return run_usage_error(run, "--base needs a hexadecimal address, not '%s'", text);
    if (!map) {
        messages_warn(&run->messages, "functions go by their addresses; -m MAP would name them");
        return nullptr;
    }
    run->catalog.search.symbols_only = true;
    TRY(catalog_add(&run->catalog, map));
    struct source *source = run->catalog.sources.at[0];
    uint64_t linked_at = source->module->base;
    module_address_of_section_offset(source->module, 1, 0, &linked_at);
    if (text) {
        source->base_kind = BASE_GIVEN;
        source->bias = base - linked_at;
    }
    return nullptr;
}

// A call that never returned is listed only if it holds time.
static void write_flat_profile(const struct view *view, struct out *out)
{
    AUTO_FREE uint32_t *order = view_order(view, SORT_SELF);
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct row *row = &view->rows.at[order[i]];
        if (!row->self && view->shows & SHOWS_DURATIONS && !view->durations.at[order[i]].calls)
            continue;
        out_printf(out, "%6.3f ", view->total ? 100 * (double)row->self / (double)view->total : 0);
        out_safe(out, row->name);
        out_byte(out, '\n');
    }
}

static struct error *run_win32kprof(struct run *run)
{
    SCOPED(study_deinit) struct study study = {.options.needs_no_stacks = true};
    SCOPED(event_listing_deinit) struct event_listing listing = {&study.profile};
    TRY(run_output(run, OUTPUT_STREAM, &listing.out));
    if (run_option(run, "version")) {
        out_cstr(listing.out, "hotsym " HOTSYM_VERSION "\n");
        return nullptr;
    }
    if (!run->operands.count)
        return run_usage_error(run, "name a trace");
    vec_each (option, &run->options)
        listing.verbosity += option->spec->letter == 'v';
    struct trace_tuning tuning = {0, .has_fixed_cost = true, listing.verbosity ? list_event : nullptr, &listing};
    TRY(take_alignment(run, &tuning.alignment));
    TRY(study_take_options(run, &study));
    study.options.from = "enter-exit";
    study.options.trace_tuning = &tuning;
    study.options.progress = listing.verbosity ? nullptr : study.options.progress;
    TRY(open_map(run));
    TRY(study_read(&study, &run->catalog, run->operands.at, run->operands.count));
    TRY(study_view(&study, &run->catalog));
    run_progress(run, nullptr, 0, 0);
    write_flat_profile(&study.view, listing.out);
    return nullptr;
}

const struct command win32kprof_tool = {
    .name = "win32kprof",
    .summary = "Mesa's reader of enter-exit traces",
    .usage = "[-m MAP] [-b HEX] [-a N] [-v] TRACE...",
    .description = "Prints each function's share of the self time, largest first. Several traces add up, and the "
                   "parts of a run are joined.",
    .examples = "hotsym as win32kprof -m driver.map 001.prof",
    .options = {win32kprof_options},
    .run = run_win32kprof,
};
