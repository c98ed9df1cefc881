#include "profile/bind.h"

#include "base/files.h"
#include "objects/auto_base.h"

static uint64_t address_to_look_up(const struct site *site)
{
    return site->address - (site->kind == SITE_RETURN && site->address);
}

static bool link_address_in(const struct source *source, enum address_space space, uint64_t address, uint64_t *link)
{
    const struct module *module = source->module;
    if (space == SPACE_SECTION_OFFSET)
        return module_address_of_section_offset(module, address >> 32, (uint32_t)address, link);
    if (space == SPACE_FILE_OFFSET && module->segments.count)
        return module_address_of_file_offset(module, address, link);
    *link = space == SPACE_RUN ? address - source->bias : space == SPACE_LINK ? address : module->base + address;
    return true;
}

struct source *site_locate(const struct profile *profile, const struct catalog *catalog, const struct site *site,
                           uint64_t *link_address)
{
    const struct image *image = &profile->images.at[site->image];
    uint64_t address = address_to_look_up(site);
    struct source *source = image->source;
    if (!source && image->space == SPACE_RUN)
        source = catalog_at(catalog, address);
    return source && link_address_in(source, image->space, address, link_address) ? source : nullptr;
}

struct tally {
    size_t sites, hits;
};

// For each image: its sites to look up, and how many of them land in the code of `source`, if that is not null.
static struct tally *tally_images(const struct profile *profile, const struct source *source)
{
    struct tally *tallies = NEW(struct tally, profile->images.count);
    vec_each (site, &profile->sites) {
        uint64_t link;
        if (!site_needs_lookup(site))
            continue;
        tallies[site->image].sites++;
        if (source && link_address_in(source, profile->images.at[site->image].space, address_to_look_up(site), &link))
            tallies[site->image].hits += module_holds_code(source->module, link);
    }
    return tallies;
}

static struct source *only_unmatched_source(const struct catalog *catalog)
{
    struct source *only = nullptr;
    vec_each (source, &catalog->sources) {
        if (!(*source)->is_given || (*source)->is_used)
            continue;
        if (only)
            return nullptr;
        only = *source;
    }
    return only;
}

static struct error *take_for_main_program(struct profile *profile, struct catalog *catalog, struct source *source)
{
    AUTO_FREE struct tally *tallies = tally_images(profile, source);
    bool main_is_known = false;
    vec_each (image, &profile->images)
        main_is_known |= image->is_main;
    size_t best = 0;
    for (size_t i = 1; i < profile->images.count; i++) {
        const struct image *image = &profile->images.at[i];
        if (!image->is_bound && image->is_main == main_is_known && 2 * tallies[i].hits > tallies[i].sites &&
            (!best || tallies[i].hits > tallies[best].hits))
            best = i;
    }
    if (!best)
        return nullptr;
    struct image *image = &profile->images.at[best];
    TRY(catalog_check_build(catalog, source, &(struct wanted){image->path, image->identity}));
    messages_note(catalog->messages, "took %s for the program %.*s", source->module->path, STR_ARG(image->path));
    image->source = source;
    image->is_bound = source->is_used = true;
    return nullptr;
}

static struct error *infer_bases(const struct profile *profile, struct catalog *catalog)
{
    bool wanted = false;
    vec_each (source, &catalog->sources)
        wanted |= (*source)->base_kind == BASE_AUTO && !(*source)->is_used;
    if (!wanted)
        return nullptr;
    SCOPED_VEC(uint64_t) addresses = {};
    vec_each (site, &profile->sites)
        if (site_needs_lookup(site) && profile->images.at[site->image].space == SPACE_RUN)
            vec_push(&addresses, address_to_look_up(site));
    return catalog_infer_bases(catalog, addresses.at, addresses.count);
}

// Why an image without a build ID should not take its names from its source; or null.
static struct error *sign_of_rebuild(const struct image *image, bool misses_starts)
{
    if (misses_starts)
        return source_misses_starts(image->source);
    if (image->is_overwritten && image->source && paths_name_one_file(image->path.at, image->source->module->path))
        return error_new(ERROR_MISMATCH,
                         "%s has changed since it was profiled, and no build ID shows it to be the same",
                         image->source->module->path);
    return nullptr;
}

static struct error *check_builds(struct profile *profile, const struct catalog *catalog)
{
    AUTO_FREE bool *misses_starts = NEW(bool, profile->images.count);
    vec_each (site, &profile->sites) {
        const struct image *image = &profile->images.at[site->image];
        uint64_t link;
        if (site->is_start && image->source && !image->identity.kind && site_locate(profile, catalog, site, &link))
            misses_starts[site->image] |= module_refutes_start(image->source->module, link);
    }
    vec_each (image, &profile->images) {
        struct error *error = sign_of_rebuild(image, image->source && misses_starts[image - profile->images.at]);
        if (!error)
            continue;
        if (image->source->is_given || catalog->search.force) {
            TRY(catalog_refuse_build(catalog, error));
        } else {
            messages_demote(
                catalog->messages,
                error_hint(error, "it is not used; pass the build that ran with -e, or --force to use this one"));
            image->source = nullptr;
        }
    }
    return nullptr;
}

struct error *profile_bind(struct profile *profile, struct catalog *catalog)
{
    for (size_t i = 1; i < profile->images.count; i++) {
        struct image *image = &profile->images.at[i];
        if (!image->is_bound)
            TRY(catalog_match(catalog, &(struct wanted){image->path, image->identity}, &image->source));
        image->is_bound |= image->source != nullptr;
    }
    struct source *unmatched = only_unmatched_source(catalog);
    if (unmatched && profile->images.count > 1)
        TRY(take_for_main_program(profile, catalog, unmatched));
    AUTO_FREE struct tally *tallies = tally_images(profile, nullptr);
    for (size_t i = 1; i < profile->images.count; i++) {
        struct image *image = &profile->images.at[i];
        if (!tallies[i].sites)
            continue;
        if (!image->is_bound)
            image->source = catalog_search(catalog, &(struct wanted){image->path, image->identity});
        image->is_bound = true;
        if (image->source && image->space == SPACE_FILE_OFFSET && !image->source->module->segments.count)
            messages_warn(catalog->messages,
                          "%s does not say where its code lies in the file, so offsets are taken as addresses; "
                          "pass the binary with -e to be sure",
                          image->source->module->path);
    }
    TRY(check_builds(profile, catalog));
    return infer_bases(profile, catalog);
}
