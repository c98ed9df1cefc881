// The inside of a table that symtab_defer has put off sealing.
#pragma once

#include "symbols/symtab.h"

// A sealed table that is right for `address`, though perhaps for no other.
const struct symtab *deferral_table_for(struct deferral *deferral, uint64_t address);

const struct symtab *deferral_whole(struct deferral *deferral);
void deferral_destroy(struct deferral *deferral);
