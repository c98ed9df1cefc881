#include "analysis/regions.h"

#include "base/sort.h"

// A section where it runs, or its copy where it is stored.
struct placement {
    uint64_t address, size;
    uint32_t *region;
};

// How far a region is filled so far, as offsets from its start.
struct filling {
    uint64_t last_start, reach;
};

// How badly a placement fits a region; UINT64_MAX if it cannot lie there. A map does not say which region a section was
// sent to, and regions may nest or overflow into each other; but a linker fills each from its start, without gaps.
static uint64_t misfit(const struct region *region, struct filling filling, const struct placement *placement)
{
    enum { WIDEST_GAP = 4096 };
    const uint64_t unlikely = UINT64_C(1) << 62;
    uint64_t offset = placement->address - region->address;
    bool is_inside = offset < region->size, follows = offset >= filling.reach;
    if (placement->address < region->address || (!is_inside && follows && offset - filling.reach > WIDEST_GAP))
        return UINT64_MAX;
    if (region->states_use && filling.reach >= region->used && follows)
        return is_inside ? unlikely + MIN(offset, unlikely) : UINT64_MAX;
    if (!follows)
        return offset == filling.last_start ? 0 : unlikely; // an overlay
    return 2 * MIN(offset - filling.reach, unlikely / 4) + (!is_inside || placement->size > region->size - offset);
}

// Of those that fit equally well, the innermost.
static uint32_t region_of(const struct module *module, const struct filling *fillings,
                          const struct placement *placement)
{
    uint32_t best = NONE;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < module->regions.count; i++) {
        uint64_t fault = misfit(&module->regions.at[i], fillings[i], placement);
        if (fault < least ||
            (best != NONE && fault == least && module->regions.at[i].size <= module->regions.at[best].size)) {
            best = i;
            least = fault;
        }
    }
    return best;
}

void region_uses_init(struct region_uses *uses, const struct module *module)
{
    size_t count = module->loaded_section_count;
    *uses = (struct region_uses){.runs_in = NEW(uint32_t, count), .stored_in = NEW(uint32_t, count)};
    vec_each (region, &module->regions)
        vec_push(&uses->list, (struct region_use){region, region->used});
    SCOPED_VEC(struct placement) placements = {};
    for (size_t i = 0; i < count; i++) {
        const struct section *section = &module->sections.at[i];
        vec_push(&placements, (struct placement){section->address, section->size, &uses->runs_in[i]});
        if (section_is_stored_elsewhere(section))
            vec_push(&placements, (struct placement){section->load_address, section->size, &uses->stored_in[i]});
    }
    vec_sort_by_key(&placements);
    AUTO_FREE struct filling *fillings = NEW(struct filling, module->regions.count);
    vec_each (placement, &placements) {
        uint32_t index = *placement->region = region_of(module, fillings, placement);
        if (index == NONE)
            continue;
        struct region_use *use = &uses->list.at[index];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a region was found, so there is a list
        uint64_t start = placement->address - use->region->address;
        fillings[index] = (struct filling){start, MAX(fillings[index].reach, range_end(start, placement->size))};
        if (!use->region->states_use)
            use->used = fillings[index].reach;
    }
    for (size_t i = 0; i < count; i++)
        if (!section_is_stored_elsewhere(&module->sections.at[i]))
            uses->stored_in[i] = uses->runs_in[i];
}

void region_uses_deinit(struct region_uses *uses)
{
    vec_free(&uses->list);
    free(uses->runs_in);
    free(uses->stored_in);
}
