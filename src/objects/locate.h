// Finding files that the user did not name: a profile's modules, and a binary's debug data. Nothing uses the network,
// and only regular files are opened.
#pragma once

#include "symbols/module.h"

// Where to look. The texts belong to whoever fills this in.
struct search {
    VEC(const char *) folders; // --symbol-path and HOTSYM_SYMBOL_PATH
    const char *sysroot;       // or null
    const char *architecture;  // which slice of a universal Mach-O file to read; or null
    bool force;                // accept a file that seems to be from another build
    bool symbols_only;         // no lines will be asked for
    bool defers_symbols;       // every user of the modules keeps to the terms of symtab_defer
};

// A module as a profile or a log names it.
struct wanted {
    struct str path;
    struct identity identity;
};

// The first file that fits, not yet sealed; or null. One that is from another build is passed over with a warning.
struct module *locate_module(const struct search *search, const struct wanted *wanted, struct messages *messages);

// The same, without a warning, for a file that another one names: beside that one first, and else as a module.
struct module *locate_related(const struct search *search, const struct module *owner, const struct wanted *wanted);

// Gives an unsealed module its lines, and the symbols that it keeps in other files. The search must outlive it.
void locate_debug_data(const struct search *search, struct module *module);
