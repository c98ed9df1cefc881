// One gmon.out on its way into a profile.
#pragma once

#include "readers/formats.h"
#include "readers/gmon/layout.h"

struct gmon {
    struct reading *reading;
    struct profile *profile;
    const char *name;
    const struct gmon_file *file;
    const struct module *module; // or null
    const struct symtab *symtab; // the module's, or an empty one
    uint64_t bias;
    uint32_t image, metric;
    uint32_t *site_of_symbol; // plus one
};

enum { GMON_FRACTION = 1000000 }; // of a sample, as a bin may cover several functions

static inline void extent_forget_data(struct extent *extent)
{
    if (extent->symbol && extent->symbol->kind != SYMBOL_CODE)
        extent->symbol = nullptr;
}

static inline struct extent gmon_extent(const struct gmon *gmon, uint64_t address)
{
    struct extent extent = symtab_extent(gmon->symtab, address);
    extent_forget_data(&extent);
    return extent;
}

// The site of the function that owns an extent; without one, that of the address.
static inline uint32_t gmon_site(struct gmon *gmon, struct extent extent, uint64_t address)
{
    if (!extent.symbol)
        return profile_site(gmon->profile, (struct site){address, gmon->image, .kind = SITE_PC});
    uint32_t *site = &gmon->site_of_symbol[extent.symbol - gmon->symtab->symbols.at];
    if (!*site)
        *site = profile_new_site(gmon->profile, (struct site){extent.start, gmon->image, .kind = SITE_ENTRY}) + 1;
    return *site - 1;
}

void gmon_add_arcs(struct gmon *gmon);
void gmon_add_histogram(struct gmon *gmon, const struct histogram *histogram);
