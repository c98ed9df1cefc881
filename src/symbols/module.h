// One binary, whichever file describes it: an executable, a library, a PDB or a linker map. A format fills it and
// module_seal finishes it; from then on any thread may read it. It owns its input, its arena, and every text in it.
//
// All addresses here are link addresses: those that the file itself states.
#pragma once

#include "base/input.h"
#include "base/intern.h"
#include "base/messages.h"
#include "symbols/demangle.h"
#include "symbols/identity.h"
#include "symbols/symtab.h"

enum machine {
    MACHINE_UNKNOWN,
    MACHINE_X86,
    MACHINE_X86_64,
    MACHINE_ARM,
    MACHINE_AARCH64,
    MACHINE_POWERPC,
    MACHINE_POWERPC64,
    MACHINE_RISCV,
    MACHINE_MIPS,
    MACHINE_XTENSA,
};

enum section_flag {
    SECTION_CODE = 1 << 0,
    SECTION_WRITABLE = 1 << 1,
    SECTION_ZEROED = 1 << 2,     // takes memory but no room in the image, as .bss
    SECTION_UNLOADED = 1 << 3,   // takes no memory, as debug data; its address means nothing
    SECTION_COPIED = 1 << 4,     // stored at `load_address` and copied to `address`, as .data in flash
    SECTION_COMPRESSED = 1 << 5, // `contents` starts with an ELF compression header
};

// An output section.
struct section {
    uint64_t address, size, load_address;
    struct str name;
    struct str contents; // as stored; empty in a map
    uint32_t number;     // the format's own, as in 0001:00000040; 0 if it has none
    unsigned flags;
    uint64_t zeroed_tail; // bytes at its end that take no room in the image, where a map tells
};

// An input section: the part of an output section that one object contributed.
struct piece {
    uint64_t address, size;
    struct str name;
    uint32_t unit;
};

// An object file or, in an ELF symbol table, the source file of a local symbol.
struct unit {
    struct str object, library;
};

// A memory of the target, such as FLASH or RAM. One may lie inside another.
struct region {
    uint64_t address, size;
    struct str name;
    bool states_use;  // `used` is the linker's figure; otherwise the region is used up to the end of its last section
    bool is_writable; // if the map says so
    uint64_t used;
};

// A loaded part of the file.
struct segment {
    uint64_t address, file_offset, file_size;
};

// Why the linker took something in. `to_*` was wanted by `from_*`; a unit of 0 or an empty symbol is not recorded.
struct reference {
    uint32_t from_unit, to_unit;
    struct str from_symbol, to_symbol;
    bool is_deciding; // it is the one for which the linker took the object out of its library
};

// One level of what is at an address. Whatever is not known is empty or 0.
struct frame {
    struct str function;      // the linkage name, else the plain name
    struct str function_file; // where the function is defined
    struct str file;
    uint32_t line, column, discriminator;
    uint32_t function_line;
};

// The answer for one address. Reuse it across calls, and free `frames` at the end.
struct place {
    const struct symbol *symbol; // code or data; or null
    VEC(struct frame) frames;    // innermost first; all but the last are inlined. Empty if nothing is known.
    struct str build_folder;     // where the compiler ran; or empty
};

// A source of lines: DWARF, a PDB or a map. It reads lazily, and any thread may call it.
struct lines_ops {
    const char *name;
    // Optional: reads what these addresses will need, on all cores.
    void (*prepare)(void *state, const uint64_t *addresses, size_t count);
    // Appends to the empty `place->frames`. `place->symbol` is set, and decides among folded functions.
    // The last frame's `function` may be left empty for the symbol's name.
    void (*resolve)(void *state, uint64_t address, struct place *place);
    void (*destroy)(void *state);
    // Optional: the file and line that define a data symbol.
    struct frame (*define)(void *state, const struct symbol *symbol);
};

struct module {
    struct input *input;
    struct arena arena;
    struct messages *messages;

    const char *path;
    struct str name;    // the file's base name, or the binary's name as a map states it
    const char *format; // the name of its row in the format table
    enum machine machine;
    unsigned word_size; // in bytes; 0 if unknown, and then so is the byte order
    bool big_endian;
    unsigned naming;    // enum naming
    uint64_t base;      // the image's start, which FILE@BASE moves
    uint64_t alignment; // a loader moves the image by a multiple of this; 0 if unknown
    uint64_t code_end;  // the linker's `etext`, which a gmon.out can be checked against; 0 if unknown
    struct identity identity;
    struct str debug_path;      // the PDB, as a PE file records it
    const char *better_symbols; // if names are lacking: how to get a file that has them

    VEC(struct section) sections; // once sealed: the loaded ones by address, then the others
    size_t loaded_section_count;
    VEC(struct piece) pieces; // by address once sealed
    VEC(struct unit) units;   // the first is empty, for "unknown"
    struct hash_index unit_index;
    VEC(struct region) regions;
    VEC(struct segment) segments;
    VEC(struct reference) references;                                // whole only after module_load_references
    void (*read_references)(struct module *module, struct str text); // or null
    struct str references_text;
    struct symtab symtab;

    const struct lines_ops *lines; // or null
    void *lines_state;
    VEC(struct module *) companions; // files that hold its debug data; it owns them
};

// Takes over the input, which must be loaded.
struct module *module_create(struct input *input, struct messages *messages);
void module_seal(struct module *module);
void module_seal_for_few(struct module *module); // the same, but it may use symtab_defer
void module_destroy(struct module *module);

// The texts must live as long as the module: parts of its input, or in its arena.
uint32_t module_unit(struct module *module, struct str object, struct str library);

// Cross references can fill most of a map, so they are read only on request. No other thread may use the module.
void module_load_references(struct module *module);

static inline void module_add_symbol(struct module *module, struct symbol symbol)
{
    vec_reserve(&module->symtab.symbols, module->symtab.symbols.count + 1);
    struct symbol *slot = &module->symtab.symbols.at[module->symtab.symbols.count++];
    *(volatile uint32_t *)&slot->unit = 0; // to store a bit field is to read first, which faults a fresh page twice
    *slot = symbol;
}

// Ends whatever unsized symbol comes before the address.
static inline void module_add_boundary(struct module *module, uint64_t address)
{
    module_add_symbol(module, symbol_make(STR(""), address, 0, SYMBOL_BOUNDARY, 0, 0));
}

const char *machine_name(enum machine machine);

// On Arm and MIPS, the lowest bit of a function's address chooses the instruction set.
static inline uint64_t without_mode_bit(enum machine machine, uint64_t code_address)
{
    return machine == MACHINE_ARM || machine == MACHINE_MIPS ? code_address & ~UINT64_C(1) : code_address;
}

// Each gives null if there is none.
const struct section *module_section_at(const struct module *module, uint64_t address);
const struct section *module_section_named(const struct module *module, const char *name);
const struct piece *module_piece_at(const struct module *module, uint64_t address);
const struct symbol *module_code_at(const struct module *module, uint64_t address);

// Whether the address is in a section or a symbol; and in one of code.
bool module_holds(const struct module *module, uint64_t address);
bool module_holds_code(const struct module *module, uint64_t address);

// These fail where the module does not say.
bool module_address_of_file_offset(const struct module *module, uint64_t file_offset, uint64_t *address);
bool module_address_of_section_offset(const struct module *module, uint32_t number, uint64_t offset, uint64_t *address);

// The one way from an address to its function, file, line and inlined calls. Before many, call module_prepare.
void module_prepare(const struct module *module, const uint64_t *addresses, size_t count);
void module_resolve(const struct module *module, uint64_t address, struct place *place);

// Of the names of a resolved place's symbol, the one that its lines belong to. That is an alias where a linker folded
// functions and kept the debug data of only that one.
const struct symbol *place_lines_symbol(const struct place *place);

// The file and line that define a data symbol, as far as they are known. The first call may read all the debug data.
struct frame module_data_definition(const struct module *module, const struct symbol *symbol);

// Whether it is the build that had this identity. Stripping keeps a build ID, so an ELF file without one is not.
enum match module_identity_match(const struct module *module, const struct identity *recorded);

// As a program and its stripped copy have. This stands in for a build ID where the linker wrote none.
bool modules_have_same_code(const struct module *a, const struct module *b);

// Whether the symbols show that no function starts at this address, as it lies inside one.
bool module_refutes_start(const struct module *module, uint64_t address);
