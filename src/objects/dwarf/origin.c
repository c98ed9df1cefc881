#include "objects/dwarf/origin.h"

#include "objects/dwarf/unit.h"

enum { MOST_REFERENCES = 16 }; // in a chain; compilers make up to four

static bool unit_holds(const struct dwarf_unit *unit, uint64_t offset)
{
    return offset - cursor_offset(&unit->entries) < cursor_left(&unit->entries);
}

// The unit that a reference leads to, and the offset in its section; or null.
static struct dwarf_unit *follow(struct dwarf_unit *unit, struct value reference, uint64_t *offset)
{
    struct dwarf_file *file = unit->file;
    *offset = reference.number + (reference.kind == VALUE_UNIT_REFERENCE ? unit->offset : 0);
    if (reference.kind == VALUE_SHARED_REFERENCE)
        file = dwarf_supplement(file->dwarf);
    else if (reference.kind != VALUE_UNIT_REFERENCE && reference.kind != VALUE_FILE_REFERENCE)
        return nullptr;
    if (!file)
        return nullptr;
    if (file == unit->file && unit_holds(unit, *offset))
        return unit;
    struct dwarf_unit *other = reference.kind != VALUE_UNIT_REFERENCE ? unit_around(file, *offset) : nullptr;
    if (other && unit_open(other) && unit_holds(other, *offset))
        return other;
    dwarf_file_damaged(unit->file, DEBUG_INFO, unit->offset);
    return nullptr;
}

struct origin origin_read(struct dwarf_unit *unit, struct value reference)
{
    struct origin origin = {};
    uint64_t offset;
    for (int i = 0; i < MOST_REFERENCES && (unit = follow(unit, reference, &offset)); i++) {
        const struct abbrevs *table = unit_abbrevs(unit);
        struct cursor in = cursor_at(unit->entries, offset);
        const struct abbrev *abbrev = entry_begin(table, &in);
        if (!abbrev) {
            dwarf_file_damaged(unit->file, DEBUG_INFO, offset);
            break;
        }
        struct entry entry;
        entry_read(table, abbrev, &in, &entry);
        if (!origin.name.size)
            origin.name = unit_string(unit, entry_value(&entry, AT_NAME));
        if (!origin.linkage_name.size)
            origin.linkage_name = unit_string(unit, entry_value(&entry, AT_LINKAGE_NAME));
        if (!origin.file.size && entry_has(&entry, AT_DECL_FILE))
            origin.file = unit_file_path(unit, entry_number(&entry, AT_DECL_FILE));
        if (!origin.line)
            origin.line = entry_number(&entry, AT_DECL_LINE);
        if (origin.linkage_name.size && origin.file.size && origin.line)
            break;
        reference = entry_value(&entry, AT_ORIGIN);
    }
    return origin;
}
