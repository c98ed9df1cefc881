// The symbols of one module. Formats only add rows, in any order; symtab_seal sorts them, sizes them, picks among
// aliases and builds the index. After that the table is immutable. Names belong to the module.
#pragma once

#include "base/bounds.h"
#include "base/str.h"
#include "base/vec.h"

enum symbol_kind {
    SYMBOL_CODE,
    SYMBOL_DATA,
    SYMBOL_BY_SECTION, // the format does not say; module_seal decides by the section that holds it
    SYMBOL_BOUNDARY,   // names nothing, but ends an unsized symbol before it, as _etext does
};

enum symbol_flag {
    SYMBOL_LOCAL = 1 << 0,
    SYMBOL_WEAK = 1 << 1,
    SYMBOL_LABEL = 1 << 2,         // untyped: dropped if it has no size and lies inside a symbol that has one
    SYMBOL_DERIVED = 1 << 3,       // the name comes from a section's name or a relocation, not from a symbol
    SYMBOL_MAY_HIDE = 1 << 4,      // the source omits static functions, so the tail of this symbol may be one
    SYMBOL_SIZE_INFERRED = 1 << 5, // set by symtab_seal
    SYMBOL_ALIAS = 1 << 6,         // set by symtab_seal: another name of the nearest symbol before it that is no alias
};

constexpr uint64_t SYMBOL_MOST_BYTES = (UINT64_C(1) << 40) - 1;

struct symbol {
    uint64_t address; // link address, without a Thumb bit
    const char *name_at;
    uint64_t size : 40; // 0 if the format gives none
    uint64_t name_size : 24;
    uint32_t unit; // index into the module's units; 0 if unknown
    uint16_t kind, flags;
};

typedef VEC(struct symbol) vec_symbol;

struct symtab {
    vec_symbol symbols;
    vec_symbol inner_labels; // those that sealing dropped, by address
    bool later_row_wins;     // where rows overlap, as in a JIT's map; otherwise the innermost wins
    // The index: from starts[i] on, symbols[owners[i]] owns the addresses up to its end or the next start.
    vec_u64 starts;
    vec_u32 owners;
    vec_u32 buckets; // for each (address - starts[0]) >> shift, how many starts lie in earlier buckets
    unsigned shift;
    struct deferral *deferral; // set by symtab_defer, which leaves all the above empty
};

// A run of addresses with one owner, or with none.
struct extent {
    uint64_t start, end;
    const struct symbol *symbol;
};

static inline struct symbol symbol_make(struct str name, uint64_t address, uint64_t size, enum symbol_kind kind,
                                        unsigned flags, uint32_t unit)
{
    return (struct symbol){address, name.at, MIN(size, SYMBOL_MOST_BYTES), MIN(name.size, LIMIT_NAME_BYTES), unit,
                           kind,    flags};
}

static inline struct str symbol_name(const struct symbol *symbol)
{
    return (struct str){symbol->name_at, symbol->name_size};
}

static inline uint64_t symbol_end(const struct symbol *symbol)
{
    return range_end(symbol->address, symbol->size);
}

static inline bool symbol_is_bare_label(const struct symbol *symbol)
{
    return symbol->flags & SYMBOL_LABEL && !symbol->size;
}

// The aliases of a sealed symbol are the entries straight after it.
static inline size_t symbol_alias_count(const struct symbol *symbol)
{
    size_t count = 0;
    while (symbol[count + 1].flags & SYMBOL_ALIAS) // an empty entry follows a table's last
        count++;
    return count;
}

// Whether a name is a mapping symbol or an assembler's label ($d, $t.1, $LN5, .L12), which is never an answer.
bool symbol_name_is_noise(struct str name);

// The one rule for which of several names at an address is shown: the least. The order of the rows does not matter.
int symbol_compare_aliases(const struct symbol *a, const struct symbol *b);

// An unsized symbol ends at the next symbol or the next of `limits` (rising), whichever is first.
void symtab_seal(struct symtab *table, const uint64_t *limits, size_t limit_count);
void symtab_deinit(struct symtab *table);

// In place of symtab_seal, where only a few addresses may be asked for. The functions below give the same answers, but
// the members must be read from symtab_whole, and one symbol may be found under several pointers.
void symtab_defer(struct symtab *table, const uint64_t *limits, size_t limit_count);
const struct symtab *symtab_whole(const struct symtab *table);

static inline bool symtab_is_empty(const struct symtab *table)
{
    return !table->symbols.count && !table->deferral;
}

// The symbol, code or data, that owns `address`; or null.
const struct symbol *symtab_find(const struct symtab *table, uint64_t address);

// The run that holds `address`. To walk the table, ask again at its end.
struct extent symtab_extent(const struct symtab *table, uint64_t address);

// The same for many addresses. In a table larger than the cache that is several times faster than one by one.
void symtab_extents(const struct symtab *table, const uint64_t *addresses, size_t count, struct extent *extents);

// The next symbol or alias after `previous` (null: the first) that has exactly this name; or null. It scans.
const struct symbol *symtab_next_named(const struct symtab *table, struct str name, const struct symbol *previous);
