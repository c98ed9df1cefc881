// Windows programs, libraries and drivers (PE32 and PE32+), as Microsoft's "PE Format" describes them.
#pragma once

#include "base/cursor.h"
#include "symbols/module.h"

enum { PE_SECTION_HEADER_BYTES = 40, COFF_SYMBOL_BYTES = 18 };
enum pe_directory { PE_EXPORTS = 0, PE_EXCEPTIONS = 3, PE_DEBUG = 6 };

// Sets the machine, word size and alignment from a COFF machine code.
void pe_set_machine(struct module *module, unsigned code);

// Adds the next section from its header. `image` is the file that holds its contents and `strings` its long names; a
// PDB has neither.
void pe_add_section(struct module *module, struct cursor *header, struct str image, struct str strings);

// The address and size of a data directory; zeros if the image has none.
struct pe_range {
    uint64_t address, size;
} pe_directory(const struct module *module, enum pe_directory directory);

// The stored bytes from an address on, and the section that holds one. They work before the module is sealed.
struct cursor pe_cursor_at(const struct module *module, uint64_t address);
const struct section *pe_section_at(const struct module *module, uint64_t address);

// The COFF symbol table, which MinGW's linker leaves in an image; and the exports, for want of anything better.
void pe_read_coff_symbols(struct module *module, struct str table, struct str strings);
void pe_read_exports(struct module *module);

// Ends the unsized functions where the image's unwind data says, so that none swallows a neighbour that has no symbol.
void pe_limit_functions(struct module *module);
