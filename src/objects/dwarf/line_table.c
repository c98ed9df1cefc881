// The program of a line table, and the rows that it makes.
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
        vec_push(&reader->table->rows, (struct line_row){});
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
    struct line_table *table = unit_line_header(unit);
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
