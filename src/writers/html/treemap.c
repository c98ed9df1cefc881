#include "writers/html/treemap.h"

#include "analysis/view.h"
#include "base/sort.h"
#include "writers/html/page.h"
#include "writers/size_sheet.h"

enum measure { IN_MEMORY, STORED, MEASURE_COUNT };

struct treemap {
    const struct sizes *sizes;
    uint32_t *order, *places;
    struct tree trees[MEASURE_COUNT]; // row i is branch i + 1
};

const char *treemap_levels(const struct module *module)
{
    bool has_objects = module->pieces.count && module->units.count > 2;
    if (!module->sections.count)
        return has_objects ? "object,symbol" : "namespace,symbol";
    return has_objects ? "section,object,symbol" : "section,namespace,symbol";
}

static bool is_leaf(const struct sizes *sizes, const struct size_row *row)
{
    return row->depth + 1 == sizes->nesting.depth;
}

static void grow_tree(const struct sizes *sizes, enum measure measure, struct tree *tree)
{
    tree_init(tree);
    vec_each (row, &sizes->rows) {
        int64_t size = measure == IN_MEMORY ? row->size : row->file_size;
        vec_push(&tree->branches, (struct branch){row->parent == NONE ? 0 : row->parent + 1, row - sizes->rows.at,
                                                  .self = is_leaf(sizes, row) ? size : 0});
    }
    tree_finish(tree);
    tree_sort(tree, nullptr);
}

enum { NAME, SIZE, FILE_SIZE, ADDRESS, SYMBOL, ALIASES, GROUP, IS_GROUP, FIRST_LEVEL };

static void fill_row(const void *context, size_t place, struct cell *cells)
{
    const struct treemap *treemap = context;
    const struct sizes *sizes = treemap->sizes;
    const struct size_row *row = &sizes->rows.at[treemap->order[place]];
    cells[NAME] = cell_text(row->name);
    cells[SIZE] = cell_amount(row->size, 1);
    cells[FILE_SIZE] = cell_amount(sizes->knows_file_sizes ? row->file_size : INT64_MIN, 1);
    if (row->symbol) {
        cells[ADDRESS] = cell_unsigned(CELL_ADDRESS, row->symbol->address);
        cells[SYMBOL] = cell_text(str_equal(symbol_name(row->symbol), row->name) ? STR("") : symbol_name(row->symbol));
        cells[ALIASES] = (struct cell){CELL_ALIASES, .symbol = row->symbol};
    }
    if (!is_leaf(sizes, row))
        cells[IS_GROUP] = cell_unsigned(CELL_ID, 1);
    for (; row->parent != NONE; row = &sizes->rows.at[row->parent])
        cells[FIRST_LEVEL + row->depth - 1] = cell_text(sizes->rows.at[row->parent].name);
    cells[GROUP] = cell_text(sizes->nesting.depth > 1 ? row->name : STR(""));
}

static void add_rows(struct page *page, const struct treemap *treemap, size_t count)
{
    static const char *const titles[] = {"Region", "Section",   "Library",  "Object",
                                         "File",   "Namespace", "Template", "Symbol"};
    static_assert(COUNT_OF(titles) == LEVEL_COUNT, "every level has a title");
    const struct size_nesting *nesting = &treemap->sizes->nesting;
    struct table table = {.columns = {[NAME] = {"name", titles[nesting->levels[nesting->depth - 1]]},
                                      [SIZE] = {"size", "Size"},
                                      [FILE_SIZE] = {"file_size", "Stored"},
                                      [ADDRESS] = {"address", "Address", COLUMN_SPARSE},
                                      [SYMBOL] = {"symbol", "Symbol", COLUMN_SPARSE},
                                      [ALIASES] = {"aliases", "Aliases", COLUMN_SPARSE},
                                      [GROUP] = {"group"},
                                      [IS_GROUP] = {"is_group"}},
                          .row_count = count,
                          .fill = fill_row,
                          .context = treemap};
    for (unsigned i = 0; i + 1 < nesting->depth; i++) {
        enum size_level level = nesting->levels[i];
        table.columns[FIRST_LEVEL + i] =
            (struct column){level == LEVEL_SYMBOL ? "in_symbol" : size_level_names[level], titles[level]};
    }
    page_table(page, PAGE_TABLES, "table", STR("Table"), &table);
}

static void add_summary(struct page *page, const struct sizes *sizes)
{
    const struct module *module = sizes->source->module;
    page_pair(page, PAGE_STATS, "bytes in memory", "%s", cell_words(cell_amount(sizes->total, 1)).text);
    if (sizes->knows_file_sizes)
        page_pair(page, PAGE_STATS, "bytes stored", "%s", cell_words(cell_amount(sizes->file_total, 1)).text);
    page_pair(page, PAGE_FACTS, "File", "%.*s (%s)", STR_ARG(path_base_name(str_of(module->path))), module->format);
    vec_each (use, &sizes->regions.list)
        if (region_has_limit(use->region))
            page_meter(page, use->region->name, use->used, use->region->size);
    SCOPED(sheet_deinit) struct sheet sheet = {};
    sizes_describe(sizes, &sheet);
    page_notes(page, &sheet);
}

static void fill_treemap(const void *context, struct page *page)
{
    const struct treemap *treemap = context;
    const struct sizes *sizes = treemap->sizes;
    size_t count = page_row_count(page, sizes->rows.count);
    add_summary(page, sizes);
    add_rows(page, treemap, count);
    page_graph(page, &(struct page_graph){"memory", "In memory", "What is loaded, with zeroed data",
                                          &treemap->trees[IN_MEMORY], treemap->places, count});
    if (sizes->knows_file_sizes)
        page_graph(page, &(struct page_graph){"stored", "Stored", "What the image holds, without zeroed data",
                                              &treemap->trees[STORED], treemap->places, count});
}

static bool row_key(const void *rows, uint32_t index, unsigned level, uint64_t *key)
{
    const struct size_row *row = (const struct size_row *)rows + index;
    *key = key_falling(MAX(row->size, row->file_size));
    return !level;
}

void treemap_write(const struct sizes *sizes, const struct messages *messages, struct out *out)
{
    AUTO_FREE uint32_t *order = order_by_levels(sizes->rows.count, row_key, sizes->rows.at);
    AUTO_FREE uint32_t *places = order_ranks(order, sizes->rows.count);
    struct treemap treemap = {sizes, order, places};
    for (enum measure measure = IN_MEMORY; measure < MEASURE_COUNT; measure++)
        grow_tree(sizes, measure, &treemap.trees[measure]);
    page_write(&(struct page_plan){"size", path_base_name(str_of(sizes->source->module->path)), STR("bytes"), 0,
                                   sizes->total, 1, messages, fill_treemap, &treemap},
               out);
    for (enum measure measure = IN_MEMORY; measure < MEASURE_COUNT; measure++)
        tree_deinit(&treemap.trees[measure]);
}
