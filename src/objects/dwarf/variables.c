#include "objects/dwarf/variables.h"

#include "base/parallel.h"
#include "objects/dwarf/liveness.h"
#include "objects/dwarf/walk.h"

#include <dwarf.h>

// An expression that is an address, perhaps with an offset into globals that the compiler merged.
static bool fixed_address(const struct dwarf_unit *unit, struct value location, uint64_t *address)
{
    struct cursor block = cursor_at(unit->entries, location.number), in = cursor_part(&block, cursor_uleb(&block));
    uint8_t operation = cursor_u8(&in);
    if (operation == DW_OP_addr)
        *address = cursor_word(&in, unit->shape.address_size);
    else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index)
        *address = unit_indexed_address(unit, cursor_uleb(&in), &in);
    else
        return false;
    if (cursor_left(&in) && cursor_u8(&in) != DW_OP_plus_uconst)
        return false;
    *address += cursor_left(&in) ? cursor_uleb(&in) : 0;
    return !in.failed && !cursor_left(&in);
}

static void read_variables(struct dwarf_unit *unit, vec_variable *variables)
{
    const struct abbrevs *table = unit_abbrevs(unit);
    struct cursor in = unit->entries;
    while (cursor_left(&in)) {
        struct variable variable = {.unit = unit, .entry = cursor_offset(&in)};
        const struct abbrev *abbrev = entry_begin(table, &in);
        if (abbrev && abbrev->role == ROLE_VARIABLE && abbrev->size == NONE) {
            struct entry entry;
            entry_read(table, abbrev, &in, &entry);
            struct value location = entry_value(&entry, AT_LOCATION);
            if (location.kind == VALUE_EXPRESSION && fixed_address(unit, location, &variable.address))
                vec_push(variables, variable);
        } else if (abbrev) {
            pass_over(unit, table, abbrev, &in, abbrev->role == ROLE_OTHER);
        }
    }
    if (in.failed) {
        dwarf_file_damaged(unit->file, DEBUG_INFO, cursor_offset(&in));
        variables->count = 0;
    }
}

struct reading {
    struct dwarf_file *file;
    const vec_u64 *starts;
    vec_variable *found; // beside the starts
};

static void read_unit(void *context, size_t index, unsigned)
{
    const struct reading *reading = context;
    struct dwarf_unit *unit = dwarf_file_unit(reading->file, reading->starts->at[index]);
    if (unit_open(unit))
        read_variables(unit_with_functions(unit), &reading->found[index]);
}

static const vec_variable *all_variables(struct dwarf *dwarf)
{
    if (once_begin(&dwarf->variables_read)) {
        struct reading reading = {dwarf_main_file(dwarf), unit_starts(dwarf_main_file(dwarf))};
        reading.found = NEW(vec_variable, reading.starts->count);
        parallel_for(reading.starts->count, read_unit, &reading);
        for (size_t i = 0; i < reading.starts->count; i++) {
            vec_append(&dwarf->variables, reading.found[i].at, reading.found[i].count);
            vec_free(&reading.found[i]);
        }
        free(reading.found);
        vec_sort_by_key(&dwarf->variables);
        once_end(&dwarf->variables_read);
    }
    return &dwarf->variables;
}

// Merged constants share an address, and variables that the linker dropped lie at 0. There, the name decides.
struct origin dwarf_variable_origin(struct dwarf *dwarf, const struct symbol *symbol)
{
    enum { MOST_RIVALS = 64 };
    const vec_variable *all = all_variables(dwarf);
    size_t first = vec_count_below(all, symbol->address);
    struct origin best = {};
    for (size_t i = first; i < MIN(all->count, first + MOST_RIVALS) && all->at[i].address == symbol->address; i++) {
        struct dwarf_unit *unit = all->at[i].unit;
        struct origin origin =
            origin_read(unit, (struct value){.number = all->at[i].entry, .kind = VALUE_FILE_REFERENCE});
        origin.file = origin.file.size ? origin.file : unit_own_path(unit); // as for __func__
        if (origin_is_named(dwarf->module, &origin, symbol_name(symbol)))
            return origin;
        best = i == first && symbol->address ? origin : best;
    }
    return best;
}
