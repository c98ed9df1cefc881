// What a report says of a site that no symbol names.
#pragma once

#include "base/out.h"
#include "objects/catalog.h"
#include "profile/profile.h"

struct unknown {
    const struct image *image;
    const struct site *site;
    const struct source *source; // in which it was looked up; or null
    uint64_t link_address;       // in that source
    struct str module;
};

// Samples with no name share one for each module or object. A whole function, or a loose address, has its own.
void unknown_write_name(const struct unknown *unknown, struct out *out);

// The reason, and the remedy.
void unknown_write_cause(const struct unknown *unknown, const struct catalog *catalog, struct out *out);
