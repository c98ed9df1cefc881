// Reading a long stretch of rows on all cores.
#pragma once

#include "objects/maps/shared/text.h"
#include "symbols/module.h"

struct map_rows {
    // Adds what a block holds to `part`: symbols, pieces, sections, references, their units, lines, and the machine.
    void (*read)(struct module *part, struct str block, const void *context);
    line_test *may_start; // whether a block may start with this line; null if any line will do
    const void *context;
};

// The result is as from calling `read` on the module itself, for one block after another.
void map_read_rows(struct module *module, struct str text, struct map_rows rows);
