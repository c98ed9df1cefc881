// Why the linker took a symbol in: the chain of references that its map records.
#pragma once

#include "symbols/module.h"

// The first link is the symbol itself. Each later one wanted the one before.
struct link {
    struct str symbol; // empty if the map names only the object
    struct str wanted; // the symbol that it asked for; empty in the first link
    uint32_t unit;
};

struct chain {
    VEC(struct link) links;
};

// `name` is a symbol as the map spells it or its short name, or else an object or library. The references must be
// loaded. Free the links even after an error.
struct error *why_linked(const struct module *module, const char *name, struct chain *chain);
