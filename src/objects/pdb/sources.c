#include "objects/pdb/sources.h"

#include "base/sort.h"

enum {
    DEBUG_S_LINES = 0xf2,
    DEBUG_S_FILES = 0xf4,
    DEBUG_S_INLINEES = 0xf6,
    DEBUG_S_IMPORTS = 0xf7,
    DEBUG_S_EXPORTS = 0xf8
};
enum { LINES_HAVE_COLUMNS = 1, INLINEES_HAVE_MORE_FILES = 1, BLOCK_HEADER_BYTES = 12 };

struct line_row {
    uint64_t address;
    uint32_t file, line : 24;
    uint16_t column;
};

// The lines of one function, or of one section of assembly.
struct line_table {
    uint64_t address;
    uint32_t size, first_row, row_count;
};

struct sources {
    VEC(struct str) files; // by a quarter of their ID
    VEC(struct line_row) rows;
    VEC(struct line_table) tables; // by address, then in the object's order
    struct numbering inlinees;
    VEC(struct definition) definitions; // for each of those
    VEC(struct import {
        uint32_t object_name;
        struct cursor ids;
    }) imports;
    VEC(struct export {
        uint64_t local_id;
        uint32_t id;
    }) exports;
    struct arena arena;
};

static void read_files(struct pdb *pdb, struct sources *sources, struct cursor *in)
{
    while (cursor_left(in)) {
        size_t id = cursor_offset(in);
        *vec_slot(&sources->files, id / 4) = pdb_string(pdb, cursor_u32(in));
        cursor_take(in, cursor_u8(in) + 1);
        cursor_take(in, MIN(-cursor_offset(in) % 4, cursor_left(in)));
    }
}

static void read_line_block(struct sources *sources, uint64_t start, bool has_columns, struct cursor *in)
{
    uint32_t file = cursor_u32(in), count = cursor_u32(in);
    struct cursor columns = cursor_part(in, (uint64_t)cursor_u32(in) - BLOCK_HEADER_BYTES);
    struct cursor lines = cursor_part(&columns, 8 * (uint64_t)count);
    if (lines.failed)
        cursor_fail(in);
    while (cursor_left(&lines)) {
        struct line_row row = {start + cursor_u32(&lines), file};
        row.line = line_or_zero(cursor_u32(&lines) & 0xffffff);
        row.column = has_columns ? cursor_u32(&columns) & 0xffff : 0;
        vec_push(&sources->rows, row);
    }
}

static void read_lines(const struct pdb *pdb, struct sources *sources, struct cursor *in)
{
    struct line_table table = {pdb_take_address(pdb, in), .first_row = sources->rows.count};
    bool has_columns = cursor_u16(in) & LINES_HAVE_COLUMNS;
    table.size = cursor_u32(in);
    while (table.address != NO_ADDRESS && cursor_left(in))
        read_line_block(sources, table.address, has_columns, in);
    table.row_count = sources->rows.count - table.first_row;
    if (!table.row_count || in->failed)
        return;
    sort_records(sources->rows.at + table.first_row, table.row_count, sizeof *sources->rows.at);
    vec_push(&sources->tables, table);
}

static void read_inlinees(struct sources *sources, struct cursor *in)
{
    bool has_more_files = cursor_u32(in) == INLINEES_HAVE_MORE_FILES;
    while (cursor_left(in)) {
        uint32_t id = cursor_u32(in), file = cursor_u32(in), line = cursor_u32(in);
        if (has_more_files)
            cursor_take(in, 4 * (uint64_t)cursor_u32(in));
        if (!in->failed && numbering_add(&sources->inlinees, id) == sources->definitions.count)
            vec_push(&sources->definitions, (struct definition){file, line});
    }
}

static void read_subsection(struct pdb *pdb, struct sources *sources, uint32_t kind, struct cursor *in)
{
    if (kind == DEBUG_S_LINES)
        read_lines(pdb, sources, in);
    else if (kind == DEBUG_S_FILES)
        read_files(pdb, sources, in);
    else if (kind == DEBUG_S_INLINEES)
        read_inlinees(sources, in);
    while (kind == DEBUG_S_IMPORTS && cursor_left(in)) {
        uint32_t object_name = cursor_u32(in);
        vec_push(&sources->imports, (struct import){object_name, cursor_part(in, 4 * (uint64_t)cursor_u32(in))});
    }
    while (kind == DEBUG_S_EXPORTS && cursor_left(in)) {
        uint32_t local_id = cursor_u32(in);
        vec_push(&sources->exports, (struct export){local_id, cursor_u32(in)});
    }
}

static struct sources *read_sources(struct pdb *pdb, const struct compiland *compiland)
{
    struct sources *sources = NEW(struct sources, 1);
    for (struct records records = {compiland->subsections, &sources->arena}; records.rest.size;) {
        struct cursor header = cursor_over(records_take(&records, 8), false);
        uint32_t kind = cursor_u32(&header), size = cursor_u32(&header);
        bool fits = !header.failed && size <= records.rest.size;
        struct cursor body = cursor_over(records_take(&records, size), false);
        records_take(&records, -size % 4);
        if (fits)
            read_subsection(pdb, sources, kind, &body);
        if (!fits || body.failed)
            pdb_damaged(pdb, "lines", compiland->name);
    }
    vec_sort_by_key(&sources->tables);
    vec_sort_by_key(&sources->exports);
    return sources;
}

const struct sources *sources_of(struct pdb *pdb, struct compiland *compiland)
{
    if (once_begin(&compiland->read)) {
        compiland->sources = read_sources(pdb, compiland);
        once_end(&compiland->read);
    }
    return compiland->sources;
}

void sources_destroy(struct sources *sources)
{
    if (!sources)
        return;
    vec_free(&sources->files);
    vec_free(&sources->rows);
    vec_free(&sources->tables);
    numbering_free(&sources->inlinees);
    vec_free(&sources->definitions);
    vec_free(&sources->imports);
    vec_free(&sources->exports);
    arena_free(&sources->arena);
    free(sources);
}

struct str sources_file(const struct sources *sources, uint32_t id)
{
    return id / 4 < sources->files.count ? sources->files.at[id / 4] : STR("");
}

// The table that holds an address; or null.
static const struct line_table *table_at(const struct sources *sources, uint64_t address, size_t nth)
{
    const struct line_table *table = vec_floor(&sources->tables, address);
    if (table && table > sources->tables.at && table[-1].address == table->address) {
        size_t first = vec_count_below(&sources->tables, table->address), last = table - sources->tables.at;
        table = &sources->tables.at[MIN(first + nth, last)];
    }
    return table && address - table->address < table->size ? table : nullptr;
}

// Where a function starts with inlined code, older Clangs write no row for it. The first row is then that of the next
// statement, and tells only the file.
void sources_locate(const struct sources *sources, uint64_t address, size_t nth, struct frame *frame)
{
    const struct line_table *table = table_at(sources, address, nth);
    if (!table)
        return;
    const struct line_row *rows = sources->rows.at + table->first_row;
    size_t rank = count_at_most(rows, table->row_count, sizeof *rows, address);
    frame->file = sources_file(sources, rows[rank ? rank - 1 : 0].file);
    frame->line = rank ? rows[rank - 1].line : 0;
    frame->column = rank ? rows[rank - 1].column : 0;
}

const struct definition *sources_definition(const struct sources *sources, uint32_t inlinee)
{
    uint32_t index = numbering_find(&sources->inlinees, inlinee);
    return index == NONE ? nullptr : &sources->definitions.at[index];
}

bool sources_import(const struct sources *sources, uint32_t id, uint32_t *object_name, uint32_t *local_id)
{
    size_t object = (id & ~ID_IMPORTED) >> 20;
    if (object >= sources->imports.count)
        return false;
    struct cursor ids = sources->imports.at[object].ids;
    cursor_take(&ids, 4 * (uint64_t)(id & 0xfffff));
    *object_name = sources->imports.at[object].object_name;
    *local_id = cursor_u32(&ids);
    return !ids.failed;
}

uint32_t sources_export(const struct sources *sources, uint32_t local_id)
{
    const struct export *found = vec_floor(&sources->exports, local_id);
    return found && found->local_id == local_id ? found->id : NONE;
}
