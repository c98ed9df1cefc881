#include "objects/catalog.h"

#include "base/files.h"
#include "base/out_file.h"
#include "base/scan.h"
#include "objects/macho/macho.h"
#include "objects/pdb/pdb.h"

#include <dirent.h>
#include <unistd.h>

void catalog_deinit(struct catalog *catalog)
{
    vec_each (source, &catalog->sources) {
        module_destroy((*source)->module);
        free(*source);
    }
    vec_free(&catalog->sources);
    vec_free(&catalog->search.folders);
    interner_free(&catalog->sought);
    vec_free(&catalog->found);
}

void catalog_add_folders(struct catalog *catalog, const char *list, struct arena *arena)
{
    for (struct str rest = str_of(list); rest.size;) {
        struct str folder = scan_until(&rest, ':');
        if (folder.size)
            vec_push(&catalog->search.folders, arena_copy(arena, folder).at);
    }
}

bool catalog_holds_file(const struct catalog *catalog, const char *path)
{
    bool found = false;
    vec_each (source, &catalog->sources) {
        found |= paths_name_one_file((*source)->module->path, path);
        vec_each (companion, &(*source)->module->companions)
            found |= paths_name_one_file((*companion)->path, path);
    }
    return found;
}

// App.dSYM is a folder around one file.
static char *file_in_bundle(struct str path)
{
    str_strip_suffix(&path, "/");
    if (!str_ends(path, ".dSYM"))
        return nullptr;
    AUTO_FREE char *folder = memory_printf("%.*s/Contents/Resources/DWARF", STR_ARG(path));
    DIR *listing = opendir(folder);
    char *file = nullptr;
    size_t count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && !count++)
            file = memory_printf("%s/%s", folder, entry->d_name);
    if (listing)
        closedir(listing);
    if (count > 1)
        free(file);
    return count == 1 ? file : nullptr;
}

struct source_name source_name_parse(const char *argument)
{
    struct source_name name = {};
    struct str text = str_of(argument);
    size_t at = str_find_last_byte(text, '@');
    if (at != NOT_FOUND && access(argument, F_OK) != 0) {
        struct str base = str_drop(text, at + 1);
        name.base_kind = str_is(base, "auto") ? BASE_AUTO : parse_hex(base, &name.base) ? BASE_GIVEN : BASE_PREFERRED;
    }
    struct str path = name.base_kind == BASE_PREFERRED ? text : str_take(text, at);
    name.path = file_in_bundle(path);
    name.path = name.path ? name.path : memory_printf("%.*s", STR_ARG(path));
    return name;
}

void source_name_free(struct source_name *name)
{
    free(name->path);
}

static struct source *adopt(struct catalog *catalog, struct module *module)
{
    locate_debug_data(&catalog->search, module);
    if (catalog->search.defers_symbols && !pdb_is(module)) // a PDB may yet hand its rows to its program
        module_seal_for_few(module);
    else
        module_seal(module);
    struct source *source = NEW(struct source, 1);
    *source = (struct source){module, .index = catalog->sources.count};
    vec_push(&catalog->sources, source);
    return source;
}

struct error *catalog_add_found(struct catalog *catalog, struct input *input, const struct symbol_format *format)
{
    struct module *module;
    TRY(module_read(input, format, catalog->messages, &module));
    struct error *error =
        error_context(macho_choose(module, nullptr, catalog->search.architecture), "%s", module->path);
    if (error)
        module_destroy(module);
    else
        adopt(catalog, module);
    return error;
}

struct error *catalog_add_input(struct catalog *catalog, struct input *input, const struct symbol_format *format,
                                const struct source_name *name)
{
    TRY(catalog_add_found(catalog, input, format));
    struct source *source = *vec_last(&catalog->sources);
    source->is_given = true;
    source->base_kind = name ? name->base_kind : BASE_PREFERRED;
    if (name && name->base_kind == BASE_GIVEN)
        source->bias = name->base - source->module->base;
    return nullptr;
}

// The given program that a PDB was made with; else one that asks for a PDB of its name; or null.
static struct source *program_of(const struct catalog *catalog, const struct module *pdb)
{
    struct source *named = nullptr;
    vec_each (source, &catalog->sources) {
        const struct module *program = (*source)->module;
        if (!(*source)->is_given || !program->debug_path.size)
            continue;
        if (identity_match(&program->identity, &pdb->identity) == MATCH_YES)
            return *source;
        if (str_equal_ignoring_case(path_base_name(program->debug_path), pdb->name))
            named = *source;
    }
    return named;
}

static void give_pdb(struct source *program, struct source *pdb)
{
    if (program->base_kind == BASE_PREFERRED) {
        program->base_kind = pdb->base_kind;
        program->bias = pdb->base_kind == BASE_GIVEN ? pdb->bias - program->module->base : 0;
    }
    bool replaces_symbols = pdb_attach(program->module, pdb->module);
    if (replaces_symbols)
        module_seal(program->module);
    free(pdb);
}

struct error *catalog_join_pdbs(struct catalog *catalog)
{
    for (size_t i = catalog->sources.count; i--;) {
        struct source *pdb = catalog->sources.at[i];
        struct source *program = pdb->is_given && pdb_is(pdb->module) ? program_of(catalog, pdb->module) : nullptr;
        if (!program)
            continue;
        TRY(catalog_check_build(catalog, pdb, &(struct wanted){program->module->name, program->module->identity}));
        give_pdb(program, pdb);
        catalog->sources.count--;
        for (size_t j = i; j < catalog->sources.count; j++) {
            catalog->sources.at[j] = catalog->sources.at[j + 1];
            catalog->sources.at[j]->index = j;
        }
    }
    return nullptr;
}

struct error *catalog_add(struct catalog *catalog, const char *argument)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    struct input *input;
    TRY(error_context(input_open(name.path, &input), "%s", name.path));
    TRY(catalog_add_input(catalog, input, nullptr, &name));
    return catalog_join_pdbs(catalog);
}

struct source *catalog_take_last(struct catalog *catalog, struct catalog *other)
{
    struct source *source = other->sources.at[--other->sources.count];
    source->module->messages = catalog->messages;
    source->index = vec_push(&catalog->sources, source);
    return source;
}

// How strongly a source claims an address; 0 if it does not. Code counts first, then a base that is known.
static int claim_on(const struct source *source, uint64_t run_address)
{
    if (!source->is_given || source->base_kind == BASE_AUTO)
        return 0;
    int has_base = source->base_kind != BASE_PREFERRED;
    if (module_holds_code(source->module, run_address - source->bias))
        return 3 + has_base;
    return module_holds(source->module, run_address - source->bias) ? 1 + has_base : 0;
}

struct source *source_better_of(struct source *a, struct source *b, uint64_t run_address)
{
    const struct symbol *in_a = symtab_find(&a->module->symtab, run_address - a->bias);
    const struct symbol *in_b = symtab_find(&b->module->symtab, run_address - b->bias);
    if (!in_a || !in_b)
        return in_b ? b : a;
    bool is_map_and_binary =
        !a->module->segments.count != !b->module->segments.count &&
        (module_name_match(a->module, b->module->name) || module_name_match(b->module, a->module->name));
    if (!is_map_and_binary && in_a->address + a->bias != in_b->address + b->bias)
        return nullptr;
    if ((in_a->flags ^ in_b->flags) & SYMBOL_MAY_HIDE)
        return in_a->flags & SYMBOL_MAY_HIDE ? b : a;
    return b->module->lines && !a->module->lines ? b : a;
}

static struct source *claimant(const struct catalog *catalog, uint64_t run_address, int *best)
{
    struct source *found = nullptr;
    *best = 0;
    vec_each (source, &catalog->sources) {
        int claim = claim_on(*source, run_address);
        if (claim > *best)
            found = *source;
        else if (claim == *best && found)
            found = source_better_of(found, *source, run_address);
        *best = MAX(*best, claim);
    }
    return found;
}

struct source *catalog_at(const struct catalog *catalog, uint64_t run_address)
{
    int claim;
    return claimant(catalog, run_address, &claim);
}

bool catalog_is_ambiguous(const struct catalog *catalog, uint64_t run_address)
{
    int claim;
    return !claimant(catalog, run_address, &claim) && claim;
}

// app.map, app.pdb, app.so.debug and the like stand for app.exe or app.so, but app.exe does not for app.dll.
// Windows ignores letter case.
enum match module_name_match(const struct module *module, struct str path)
{
    struct str wanted = path_base_name(path), stem = path_stem(wanted);
    const struct str ours[] = {path_base_name(str_of(module->path)), module->name};
    if (str_equal(ours[0], wanted) || str_equal(ours[1], wanted))
        return MATCH_YES;
    bool may_stand_in = module->identity.kind != IDENTITY_BUILD_ID && strcmp(module->format, "pe") != 0;
    for (size_t i = 0; wanted.size && i < COUNT_OF(ours); i++)
        if (str_equal_ignoring_case(ours[i], wanted) || str_equal_ignoring_case(ours[i], stem) ||
            str_equal_ignoring_case(path_stem(ours[i]), wanted) ||
            (may_stand_in && str_equal_ignoring_case(path_stem(ours[i]), stem)))
            return MATCH_MAYBE;
    return MATCH_NO;
}

struct error *catalog_refuse_build(const struct catalog *catalog, struct error *error)
{
    if (!catalog->search.force)
        return error_hint(error, "pass the build that matches, or --force to use this one anyway");
    messages_demote(catalog->messages, error_hint(error, "its names may be wrong"));
    return nullptr;
}

struct error *catalog_check_build(const struct catalog *catalog, const struct source *source,
                                  const struct wanted *wanted)
{
    const struct module *module = source->module;
    if (module_identity_match(module, &wanted->identity) != MATCH_NO)
        return nullptr;
    return catalog_refuse_build(catalog,
                                error_new(ERROR_MISMATCH, "%s is another build than %.*s: its %s is %s, not %s",
                                          module->path, STR_ARG(wanted->path), identity_kind_name(&wanted->identity),
                                          module->identity.kind ? identity_text(&module->identity).hex : "absent",
                                          identity_text(&wanted->identity).hex));
}

struct error *source_misses_starts(const struct source *source)
{
    return error_new(ERROR_MISMATCH, "%s is another build: its functions do not start at the recorded addresses",
                     source->module->path);
}

struct error *catalog_match(struct catalog *catalog, const struct wanted *wanted, struct source **match)
{
    int best = 0;
    *match = nullptr;
    vec_each (entry, &catalog->sources) {
        if (!(*entry)->is_given)
            continue;
        const struct module *module = (*entry)->module;
        enum match by_identity = module_identity_match(module, &wanted->identity);
        enum match by_name = module_name_match(module, wanted->path);
        int fit = by_identity == MATCH_YES || by_name ? 3 * (int)by_identity + (int)by_name : 0;
        if (fit > best) {
            best = fit;
            *match = *entry;
        }
    }
    if (!*match)
        return nullptr;
    (*match)->is_used = true;
    return catalog_check_build(catalog, *match, wanted);
}

struct source *catalog_search(struct catalog *catalog, const struct wanted *wanted)
{
    AUTO_FREE char *key = memory_printf("%s %.*s", identity_text(&wanted->identity).hex, STR_ARG(wanted->path));
    uint32_t index = interner_add(&catalog->sought, str_of(key));
    if (index == catalog->found.count) {
        struct module *module = locate_module(&catalog->search, wanted, catalog->messages);
        vec_push(&catalog->found, module ? adopt(catalog, module) : nullptr);
    }
    return catalog->found.at[index];
}

void source_infer_bias(struct source *source, uint64_t bias)
{
    if (source->base_kind != BASE_GIVEN) {
        source->bias = bias;
        source->base_kind = BASE_INFERRED;
    }
}
