#include "writers/size_sheet.h"

#include "base/json.h"

enum { REGION_NAME, ORIGIN, USED_SHARE, USED_BAR, USED, FREE, CAPACITY };

static void fill_use(const struct region_use *use, struct cell *used, struct cell *left, struct cell *capacity)
{
    *used = cell_unsigned(CELL_COUNT, use->used);
    if (!region_has_limit(use->region))
        return;
    *capacity = cell_unsigned(CELL_COUNT, use->region->size);
    *left = use->used <= use->region->size ? cell_unsigned(CELL_COUNT, use->region->size - use->used)
                                           : cell_amount((int64_t)(use->region->size - use->used), 1);
    left->style = use->used > use->region->size ? STYLE_RED : STYLE_PLAIN;
}

static void fill_region(const void *context, size_t index, struct cell *cells)
{
    const struct region_use *use = ((const struct region_use *const *)context)[index];
    cells[REGION_NAME] = cell_text(use->region->name);
    cells[ORIGIN] = cell_unsigned(CELL_ADDRESS, use->region->address);
    if (use->region->size && region_has_limit(use->region)) {
        cells[USED_SHARE] = cell_real(CELL_SHARE, (double)use->used / (double)use->region->size);
        cells[USED_BAR] = cell_real(CELL_BAR, cells[USED_SHARE].real);
    }
    fill_use(use, &cells[USED], &cells[FREE], &cells[CAPACITY]);
}

typedef VEC(const struct region_use *) shown_regions;

// Of very many, people see the most used, in the map's order.
static void choose_regions(const struct sizes *sizes, bool wants_all, shown_regions *shown, struct sheet *sheet)
{
    enum { MOST_REGIONS = 12 };
    vec_each (use, &sizes->regions.list) {
        size_t rank = 0;
        vec_each (other, &sizes->regions.list)
            rank += other->used > use->used || (other->used == use->used && other < use);
        if (wants_all || rank < MOST_REGIONS || use->used > use->region->size)
            vec_push(shown, use);
    }
    if (shown->count < sizes->regions.list.count)
        sheet_note(sheet, "%zu more regions; -n 0 shows all.", sizes->regions.list.count - shown->count);
}

static struct table region_table(const shown_regions *shown)
{
    return (struct table){.columns = {{"name", "Region", COLUMN_NAME},
                                      {"address", "Origin"},
                                      {nullptr, "Used %"},
                                      {nullptr, "", COLUMN_TERMINAL},
                                      {"used", "Used"},
                                      {"free", "Free"},
                                      {"capacity", "Capacity"}},
                          .row_count = shown->count,
                          .fill = fill_region,
                          .context = shown->at};
}

// The rows in the order in which they are shown. Those from `sizes->rows.count` on stand for the rest of a level.
struct listing {
    const struct sizes *sizes;
    vec_u32 shown;
    VEC(struct size_row) rests;
    uint32_t *first_child, *next_sibling; // plus one; the top rows are the children of the last entry
    struct arena arena;
};

static void listing_deinit(struct listing *listing)
{
    vec_free(&listing->shown);
    vec_free(&listing->rests);
    free(listing->first_child);
    free(listing->next_sibling);
    arena_free(&listing->arena);
}

static const struct size_row *shown_row(const struct listing *listing, size_t place)
{
    size_t index = listing->shown.at[place], count = listing->sizes->rows.count;
    return index < count ? &listing->sizes->rows.at[index] : &listing->rests.at[index - count];
}

static void list_children(struct listing *listing, size_t parent, size_t most)
{
    enum { MOST_NESTED = 8 };
    const struct sizes *sizes = listing->sizes;
    struct size_row rest = {};
    size_t count = 0;
    for (uint32_t link = listing->first_child[parent]; link; link = listing->next_sibling[link - 1]) {
        const struct size_row *row = &sizes->rows.at[link - 1];
        bool is_only_rest = ++count == most + 1 && most == MOST_NESTED && !listing->next_sibling[link - 1];
        if (!most || count <= most || is_only_rest) {
            vec_push(&listing->shown, link - 1);
            list_children(listing, link - 1, MIN(most, MOST_NESTED));
        } else {
            rest = (struct size_row){
                .size = rest.size + row->size, .file_size = rest.file_size + row->file_size, .depth = row->depth};
        }
    }
    if (rest.size || rest.file_size) {
        rest.name =
            arena_printf(&listing->arena, "[%s more]", cell_words(cell_unsigned(CELL_COUNT, count - most)).text);
        vec_push(&listing->shown, sizes->rows.count + listing->rests.count);
        vec_push(&listing->rests, rest);
    }
}

// For people: each row with its largest children under it.
static void list_nested(struct listing *listing, const uint32_t *order, size_t most)
{
    size_t count = listing->sizes->rows.count;
    listing->first_child = NEW(uint32_t, count + 1);
    listing->next_sibling = NEW(uint32_t, count);
    for (size_t i = count; i-- > 0;) {
        size_t parent = MIN(listing->sizes->rows.at[order[i]].parent, count);
        listing->next_sibling[order[i]] = listing->first_child[parent];
        listing->first_child[parent] = order[i] + 1;
    }
    list_children(listing, count, most);
}

static void list_innermost(struct listing *listing, const uint32_t *order, size_t most)
{
    const struct sizes *sizes = listing->sizes;
    for (size_t i = 0; i < sizes->rows.count && (!most || listing->shown.count < most); i++)
        if (sizes->nesting.depth == 1 || sizes->rows.at[order[i]].depth + 1 == sizes->nesting.depth)
            vec_push(&listing->shown, order[i]);
}

enum { NAME, SYMBOL, ALIASES, ADDRESS, SHARE, BAR, SIZE, FILE_SIZE, ROW_USED, ROW_FREE, ROW_CAPACITY, FIRST_LEVEL };

static bool is_by_region_alone(const struct size_nesting *nesting)
{
    return nesting->depth == 1 && nesting->levels[0] == LEVEL_REGION;
}

static void fill_row(const void *context, size_t place, struct cell *cells)
{
    const struct listing *listing = context;
    const struct sizes *sizes = listing->sizes;
    const struct size_row *row = shown_row(listing, place);
    cells[NAME] = cell_text(row->name);
    cells[NAME].style = row->depth + 1 < sizes->nesting.depth ? STYLE_BOLD : STYLE_PLAIN;
    cells[ALIASES] = (struct cell){CELL_ALIASES, .symbol = row->symbol};
    if (row->symbol) {
        cells[SYMBOL] = cell_text(symbol_name(row->symbol));
        cells[ADDRESS] = cell_unsigned(CELL_ADDRESS, row->symbol->address);
    }
    cells[SHARE] = cell_ratio(CELL_SHARE, row->size, sizes->total);
    cells[BAR] = cell_ratio(CELL_BAR, row->size, sizes->total);
    cells[BAR].style = STYLE_CYAN;
    cells[SIZE] = cell_amount(row->size, 1);
    cells[FILE_SIZE] = cell_amount(row->file_size, 1);
    if (is_by_region_alone(&sizes->nesting))
        vec_each (use, &sizes->regions.list)
            if (use->region->name.at == row->name.at)
                fill_use(use, &cells[ROW_USED], &cells[ROW_FREE], &cells[ROW_CAPACITY]);
    for (; listing->shown.at[place] < sizes->rows.count && row->depth; row = &sizes->rows.at[row->parent])
        cells[FIRST_LEVEL + row->depth - 1] = cell_text(sizes->rows.at[row->parent].name);
}

static void indent_row(const void *context, size_t place, struct out *out)
{
    out_repeat(out, ' ', 2 * shown_row(context, place)->depth);
}

static struct table row_table(struct listing *listing)
{
    const struct sizes *sizes = listing->sizes;
    const struct size_nesting *nesting = &sizes->nesting;
    struct str title = arena_printf(&listing->arena, "%c%s", size_level_names[nesting->levels[0]][0] & ~0x20,
                                    size_level_names[nesting->levels[0]] + 1);
    for (unsigned i = 1; i < nesting->depth; i++)
        title = arena_printf(&listing->arena, "%s, %s", title.at, size_level_names[nesting->levels[i]]);
    struct table table = {.columns = {[NAME] = {"name", title.at, COLUMN_NAME},
                                      [SYMBOL] = {"symbol"},
                                      [SHARE] = {nullptr, "Size %"},
                                      [BAR] = {nullptr, "", COLUMN_TERMINAL},
                                      [SIZE] = {"size", "Size"}},
                          .row_count = listing->shown.count,
                          .fill = fill_row,
                          .indent = nesting->depth > 1 ? indent_row : nullptr,
                          .context = listing};
    if (sizes->knows_file_sizes)
        table.columns[FILE_SIZE] = (struct column){"file_size", "Stored"};
    if (nesting->levels[nesting->depth - 1] == LEVEL_SYMBOL) {
        table.columns[ALIASES].key = "aliases";
        table.columns[ADDRESS].key = "address";
    }
    if (is_by_region_alone(nesting)) {
        table.columns[ROW_USED].key = "used";
        table.columns[ROW_FREE].key = "free";
        table.columns[ROW_CAPACITY].key = "capacity";
    }
    for (unsigned i = 0; i + 1 < nesting->depth; i++)
        table.columns[FIRST_LEVEL + i].key =
            nesting->levels[i] == LEVEL_SYMBOL ? "in_symbol" : size_level_names[nesting->levels[i]];
    return table;
}

static void add_totals(const struct sizes *sizes, struct sheet *sheet)
{
    const struct module *module = sizes->source->module;
    struct cell_words total = cell_words(cell_amount(sizes->total, 1));
    out_cstr(sheet_member(sheet, "metric"), "\"bytes\"");
    out_signed(sheet_member(sheet, "total"), sizes->total);
    if (sizes->knows_file_sizes) {
        sheet_heading(sheet, "%s: %s bytes in memory; %s stored", module->path, total.text,
                      cell_words(cell_amount(sizes->file_total, 1)).text);
        out_signed(sheet_member(sheet, "file_total"), sizes->file_total);
    } else {
        sheet_heading(sheet, "%s: %s bytes in symbols", module->path, total.text);
    }
    out_signed(sheet_member(sheet, "unnamed"), sizes->unnamed);
}

static void add_notes(const struct sizes *sizes, struct sheet *sheet)
{
    const struct module *module = sizes->source->module;
    uint64_t unloaded = 0;
    for (size_t i = module->loaded_section_count; i < module->sections.count; i++)
        unloaded += module->sections.at[i].flags & SECTION_ZEROED ? 0 : module->sections.at[i].size;
    if (unloaded && !sizes->nesting.with_unloaded)
        sheet_note(sheet, "Debug data and other sections that are not loaded take %s more bytes; --unloaded adds them.",
                   cell_words(cell_unsigned(CELL_COUNT, unloaded)).text);
    if (size_nests(&sizes->nesting, LEVEL_LIBRARY) && module->segments.count)
        sheet_note(sheet, "A program does not say which library its parts came from; its map does (-Wl,-Map=app.map).");
    bool goes_by_names = false;
    for (unsigned i = 0; i < sizes->nesting.depth; i++)
        goes_by_names |= sizes->nesting.levels[i] >= LEVEL_NAMESPACE;
    if (!goes_by_names)
        return;
    if (sizes->unnamed)
        sheet_note(sheet, "In no symbol: %s (such as padding, literals, stacks and the linker's tables).",
                   cell_words(cell_ratio(CELL_SHARE, sizes->unnamed, sizes->total)).text);
    if (sizes->doubtful && module->better_symbols)
        sheet_note(sheet, "Code that may belong to functions that are not listed: %s; %s.",
                   cell_words(cell_ratio(CELL_SHARE, sizes->doubtful, sizes->total)).text, module->better_symbols);
    size_t inferred = 0;
    vec_each (symbol, &module->symtab.symbols)
        inferred += (symbol->flags & SYMBOL_SIZE_INFERRED) != 0;
    if (2 * inferred > module->symtab.symbols.count)
        sheet_note(sheet,
                   "This source states few sizes of symbols, so most reach to the next symbol, padding included.");
}

void sizes_describe(const struct sizes *sizes, struct sheet *sheet)
{
    add_totals(sizes, sheet);
    add_notes(sizes, sheet);
}

void sizes_write(const struct sizes *sizes, size_t most_rows, enum format format, const struct messages *messages,
                 struct out *out)
{
    SCOPED(sheet_deinit) struct sheet sheet = {};
    AUTO_FREE shown_regions shown = {};
    choose_regions(sizes, !most_rows || !format_is_for_people(format), &shown, &sheet);
    sizes_describe(sizes, &sheet);
    SCOPED(listing_deinit) struct listing listing = {sizes};
    AUTO_FREE uint32_t *order = sizes_order(sizes);
    if (format_is_for_people(format) && (most_rows || sizes->nesting.depth > 1))
        list_nested(&listing, order, most_rows);
    else
        list_innermost(&listing, order, most_rows);
    struct table regions = region_table(&shown), rows = row_table(&listing);
    sheet_begin(&sheet, format, messages, out);
    if (regions.row_count && format != FORMAT_CSV) {
        if (format == FORMAT_JSON)
            json_key(out, "regions");
        table_write(&regions, format, out);
        out_cstr(out, format == FORMAT_JSON ? "" : "\n");
    }
    if (format == FORMAT_JSON)
        json_key(out, "rows");
    table_write(&rows, format, out);
    sheet_end(&sheet, format, out);
}
