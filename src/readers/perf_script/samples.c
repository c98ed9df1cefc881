#include "readers/perf_script/samples.h"

#include "readers/mappings.h"

#define REMEDY "perf had none; pass them with -e FILE, or read the perf.data itself"

void script_samples_deinit(struct script_samples *samples)
{
    memo_free(&samples->frame_memo);
    memo_free(&samples->callers_memo);
    vec_free(&samples->frames);
    vec_free(&samples->plain_sites);
    vec_free(&samples->callers);
    vec_free(&samples->stack);
    vec_free(&samples->sites);
    vec_free(&samples->new_callers);
}

// What finds no room is only taken apart again.
void script_samples_reserve(struct script_samples *samples, size_t text_size)
{
    memo_reserve(&samples->frame_memo, text_size / 256);
    memo_reserve(&samples->callers_memo, text_size / 256);
}

// perf prints offsets in the file in call chains, and run-time addresses elsewhere, as old versions did everywhere.
// An address is looked up only if one reading fits. A run-time address can fit only a file that is never moved.
static bool find_link_address(const struct module *module, uint64_t address, bool is_in_chain, uint64_t *link)
{
    bool is_fixed = module->base || module->symtab.later_row_wins;
    bool fits_as_address = is_fixed && module_holds_code(module, address);
    bool fits_as_offset =
        is_in_chain && module_address_of_file_offset(module, address, link) && module_holds_code(module, *link);
    *link = fits_as_offset ? *link : address;
    return fits_as_address != fits_as_offset;
}

// The text has no build IDs, so only a file that the user gave may name what perf could not.
static struct site site_of(const struct reading *reading, const struct script_frame *frame, bool is_in_chain)
{
    struct profile *profile = reading->profile;
    struct source *source = nullptr;
    if (frame->module.size)
        error_free(catalog_match(reading->catalog, &(struct wanted){frame->module}, &source));
    struct site site = {.image = frame->module.size ? image_without_symbols(profile, frame->module, REMEDY) : 0};
    uint64_t link;
    if (frame->symbol.size) {
        site.name = profile_string(profile, str_take(frame->symbol, LIMIT_NAME_BYTES));
        site.address = reading->options->wants_addresses ? frame->address : 0;
    } else if (address_is_placed(reading->catalog, frame->address) || (!frame->module.size && !is_in_chain)) {
        site = (struct site){frame->address};
    } else if (source && find_link_address(source->module, frame->address, is_in_chain, &link)) {
        site = (struct site){link, profile_image(profile, frame->module, (struct identity){}, SPACE_LINK)};
    } else if (frame->module.size) {
        site.address = reading->options->wants_addresses ? frame->address : 0;
    } else {
        uint32_t unmapped = mapped_site(reading, nullptr, frame->address, SITE_PC);
        site = profile->sites.at[unmapped];
    }
    return site;
}

struct error *script_samples_frame(struct script_samples *samples, struct str text, struct memo_key key,
                                   bool is_in_chain, uint32_t *index)
{
    *index = memo_recall(&samples->frame_memo, key);
    if (*index != NONE)
        return nullptr;
    struct script_frame frame;
    if (!script_parse_frame(text, &frame))
        return error_new(ERROR_MALFORMED, "a frame has no address");
    vec_push(&samples->frames,
             (struct known_frame){site_of(samples->reading, &frame, is_in_chain), frame.address, frame.is_inlined});
    *index = vec_push(&samples->plain_sites, NONE);
    memo_store(&samples->frame_memo, key, *index);
    return nullptr;
}

struct error *script_samples_begin(struct script_samples *samples, const struct script_head *head)
{
    const struct interner *events = &samples->tally->names;
    uint32_t event = samples->open.event;
    if (event >= events->keys.count || !str_equal(events->keys.at[event], head->event))
        TRY(perf_tally_event(samples->tally, head->event, &event));
    samples->tally->events.at[event].has_periods |= head->has_period;
    uint32_t node = head->has_tid || head->thread_name.size
                        ? thread_node(samples->reading->profile, head->pid, head->tid, 0, head->thread_name)
                        : ROOT;
    samples->begun = (struct script_sample){node, event, head->has_period ? head->period : 1};
    return script_samples_again(samples);
}

struct error *script_samples_again(struct script_samples *samples)
{
    TRY(script_samples_end(samples));
    samples->open = samples->begun;
    samples->is_open = true;
    return nullptr;
}

void script_samples_place(struct script_samples *samples, struct str source_line)
{
    struct stacked_frame *frame = vec_last(&samples->stack);
    struct str file;
    script_parse_source(source_line, &file, &frame->line, &frame->is_inlined);
    frame->file = profile_string(samples->reading->profile, file);
}

// An inlined frame has no module, and shares the address of its host. Where the debug data has another name than the
// symbol table, perf calls even the outermost function at an address inlined.
static uint32_t site_in_stack(struct script_samples *samples, size_t depth, uint32_t outer_site)
{
    struct profile *profile = samples->reading->profile;
    const struct stacked_frame *stacked = &samples->stack.at[depth];
    const struct known_frame *frame = &samples->frames.at[stacked->frame];
    struct site site = frame->draft;
    bool is_inlined = frame->is_inlined || stacked->is_inlined, needs_lookup = !site.name && site.address;
    if (is_inlined && site.name && outer_site != NONE &&
        samples->frames.at[stacked[1].frame].address == frame->address) {
        site.is_inlined = true;
        site.image = profile->sites.at[outer_site].image;
    }
    site.kind = needs_lookup && depth ? SITE_RETURN : SITE_PC;
    site.file = stacked->file;
    site.line = stacked->line;
    uint32_t index = profile_site(profile, site);
    if (!is_inlined && !needs_lookup && !stacked->file)
        samples->plain_sites.at[stacked->frame] = index;
    return index;
}

struct error *script_samples_end(struct script_samples *samples)
{
    struct profile *profile = samples->reading->profile;
    if (!samples->is_open)
        return nullptr;
    if (samples->stack.count > LIMIT_STACK_DEPTH)
        return error_new(ERROR_LIMIT, "a stack has more than %" PRIu32 " frames", LIMIT_STACK_DEPTH);
    size_t first = samples->sites.count;
    if (!samples->stack.count) {
        uint32_t image = image_without_symbols(profile, STR("an empty stack"), "give perf script the fields ip,sym");
        vec_push(&samples->sites, profile_site(profile, (struct site){.image = image}));
    }
    vec_resize(&samples->sites, samples->sites.count + samples->stack.count);
    uint32_t site = NONE;
    for (size_t i = samples->stack.count; i-- > 0;) {
        const struct stacked_frame *frame = &samples->stack.at[i];
        uint32_t plain = frame->file || frame->is_inlined ? NONE : samples->plain_sites.at[frame->frame];
        samples->sites.at[first + i] = site = plain != NONE ? plain : site_in_stack(samples, i, site);
    }
    samples->descents[samples->ended_count] = (struct descent){samples->open.node, first, samples->sites.count - first};
    samples->ended[samples->ended_count++] = samples->open;
    samples->stack.count = 0;
    samples->is_open = false;
    if (samples->ended_count == MOST_DESCENTS)
        script_samples_flush(samples);
    return nullptr;
}

static void remember_callers(struct script_samples *samples)
{
    vec_each (callers, &samples->new_callers)
        memo_prefetch(&samples->callers_memo, callers->key);
    vec_each (callers, &samples->new_callers) {
        if (memo_recall(&samples->callers_memo, callers->key) != NONE)
            continue;
        uint32_t node = samples->descents[callers->sample].node;
        for (size_t step = 0; step < callers->inner_count; step++)
            node = samples->reading->profile->nodes.at[node].parent;
        uint32_t index = vec_push(&samples->callers, (struct known_callers){node, callers->line_count});
        memo_store(&samples->callers_memo, callers->key, index);
    }
}

void script_samples_flush(struct script_samples *samples)
{
    profile_descend(samples->reading->profile, samples->descents, samples->ended_count, samples->sites.at);
    for (size_t i = 0; i < samples->ended_count; i++)
        perf_tally_prefetch(samples->tally, samples->ended[i].event, samples->descents[i].node);
    remember_callers(samples);
    for (size_t i = 0; i < samples->ended_count; i++) {
        const struct script_sample *sample = &samples->ended[i];
        event_tally_add(&samples->tally->events.at[sample->event], samples->descents[i].node, sample->period);
    }
    samples->ended_count = samples->sites.count = samples->new_callers.count = 0;
}
