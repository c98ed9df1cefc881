// What the files of the PDB reader share. Addresses in here are relative to the image's base.
#pragma once

#include "base/once.h"
#include "objects/pdb/msf.h"
#include "symbols/module.h"

enum symbol_record {
    S_THUNK32 = 0x1102,
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_TRAMPOLINE = 0x112c,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
};

constexpr uint64_t NO_ADDRESS = UINT64_MAX;

// An object file. Its source data is read on first need.
struct compiland {
    struct str name;
    struct stream symbols, subsections;
    uint32_t unit;
    bool lists_functions; // the static ones too
    struct once read;
    struct sources *sources;
};

// An input section.
struct contribution {
    uint64_t address;
    uint32_t size;
    uint16_t compiland;
    bool is_one_item; // a COMDAT
};

// A function, a thunk, or a part that profile-guided optimisation has moved away from its function.
struct procedure {
    uint64_t address;
    struct str name;
    uint32_t size, compiland;
    uint32_t first_record, end_record; // in the compiland's stream: the function's records, its moved parts' too
    uint64_t entry;                    // the function's start
    bool is_local;
    _Atomic uint32_t choice; // in the first of those folded to one address: which one is shown, plus one
    _Atomic(struct inlines *) inlines;
};

// The records of the type stream or of the ID stream, found by index.
struct type_stream {
    struct stream records;
    uint32_t first, count;
    uint32_t *offsets; // 0 until a walk has passed
    VEC(struct type_hint {
        uint64_t index;
        uint32_t offset;
        bool is_walked;
    }) hints;
};

struct pdb {
    struct module *module; // the PDB's own, and later its image
    const char *path;
    struct msf msf;
    vec_u32 section_addresses;
    VEC(struct compiland) compilands;
    VEC(struct contribution) contributions; // by address
    VEC(struct procedure) procedures;       // by address, then in the order of their records
    atomic_flag warned_of_damage;

    uint32_t strings_stream;
    struct once strings_read;
    struct str strings;
    struct arena strings_arena;

    struct inlinees { // read on first need, under the lock
        pthread_mutex_t lock;
        struct type_stream types, ids;
        struct numbering known;
        VEC(struct str) names;
        struct interner compiland_names; // in lower case
        vec_u32 compilands;              // for each of those
        struct arena arena;
    } inlinees;
};

// Reads an offset and then a section number. NO_ADDRESS for code that the linker dropped, and for absolute symbols.
static inline uint64_t pdb_address(const struct pdb *pdb, uint32_t offset, uint32_t section)
{
    return section - 1 < pdb->section_addresses.count ? (uint64_t)pdb->section_addresses.at[section - 1] + offset
                                                      : NO_ADDRESS;
}

static inline uint64_t pdb_take_address(const struct pdb *pdb, struct cursor *in)
{
    uint32_t offset = cursor_u32(in);
    return pdb_address(pdb, offset, cursor_u16(in));
}

const struct contribution *pdb_contribution_at(const struct pdb *pdb, uint64_t address); // or null

// An entry of the table of file names.
struct str pdb_string(struct pdb *pdb, uint32_t offset);

// Says, once for the whole file, that some of it is of no use.
void pdb_damaged(struct pdb *pdb, const char *what, struct str object);

// Debug records name C functions as the source does, but the module's names are those of the linker.
struct str pdb_linker_spelling(const struct pdb *pdb, struct str name, struct arena *arena);

// symbols.c: fills the procedures and the module's symbols, given the stream of public and global symbols.
void pdb_read_symbols(struct pdb *pdb, struct stream globals);

// inlinees.c: the qualified name of an inlined function; empty if the PDB does not give it. Call it under the lock.
struct str pdb_inlinee_name(struct pdb *pdb, struct compiland *user, uint32_t id);
void pdb_free_inlinees(struct inlinees *inlinees);

// resolve.c, for lines_ops.
void pdb_resolve(void *state, uint64_t link_address, struct place *place);
