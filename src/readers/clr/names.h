// The functions and types that CLR Profiler logs name themselves. A function is known by its name and signature, since
// many ids share those. All zeros is an empty table, which is kept from file to file.
#pragma once

#include "base/out.h"
#include "profile/profile.h"

struct clr_names {
    struct interner functions; // "name signature"
    vec_u32 sites;             // for each of those
    struct out scratch;
};

// Each gives the site for the text of a record.
uint32_t clr_function_site(struct clr_names *names, struct profile *profile, struct str text);
uint32_t clr_type_site(struct clr_names *names, struct profile *profile, struct str text);

// Gives overloads their signatures, and frees the table.
void clr_names_finish(struct clr_names *names, struct profile *profile);
