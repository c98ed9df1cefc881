// From the sites of a profile to functions, files and lines. Each distinct site is looked up once.
// The result points into the profile and the catalog, which must outlive it.
#pragma once

#include "objects/catalog.h"
#include "profile/profile.h"

// Identified by module and address, or by module, file and name where there is no address.
struct function {
    struct str name;   // for people; no two functions share one
    struct str symbol; // as its source spells it; empty if the function is unknown
    struct str module, file;
    const struct source *source; // or null
    const struct symbol *entry;  // in the source's table; null if inlined everywhere, given by name, or unknown
    uint32_t cause;              // if unknown, why: an index into `causes`; else NONE
    bool is_certain;             // its sites are its first byte, so they are in no static after it
};

struct site_frame {
    uint32_t function;
    uint32_t file, line; // a string of the profile; 0 if unknown
};

// How much to ask of debug data, which costs time.
enum detail {
    DETAIL_SYMBOLS, // none
    DETAIL_OUTER,   // the file and line within each real function
    DETAIL_INLINES, // inlined calls too
};

struct names {
    VEC(struct function) functions;
    VEC(struct site_frame) frames;
    struct frame_run {
        uint32_t first, count;
    } *sites;               // for each site its frames, outermost first; none for a thread or a type
    struct interner causes; // each says why something is unknown, and the remedy
    struct arena arena;
};

struct error *symbolize(struct profile *profile, struct catalog *catalog, enum detail detail, struct names *names);
void names_deinit(struct names *names);

// Demangles the symbols of functions that have no name yet, and tells namesakes apart: by their parameters, else by
// their file, object or module, else by their address.
void functions_name(struct function *functions, size_t count, struct arena *arena);

// Only the first of those two steps.
void functions_demangle(struct function *functions, size_t count, struct arena *arena);

// The object or source file that the symbol source gives for a function; or empty.
struct str function_object(const struct function *function);

// Whether its symbol source omits statics, so that part of its cost may belong to one.
static inline bool function_may_hide(const struct function *function)
{
    return function->entry && !function->is_certain && function->entry->flags & SYMBOL_MAY_HIDE;
}
