#include "objects/dwarf/sections.h"

#include "base/parallel.h"

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = "info",
    [DEBUG_LINE] = "line",
    [DEBUG_STR] = "str",
    [DEBUG_RNGLISTS] = "rnglists",
    [DEBUG_RANGES] = "ranges",
    [DEBUG_ABBREV] = "abbrev",
    [DEBUG_STR_OFFSETS] = "str_offsets",
    [DEBUG_ADDR] = "addr",
    [DEBUG_ARANGES] = "aranges",
    [DEBUG_LINE_STR] = "line_str",
    [DEBUG_CU_INDEX] = "cu_index",
};

const char *debug_section_name(enum debug_section which)
{
    return section_names[which];
}

static bool is_spelling_of(struct str spelling, const char *name, bool is_split)
{
    enum { MACH_O_NAME_BYTES = 16 - (sizeof "__debug_" - 1) };
    if (str_strip_prefix(&spelling, "__debug_"))
        return str_equal(spelling, str_take(str_of(name), MACH_O_NAME_BYTES));
    if (!str_strip_prefix(&spelling, ".debug_") && !str_strip_prefix(&spelling, ".zdebug_"))
        return false;
    bool has_suffix = str_strip_suffix(&spelling, ".dwo") || str_is(spelling, "cu_index");
    return has_suffix == is_split && str_is(spelling, name);
}

const struct section *debug_section_named(const struct module *module, const char *name, bool is_split)
{
    const struct section *found = nullptr; // in an object file, the namesakes that hold type units come first
    vec_each (section, &module->sections)
        if (section->contents.size && is_spelling_of(section->name, name, is_split))
            found = section;
    return found;
}

// Frees the error.
static void report(const struct debug_sections *sections, enum debug_section which, struct error *error)
{
    const struct section_decoding *decoding = &sections->decodings[which];
    if (error && !atomic_flag_test_and_set(sections->warned_of_damage))
        messages_demote(decoding->module->messages,
                        error_context(error, "%s: lines are missing: %.*s", decoding->module->path,
                                      STR_ARG(decoding->section->name)));
    else
        error_free(error);
}

void debug_sections_open(struct debug_sections *sections, const struct module *holder, bool is_split,
                         atomic_flag *warned_of_damage)
{
    sections->warned_of_damage = warned_of_damage;
    for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++) {
        const struct section *section = debug_section_named(holder, section_names[which], is_split);
        struct section_decoding *decoding = &sections->decodings[which];
        if (section && elf_section_is_encoded(holder, section)) {
            *decoding = (struct section_decoding){holder, section};
            report(sections, which, elf_decoding_begin(decoding));
            report(sections, which, elf_decoding_advance(decoding, which == DEBUG_ARANGES ? SIZE_MAX : 0));
            sections->bytes[which] =
                (struct str){decoding->bytes, which == DEBUG_INFO ? decoding->size : decoding->ready};
        } else if (section) {
            sections->bytes[which] = section->contents;
        }
    }
}

void debug_sections_close(struct debug_sections *sections)
{
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        elf_decoding_deinit(&sections->decodings[i]);
}

#define CLEAR_INFO DEBUG_SECTION_COUNT // a job that is no section

struct loading {
    struct debug_sections *sections;
    size_t info_from, info_to;
    size_t job_count;
    struct job {
        enum debug_section which;
        struct error *error;
    } jobs[DEBUG_SECTION_COUNT + 1];
};

// One stream can be inflated by only one core, but another can clear its fresh pages ahead of it. That goes in steps,
// because each holds up other threads that map memory.
static void clear_pages(char *start, const char *end)
{
    enum { STEP = 2 << 20 };
    for (char *at = start + -(uintptr_t)start % STEP; end - at >= STEP; at += STEP)
        memory_populate(at, STEP);
}

static void run_job(void *context, size_t index, unsigned)
{
    struct loading *loading = context;
    struct job *job = &loading->jobs[index];
    struct section_decoding *decodings = loading->sections->decodings;
    if (job->which == CLEAR_INFO) {
        clear_pages(decodings[DEBUG_INFO].bytes + loading->info_from, decodings[DEBUG_INFO].bytes + loading->info_to);
    } else if (job->which == DEBUG_INFO) {
        job->error = elf_decoding_advance(&decodings[DEBUG_INFO], loading->info_to);
    } else {
        job->error = elf_decoding_advance(&decodings[job->which], SIZE_MAX);
        loading->sections->bytes[job->which].size = decodings[job->which].ready;
    }
}

static void load(struct debug_sections *sections, uint64_t info_size)
{
    enum { LARGE_BYTES = 32 << 20, USUAL_EXPANSION = 32 };
    const struct section_decoding *info = &sections->decodings[DEBUG_INFO];
    struct loading loading = {sections, info->ready, MIN(info_size, info->size)};
    bool is_large = loading.info_to > loading.info_from + LARGE_BYTES && info->size / USUAL_EXPANSION < info->rest.size;
    for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++) {
        if (!sections->decodings[which].decoder)
            continue;
        loading.jobs[loading.job_count++].which = which;
        if (which == DEBUG_INFO && is_large)
            loading.jobs[loading.job_count++].which = CLEAR_INFO;
    }
    parallel_for(loading.job_count, run_job, &loading);
    for (size_t i = 0; i < loading.job_count; i++)
        if (loading.jobs[i].error)
            report(sections, loading.jobs[i].which, loading.jobs[i].error);
    sections->info_ready = info->section ? info->ready : sections->bytes[DEBUG_INFO].size;
}

struct str debug_sections_info(struct debug_sections *sections, uint64_t size)
{
    size_t ready = sections->info_ready;
    if (!ready || ready < MIN(size, sections->bytes[DEBUG_INFO].size)) {
        pthread_mutex_lock(&sections->lock);
        load(sections, size);
        pthread_mutex_unlock(&sections->lock);
    }
    return str_take(sections->bytes[DEBUG_INFO], sections->info_ready);
}
