// Passing over the entries of a unit without reading them.
#pragma once

#include "objects/dwarf/unit.h"

// Moves to an entry's sibling, if that lies ahead.
static inline bool jump(const struct dwarf_unit *unit, struct cursor *in, uint64_t sibling)
{
    uint64_t distance = unit->offset + sibling - cursor_offset(in);
    return distance <= cursor_left(in) && cursor_take(in, distance);
}

// Passes over an entry's attributes and, if `whole` and the entry says where they end, its children.
// True if its children come next.
static ALWAYS_INLINE bool pass_over(const struct dwarf_unit *unit, const struct abbrevs *table,
                                    const struct abbrev *abbrev, struct cursor *in, bool whole)
{
    if (whole && abbrev->sibling_at != NONE) {
        struct cursor field = *in;
        cursor_take(&field, abbrev->sibling_at);
        if (jump(unit, in, cursor_u32(&field)))
            return false;
    }
    if (abbrev->size != NONE) {
        cursor_take(in, abbrev->size);
        return abbrev->has_children;
    }
    struct entry entry;
    struct cursor copy = *in; // so that `in` can stay in registers
    entry_read(table, abbrev, &copy, &entry);
    *in = copy;
    struct value sibling = entry_value(&entry, AT_SIBLING);
    return !(whole && sibling.kind == VALUE_UNIT_REFERENCE && jump(unit, in, sibling.number)) && abbrev->has_children;
}
