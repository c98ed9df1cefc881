#include "objects/hunt.h"

#include "base/cursor.h"
#include "objects/formats.h"
#include "objects/macho/macho.h"

void hunt_try(struct hunt *hunt, const char *path_format, ...)
{
    if (hunt->found)
        return;
    AUTO_FREE char *path = nullptr;
    FORMAT_INTO(path, path_format);
    struct input *input;
    error_free(input_open_regular(path, &input));
    if (!input)
        return;
    struct module *module;
    struct error *error = module_read(input, nullptr, hunt->messages, &module);
    if (!error && (error = macho_choose(module, &hunt->identity, hunt->search->architecture)))
        module_destroy(module);
    if (error) {
        if ((error->kind == ERROR_MALFORMED || error->kind == ERROR_LIMIT) && !hunt->damage)
            hunt->damage = error;
        else
            error_free(error);
        return;
    }
    enum match match = module_identity_match(module, &hunt->identity);
    if (match != MATCH_NO)
        match = hunt->judge ? hunt->judge(hunt, module) : MATCH_YES;
    if (match == MATCH_NO && !hunt->other_build)
        hunt->other_build = memory_printf("%s", path);
    if (match == MATCH_YES)
        hunt->found = module;
    else
        module_destroy(module);
}

void hunt_try_recorded(struct hunt *hunt, struct str path)
{
    const char *root = hunt->search->sysroot;
    hunt_try(hunt, "%s%s%.*s", root ? root : "", root && !str_starts(path, "/") ? "/" : "", STR_ARG(path));
}

void hunt_try_folders(struct hunt *hunt, struct str path)
{
    str_strip_prefix(&path, "/");
    vec_each (folder, &hunt->search->folders)
        hunt_try(hunt, "%s/%.*s", *folder, STR_ARG(path));
}

char *perf_cache_path(const struct identity *identity, const char *name)
{
    const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    struct identity_text id = identity_text(identity);
    if (!identity->size || (!folder && !home))
        return nullptr;
    return memory_printf("%s%s/.build-id/%.2s/%s/%s", folder ? folder : home, folder ? "" : "/.debug", id.hex,
                         id.hex + 2, name);
}

static void try_perf_caches(struct hunt *hunt, const char *id, const char *name)
{
    AUTO_FREE char *path = perf_cache_path(&hunt->identity, name);
    if (path)
        hunt_try(hunt, "%s", path);
    vec_each (folder, &hunt->search->folders) // as `perf archive` unpacks
        hunt_try(hunt, "%s/.build-id/%.2s/%s/%s", *folder, id, id + 2, name);
}

static void try_debuginfod_cache(struct hunt *hunt, const char *id, const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache || home)
        hunt_try(hunt, "%s%s/debuginfod_client/%s/%s", cache ? cache : home, cache ? "" : "/.cache", id, name);
}

static void try_build_id_folders(struct hunt *hunt, const char *id, const char *suffix)
{
    AUTO_FREE char *path = memory_printf(".build-id/%.2s/%s%s", id, id + 2, suffix);
    AUTO_FREE char *in_system = memory_printf("/usr/lib/debug/%s", path);
    hunt_try_folders(hunt, str_of(path));
    hunt_try_recorded(hunt, str_of(in_system));
    if (hunt->search->sysroot) // a build ID cannot mislead
        hunt_try(hunt, "%s", in_system);
}

// As Microsoft's symstore lays it out: app.pdb/<GUID><age>/app.pdb
static void try_symbol_store(struct hunt *hunt, struct str name)
{
    struct cursor in = cursor_over((struct str){(const char *)hunt->identity.bytes, hunt->identity.size}, false);
    uint32_t first = cursor_u32(&in);
    uint16_t second = cursor_u16(&in), third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    AUTO_FREE char *path = memory_printf("%.*s/%08" PRIX32 "%04X%04X%016" PRIX64 "%" PRIX32 "/%.*s", STR_ARG(name),
                                         first, second, third, rest, cursor_u32(&in), STR_ARG(name));
    hunt_try_folders(hunt, str_of(path));
}

void hunt_try_stores(struct hunt *hunt, struct str name, bool programs)
{
    if (hunt->identity.kind == IDENTITY_PDB)
        try_symbol_store(hunt, name);
    if (hunt->identity.kind != IDENTITY_BUILD_ID || hunt->identity.size < 2)
        return;
    struct identity_text id = identity_text(&hunt->identity);
    if (programs) {
        try_build_id_folders(hunt, id.hex, "");
        try_perf_caches(hunt, id.hex, "elf");
        try_debuginfod_cache(hunt, id.hex, "executable");
        try_perf_caches(hunt, id.hex, "vdso");
    }
    try_build_id_folders(hunt, id.hex, ".debug");
    try_perf_caches(hunt, id.hex, "debug");
    try_debuginfod_cache(hunt, id.hex, "debuginfo");
    if (programs)
        try_perf_caches(hunt, id.hex, "kallsyms");
}

struct module *hunt_end(struct hunt *hunt, const char *wanted)
{
    bool tells = wanted && !hunt->found;
    if (tells && hunt->other_build)
        messages_warn(hunt->messages,
                      "%s is another build than %s, and is not used; pass the right one with -e, or its folder with "
                      "--symbol-path",
                      hunt->other_build, wanted);
    if (tells)
        messages_demote(hunt->messages, hunt->damage);
    else
        error_free(hunt->damage);
    free(hunt->other_build);
    return hunt->found;
}

char *module_real_folder(const struct module *module)
{
    AUTO_FREE char *real = module->input->is_file ? realpath(module->path, nullptr) : nullptr;
    return memory_printf("%.*s", STR_ARG(path_folder(str_of(real))));
}
