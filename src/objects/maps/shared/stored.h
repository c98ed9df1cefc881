// Which sections of firmware are stored in its image. A map does not say: it gives even a NOLOAD section a load
// address.
#pragma once

#include "symbols/module.h"

// Sets SECTION_COPIED and SECTION_ZEROED. The sections are in the order of the map, the empty ones included.
void settle_stored_sections(struct module *module);
