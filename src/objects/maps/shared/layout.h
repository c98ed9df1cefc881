// The "section layout" blocks of CodeWarrior's maps, which Dolphin imitates:
//
//     .text section layout
//       OFFSET SIZE ADDRESS [FILE_OFFSET] ALIGNMENT name <tab>[library] object
//     ADDRESS name
#pragma once

#include "objects/maps/shared/map.h"

// The section's name if the line starts a block; or empty.
struct str layout_heading(struct str line);

bool layout_is_row(struct str line);

// Whether what follows a heading starts with CodeWarrior's column headings.
bool layout_has_columns(struct str block);

// Adds the symbols and pieces, and a section for each block that has CodeWarrior's column headings.
// Rows before any heading are code. Gives the text from "Memory map:" on, which follows the blocks.
struct str layout_read(struct module *module, struct str text);

// The unit for "[library] object".
uint32_t layout_unit(struct module *module, struct str origin);
