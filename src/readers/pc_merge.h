// Letting the start of a function stand for all its addresses, which keeps a reader's tables small.
#pragma once

#include "objects/catalog.h"

enum { PC_BATCH = 512 };

// Whether addresses may be merged by function: it must be known already which source each belongs to.
bool pc_may_merge(const struct catalog *catalog);

// For at most PC_BATCH run-time addresses: the part of a function that each may stand for, or else just itself.
void pc_functions_at(const struct catalog *catalog, const uint64_t *addresses, size_t count, struct extent *functions);
