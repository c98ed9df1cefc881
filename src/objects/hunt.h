// One search for a file: paths are tried in turn until one holds the wanted build.
#pragma once

#include "objects/locate.h"

struct hunt {
    const struct search *search;
    struct messages *messages;
    struct identity identity;
    // Optional: has the last word on a file whose identity does not rule it out. MATCH_NO is another build, and
    // MATCH_MAYBE a file that is of no use.
    enum match (*judge)(const struct hunt *hunt, const struct module *candidate);
    const void *context;

    struct module *found; // unsealed
    char *other_build;    // the first path that held one
    struct error *damage; // why the first path that held a damaged file could not be read
};

// Does nothing once the hunt has found its file.
PRINTF_LIKE(2) void hunt_try(struct hunt *hunt, const char *path_format, ...);

// Tries a path as it was on the target: under the sysroot, if there is one.
void hunt_try_recorded(struct hunt *hunt, struct str path);

// Tries a relative path in each folder of the symbol path.
void hunt_try_folders(struct hunt *hunt, struct str path);

// Tries the stores that file things by identity. `programs` admits whole programs, ahead of debug files.
void hunt_try_stores(struct hunt *hunt, struct str name, bool programs);

// The file, or null. If there is none and `wanted` describes it, warns of a file that was passed over.
struct module *hunt_end(struct hunt *hunt, const char *wanted);

// Where perf's cache would keep a build's "elf", "debug", "vdso" or "kallsyms", on the heap; or null.
char *perf_cache_path(const struct identity *identity, const char *name);

// The folder that really holds a module's file, without links; on the heap.
char *module_real_folder(const struct module *module);
