// A unit's line table (DWARF 5, section 6.2). Its list of files and its rows are each read on first need.
#pragma once

#include "base/arena.h"
#include "base/once.h"
#include "objects/dwarf/form.h"
#include "objects/dwarf/spans.h"

struct dwarf_unit;

struct line_row {
    uint64_t key; // the offset from the start of its sequence, then the line: 32 bits each
    uint64_t file : 22, column : 16, discriminator : 26;
};

// The rows of one stretch of code. Of several for one address only the last is kept.
struct sequence {
    uint32_t first_row, row_count;
    uint32_t opening_file, opening_line; // of its very first row
};

struct line_file {
    struct value name;
    uint64_t folder;
    const struct str *_Atomic path;
};

struct line_table {
    struct once header_read, rows_read;
    VEC(struct value) folders;
    VEC(struct line_file) files;
    struct line_rules {
        struct shape shape;
        uint8_t address_step, line_range, opcode_base;
        int8_t line_base;
        struct str operand_counts; // of the standard opcodes
    } rules;
    struct cursor program;

    VEC(struct line_row) rows;
    VEC(struct sequence) sequences;
    vec_span spans; // of the sequences, without those of code that the linker dropped

    pthread_mutex_t lock; // for the rest
    const struct str *own_path;
    struct arena arena;
};

void line_table_deinit(struct line_table *table);

// The path of a file of the unit's table; empty if there is no such file.
struct str unit_file_path(struct dwarf_unit *unit, uint64_t file);

// The path of the file that the compiler was given.
struct str unit_own_path(struct dwarf_unit *unit);

// The unit's table without its rows, and with them.
struct line_table *unit_line_header(struct dwarf_unit *unit);
const struct line_table *unit_lines(struct dwarf_unit *unit);

// The row for an address in the span of a sequence.
const struct line_row *line_table_row(const struct line_table *table, const struct span *span, uint64_t address);
