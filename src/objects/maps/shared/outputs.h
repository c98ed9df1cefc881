// The maps of GNU ld, gold, lld and mold list output sections, their input sections, and the symbols in those.
// None says what a section holds or where the image starts; this works that out.
#pragma once

#include "objects/maps/shared/pieces.h"

// The context with which the rows of an output section are read.
struct output_context {
    unsigned name_flags;
    const void *dialect; // the context that was passed to outputs_add
};

// Adds an output section and, if it is loaded, reads the rows of its `body`.
void outputs_add(struct module *module, struct section section, struct str body, struct map_rows rows);

// After the last section.
void outputs_finish(struct module *module);
