#include "readers/perf_data/kernel.h"

#include "base/scan.h"

#define KERNEL_REMEDY "pass that kernel's vmlinux, System.map or /proc/kallsyms with -e"

// A symbol table keeps no markers such as _text, so this looks in a listing's text, or else at the sections.
static bool marker_address(const struct source *source, struct str name, uint64_t *address)
{
    const struct module *module = source->module;
    if (is_listing(source))
        return listed_address(module->input->window, name, address);
    const struct symbol *symbol = symtab_next_named(&module->symtab, name, nullptr);
    const struct section *section = str_is(name, "_text") ? module_section_named(module, ".head.text") : nullptr;
    if (!section && (str_is(name, "_text") || str_is(name, "_stext")))
        section = module_section_named(module, ".text");
    *address = symbol ? symbol->address : section ? section->address : 0;
    return symbol || section;
}

// How far the kernel was from where the source has it.
static bool find_slide(const struct source *source, const struct kernel_text *text, uint64_t *slide)
{
    uint64_t anchor;
    if (!source || !text->anchor || !marker_address(source, text->anchor_name, &anchor))
        return false;
    *slide = text->anchor - anchor;
    return true;
}

// A listing has no build ID, but perf ends the kernel's mapping at one of these symbols.
static bool ends_as_recorded(const struct source *source, const struct kernel_text *text, uint64_t slide)
{
    const struct str names[] = {STR("_etext"), STR("_edata"), STR("_end")};
    uint64_t address;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (marker_address(source, names[i], &address) && address + slide == text->end)
            return true;
    return text->end == UINT64_MAX;
}

static bool running_fits(const struct source *running, const struct tasks *tasks)
{
    const struct kernel_text *text = &tasks->kernel_text;
    enum match match = kernel_is_running(tasks->header, &text->identity);
    uint64_t slide;
    return match && find_slide(running, text, &slide) && (match == MATCH_YES || ends_as_recorded(running, text, slide));
}

static struct source *running_source(struct kernel_listing *listing, const struct tasks *tasks)
{
    if (!kernel_is_running(tasks->header, &tasks->kernel_text.identity))
        return nullptr;
    struct source *source = kernel_listing_take_running(listing, tasks);
    return running_fits(source, tasks) ? source : nullptr;
}

struct kernel_sources {
    struct source *core, *modules; // either may be null
    uint64_t slide;                // of the core
};

static bool is_kernel(const struct module *module)
{
    return symtab_next_named(&module->symtab, STR("do_exit"), nullptr) &&
           symtab_next_named(&module->symtab, STR("schedule"), nullptr);
}

static struct error *take_given(const struct tasks *tasks, struct kernel_sources *sources)
{
    const struct kernel_text *text = &tasks->kernel_text;
    struct catalog *catalog = tasks->reading->catalog;
    vec_each (entry, &catalog->sources) {
        struct source *source = *entry;
        uint64_t slide;
        if (!source->is_given || !is_kernel(source->module) || !find_slide(source, text, &slide))
            continue;
        source->is_used = true;
        TRY(catalog_check_build(catalog, source, &(struct wanted){KERNEL_PATH, text->identity}));
        if (is_listing(source) && !ends_as_recorded(source, text, slide))
            messages_warn(catalog->messages, "%s is probably of another kernel: its code is not as long as recorded",
                          source->module->path);
        if (is_listing(source) && source->module->units.count > 1)
            sources->modules = source;
        if (!sources->core || is_listing(sources->core))
            sources->core = source;
    }
    return nullptr;
}

static bool is_recorded_build(const struct source *listing, const struct kernel_text *text)
{
    uint64_t slide;
    return find_slide(listing, text, &slide) &&
           identity_match(&listing->module->identity, &text->identity) == MATCH_YES;
}

// Files that add up must share a listing, or each of the kernel's functions would have a row for each file.
static void take_earlier(const struct tasks *tasks, struct kernel_sources *sources)
{
    const struct kernel_text *text = &tasks->kernel_text;
    vec_each (entry, &tasks->reading->catalog->sources) {
        struct source *source = *entry;
        if (source->is_given || !is_listing(source))
            continue;
        const struct identity *identity = &source->module->identity;
        bool is_running = (is_running_listing(source) || kernel_is_running(tasks->header, identity) == MATCH_YES) &&
                          running_fits(source, tasks);
        if (!sources->core && (is_running || is_recorded_build(source, text)))
            sources->core = source;
        if (!sources->modules && is_running && is_running_listing(source) && source->module->units.count > 1)
            sources->modules = source;
    }
}

static struct error *find_sources(struct kernel_listing *listing, const struct tasks *tasks,
                                  struct kernel_sources *sources)
{
    const struct kernel_text *text = &tasks->kernel_text;
    const struct reading *reading = tasks->reading;
    struct wanted wanted = {KERNEL_PATH, text->identity};
    TRY(take_given(tasks, sources));
    if (!sources->core && text->identity.kind && reading->options->wants_addresses) {
        struct source *found = catalog_search(reading->catalog, &wanted); // a vmlinux has lines
        sources->core = is_listing(found) ? nullptr : found;
    }
    take_earlier(tasks, sources);
    uint64_t slide;
    bool needs_modules = listing->enough == WHOLE_LISTING && !sources->modules;
    if (!sources->core && !needs_modules) {
        struct source *cached = kernel_listing_take_cached(listing, reading->catalog);
        bool fits = text->identity.kind ? is_recorded_build(cached, text) : running_fits(cached, tasks);
        sources->core = fits ? cached : nullptr;
    }
    struct source *running = !sources->core || needs_modules ? running_source(listing, tasks) : nullptr;
    sources->core = sources->core ? sources->core : running;
    if (!sources->core && text->identity.kind)
        sources->core = catalog_search(reading->catalog, &wanted);
    if (!sources->modules)
        sources->modules = running ? running : is_listing(sources->core) ? sources->core : nullptr;
    if (!find_slide(sources->modules, text, &slide) || slide) // modules move from boot to boot
        sources->modules = nullptr;
    if (!find_slide(sources->core, text, &sources->slide))
        sources->core = nullptr;
    return nullptr;
}

// Whether the listing puts the address in the module with this path: "/lib/modules/.../dm-mod.ko.xz" or "[dm_mod]".
static bool is_in_module(const struct module *listing, uint64_t address, struct str path)
{
    const struct symbol *symbol = symtab_find(&listing->symtab, address);
    struct str listed = listing->units.at[symbol ? symbol->unit : 0].object, file = path_base_name(path);
    char end = str_strip_prefix(&file, "[") ? ']' : '.';
    struct str name = scan_until(&file, end);
    for (size_t i = 0; i < name.size && name.size == listed.size; i++)
        if ((name.at[i] == '-' ? '_' : name.at[i]) != listed.at[i])
            return false;
    return name.size && name.size == listed.size;
}

static uint32_t bound_image(struct profile *profile, struct wanted file, struct source *source)
{
    if (!source)
        return image_without_symbols(profile, file.path, KERNEL_REMEDY);
    uint32_t index = profile_image(profile, file.path, file.identity, SPACE_LINK);
    if (profile->images.at[index].is_bound && profile->images.at[index].source != source)
        return profile_image_of_source(profile, source); // an earlier file had another source
    profile->images.at[index].is_bound = true;
    profile->images.at[index].source = source;
    return index;
}

static uint32_t module_image(struct profile *profile, const struct mapping *mapping, uint64_t address,
                             struct source *source)
{
    struct str path = profile->images.at[mapping->image].path;
    bool fits = source && is_in_module(source->module, address, path) &&
                !is_in_module(source->module, mapping->start - 1, path);
    return fits ? bound_image(profile, (struct wanted){path}, source) : mapping->image;
}

struct error *kernel_settle(struct kernel_listing *listing, const struct tasks *tasks)
{
    struct profile *profile = tasks->reading->profile;
    struct kernel_sources sources = {};
    uint32_t core = NONE;
    vec_each (site, &profile->sites) {
        if (site->image != IMAGE_PENDING)
            continue;
        if (core == NONE) {
            TRY(find_sources(listing, tasks, &sources));
            core = bound_image(profile, (struct wanted){KERNEL_PATH, tasks->kernel_text.identity}, sources.core);
        }
        uint64_t address = site->address - (site->kind == SITE_RETURN);
        const struct mapping *mapping = mappings_find(&tasks->kernel.mappings, address);
        if (mapping && !mapping->name) {
            site->image = module_image(profile, mapping, address, sources.modules);
        } else if (sources.slide && (address < tasks->kernel_text.anchor || address >= tasks->kernel_text.end)) {
            site->image = image_without_symbols(profile, KERNEL_PATH, KERNEL_MODULE_REMEDY);
        } else {
            site->image = core;
            site->address -= sources.slide;
        }
    }
    return nullptr;
}
