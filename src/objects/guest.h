// An emulator's JIT blocks, whose names hold an address in the guest program. Any thread may call these.
#pragma once

#include "objects/catalog.h"

#define GUEST_PREFIX "JIT_PPC_"
constexpr uint32_t GUEST_VIRTUAL_BIT = 0x80000000; // a physical address lacks it

// What follows GUEST_PREFIX in the name of a block: "80003230", or "MtxConcat_00003230".
struct guest_block {
    struct str name;   // the emulator's own name for the function; or empty
    struct str digits; // these end the block's name
    uint32_t address;  // virtual or physical
};

// Whether `text` starts with one. More text may follow it.
bool guest_block_parse(struct str text, struct guest_block *block);

// Whether a source is given and could describe a guest, which the emulator's own binary cannot.
bool source_may_be_guest(const struct source *source);

// The guest function at a virtual or physical address; or null.
const struct symbol *guest_function_at(const struct catalog *catalog, uint32_t address, struct source **source);

// If `name` is such a block and a given source has the guest function that it starts in: that function. Else null.
const struct symbol *guest_function(const struct catalog *catalog, struct str name, struct source **source);
