#include "exercise.h"

#include "base/scan.h"
#include "filter/filter.h"
#include "objects/spelling.h"
#include "readers/load.h"
#include "writers/export/export.h"
#include "writers/graph.h"
#include "writers/html/report.h"
#include "writers/html/treemap.h"
#include "writers/info.h"
#include "writers/outline.h"
#include "writers/size_sheet.h"
#include "writers/why_sheet.h"

enum { MOST_ADDRESSES = 64, MOST_ROWS = 50 };

static struct error *read_whole(struct arena *arena, struct str path, struct seed_file *file)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    file->path = arena_copy(arena, path).at;
    TRY(error_context(input_open(file->path, &input), "%s", file->path));
    TRY(input_load(input));
    file->bytes = arena_copy(arena, input->window);
    return nullptr;
}

struct error *seeds_read(const char *target, struct seeds *seeds)
{
    struct seed_file list;
    TRY(read_whole(&seeds->arena, arena_printf(&seeds->arena, "fuzz/seeds/%s.txt", target), &list));
    for (struct str line; scan_line(&list.bytes, &line);) {
        struct seed seed = {};
        for (struct str path; seed.count < COUNT_OF(seed.files) && (path = scan_word(&line)).size && *path.at != '#';)
            TRY(read_whole(&seeds->arena, path, &seed.files[seed.count++]));
        if (seed.count)
            vec_push(&seeds->list, seed);
    }
    return seeds->list.count ? nullptr : error_new(ERROR_USAGE, "%s lists no fixture", list.path);
}

void seeds_deinit(struct seeds *seeds)
{
    vec_free(&seeds->list);
    arena_free(&seeds->arena);
}

static struct error *add_symbols(struct catalog *catalog, struct seed_file file, const struct symbol_format *format)
{
    struct input *input;
    TRY(input_open_memory(file.path, file.bytes, &input));
    return catalog_add_input(catalog, input, format, nullptr);
}

// The page, or one export: `choice` picks.
static void write_for_viewer(struct view *view, size_t choice, struct messages *messages, struct out *out)
{
    const struct export_format *format = export_format_at(choice);
    if (!format) {
        report_write(&(struct report){view, messages}, out);
        return;
    }
    struct error *error = export_prepare(format, view);
    error_free(error ? error : format->write(&(struct export_job){view, messages, MOST_ROWS}, out));
}

static struct error *write_view(struct profile *profile, struct catalog *catalog, struct selection selection,
                                struct out *out)
{
    SCOPED(names_deinit) struct names names = {};
    SCOPED(view_deinit) struct view view = {};
    TRY(symbolize(profile, catalog, selection_detail(&selection, profile), &names));
    TRY(view_build(profile, &names, &selection, catalog->messages, &view));
    AUTO_FREE uint32_t *order = view_order(&view, SORT_SELF);
    struct view_rows rows = {&view, order, .every_figure = true};
    struct table table = view_table(&rows);
    SCOPED(sheet_deinit) struct sheet sheet = {};
    view_describe(&view, &sheet);
    sheet_limit(&sheet, &table, MOST_ROWS);
    sheet_write(&sheet, &table, selection.by == BY_FUNCTION ? FORMAT_TEXT : FORMAT_JSON, catalog->messages, out);
    SCOPED(info_deinit) struct info info = {};
    info_add_profile(&info, &view);
    if (view.shows & SHOWS_EDGES)
        graph_write(&rows, MOST_ROWS, FORMAT_TEXT, catalog->messages, out);
    if (view.shows & SHOWS_TREE)
        outline_write(&view, &(struct outline_style){.most_rows = MOST_ROWS}, catalog->messages, out);
    write_for_viewer(&view, hash_bytes(out->buffer, out->size) % 8, catalog->messages, out);
    return nullptr;
}

static struct error *exercise_profile(const char *format, struct seed_file file, struct catalog *catalog,
                                      struct out *out)
{
    bool by_line = file.bytes.size % 2; // the size picks among the readers' two ways
    struct read_options options = {.wants_addresses = by_line, .wants_timeline = by_line};
    SCOPED(loader_deinit) struct loader loader = {catalog, .options = &options};
    struct input *input;
    TRY(input_open_memory(file.path, file.bytes, &input));
    vec_push(&loader.waiting, (struct waiting_profile){input, profile_format_named(format)});
    SCOPED(profile_deinit) struct profile profile;
    profile_init(&profile);
    TRY(loader_read(&loader, &profile));
    struct selection selection = {.by = by_line ? BY_LINE : BY_FUNCTION, .wants_tree = true, .wants_edges = true};
    return write_view(&profile, catalog, selection, out);
}

static void resolve_some(const struct module *module)
{
    vec_u64 addresses = {};
    const struct symtab *symtab = &module->symtab;
    for (size_t i = 0; i < symtab->symbols.count; i += 1 + symtab->symbols.count / MOST_ADDRESSES)
        vec_push(&addresses, symtab->symbols.at[i].address + i % 8);
    for (size_t i = 0; i < MIN(module->loaded_section_count, MOST_ADDRESSES); i++)
        for (size_t part = 0; module->sections.at[i].flags & SECTION_CODE && part < 16; part++)
            vec_push(&addresses, module->sections.at[i].address + module->sections.at[i].size / 16 * part);
    module_prepare(module, addresses.at, addresses.count / 2);
    struct place place = {};
    vec_each (address, &addresses) {
        module_resolve(module, *address, &place);
        if (place.symbol)
            module_data_definition(module, place.symbol);
    }
    vec_free(&place.frames);
    vec_free(&addresses);
}

static void explain_last_reference(struct module *module, struct out *out)
{
    module_load_references(module);
    if (!module->references.count)
        return;
    AUTO_FREE char *name = memory_printf("%.*s", STR_ARG(vec_last(&module->references)->to_symbol));
    struct chain chain = {};
    struct error *error = why_linked(module, name, &chain);
    if (!error)
        chain_write(module, &chain, FORMAT_TEXT, module->messages, out);
    error_free(error);
    vec_free(&chain.links);
}

static struct error *exercise_symbols(const char *format, struct seed_file file, struct catalog *catalog,
                                      struct out *out)
{
    size_t index = catalog->sources.count;
    TRY(add_symbols(catalog, file, symbol_format_named(format)));
    const struct source *source = catalog->sources.at[MIN(index, catalog->sources.count - 1)];
    resolve_some(source->module);
    explain_last_reference(source->module, out);
    SCOPED(info_deinit) struct info info = {};
    info_add_module(&info, source->module);
    struct size_nesting nesting = {};
    const struct module *module = source->module;
    bool has_parts = module->sections.count && module->units.count > 1;
    TRY(size_nesting_parse(module->regions.count ? "region,library,symbol"
                           : has_parts           ? "section,object,symbol"
                                                 : "symbol",
                           &nesting));
    SCOPED(sizes_deinit) struct sizes sizes = {};
    TRY(sizes_build(source, &nesting, &sizes));
    sizes_write(&sizes, MOST_ROWS, FORMAT_TEXT, catalog->messages, out);
    if (hash_bytes(out->buffer, out->size) % 8 == 0)
        treemap_write(&sizes, catalog->messages, out);
    return nullptr;
}

static void exercise_lines(const char *target, struct str text, struct out *out)
{
    SCOPED(arena_free) struct arena arena = {};
    if (strcmp(target, "demangle") == 0)
        demangle_text(out, text, NAME_FULL);
    for (struct str line; scan_line(&text, &line);) {
        if (strcmp(target, "addr") == 0)
            spelling_parse(spelling_bare(line), &(struct spelling){});
        else
            out_str(out, demangle(&arena, line, line.size / 2 % 4, line.size % 2 ? NAME_SHORT : NAME_PARAMETERS));
    }
}

static struct error *exercise_filter(struct seed_file file, struct catalog *catalog, struct out *out)
{
    bool is_varied = file.bytes.size % 2;
    struct filter_options options = {.patterns = &(struct filter_pattern){"at=([a-z]+):([0-9a-f]+)"},
                                     .pattern_count = file.bytes.size % 8 == 0,
                                     .keeps_block_address = is_varied,
                                     .readable_clr_names = is_varied,
                                     .only_given_symbols = true};
    SCOPED(input_close_at) struct input *input = nullptr;
    TRY(input_open_memory(file.path, file.bytes, &input));
    return filter_log(catalog, &options, input, out, &(uint64_t){});
}

struct error *exercise(const char *target, const struct seed *seed, struct str bytes)
{
    SCOPED(messages_deinit) struct messages messages = {};
    SCOPED(catalog_deinit) struct catalog catalog = {.messages = &messages};
    SCOPED(out_free) struct out out = {};
    const struct profile_format *profile_guess;
    const struct symbol_format *symbols_guess;
    profile_format_probe(str_take(bytes, PROBE_BYTES), &profile_guess);
    symbol_format_probe(bytes, &symbols_guess);
    for (size_t i = 1; i < seed->count; i++)
        TRY(add_symbols(&catalog, seed->files[i], nullptr));
    struct seed_file file = {seed->files[0].path, bytes};
    if (profile_format_named(target))
        return exercise_profile(target, file, &catalog, &out);
    if (symbol_format_named(target) || strcmp(target, "dwarf") == 0)
        return exercise_symbols(target, file, &catalog, &out);
    if (strcmp(target, "filter") == 0)
        return exercise_filter(file, &catalog, &out);
    if (strcmp(target, "demangle") != 0 && strcmp(target, "addr") != 0)
        return error_new(ERROR_USAGE, "%s is no target", target);
    exercise_lines(target, bytes, &out);
    return nullptr;
}
