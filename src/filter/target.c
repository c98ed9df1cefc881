// Binaries, and the choice of symbols for each.
#include "filter/target.h"

#include "base/scan.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MOST_BINARIES = 1 << 14, LONGEST_PATH = 4096 };

void target_deinit(struct target *target)
{
    vec_each (standing, &target->standings) {
        if (*standing) {
            free((*standing)->refutation);
            hash_index_free(&(*standing)->first_named);
            vec_free(&(*standing)->next_named);
        }
    }
    vec_free(&target->standings);
    vec_free(&target->binaries);
    hash_index_free(&target->binary_index);
    vec_free(&target->mappings);
    arena_free(&target->arena);
}

struct standing *target_standing(struct target *target, const struct source *source)
{
    struct standing **slot = vec_slot(&target->standings, source->index);
    if (!*slot) {
        *slot = ARENA_NEW(&target->arena, struct standing, 1);
        (*slot)->itself = ARENA_NEW(&target->arena, struct binary, 1);
        *(*slot)->itself = (struct binary){{str_of(source->module->path)}, (struct source *)source, BOUND};
    }
    return *slot;
}

void target_claim(struct target *target, struct source *source)
{
    source->is_used = target_standing(target, source)->is_claimed = true;
}

static bool same_binary(const void *binaries, uint32_t index, const void *key)
{
    const struct wanted *a = &((struct binary *const *)binaries)[index]->wanted, *b = key;
    return str_equal(a->path, b->path) && memcmp(&a->identity, &b->identity, sizeof a->identity) == 0;
}

struct binary *target_binary(struct target *target, struct str path, const struct identity *identity)
{
    struct wanted wanted = {path, identity ? *identity : (struct identity){}};
    uint64_t hash = hash_bytes(path.at, path.size) + hash_bytes(wanted.identity.bytes, wanted.identity.size);
    uint32_t index = hash_index_find(&target->binary_index, hash, same_binary, target->binaries.at, &wanted);
    if (index != NONE)
        return target->binaries.at[index];
    if (target->binaries.count == MOST_BINARIES || path.size > LONGEST_PATH || str_find_byte(path, 0) != NOT_FOUND)
        return &target->nowhere;
    hash_index_add(&target->binary_index, hash, same_binary, target->binaries.at, &wanted, target->binaries.count);
    struct binary *binary = ARENA_NEW(&target->arena, struct binary, 1);
    binary->wanted = (struct wanted){arena_copy(&target->arena, path), wanted.identity};
    vec_push(&target->binaries, binary);
    return binary;
}

bool path_is_library(struct str path)
{
    static const char *const suffixes[] = {".so", ".dll", ".dylib", ".ko", ".sys", ".node"};
    struct str name = path_base_name(path);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct str suffix = str_of(suffixes[i]);
        if (name.size > suffix.size && str_equal_ignoring_case(str_drop(name, name.size - suffix.size), suffix))
            return true;
    }
    return str_contains(name, ".so.");
}

struct binary *target_program_or_library(struct target *target, struct str path, const struct identity *identity)
{
    struct binary *binary = target_binary(target, path, identity);
    if (binary->binding == UNBOUND)
        binary->may_be_program = path.size && is_identifier(*(str_end(path) - 1)) && !path_is_library(path);
    return binary;
}

// The one given file, if nothing else has claimed it and it could be this program under another name.
static struct source *stand_in(struct target *target, const struct binary *binary)
{
    struct source *only = nullptr;
    vec_each (source, &target->catalog->sources) {
        if (!(*source)->is_given || target_standing(target, *source)->is_claimed ||
            path_is_library((*source)->module->name))
            continue;
        if (only)
            return nullptr;
        only = *source;
    }
    return binary->may_be_program ? only : nullptr;
}

// A stripped program on the disk leads to the given file that has its build ID or, if it has none, its code.
static struct source *search(struct target *target, const struct binary *binary)
{
    struct source *found = target->may_search ? catalog_search(target->catalog, &binary->wanted) : nullptr;
    vec_each (source, &target->catalog->sources) {
        if (!found || !(*source)->is_given)
            continue;
        const struct module *given = (*source)->module, *own = found->module;
        if (own->identity.kind ? identity_match(&given->identity, &own->identity) == MATCH_YES
                               : own->better_symbols && modules_have_same_code(given, own))
            return *source;
    }
    return found;
}

// The system's libraries lie beside the C library that this process runs on.
static struct source *search_system(struct target *target, const struct binary *binary)
{
    Dl_info libc;
    if (!target->may_search || !path_is_library(binary->wanted.path) || !dladdr(stderr, &libc) || !libc.dli_fname)
        return nullptr;
    struct str path = arena_printf(&target->arena, "%.*s/%.*s", STR_ARG(path_folder(str_of(libc.dli_fname))),
                                   STR_ARG(binary->wanted.path));
    return catalog_search(target->catalog, &(struct wanted){path, binary->wanted.identity});
}

// ThreadSanitizer gives only a base name in a frame, but a whole path in other lines.
static struct source *namesake(const struct target *target, const struct binary *binary)
{
    vec_each (entry, &target->binaries) {
        const struct binary *other = *entry;
        if (other->binding == BOUND && other->source &&
            str_equal(path_base_name(other->wanted.path), binary->wanted.path) &&
            module_identity_match(other->source->module, &binary->wanted.identity) != MATCH_NO)
            return other->source;
    }
    return nullptr;
}

static void bind(struct target *target, struct binary *binary)
{
    struct catalog *catalog = target->catalog;
    binary->binding = BOUND;
    struct error *error = catalog_match(catalog, &binary->wanted, &binary->source);
    if (!binary->source)
        binary->source = search(target, binary);
    if (!binary->source)
        binary->source = namesake(target, binary);
    if (!binary->source && binary->lacks_folder)
        binary->source = search_system(target, binary);
    if (binary->source) {
        target_claim(target, binary->source);
    } else if ((binary->source = stand_in(target, binary))) {
        binary->binding = GUESSED;
        error = catalog_check_build(catalog, binary->source, &binary->wanted);
    }
    if (!binary->source)
        return;
    struct standing *standing = target_standing(target, binary->source);
    standing->is_refuted |= error && binary->binding == BOUND;
    standing->is_confirmed |= identity_match(&binary->source->module->identity, &binary->wanted.identity) == MATCH_YES;
    if (error)
        binary->binding = REFUSED;
    messages_demote(target->messages, error);
}

struct source *target_source(struct target *target, struct binary *binary)
{
    if (binary->binding == UNBOUND)
        bind(target, binary);
    struct source *source = binary->source;
    if (!source || binary->binding == REFUSED)
        return nullptr;
    bool is_refuted = target_standing(target, source)->is_refuted && !target->catalog->search.force;
    return is_refuted && identity_match(&source->module->identity, &binary->wanted.identity) != MATCH_YES ? nullptr
                                                                                                          : source;
}

enum obstacle binary_obstacle(const struct binary *binary)
{
    return binary->source ? OBSTACLE_OTHER_BUILD : OBSTACLE_NO_FILE;
}

// Windows shows names as people read them. Elsewhere they are as the linker has them, but without a version.
static struct str name_in_logs(struct target *target, const struct module *module, const struct symbol *symbol)
{
    struct str name = symbol_name(symbol);
    if (module->alignment > PAGE_BYTES || module->naming & NAMING_UNDERSCORE || str_starts(name, "?"))
        return demangle(&target->arena, name, module->naming, NAME_SHORT);
    return str_take(name, str_find_byte(name, '@'));
}

static void index_names(struct target *target, const struct module *module, struct standing *standing)
{
    size_t count = module->symtab.symbols.count;
    standing->names = ARENA_NEW(&target->arena, struct str, count);
    vec_resize(&standing->next_named, count);
    hash_index_reserve(&standing->first_named, count);
    for (size_t i = 0; i < count; i++) {
        struct str name = standing->names[i] = name_in_logs(target, module, &module->symtab.symbols.at[i]);
        uint32_t first = hash_index_add(&standing->first_named, hash_bytes(name.at, name.size), same_text,
                                        standing->names, &name, i);
        standing->next_named.at[i] = first == i ? NONE : standing->next_named.at[first];
        if (first != i)
            standing->next_named.at[first] = i;
    }
}

const struct symbol *target_next_named(struct target *target, const struct source *source, struct str name,
                                       const struct symbol *previous)
{
    struct standing *standing = target_standing(target, source);
    const struct symbol *symbols = source->module->symtab.symbols.at;
    if (!standing->names)
        index_names(target, source->module, standing);
    uint32_t index = previous ? standing->next_named.at[previous - symbols]
                              : hash_index_find(&standing->first_named, hash_bytes(name.at, name.size), same_text,
                                                standing->names, &name);
    return index == NONE ? nullptr : &symbols[index];
}
