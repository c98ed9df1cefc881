// The table of cross references that --cref adds to the maps of GNU ld, gold and lld:
//
//     Symbol                                            File
//     name                                              defining.o
//                                                       using.o
#pragma once

#include "symbols/module.h"

// Whether a line is the table's column headings, in any language.
bool cref_is_heading(struct str line);

// Has module_load_references read the rows, which start on the line after the headings.
void cref_note(struct module *module, struct str rows);
