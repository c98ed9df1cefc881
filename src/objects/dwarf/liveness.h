// Debug data outlives its code. A linker that drops or folds a function keeps its entries and lines, and moves them
// to address 0, near it, or onto the copy that it kept. The symbol table says what is really there.
#pragma once

#include "objects/dwarf/origin.h"
#include "symbols/module.h"

// False for a range that cannot be that of code in the module.
bool range_may_be_live(const struct module *module, uint64_t start, uint64_t end);

// False for a function's range that only its name can vouch for.
bool range_is_above_suspicion(const struct module *module, uint64_t start);

// For such a range: whether it is the named function that is there.
bool range_is_of_origin(const struct module *module, const struct origin *origin, uint64_t start, uint64_t end);

// Whether a symbol's name is that of this function or variable, or of a clone of it.
bool origin_is_named(const struct module *module, const struct origin *origin, struct str symbol);

// Of a symbol and its aliases, the one that names this function or variable; or null.
const struct symbol *symbol_of_origin(const struct module *module, const struct origin *origin,
                                      const struct symbol *symbol);
