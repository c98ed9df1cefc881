// What one object says of its source: its files, the lines of its code, and where its inlined functions are defined.
#pragma once

#include "objects/pdb/database.h"

// Read on first need; any thread may ask.
const struct sources *sources_of(struct pdb *pdb, struct compiland *compiland);
void sources_destroy(struct sources *sources);

// A file, which records name by the offset of its checksum.
struct str sources_file(const struct sources *sources, uint32_t id);

// Sets the frame's file, line and column. Of several tables for one stretch of folded code, the `nth` is taken.
void sources_locate(const struct sources *sources, uint64_t address, size_t nth, struct frame *frame);

struct definition {
    uint32_t file, line;
};

// Null if the object does not say.
const struct definition *sources_definition(const struct sources *sources, uint32_t inlinee);

// Link-time code generation inlines across objects. Such an ID has its top bit set and is an index into the object's
// imports, which give another object's name and an ID of its own; and that object's exports turn it into a true one.
constexpr uint32_t ID_IMPORTED = 0x80000000;
bool sources_import(const struct sources *sources, uint32_t id, uint32_t *object_name, uint32_t *local_id);
uint32_t sources_export(const struct sources *sources, uint32_t local_id); // or NONE

// Compilers mark code that belongs to no line with numbers that debuggers know to step over.
static inline uint32_t line_or_zero(uint32_t line)
{
    return line == 0xfeefee || line == 0xf00f00 ? 0 : line;
}
