#include "objects/dwarf/file.h"

#include "objects/dwarf/unit.h"

struct shared_abbrevs {
    struct once read;
    struct abbrevs table;
};

static struct dwarf_file *open_file(struct dwarf *dwarf, const struct module *holder, bool is_split)
{
    struct dwarf_file *file = NEW(struct dwarf_file, 1);
    *file = (struct dwarf_file){dwarf, holder, .is_split = is_split};
    debug_sections_open(&file->sections, holder, is_split, &dwarf->warned_of_damage);
    return file;
}

struct dwarf_file *dwarf_file_adopt(struct dwarf *dwarf, struct module *holder, bool is_split)
{
    if (!holder)
        return nullptr;
    struct dwarf_file *file = open_file(dwarf, holder, is_split);
    file->owned = holder;
    debug_sections_info(&file->sections, 1); // strings and indexes are read before any unit
    return file;
}

void dwarf_file_close(struct dwarf_file *file)
{
    if (!file)
        return;
    vec_each (unit, &file->units)
        unit_destroy(*unit);
    vec_each (shared, &file->abbrevs) {
        abbrevs_deinit(&(*shared)->table);
        free(*shared);
    }
    debug_sections_close(&file->sections);
    vec_free(&file->list.starts);
    numbering_free(&file->unit_offsets);
    vec_free(&file->units);
    numbering_free(&file->abbrev_keys);
    vec_free(&file->abbrevs);
    module_destroy(file->owned);
    free(file);
}

struct dwarf_file *dwarf_main_file(struct dwarf *dwarf)
{
    if (once_begin(&dwarf->main.opened)) {
        dwarf->main.file = open_file(dwarf, dwarf->holder, false);
        once_end(&dwarf->main.opened);
    }
    return dwarf->main.file;
}

// From GNU's section, or that of DWARF 5 (section 7.3.6), whose checksum is no build ID.
static struct wanted supplement_wanted(const struct module *holder)
{
    const struct section *gnu = module_section_named(holder, ".gnu_debugaltlink");
    const struct section *link = gnu ? gnu : debug_section_named(holder, "sup", false);
    struct cursor in = cursor_at(cursor_over(link ? link->contents : STR(""), holder->big_endian), gnu ? 0 : 3);
    struct wanted wanted = {cursor_string(&in)};
    if (gnu)
        wanted.identity = identity_from_bytes(IDENTITY_BUILD_ID, cursor_bytes(&in, cursor_left(&in)));
    return wanted;
}

struct dwarf_file *dwarf_supplement(struct dwarf *dwarf)
{
    if (once_begin(&dwarf->supplement.opened)) {
        struct wanted wanted = supplement_wanted(dwarf->holder);
        dwarf->supplement.file = dwarf_file_adopt(dwarf, locate_related(dwarf->search, dwarf->holder, &wanted), false);
        if (!dwarf->supplement.file)
            messages_warn(dwarf->holder->messages,
                          "%s keeps part of its debug data in %.*s, which is missing, so inlined functions may lack "
                          "names; pass its folder with --symbol-path",
                          dwarf->holder->path, STR_ARG(wanted.path));
        once_end(&dwarf->supplement.opened);
    }
    return dwarf->supplement.file;
}

struct cursor dwarf_file_info(struct dwarf_file *file, uint64_t offset, uint64_t size)
{
    struct str ready = debug_sections_info(&file->sections, range_end(offset, size));
    return cursor_at(cursor_over(ready, file->holder->big_endian), offset);
}

struct dwarf_unit *dwarf_file_unit(struct dwarf_file *file, uint64_t offset)
{
    pthread_mutex_lock(&file->lock);
    uint32_t index = numbering_add(&file->unit_offsets, offset);
    if (index == file->units.count)
        vec_push(&file->units, unit_create(file, offset));
    struct dwarf_unit *unit = file->units.at[index];
    pthread_mutex_unlock(&file->lock);
    return unit;
}

const struct abbrevs *dwarf_file_abbrevs(struct dwarf_file *file, uint64_t offset, struct shape shape)
{
    uint64_t key = offset << 12 | shape.version << 8 | shape.address_size << 4 | shape.offset_size;
    pthread_mutex_lock(&file->lock);
    uint32_t index = numbering_add(&file->abbrev_keys, key);
    if (index == file->abbrevs.count)
        vec_push(&file->abbrevs, NEW(struct shared_abbrevs, 1));
    struct shared_abbrevs *shared = file->abbrevs.at[index];
    pthread_mutex_unlock(&file->lock);
    if (once_begin(&shared->read)) {
        abbrevs_read(&shared->table, dwarf_file_cursor(file, DEBUG_ABBREV, offset), shape, 0);
        once_end(&shared->read);
    }
    return &shared->table;
}

void dwarf_file_damaged(const struct dwarf_file *file, enum debug_section section, uint64_t offset)
{
    if (!atomic_flag_test_and_set(&file->dwarf->warned_of_damage))
        messages_warn(file->holder->messages,
                      "%s: .debug_%s is damaged at byte %" PRIu64 ", so some code is named from the symbol table "
                      "alone; copy or build the file again",
                      file->holder->path, debug_section_name(section), offset);
}
