// The header of a line table, and the paths of the files that it lists.
#include "base/scan.h"
#include "objects/dwarf/unit.h"

#include <dwarf.h>

// Before DWARF 5, files and folders count from 1, and folder 0 is the compiler's own.
static void read_plain_lists(struct line_table *table, struct cursor *in, struct value compilation_folder)
{
    vec_push(&table->folders, compilation_folder);
    for (struct str name; (name = cursor_string(in)).size;)
        vec_push(&table->folders, (struct value){.text = name.at, .kind = VALUE_TEXT});
    vec_resize(&table->files, 1);
    for (struct str name; (name = cursor_string(in)).size;) {
        vec_push(&table->files, (struct line_file){{.text = name.at, .kind = VALUE_TEXT}, cursor_uleb(in)});
        cursor_uleb(in); // its time
        cursor_uleb(in); // its size
    }
}

static void read_described_list(struct line_table *table, struct cursor *in, bool of_files)
{
    struct {
        uint64_t content;
        struct form form;
    } fields[UINT8_MAX];
    size_t field_count = cursor_u8(in);
    for (size_t i = 0; i < field_count; i++) {
        fields[i].content = cursor_uleb(in);
        fields[i].form = form_of(cursor_uleb(in), table->rules.shape);
    }
    uint64_t count = cursor_uleb(in);
    if (!cursor_holds(in, count, 1))
        cursor_fail(in);
    while (count-- && !in->failed) {
        struct line_file file = {};
        for (size_t i = 0; i < field_count; i++) {
            struct value value = form_read(in, fields[i].form, table->rules.shape);
            file.name = fields[i].content == DW_LNCT_path ? value : file.name;
            file.folder = fields[i].content == DW_LNCT_directory_index ? value.number : file.folder;
        }
        if (of_files)
            vec_push(&table->files, file);
        else
            vec_push(&table->folders, file.name);
    }
}

static bool read_header(struct line_table *table, struct cursor section, const struct dwarf_unit *unit)
{
    struct line_rules *rules = &table->rules;
    struct cursor program = take_table(&section, &rules->shape.offset_size);
    uint16_t version = cursor_u16(&program);
    rules->shape.version = version;
    rules->shape.address_size = unit->shape.address_size;
    cursor_take(&program, version >= 5 ? 2 : 0); // the sizes of an address and a segment
    struct cursor in = cursor_part(&program, cursor_word(&program, rules->shape.offset_size));
    rules->address_step = cursor_u8(&in);
    cursor_take(&in, version >= 4 ? 2 : 1); // operations per instruction, and default_is_stmt
    rules->line_base = (int8_t)cursor_u8(&in);
    rules->line_range = cursor_u8(&in);
    rules->opcode_base = cursor_u8(&in);
    rules->operand_counts = cursor_bytes(&in, rules->opcode_base - UINT64_C(1));
    if (version < 2 || version > 5 || !rules->line_range)
        return false;
    if (version >= 5) {
        read_described_list(table, &in, false);
        read_described_list(table, &in, true);
    } else {
        read_plain_lists(table, &in, entry_value(&unit->root, AT_COMP_DIR));
    }
    if (!in.failed)
        table->program = program;
    return !in.failed;
}

struct line_table *unit_line_header(struct dwarf_unit *unit)
{
    struct line_table *table = &unit->lines;
    if (once_begin(&table->header_read)) {
        uint64_t offset = entry_number(&unit->root, AT_STMT_LIST);
        if (entry_has(&unit->root, AT_STMT_LIST) &&
            !read_header(table, dwarf_file_cursor(unit->file, DEBUG_LINE, offset), unit)) {
            dwarf_file_damaged(unit->file, DEBUG_LINE, offset);
            table->files.count = 0;
        }
        once_end(&table->header_read);
    }
    return table;
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool is_absolute(struct str path)
{
    bool has_drive = path.size > 2 && is_letter(path.at[0]) && path.at[1] == ':';
    return path.size && is_separator(path.at[has_drive ? 2 : 0]);
}

// Joins the parts from the last absolute one on.
static const struct str *join_path(struct arena *arena, const struct str *parts, size_t count)
{
    size_t first = count - 1, size = parts[first].size;
    while (first && !is_absolute(parts[first]))
        size += parts[--first].size + 1;
    struct str *path = arena_alloc(arena, sizeof *path + size);
    char *start = (char *)(path + 1), *end = start;
    for (size_t i = first; i < count; i++) {
        if (!parts[i].size)
            continue;
        if (end > start && !is_separator(end[-1]))
            *end++ = '/';
        end = mempcpy(end, parts[i].at, parts[i].size);
    }
    *path = str_between(start, end);
    return path;
}

struct str unit_own_path(struct dwarf_unit *unit)
{
    struct line_table *table = &unit->lines;
    const struct str parts[] = {unit->skeleton->folder, unit_string(unit, entry_value(&unit->root, AT_NAME))};
    if (!parts[1].size)
        return STR("");
    pthread_mutex_lock(&table->lock);
    if (!table->own_path)
        table->own_path = join_path(&table->arena, parts, COUNT_OF(parts));
    pthread_mutex_unlock(&table->lock);
    return *table->own_path;
}

static void make_path(struct dwarf_unit *unit, struct line_file *file)
{
    struct line_table *table = &unit->lines;
    struct str parts[3] = {[2] = unit_string(unit, file->name)};
    if (parts[2].size && file->folder)
        parts[0] = unit->skeleton->folder;
    if (parts[2].size && file->folder < table->folders.count)
        parts[1] = unit_string(unit, table->folders.at[file->folder]);
    pthread_mutex_lock(&table->lock);
    file->path = join_path(&table->arena, parts, COUNT_OF(parts));
    pthread_mutex_unlock(&table->lock);
}

struct str unit_file_path(struct dwarf_unit *unit, uint64_t number)
{
    struct line_table *table = unit_line_header(unit->skeleton);
    if (number >= table->files.count)
        return STR("");
    struct line_file *file = &table->files.at[number];
    if (!file->path)
        make_path(unit->skeleton, file);
    return *file->path;
}
