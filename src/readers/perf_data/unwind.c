#include "readers/perf_data/unwind.h"

#include "readers/perf_data/vdso.h"

enum { MOST_FRAMES = 8192, AARCH64_LINK_REGISTER = 30 };

// perf's numbers are in Linux's arch/*/include/uapi/asm/perf_regs.h, and DWARF's in each processor's ABI.
struct architecture {
    unsigned register_count, stack_pointer, frame_pointer; // in DWARF's numbers
    unsigned program_counter;                              // in perf's
    uint8_t perf_numbers[FRAME_REGISTERS];                 // by DWARF's
};

static const struct architecture x86_64 = {17, 7, 6, 8, {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8}};
static const struct architecture aarch64 = {32, 31, 29, 32, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};

// A file that was cut short does not name its machine, but perf's choice of registers tells.
static const struct architecture *architecture_of(const struct unwinder *unwinder, const struct sample *sample)
{
    struct str machine = unwinder->tasks->header->machine;
    uint64_t mask = machine.size ? 0 : sample->event->user_register_mask;
    if (sample->is_32_bit)
        return nullptr;
    if (str_is(machine, "x86_64") || mask == 0xff0fff)
        return &x86_64;
    return str_is(machine, "aarch64") || str_is(machine, "arm64") || mask == 0x1ffffffff ? &aarch64 : nullptr;
}

void unwinder_deinit(struct unwinder *unwinder)
{
    vec_each (image, &unwinder->images)
        frame_table_close(&image->table);
    vec_free(&unwinder->images);
    vec_free(&unwinder->sites);
    arena_free(&unwinder->arena);
}

// The file with the symbols may be a map or bare debug data; the binary is then sought as well.
static void open_table(struct unwinder *unwinder, uint32_t index, struct frame_table *table)
{
    const struct reading *reading = unwinder->tasks->reading;
    vdso_settle(unwinder->tasks, index);
    const struct image *image = &reading->profile->images.at[index];
    struct wanted wanted = {image->path, image->identity};
    struct source *source = image->source;
    if (!image->is_bound) // profile_bind reports a mismatch
        error_free(catalog_match(reading->catalog, &wanted, &source));
    if ((source && frame_table_open(table, source->module)) || image->is_bound)
        return;
    source = catalog_search(reading->catalog, &wanted);
    if (source)
        frame_table_open(table, source->module);
}

static const struct frame_rule *find_rule(struct unwinder *unwinder, const struct architecture *architecture,
                                          const struct site *site)
{
    const struct reading *reading = unwinder->tasks->reading;
    if (reading->profile->images.at[site->image].space != SPACE_FILE_OFFSET)
        return nullptr;
    struct image_frames *frames = vec_slot(&unwinder->images, site->image);
    if (!frames->is_tried)
        open_table(unwinder, site->image, &frames->table);
    frames->is_tried = true;
    uint64_t address;
    if (!frames->table.module ||
        !module_address_of_file_offset(frames->table.module, site->address - (site->kind == SITE_RETURN), &address))
        return nullptr;
    return frame_rule_find(&frames->table, address, architecture->register_count, &unwinder->arena);
}

static const struct frame_rule *rule_at(struct unwinder *unwinder, const struct architecture *architecture,
                                        uint32_t site)
{
    struct site_rule *known = vec_slot(&unwinder->sites, site);
    if (!known->is_tried)
        *known = (struct site_rule){
            true, find_rule(unwinder, architecture, &unwinder->tasks->reading->profile->sites.at[site])};
    return known->rule;
}

// Pointer authentication signs a return address in the bits above the highest that any mapping uses.
static uint64_t address_mask(const struct architecture *architecture, const struct space *space)
{
    if (architecture != &aarch64 || !space->mappings.count)
        return UINT64_MAX;
    return UINT64_MAX >> __builtin_clzll((mappings_end(&space->mappings) - 1) | 1);
}

// For code without CFI, such as a JIT compiler's.
static bool follow_frame_pointer(const struct architecture *architecture, struct frame_state *state, uint64_t *cfa,
                                 uint64_t *caller)
{
    uint64_t *frame_pointer = &state->registers[architecture->frame_pointer], record = *frame_pointer;
    *cfa = record + 16;
    bool found = record >= state->registers[architecture->stack_pointer] && record % 8 == 0 &&
                 frame_state_read(state, record + 8, caller) && frame_state_read(state, record, frame_pointer);
    state->left_stack = false; // the register may hold anything
    return found;
}

bool unwind_start(struct unwinder *unwinder, const struct sample *sample, uint64_t *address)
{
    const struct architecture *architecture = architecture_of(unwinder, sample);
    unwinder->unsupported_count += !architecture;
    return architecture && sample_register(sample, architecture->program_counter, address);
}

void unwind_callers(struct unwinder *unwinder, const struct sample *sample, const struct space *space, uint32_t site,
                    vec_u32 *sites)
{
    const struct architecture *architecture = architecture_of(unwinder, sample);
    struct frame_state state = {.stack = sample->stack};
    for (unsigned i = 0; i < architecture->register_count; i++)
        sample_register(sample, architecture->perf_numbers[i], &state.registers[i]);
    uint64_t *stack_pointer = &state.registers[architecture->stack_pointer], mask = address_mask(architecture, space);
    state.stack_address = *stack_pointer;
    uint64_t address = 0; // of the site, once that is a caller
    bool was_interrupted = true;
    for (size_t depth = 0; depth < MOST_FRAMES; depth++) {
        const struct frame_rule *rule = rule_at(unwinder, architecture, site);
        uint64_t below = *stack_pointer, cfa, caller;
        if (rule ? rule->is_outermost || !frame_rule_apply(rule, &state, &cfa)
                 : !follow_frame_pointer(architecture, &state, &cfa, &caller)) {
            unwinder->cut_count += state.left_stack && sample->stack_is_full;
            return;
        }
        caller = (rule ? state.registers[rule->return_register] : caller) & mask;
        bool is_signal = rule && rule->is_signal;
        bool rises = cfa > below || (was_interrupted && cfa == below) || is_signal;
        if (is_signal && !was_interrupted) // a handler returns to the first byte of a trampoline that made no call
            *vec_last(sites) = tasks_site(unwinder->tasks, space, address, SITE_PC);
        if (!rises || !mappings_find(&space->mappings, caller - !is_signal))
            return;
        *stack_pointer = cfa;
        address = caller;
        was_interrupted = is_signal;
        site = tasks_site(unwinder->tasks, space, caller, is_signal ? SITE_PC : SITE_RETURN);
        vec_push(sites, site);
    }
}

uint64_t unwind_skipped_caller(struct unwinder *unwinder, const struct sample *sample, const struct space *space,
                               uint32_t site)
{
    uint64_t link;
    if (architecture_of(unwinder, sample) != &aarch64 || !sample_register(sample, AARCH64_LINK_REGISTER, &link))
        return 0;
    const struct frame_rule *rule = rule_at(unwinder, &aarch64, site);
    return rule && !rule->return_is_saved && !rule->is_outermost ? link & address_mask(&aarch64, space) : 0;
}
