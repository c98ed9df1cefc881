// Input sections and the symbols in them, for the maps that list each with the other.
#pragma once

#include "objects/maps/shared/map.h"
#include "objects/maps/shared/section_names.h"

// Reads those of one output section, one after another.
struct piece_reader {
    struct module *part;
    unsigned output_flags; // its name flags
    struct last_unit last_unit;
    // The open piece, the kind of its symbols, and where they start:
    struct piece piece;
    enum symbol_kind kind;
    size_t first_symbol;
};

void piece_open(struct piece_reader *reader, struct piece piece);

// A symbol at the very end of its piece only marks that end, and is dropped.
static inline void piece_add_symbol(struct piece_reader *reader, struct str name, uint64_t address, uint64_t size)
{
    if (address - reader->piece.address < reader->piece.size && !symbol_name_is_noise(name))
        module_add_symbol(reader->part,
                          symbol_make(name, address, size, reader->kind, size ? 0 : SYMBOL_LABEL, reader->piece.unit));
}

// A map does not say which names are weak. Of many at one address, this prefers the one that the piece is named after:
// Default_Handler, not NMI_Handler.
void piece_close(struct piece_reader *reader);

// The same for a map that lists only global symbols. It also names a static after its section, and marks symbols that
// may hide one.
void piece_close_with_statics(struct piece_reader *reader);

// After that, for code from GCC: calls the cold part of f "f.cold", as the binary does.
void pieces_name_cold_parts(struct module *module);
