// The rows that GNU ld and gold share. Every heading may be translated, so only their shapes count:
//
//     .text           0x00001040      0x2f3 [load address 0x08001040]
//      .text.main     0x000011af       0x65 lib.a(x.o)
//                     0x000011af                main
//
// A long name stands alone, and its numbers follow on the next line.
#pragma once

#include "objects/maps/shared/outputs.h"

// The archive members at the map's start, and why each was included.
void gnu_read_members(struct module *module, struct str head);

// The sections and the cross references after them. Gives the line "OUTPUT(file format)", or nothing.
struct str gnu_read_sections(struct module *module, struct str text);

struct error *gnu_finish(struct module *module);
