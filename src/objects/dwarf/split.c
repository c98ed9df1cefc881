// Split DWARF: a skeleton unit keeps its addresses and lines, and leaves its functions in a .dwo file, or in a .dwp
// package of them.
#include "objects/dwarf/unit.h"

#include <dwarf.h>

static struct dwarf_file *open_package(struct dwarf *dwarf)
{
    if (once_begin(&dwarf->package.opened)) {
        const struct module *const owners[] = {dwarf->module, dwarf->holder};
        for (size_t i = 0; i < COUNT_OF(owners) && !dwarf->package.file; i++) {
            AUTO_FREE char *name = memory_printf("%.*s.dwp", STR_ARG(owners[i]->name));
            struct module *holder = locate_related(dwarf->search, owners[i], &(struct wanted){str_of(name)});
            dwarf->package.file = dwarf_file_adopt(dwarf, holder, true);
        }
        once_end(&dwarf->package.opened);
    }
    return dwarf->package.file;
}

// The row of a unit in a package's hash table, from 1; or 0. DWARF 5, section 7.3.5.3.
static uint32_t find_row(struct cursor index, uint64_t slots, uint64_t id)
{
    uint64_t table = cursor_offset(&index), slot = id;
    for (uint64_t tries = 0; tries < slots; tries++, slot += id >> 32 | 1) {
        slot &= slots - 1;
        struct cursor key = cursor_at(index, table + 8 * slot), value = cursor_at(index, table + 8 * slots + 4 * slot);
        uint32_t row = cursor_u32(&value);
        if (!row || cursor_u64(&key) == id)
            return row;
    }
    return 0;
}

static struct dwarf_unit *unit_in_package(struct dwarf_file *package, uint64_t id)
{
    struct cursor in = dwarf_file_cursor(package, DEBUG_CU_INDEX, 4);
    uint64_t columns = cursor_u32(&in);
    cursor_u32(&in);
    uint64_t slots = cursor_u32(&in), row = find_row(in, slots, id);
    cursor_take(&in, 12 * slots);
    if (!row || !cursor_holds(&in, (row + 1) * columns, 4))
        return nullptr;
    struct cursor offsets = cursor_at(in, cursor_offset(&in) + 4 * row * columns);
    uint32_t starts[DW_SECT_RNGLISTS + 1] = {};
    while (columns--) {
        uint32_t section = cursor_u32(&in);
        starts[section < COUNT_OF(starts) ? section : 0] = cursor_u32(&offsets);
    }
    struct dwarf_unit *unit = unit_create(package, starts[DW_SECT_INFO]);
    unit->abbrev_offset = starts[DW_SECT_ABBREV];
    unit->str_offsets_base = starts[DW_SECT_STR_OFFSETS];
    unit->rnglists_base = starts[DW_SECT_RNGLISTS];
    return unit;
}

// Takes over `unit`, and keeps it if it is the skeleton's own.
static void offer(struct dwarf_unit *skeleton, struct dwarf_unit *unit)
{
    if (unit && unit_open(unit) && unit->dwo_id == skeleton->dwo_id) {
        unit->skeleton = skeleton;
        skeleton->split = unit;
    } else {
        unit_destroy(unit);
    }
}

static void seek_object(struct dwarf_unit *skeleton)
{
    struct dwarf *dwarf = skeleton->file->dwarf;
    struct str name = unit_string(skeleton, entry_value(&skeleton->root, AT_DWO_NAME));
    struct str folder = skeleton->folder;
    AUTO_FREE char *whole = memory_printf("%.*s/%.*s", STR_ARG(folder), STR_ARG(name));
    const struct str paths[] = {folder.size && !str_starts(name, "/") ? str_of(whole) : name, name};
    bool is_there = false;
    for (size_t i = 0; i < COUNT_OF(paths) && !skeleton->split; i++) {
        dwarf_file_close(skeleton->split_file);
        struct module *holder = locate_related(dwarf->search, dwarf->holder, &(struct wanted){paths[i]});
        struct dwarf_file *file = skeleton->split_file = dwarf_file_adopt(dwarf, holder, true);
        is_there |= file != nullptr;
        for (size_t j = 0; file && !skeleton->split && j < unit_starts(file)->count; j++)
            offer(skeleton, unit_create(file, unit_starts(file)->at[j]));
    }
    if (!skeleton->split && !atomic_flag_test_and_set(&dwarf->warned_of_split))
        messages_warn(dwarf->module->messages,
                      "%s: %.*s is %s, so inlined calls are not shown; pass the folder of its .dwo files or its .dwp "
                      "with --symbol-path",
                      dwarf->module->path, STR_ARG(paths[0]), is_there ? "from another build" : "missing");
}

struct dwarf_unit *unit_with_functions(struct dwarf_unit *unit)
{
    if (entry_has(&unit->root, AT_DWO_NAME) && once_begin(&unit->split_sought)) {
        struct dwarf_file *package = open_package(unit->file->dwarf);
        if (package)
            offer(unit, unit_in_package(package, unit->dwo_id));
        if (!unit->split)
            seek_object(unit);
        once_end(&unit->split_sought);
    }
    return unit->split ? unit->split : unit;
}
