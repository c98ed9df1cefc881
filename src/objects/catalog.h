// The symbol sources of one run: those that the user gave, and those found for the modules of a profile or a log.
// It owns them. All zeros, with `messages` set, is an empty catalog.
#pragma once

#include "objects/formats.h"
#include "objects/locate.h"

enum base_kind {
    BASE_PREFERRED, // nothing was said: mappings or anchors decide, else the module stays where it was linked
    BASE_GIVEN,     // FILE@BASE, which overrules them
    BASE_AUTO,      // FILE@auto, still to be inferred
    BASE_INFERRED,
};

struct source {
    struct module *module;
    enum base_kind base_kind;
    uint64_t bias;  // run-time address minus link address, modulo 2^64
    uint32_t index; // in the catalog
    bool is_given;  // by the user, not by a search
    bool is_used;   // something was matched to it
};

struct catalog {
    VEC(struct source *) sources;
    struct search search;
    struct messages *messages;
    struct interner sought;     // what was searched for
    VEC(struct source *) found; // for each of those; null if the search failed
};

void catalog_deinit(struct catalog *catalog);

// Adds folders, with colons between them, to the search. `list` may be null, and the arena keeps the names.
void catalog_add_folders(struct catalog *catalog, const char *list, struct arena *arena);

// Whether a source or its debug data was read from this file.
bool catalog_holds_file(const struct catalog *catalog, const char *path);

// FILE[@BASE] as the user typed it, taken apart. `path` is on the heap.
struct source_name {
    char *path;
    enum base_kind base_kind;
    uint64_t base;
};

struct source_name source_name_parse(const char *argument);
void source_name_free(struct source_name *name);

// Opens FILE[@BASE].
struct error *catalog_add(struct catalog *catalog, const char *argument);

// The same from an open input, which it takes over. `format` and `name` may be null.
struct error *catalog_add_input(struct catalog *catalog, struct input *input, const struct symbol_format *format,
                                const struct source_name *name);

// Makes one source of each program and PDB that were both given. catalog_add does it; after catalog_add_input, call it
// before any source is put to use.
struct error *catalog_join_pdbs(struct catalog *catalog);

// Adds a file that the user did not name. It becomes the last source.
struct error *catalog_add_found(struct catalog *catalog, struct input *input, const struct symbol_format *format);

// Moves the last source of another catalog, which a thread filled on the side, into this one.
struct source *catalog_take_last(struct catalog *catalog, struct catalog *other);

// Of two sources that hold an address, the one that knows more; null if they are different programs that disagree.
struct source *source_better_of(struct source *a, struct source *b, uint64_t run_address);

// The given source that holds a run-time address: in its code rather than its data, and at a known base rather than
// where it was linked. Null if there is none, or if two have different symbols there, which makes it ambiguous.
struct source *catalog_at(const struct catalog *catalog, uint64_t run_address);
bool catalog_is_ambiguous(const struct catalog *catalog, uint64_t run_address);

// MATCH_YES if the module has the path's file name, and MATCH_MAYBE if it may stand for a file of that name.
enum match module_name_match(const struct module *module, struct str path);

// The given source that is the wanted module, by build identity and then by name; or null.
// One of that name from another build is an error, unless the search is forced.
struct error *catalog_match(struct catalog *catalog, const struct wanted *wanted, struct source **source);

// Fails if a given source is provably another build than the wanted one, unless the search is forced.
struct error *catalog_check_build(const struct catalog *catalog, const struct source *source,
                                  const struct wanted *wanted);

// Searches the disk for the wanted module, once; null if it is not there.
struct source *catalog_search(struct catalog *catalog, const struct wanted *wanted);

// Settles where a source was loaded, unless the user has said.
void source_infer_bias(struct source *source, uint64_t bias);

// Gives an error about another build its remedy. With --force it becomes a warning, and the result is null.
struct error *catalog_refuse_build(const struct catalog *catalog, struct error *error);

// That error, for a source that fails module_refutes_start.
struct error *source_misses_starts(const struct source *source);
