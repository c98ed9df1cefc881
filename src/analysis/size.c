// Cuts a binary into runs of bytes that have one section, object and symbol, and adds each run to its rows.
#include "analysis/size.h"

#include "analysis/name_parts.h"
#include "base/scan.h"
#include "base/sort.h"
#include "objects/maps/shared/section_names.h"
#include "profile/symbolize.h"

const char *const size_level_names[LEVEL_COUNT] = {"region", "section",   "library",  "object",
                                                   "file",   "namespace", "template", "symbol"};

bool size_nests(const struct size_nesting *nesting, enum size_level level)
{
    for (unsigned i = 0; i < nesting->depth; i++)
        if (nesting->levels[i] == level)
            return true;
    return false;
}

struct error *size_nesting_parse(const char *text, struct size_nesting *nesting)
{
    nesting->depth = 0;
    for (struct str rest = str_of(text); rest.size || !nesting->depth;) {
        struct str word = str_trim(scan_until(&rest, ','));
        enum size_level level = 0;
        while (level < LEVEL_COUNT && !str_is(word, size_level_names[level]))
            level++;
        if (level == LEVEL_COUNT || size_nests(nesting, level))
            return error_hint(
                error_new(ERROR_USAGE, level == LEVEL_COUNT ? "--by cannot be '%.*s'" : "--by names %.*s twice",
                          STR_ARG(word)),
                "join any of region, section, library, object, file, namespace, template and symbol with commas");
        nesting->levels[nesting->depth++] = level;
    }
    return nullptr;
}

struct run {
    const struct section *section; // or null
    const struct symbol *symbol;   // or null
    uint64_t address;
    uint32_t unit, region;
    int64_t size, file_size;
};

struct sizing {
    struct sizes *sizes;
    const struct module *module;
    struct function *functions; // by symbol, where names are needed; an alias has none
    uint32_t *function_of_symbol;
    uint32_t *row_of_symbol; // its latest row at LEVEL_SYMBOL, plus one
    struct hash_index index; // of the other rows, by parent and name
    struct place place;
    struct str *libraries, *objects; // the labels of the units
    struct str unnamed_label;        // "[no symbol in .text]"
    const struct section *labelled;  // the section that it is for
    uint32_t last_rows[LEVEL_COUNT]; // by depth: the row that the run before went to, plus one
    size_t piece_rank;               // how many pieces start by the latest run
    bool is_debug_file;
};

static struct str symbol_short_name(const struct sizing *work, const struct symbol *symbol)
{
    return work->functions[work->function_of_symbol[symbol - work->module->symtab.symbols.at]].name;
}

// Takes the folders off the paths, but for those that would then read alike.
static void shorten_paths(struct str *paths, size_t count)
{
    SCOPED(interner_free) struct interner names = {};
    AUTO_FREE struct str *only_paths = NEW(struct str, count); // by name; empty if there are several
    for (size_t i = 0; i < count; i++) {
        size_t known = names.keys.count, name = interner_add(&names, path_base_name(paths[i]));
        if (name == known)
            only_paths[name] = paths[i];
        else if (!str_equal(only_paths[name], paths[i]))
            only_paths[name].size = 0;
    }
    for (size_t i = 0; i < count; i++)
        if (only_paths[interner_find(&names, path_base_name(paths[i]))].size && path_base_name(paths[i]).size)
            paths[i] = path_base_name(paths[i]);
}

static void label_units(struct sizing *work)
{
    struct arena *arena = &work->sizes->arena;
    size_t count = work->module->units.count;
    work->libraries = ARENA_NEW(arena, struct str, count);
    work->objects = ARENA_NEW(arena, struct str, count);
    for (size_t i = 0; i < count; i++) {
        work->libraries[i] = work->module->units.at[i].library;
        work->objects[i] = work->module->units.at[i].object;
    }
    shorten_paths(work->libraries, count);
    shorten_paths(work->objects, count);
    for (size_t i = 0; i < count && !size_nests(&work->sizes->nesting, LEVEL_LIBRARY); i++)
        if (work->libraries[i].size)
            work->objects[i] = JOIN(arena, work->libraries[i], STR("("), work->objects[i], STR(")"));
}

static struct str source_file(struct sizing *work, const struct run *run)
{
    if (work->module->lines && run->symbol && run->symbol->kind == SYMBOL_CODE) {
        module_resolve(work->module, run->symbol->address, &work->place);
        const struct frame *outer = vec_last(&work->place.frames);
        if (outer->function_file.size || outer->file.size)
            return outer->function_file.size ? outer->function_file : outer->file;
    }
    struct str file = run->symbol ? module_data_definition(work->module, run->symbol).file : STR("");
    if (file.size)
        return file;
    return work->objects[run->unit].size ? work->objects[run->unit] : STR("[no file]");
}

static struct str unnamed_label(struct sizing *work, const struct section *section)
{
    if (work->labelled != section)
        work->unnamed_label = JOIN(&work->sizes->arena, STR("[no symbol in "), section->name, STR("]"));
    work->labelled = section;
    return work->unnamed_label;
}

static struct str label_of(struct sizing *work, const struct run *run, enum size_level level)
{
    struct arena *arena = &work->sizes->arena;
    switch (level) {
    case LEVEL_REGION:
        return run->region == NONE ? STR("[no region]") : work->module->regions.at[run->region].name;
    case LEVEL_SECTION:
        return run->section && run->section->name.size ? run->section->name : STR("[no section]");
    case LEVEL_LIBRARY:
        return work->libraries[run->unit].size ? work->libraries[run->unit] : STR("[no library]");
    case LEVEL_OBJECT:
        return work->objects[run->unit].size ? work->objects[run->unit] : STR("[no object]");
    case LEVEL_FILE:
        return source_file(work, run);
    default:
        break;
    }
    if (!run->symbol)
        return level == LEVEL_SYMBOL && run->section ? unnamed_label(work, run->section) : STR("[no symbol]");
    struct str name = symbol_short_name(work, run->symbol);
    if (level == LEVEL_TEMPLATE)
        return name_without_arguments(arena, name_without_clone_suffix(name));
    return name_scope(name).size ? name_without_arguments(arena, name_scope(name)) : STR("[global]");
}

static bool same_row(const void *rows, uint32_t index, const void *key)
{
    const struct size_row *a = (const struct size_row *)rows + index, *b = key;
    return a->parent == b->parent && str_equal(a->name, b->name);
}

static uint32_t row_for(struct sizing *work, const struct run *run, uint32_t parent, uint32_t depth)
{
    struct sizes *sizes = work->sizes;
    if (sizes->nesting.levels[depth] == LEVEL_SYMBOL && run->symbol) {
        uint32_t *latest = &work->row_of_symbol[run->symbol - work->module->symtab.symbols.at];
        if (!*latest || sizes->rows.at[*latest - 1].parent != parent)
            *latest =
                vec_push(&sizes->rows, (struct size_row){.symbol = run->symbol, .parent = parent, .depth = depth}) + 1;
        return *latest - 1;
    }
    struct size_row row = {label_of(work, run, sizes->nesting.levels[depth]), .parent = parent, .depth = depth};
    uint32_t *last = &work->last_rows[depth];
    if (*last && same_row(sizes->rows.at, *last - 1, &row))
        return *last - 1;
    uint32_t index = hash_index_add(&work->index, hash_bytes(row.name.at, row.name.size) + hash_number(parent),
                                    same_row, sizes->rows.at, &row, sizes->rows.count);
    if (index == sizes->rows.count)
        vec_push(&sizes->rows, row);
    *last = index + 1;
    return index;
}

// Code without a symbol may be a static, unless a map shows it to be padding.
static bool is_doubtful(const struct module *module, const struct run *run)
{
    if (run->symbol)
        return run->symbol->kind == SYMBOL_CODE && run->symbol->flags & SYMBOL_MAY_HIDE;
    return run->section && run->section->flags & SECTION_CODE && (run->unit || !module->pieces.count);
}

static void add_run(struct sizing *work, const struct run *run)
{
    struct sizes *sizes = work->sizes;
    for (uint32_t depth = 0, row = NONE; depth < sizes->nesting.depth; depth++) {
        row = row_for(work, run, row, depth);
        sizes->rows.at[row].size += run->size;
        sizes->rows.at[row].file_size += run->file_size;
    }
    sizes->total += run->size;
    sizes->file_total += run->file_size;
    sizes->unnamed += run->symbol ? 0 : run->size;
    sizes->doubtful += is_doubtful(work->module, run) ? run->size : 0;
}

// Sets the run's symbol and unit, and gives the address at which either changes. The runs must rise.
static uint64_t start_run(struct sizing *work, struct run *run)
{
    const struct module *module = work->module;
    struct extent extent = symtab_extent(&module->symtab, run->address);
    run->symbol = extent.symbol;
    run->unit = extent.symbol ? extent.symbol->unit : 0;
    while (work->piece_rank < module->pieces.count && module->pieces.at[work->piece_rank].address <= run->address)
        work->piece_rank++;
    size_t rank = work->piece_rank;
    uint64_t end = rank < module->pieces.count ? MIN(extent.end, module->pieces.at[rank].address) : extent.end;
    const struct piece *piece = rank ? &module->pieces.at[rank - 1] : nullptr;
    if (!piece || run->address - piece->address >= piece->size)
        return end;
    run->unit = piece->unit ? piece->unit : run->unit;
    return MIN(end, range_end(piece->address, piece->size));
}

// Where the part of a section ends that takes room in the image.
static uint64_t stored_end(const struct sizing *work, const struct section *section)
{
    unsigned flags = work->is_debug_file ? section_name_flags(section->name) : section->flags;
    uint64_t size =
        section->contents.size ? MIN(section->contents.size, section->size) : section->size - section->zeroed_tail;
    return range_end(section->address, flags & SECTION_ZEROED ? 0 : size);
}

static void add_section(struct sizing *work, size_t index, uint64_t *covered_to)
{
    const struct section *section = &work->module->sections.at[index];
    const struct region_uses *regions = &work->sizes->regions;
    bool is_split =
        regions->runs_in[index] != regions->stored_in[index] && size_nests(&work->sizes->nesting, LEVEL_REGION);
    uint64_t end = range_end(section->address, MIN(section->size, SYMBOL_MOST_BYTES)),
             stored_to = stored_end(work, section);
    for (uint64_t address = section->address, next; address < end; address = next) {
        struct run run = {section, .address = address, .region = regions->runs_in[index]};
        // Overlays share addresses, and their symbols have been counted for the first.
        next = address < *covered_to ? MIN(end, *covered_to) : MIN(end, start_run(work, &run));
        run.size = (int64_t)(next - address);
        int64_t file_size = address < stored_to ? (int64_t)(MIN(next, stored_to) - address) : 0;
        run.file_size = is_split ? 0 : file_size;
        add_run(work, &run);
        if (is_split)
            add_run(work,
                    &(struct run){section, run.symbol, address, run.unit, regions->stored_in[index], 0, file_size});
    }
    *covered_to = MAX(*covered_to, end);
}

// For a source without sections, which knows only its symbols.
static void add_symbols(struct sizing *work)
{
    for (uint64_t address = 0, next; address < UINT64_MAX; address = next) {
        struct run run = {.address = address, .region = NONE};
        next = start_run(work, &run);
        run.size = (int64_t)(next - address);
        if (run.symbol)
            add_run(work, &run);
    }
}

static void add_unloaded(struct sizing *work)
{
    const struct module *module = work->module;
    for (size_t i = module->loaded_section_count; i < module->sections.count; i++) {
        const struct section *section = &module->sections.at[i];
        if (section->size && !(section->flags & SECTION_ZEROED))
            add_run(work, &(struct run){section, .region = NONE,
                                        .file_size = (int64_t)MIN(section->size, SYMBOL_MOST_BYTES)});
    }
}

static void add_all(struct sizing *work)
{
    uint64_t covered_to = 0;
    for (size_t i = 0; i < work->module->loaded_section_count; i++)
        add_section(work, i, &covered_to);
    if (!work->module->loaded_section_count)
        add_symbols(work);
    if (work->sizes->nesting.with_unloaded)
        add_unloaded(work);
}

// Namespaces and templates want plain short names; rows of symbols want namesakes told apart.
static void name_symbols(struct sizing *work, bool tell_apart)
{
    const vec_symbol *symbols = &work->module->symtab.symbols;
    size_t count = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->at[i];
        if (symbol->flags & SYMBOL_ALIAS)
            continue;
        work->function_of_symbol[i] = count;
        work->functions[count++] =
            (struct function){.symbol = symbol_name(symbol), .source = work->sizes->source, .entry = symbol};
    }
    (tell_apart ? functions_name : functions_demangle)(work->functions, count, &work->sizes->arena);
}

static void prepare_lines(const struct module *module)
{
    SCOPED_VEC(uint64_t) addresses = {};
    vec_each (symbol, &module->symtab.symbols)
        if (symbol->kind == SYMBOL_CODE)
            vec_push(&addresses, symbol->address);
    module_prepare(module, addresses.at, addresses.count);
}

static struct error *check_nesting(const struct module *module, const struct size_nesting *nesting)
{
    if (size_nests(nesting, LEVEL_REGION) && !module->regions.count)
        return error_hint(error_new(ERROR_UNSUPPORTED, "%s does not list memory regions", module->path),
                          "pass the map from GNU ld (with MEMORY in its script), IAR, Keil or TI");
    const char *lack = nullptr;
    if (size_nests(nesting, LEVEL_SECTION) && !module->sections.count)
        lack = "sections";
    if (size_nests(nesting, LEVEL_OBJECT) && module->units.count == 1)
        lack = "objects";
    return lack ? error_hint(error_new(ERROR_UNSUPPORTED, "%s does not list %s", module->path, lack),
                             "pass the linker's map (-Wl,-Map=app.map or /MAP)")
                : nullptr;
}

struct error *sizes_build(const struct source *source, const struct size_nesting *nesting, struct sizes *sizes)
{
    const struct module *module = source->module;
    *sizes = (struct sizes){source, *nesting, .knows_file_sizes = module->sections.count};
    TRY(check_nesting(module, nesting));
    region_uses_init(&sizes->regions, module);
    bool has_symbols = size_nests(nesting, LEVEL_SYMBOL),
         has_parts = size_nests(nesting, LEVEL_NAMESPACE) || size_nests(nesting, LEVEL_TEMPLATE);
    size_t count = has_symbols || has_parts ? module->symtab.symbols.count : 0;
    AUTO_FREE struct function *functions = NEW(struct function, count);
    AUTO_FREE uint32_t *function_of_symbol = NEW(uint32_t, count), *row_of_symbol = NEW(uint32_t, count);
    struct sizing work = {sizes, module, functions, function_of_symbol, row_of_symbol};
    const struct section *text = module_section_named(module, ".text");
    work.is_debug_file = text && text->flags & SECTION_ZEROED && module->segments.count; // which keeps no contents
    label_units(&work);
    if (has_parts)
        name_symbols(&work, false);
    if (size_nests(nesting, LEVEL_FILE))
        prepare_lines(module);
    vec_reserve(&sizes->rows, has_symbols ? count + module->sections.count : 0);
    add_all(&work);
    if (has_symbols)
        name_symbols(&work, true);
    vec_each (row, &sizes->rows)
        if (row->symbol)
            row->name = symbol_short_name(&work, row->symbol);
    hash_index_free(&work.index);
    vec_free(&work.place.frames);
    return nullptr;
}

void sizes_deinit(struct sizes *sizes)
{
    vec_free(&sizes->rows);
    region_uses_deinit(&sizes->regions);
    arena_free(&sizes->arena);
}

// Ties between symbols keep the order of their addresses.
static bool row_key(const void *rows, uint32_t index, unsigned level, uint64_t *key)
{
    const struct size_row *row = (const struct size_row *)rows + index;
    *key = key_falling(level ? row->file_size : row->size);
    return level < 2;
}

uint32_t *sizes_order(const struct sizes *sizes)
{
    return order_by_levels(sizes->rows.count, row_key, sizes->rows.at);
}
