#include "objects/maps/shared/rows.h"

#include "base/parallel.h"
#include "objects/maps/shared/line_table.h"

enum { LEAST_BLOCK_BYTES = 256 << 10 };

struct split {
    struct map_rows rows;
    struct str blocks[MOST_WORKERS];
    struct module *parts[MOST_WORKERS];
};

static struct str next_block(struct str *text, size_t size, const struct map_rows *rows)
{
    struct str all = *text;
    scan_lines(text, size);
    if (rows->may_start)
        *text = map_from_line_where(*text, rows->may_start, rows->context);
    return str_take(all, all.size - text->size);
}

static void read_block(void *context, size_t index, unsigned)
{
    const struct split *split = context;
    split->rows.read(split->parts[index], split->blocks[index], split->rows.context);
}

static void merge_part(struct module *module, struct module *part)
{
    AUTO_FREE uint32_t *units = NEW(uint32_t, part->units.count);
    for (size_t i = 0; i < part->units.count; i++)
        units[i] = module_unit(module, part->units.at[i].object, part->units.at[i].library);
    vec_each (symbol, &part->symtab.symbols)
        symbol->unit = units[symbol->unit];
    vec_each (piece, &part->pieces)
        piece->unit = units[piece->unit];
    vec_each (reference, &part->references) {
        reference->from_unit = units[reference->from_unit];
        reference->to_unit = units[reference->to_unit];
    }
    vec_append(&module->symtab.symbols, part->symtab.symbols.at, part->symtab.symbols.count);
    vec_append(&module->pieces, part->pieces.at, part->pieces.count);
    vec_append(&module->sections, part->sections.at, part->sections.count);
    vec_append(&module->references, part->references.at, part->references.count);
    line_table_append(module, part);
    arena_adopt(&module->arena, &part->arena);
    module->machine = module->machine ? module->machine : part->machine;
}

void map_read_rows(struct module *module, struct str text, struct map_rows rows)
{
    size_t count = text.size / LEAST_BLOCK_BYTES;
    count = count > 1 ? MIN(count, parallel_workers()) : 1;
    struct split split = {rows, .parts = {module}};
    for (size_t i = 0; i < count; i++) {
        split.blocks[i] = next_block(&text, text.size / (count - i), &rows);
        if (i) {
            split.parts[i] = NEW(struct module, 1);
            module_unit(split.parts[i], STR(""), STR(""));
        }
    }
    parallel_for(count, read_block, &split);
    for (size_t i = 1; i < count; i++) {
        merge_part(module, split.parts[i]);
        module_destroy(split.parts[i]);
    }
}
