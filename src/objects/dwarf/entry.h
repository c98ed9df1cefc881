// Debugging information entries, and the abbreviations that give their layout. An abbreviation is compiled into
// steps that visit only the attributes that hotsym uses, or whose size varies.
#pragma once

#include "base/sort.h"
#include "base/vec.h"
#include "objects/dwarf/form.h"

enum attribute {
    AT_UNUSED,
    AT_SIBLING,
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_ORIGIN, // the abstract origin, or the specification
    AT_LOCATION,
    AT_DECL_FILE,
    AT_DECL_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_CALL_COLUMN,
    AT_DISCRIMINATOR,
    AT_STMT_LIST,
    AT_COMP_DIR,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_ADDR_BASE,
    AT_STR_OFFSETS_BASE,
    AT_RNGLISTS_BASE,
    AT_GNU_RANGES_BASE,
    ATTRIBUTE_COUNT,
};

enum role {
    ROLE_OTHER,     // a type or a call site: what is inside seldom has code
    ROLE_CONTAINER, // a namespace, a module or a block
    ROLE_UNIT,
    ROLE_FUNCTION,
    ROLE_INLINED,
    ROLE_VARIABLE, // or a member, which may declare one
};

struct step {
    uint32_t skip;     // the bytes of unused attributes that come first
    uint32_t constant; // of DW_FORM_implicit_const
    struct form form;
    uint8_t attribute;
};

struct abbrev {
    uint64_t code;
    uint32_t first_step, step_count;
    uint32_t tail;       // the bytes after the last step
    uint32_t size;       // of all the attributes; NONE if it varies
    uint32_t sibling_at; // where a 4-byte sibling reference lies among them; NONE if there is no fixed place
    uint8_t role;
    bool has_children, has_code;
};

struct abbrevs {
    VEC(struct abbrev) list; // by code
    VEC(struct step) steps;
    struct shape shape;
};

// Reads a table up to its end, or up to the abbreviation `last_code` if that is not 0. What is damaged is left out.
void abbrevs_read(struct abbrevs *table, struct cursor in, struct shape shape, uint64_t last_code);
void abbrevs_deinit(struct abbrevs *table);

// The abbreviation of the entry at `in`. Null at the end of a list of siblings, and if `in` fails.
static inline const struct abbrev *entry_begin(const struct abbrevs *table, struct cursor *in)
{
    uint64_t code = read_uleb(in);
    if (code - 1 < table->list.count && table->list.at[code - 1].code == code)
        return &table->list.at[code - 1];
    const struct abbrev *abbrev = code ? vec_floor(&table->list, code) : nullptr;
    if (abbrev && abbrev->code == code)
        return abbrev;
    if (code)
        cursor_fail(in);
    return nullptr;
}

struct entry {
    uint32_t present; // a bit for each attribute
    struct value values[ATTRIBUTE_COUNT];
};

// Reads the attributes that follow entry_begin.
void entry_read(const struct abbrevs *table, const struct abbrev *abbrev, struct cursor *in, struct entry *entry);

static inline bool entry_has(const struct entry *entry, enum attribute attribute)
{
    return entry->present >> attribute & 1;
}

static inline struct value entry_value(const struct entry *entry, enum attribute attribute)
{
    return entry_has(entry, attribute) ? entry->values[attribute] : (struct value){};
}

// 0 if it is absent.
static inline uint64_t entry_number(const struct entry *entry, enum attribute attribute)
{
    struct value value = entry_value(entry, attribute);
    return value.kind == VALUE_NUMBER ? value.number : 0;
}
