#include "base/scan.h"
#include "objects/dwarf/liveness.h"
#include "objects/dwarf/unit.h"

#include <dwarf.h>

void line_table_deinit(struct line_table *table)
{
    vec_free(&table->folders);
    vec_free(&table->files);
    vec_free(&table->rows);
    vec_free(&table->sequences);
    vec_free(&table->spans);
    arena_free(&table->arena);
}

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
        struct line_file file = {0};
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

static struct line_table *open_table(struct dwarf_unit *unit)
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
    struct line_table *table = open_table(unit->skeleton);
    if (number >= table->files.count)
        return STR("");
    struct line_file *file = &table->files.at[number];
    if (!file->path)
        make_path(unit->skeleton, file);
    return *file->path;
}

// The registers of the state machine.
struct line_state {
    uint64_t address;
    uint32_t file, line, column, discriminator;
};

// The sequence that is being read.
struct line_reader {
    struct line_table *table;
    const struct module *module;
    struct sequence sequence;
    uint64_t start, last_offset;
    bool is_open, is_live;
};

static void begin_sequence(struct line_reader *reader, struct line_state state)
{
    reader->sequence = (struct sequence){reader->table->rows.count, 0, state.file, state.line};
    reader->start = state.address;
    reader->last_offset = 0;
    reader->is_open = true;
    reader->is_live = module_holds_code(reader->module, state.address);
    if (reader->is_live)
        vec_push(&reader->table->rows, (struct line_row){0});
}

static ALWAYS_INLINE void add_row(struct line_reader *reader, struct line_state *state)
{
    if (__builtin_expect(!reader->is_open, 0))
        begin_sequence(reader, *state);
    uint64_t offset = state->address - reader->start;
    if (reader->is_live && offset >= reader->last_offset && offset <= UINT32_MAX) {
        struct line_table *table = reader->table;
        vec_reserve(&table->rows, table->rows.count + 1);
        table->rows.count += offset != reader->last_offset;
        *vec_last(&table->rows) =
            (struct line_row){pair_key(offset, state->line), state->file, state->column, state->discriminator};
        reader->last_offset = offset;
    }
    state->discriminator = 0;
}

static void end_sequence(struct line_reader *reader, uint64_t end)
{
    struct line_table *table = reader->table;
    if (reader->is_open && reader->is_live && range_may_be_live(reader->module, reader->start, end)) {
        reader->sequence.row_count = table->rows.count - reader->sequence.first_row;
        vec_push(&table->spans, (struct span){reader->start, end, table->sequences.count});
        vec_push(&table->sequences, reader->sequence);
    } else if (reader->is_open) {
        table->rows.count = reader->sequence.first_row;
    }
    reader->is_open = false;
}

static inline void run_extended(struct line_reader *reader, struct line_state *state, struct cursor in)
{
    switch (cursor_u8(&in)) {
    case DW_LNE_end_sequence:
        end_sequence(reader, state->address);
        *state = (struct line_state){.file = 1, .line = 1};
        break;
    case DW_LNE_set_address:
        state->address = cursor_word(&in, cursor_left(&in));
        break;
    case DW_LNE_set_discriminator:
        state->discriminator = read_uleb(&in);
        break;
    }
}

static inline void run_standard(struct line_reader *reader, struct line_state *state, struct cursor *in, uint8_t opcode)
{
    const struct line_rules *rules = &reader->table->rules;
    switch (opcode) {
    case 0:
        run_extended(reader, state, cursor_part(in, read_uleb(in)));
        break;
    case DW_LNS_copy:
        add_row(reader, state);
        break;
    case DW_LNS_advance_pc:
        state->address += read_uleb(in) * rules->address_step;
        break;
    case DW_LNS_advance_line:
        state->line += cursor_sleb(in);
        break;
    case DW_LNS_set_file:
        state->file = read_uleb(in);
        break;
    case DW_LNS_set_column:
        state->column = read_uleb(in);
        break;
    case DW_LNS_negate_stmt:
        break;
    case DW_LNS_const_add_pc:
        state->address += (UINT8_MAX - rules->opcode_base) / rules->line_range * rules->address_step;
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += cursor_u16(in);
        break;
    default:
        for (uint8_t left = rules->operand_counts.at[opcode - 1]; left; left--)
            cursor_uleb(in);
    }
}

static bool run_program(struct line_table *table, const struct module *module)
{
    const struct line_rules rules = table->rules;
    struct {
        uint16_t address;
        int16_t line;
    } steps[UINT8_MAX + 1]; // of the special opcodes
    for (unsigned i = 0; rules.opcode_base + i < COUNT_OF(steps); i++) {
        steps[rules.opcode_base + i].address = i / rules.line_range * rules.address_step;
        steps[rules.opcode_base + i].line = rules.line_base + (int)(i % rules.line_range);
    }
    struct line_reader reader = {table, module};
    struct line_state state = {.file = 1, .line = 1};
    struct cursor in = table->program;
    while (cursor_left(&in)) {
        uint8_t opcode = cursor_u8(&in);
        if (opcode < rules.opcode_base) {
            run_standard(&reader, &state, &in, opcode);
        } else {
            state.address += steps[opcode].address;
            state.line += steps[opcode].line;
            add_row(&reader, &state);
        }
    }
    return !in.failed && !reader.is_open;
}

const struct line_table *unit_lines(struct dwarf_unit *unit)
{
    struct line_table *table = open_table(unit);
    if (once_begin(&table->rows_read)) {
        if (cursor_left(&table->program) && !run_program(table, unit->file->dwarf->module)) {
            dwarf_file_damaged(unit->file, DEBUG_LINE, entry_number(&unit->root, AT_STMT_LIST));
            table->spans.count = 0;
        }
        spans_seal(&table->spans);
        once_end(&table->rows_read);
    }
    return table;
}

const struct line_row *line_table_row(const struct line_table *table, const struct span *span, uint64_t address)
{
    const struct sequence *sequence = &table->sequences.at[span->item];
    const struct line_row *rows = table->rows.at + sequence->first_row;
    uint64_t key = pair_key(MIN(address - span->start, UINT32_MAX), UINT32_MAX);
    return &rows[count_at_most(rows, sequence->row_count, sizeof *rows, key) - 1];
}
