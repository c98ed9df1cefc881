// Where the bytes of one binary go. Every byte counts once, whatever the grouping.
// The result points into the source, which must outlive it.
#pragma once

#include "analysis/regions.h"
#include "objects/catalog.h"

enum size_level {
    LEVEL_REGION,
    LEVEL_SECTION,
    LEVEL_LIBRARY,
    LEVEL_OBJECT,
    LEVEL_FILE,
    LEVEL_NAMESPACE,
    LEVEL_TEMPLATE,
    LEVEL_SYMBOL,
    LEVEL_COUNT
};
extern const char *const size_level_names[LEVEL_COUNT];

struct size_nesting {
    enum size_level levels[LEVEL_COUNT]; // outermost first
    unsigned depth;
    bool with_unloaded; // debug data and the like too, which take room only in the file
};

// "section,symbol"
struct error *size_nesting_parse(const char *text, struct size_nesting *nesting);
bool size_nests(const struct size_nesting *nesting, enum size_level level);

struct size_row {
    struct str name;             // no two children of a row share one
    const struct symbol *symbol; // at LEVEL_SYMBOL; null for bytes in no symbol
    int64_t size;                // in memory
    int64_t file_size;           // stored in the image: none for .bss
    uint32_t parent;             // NONE at the top
    uint32_t depth;              // an index into the levels; every row above the last has children
};

struct sizes {
    const struct source *source;
    struct size_nesting nesting;
    VEC(struct size_row) rows; // a parent precedes its children; otherwise in no order
    int64_t total, file_total;
    bool knows_file_sizes; // a source without sections does not, and its file sizes are all 0
    int64_t unnamed;       // bytes of memory in no symbol
    int64_t doubtful;      // bytes of code that are, or may be, in functions that the source does not list
    struct region_uses regions;
    struct arena arena;
};

// `sizes` needs sizes_deinit even after an error.
struct error *sizes_build(const struct source *source, const struct size_nesting *nesting, struct sizes *sizes);
void sizes_deinit(struct sizes *sizes);

// The indexes of all rows, on the heap, largest first.
uint32_t *sizes_order(const struct sizes *sizes);
