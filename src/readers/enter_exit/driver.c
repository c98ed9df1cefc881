#include "readers/enter_exit/driver.h"

#include "objects/auto_base.h"

#include <stdio.h>

// The call of the entry hook is a function's first instruction, so its return address is within this of the start.
enum { ENTRY_REACH = 16 };

void driver_deinit(struct driver *driver)
{
    hash_index_free(&driver->sites);
}

// With or without the C decoration of 32-bit Windows: _name@0.
static const struct symbol *find_function(const struct module *module, const char *function)
{
    size_t size = strlen(function);
    vec_each (symbol, &module->symtab.symbols) {
        struct str name = symbol_name(symbol);
        if (name.size - size > strlen("_@0") || !str_starts(name, "__"))
            continue;
        str_strip_suffix(&name, "@0");
        if (str_is(name, function) || str_is(str_drop(name, 1), function))
            return symbol;
    }
    return nullptr;
}

static bool place_by_anchor(struct driver *driver, struct anchor anchor, uint32_t alignment)
{
    vec_each (each, &driver->reading->catalog->sources) {
        struct source *source = *each;
        const struct symbol *symbol = find_function(source->module, anchor.function);
        if (!symbol)
            continue;
        driver->source = source;
        driver->bias =
            source->base_kind == BASE_GIVEN ? source->bias : (anchor.address - symbol->address) & -(uint64_t)alignment;
        source_infer_bias(source, driver->bias);
        return true;
    }
    return false;
}

static const struct symbol *function_at(const struct driver *driver, uint32_t address, struct source **source,
                                        uint64_t *link)
{
    *source = driver->source;
    *link = address - driver->bias;
    if (!*source || !module_holds((*source)->module, *link)) {
        *source = catalog_at(driver->reading->catalog, address);
        if (!*source || *source == driver->source)
            return nullptr;
        *link = address - (*source)->bias;
    }
    return module_code_at((*source)->module, *link);
}

// A driver moves by whole pages, unlike a DLL. The hook's call takes five bytes, of which a trace rounds one off.
static struct error *infer_bases(struct catalog *catalog, const vec_u64 *entries)
{
    vec_each (source, &catalog->sources)
        (*source)->module->alignment = MIN((*source)->module->alignment, 0x1000);
    SCOPED_VEC(uint64_t) starts = {};
    vec_each (entry, entries)
        vec_push(&starts, (*entry & ~UINT64_C(1)) - 4);
    return catalog_infer_bases(catalog, starts.at, starts.count);
}

static struct error *place_without_anchor(struct driver *driver, const vec_u64 *entries)
{
    struct catalog *catalog = driver->reading->catalog;
    bool is_auto = false, is_settled = !catalog->sources.count;
    vec_each (source, &catalog->sources) {
        is_auto |= (*source)->base_kind == BASE_AUTO;
        is_settled |= (*source)->base_kind == BASE_GIVEN;
    }
    if (is_auto)
        return infer_bases(catalog, entries);
    size_t fitting = 0;
    vec_each (entry, entries) {
        struct source *source;
        uint64_t link;
        const struct symbol *function = function_at(driver, *entry, &source, &link);
        fitting += function && link - function->address < ENTRY_REACH;
    }
    if (is_settled || 2 * fitting >= entries->count)
        return nullptr;
    const char *path = catalog->sources.at[0]->module->path;
    return error_hint(error_new(ERROR_MISMATCH,
                                "cannot tell where %s was loaded: that takes a __debug_profile_reference function "
                                "in it, and the first file of a run",
                                path),
                      "give the load address as %s@BASE, or try %s@auto", path, path);
}

static const struct source *main_source(const struct driver *driver)
{
    return driver->source ? driver->source : driver->reading->catalog->sources.at[0];
}

struct error *driver_place(struct driver *driver, const struct anchor *anchors, size_t anchor_count, uint32_t alignment,
                           const vec_u64 *entries)
{
    struct reading *reading = driver->reading;
    driver_deinit(driver);
    *driver = (struct driver){reading};
    reading->profile->knows |= KNOWS_STARTS;
    for (size_t i = 0; i < anchor_count && !place_by_anchor(driver, anchors[i], alignment);)
        i++;
    if (!driver->source)
        TRY(place_without_anchor(driver, entries));
    if (!reading->catalog->sources.count)
        return nullptr;
    const struct source *main = main_source(driver);
    char base[24];
    snprintf(base, sizeof base, "%#" PRIx64, main->module->base + (driver->source ? driver->bias : main->bias));
    profile_add_fact(reading->profile, "Loaded at", str_of(base));
    return nullptr;
}

void driver_warn(const struct driver *driver, const char *file)
{
    if (driver->reading->catalog->sources.count)
        warn_of_unnamed_entries(driver->reading, file, driver->misplaced, driver->entries);
}

static uint32_t look_up(struct driver *driver, uint32_t address, bool is_entry)
{
    struct profile *profile = driver->reading->profile;
    struct source *source;
    uint64_t link;
    const struct symbol *function = function_at(driver, address, &source, &link);
    driver->entries += is_entry;
    if (function && (!is_entry || address == driver->calibrator || link - function->address < ENTRY_REACH))
        return profile_site(
            profile, (struct site){function->address, profile_image_of_source(profile, source), .kind = SITE_ENTRY});
    if (!is_entry)
        return NONE;
    struct site site = {address, .kind = SITE_ENTRY};
    if (driver->reading->catalog->sources.count)
        site = unnamed_entry(profile, main_source(driver)->module->name, address);
    driver->misplaced++;
    driver->unnamed_image = site.image;
    return profile_site(profile, site);
}

uint32_t driver_site(struct driver *driver, uint32_t address, bool is_entry)
{
    uint32_t site = driver_seen_site(&driver->sites, address, is_entry);
    if (site != UNSEEN)
        return site;
    site = look_up(driver, address, is_entry);
    hash_index_reserve(&driver->sites, 2 * driver->sites.count); // collisions cost more here than the memory
    hash_index_add(&driver->sites, place_hash(address, is_entry), place_same, nullptr, nullptr, (uint32_t)(site + 1));
    return site;
}

bool driver_unnamed_holds(struct driver *driver, uint32_t site, uint32_t address)
{
    struct site entry = driver->reading->profile->sites.at[site];
    return entry.image == driver->unnamed_image && address >= entry.address &&
           look_up(driver, entry.address, false) == look_up(driver, address, false);
}
