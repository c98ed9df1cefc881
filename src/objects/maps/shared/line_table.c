#include "objects/maps/shared/line_table.h"

#include "base/sort.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

struct line_table {
    VEC(struct line_row) rows;
    VEC(struct str) files;
};

static void resolve(void *state, uint64_t address, struct place *place)
{
    const struct line_table *table = state;
    const struct line_row *row = vec_floor(&table->rows, address);
    if (!row || !place->symbol || row->address < place->symbol->address)
        return;
    const struct line_row *first = vec_floor(&table->rows, place->symbol->address);
    first = first && first->address == place->symbol->address ? first : row;
    vec_push(&place->frames, (struct frame){.function_file = table->files.at[first->file],
                                            .file = table->files.at[row->file],
                                            .line = row->line});
}

static void destroy(void *state)
{
    struct line_table *table = state;
    vec_free(&table->rows);
    vec_free(&table->files);
    free(table);
}

static struct line_table *table_of(struct module *module)
{
    static const struct lines_ops ops = {"the map's line numbers", .resolve = resolve, .destroy = destroy};
    if (!module->lines) {
        module->lines = &ops;
        module->lines_state = NEW(struct line_table, 1);
    }
    return module->lines_state;
}

void line_table_add(struct module *module, uint64_t address, struct str file, uint32_t line)
{
    struct line_table *table = table_of(module);
    if (!table->files.count || vec_last(&table->files)->at != file.at)
        vec_push(&table->files, file);
    vec_push(&table->rows, (struct line_row){address, table->files.count - 1, line});
}

void line_table_append(struct module *module, const struct module *part)
{
    const struct line_table *more = part->lines_state;
    if (!more)
        return;
    struct line_table *table = table_of(module);
    vec_reserve(&table->rows, table->rows.count + more->rows.count);
    vec_each (row, &more->rows)
        vec_push(&table->rows, (struct line_row){row->address, table->files.count + row->file, row->line});
    vec_append(&table->files, more->files.at, more->files.count);
}

void line_table_seal(struct module *module)
{
    struct line_table *table = module->lines_state;
    if (table)
        vec_sort_by_key(&table->rows);
}
