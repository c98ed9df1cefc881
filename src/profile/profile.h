// The one model between readers and analysis: where cost was seen (sites), how it was reached (nodes or arcs), and
// how much (metrics). Several files add up in one profile. It owns all its text; records refer to each other by index.
//
// Values are integers. A source with fractions scales them by its metric's divisor, so sums stay exact.
#pragma once

#include "base/intern.h"
#include "symbols/identity.h"

// What the source records. Whatever it does not is absent from reports, never 0.
enum knows {
    KNOWS_COST = 1 << 0,          // self values; a gmon.out without a histogram has none
    KNOWS_STACKS = 1 << 1,        // nodes are call paths; otherwise each hangs from the root or its thread
    KNOWS_ARCS = 1 << 2,          // callers and callees, without stacks
    KNOWS_ARC_COSTS = 1 << 3,     // and the inclusive cost along each arc
    KNOWS_CALLS = 1 << 4,         // counts of calls: on arcs if there are arcs, else on nodes
    KNOWS_DURATIONS = 1 << 5,     // the shortest and longest call of each node, in the first metric
    KNOWS_STORED_TOTALS = 1 << 6, // each node's inclusive cost, as the recorder or a flat replay summed it
    KNOWS_THREADS = 1 << 7,
    KNOWS_TIMELINE = 1 << 8,    // spans, when the reader is asked for them
    KNOWS_TYPES = 1 << 9,       // leaves of the kind SITE_TYPE
    KNOWS_CALLS_FROM = 1 << 10, // beside the stored totals, the calls that each node made
    KNOWS_STARTS = 1 << 11,     // every named site is at its symbol's start, so none can be an unlisted static
};

enum basis {
    BASIS_SAMPLED, // a statistical estimate
    BASIS_TIMED,   // measured, but another run would differ
    BASIS_COUNTED, // exact: the same work gives the same figure
};

struct metric {
    struct str name; // for --metric: "samples", "cycles", "bytes"
    struct str unit; // for people and exports: "samples", "nanoseconds", "bytes", "ticks"
    double seconds;  // in one unit; 0 if it is no time or the rate is unknown
    int64_t divisor; // values are stored times this power of ten
    enum basis basis;
    int64_t sample_count; // for a sampled metric whose samples have weights: how many there were
    vec_i64 self;         // by node; shorter than the nodes if the rest is 0
    vec_i64 arc_cost;     // by arc, likewise
    uint64_t magnitude;   // the sum of |self|, to detect overflow
};

// How the addresses of an image's sites are to be read.
enum address_space {
    SPACE_RUN,            // run-time addresses in no known module; the bases of the given sources decide
    SPACE_LINK,           // as in the symbol table
    SPACE_FILE_OFFSET,    // positions in the file
    SPACE_IMAGE_OFFSET,   // from the image's start: an RVA
    SPACE_SECTION_OFFSET, // section number << 32 | offset
};

// A module as the profile knows it. Image 0 has no path and is in SPACE_RUN.
struct image {
    struct str path;
    struct identity identity;
    enum address_space space;
    bool is_main;          // the program, not a library
    bool is_bound;         // `source` is settled, perhaps as null; a reader may settle it itself
    bool is_overwritten;   // it has no identity, and the file at its path is newer than a profile that needs it
    struct source *source; // its symbols
    struct str detail;     // for the table of modules: segments and the like
    struct str remedy;     // what to say if it has no symbols, where -e would not do
};

enum site_kind {
    SITE_PC,     // an instruction that ran
    SITE_RETURN, // a return address: looked up one byte earlier
    SITE_ENTRY,  // an address that stands for its whole function, so it has no line or inlined calls
    SITE_THREAD, // only under the root; the address is an index into the threads
    SITE_TYPE,   // only as a leaf; `name` is what was allocated
};

// If the profile gives a `name`, that is the function and the address is not looked up. Texts are string indexes.
struct site {
    uint64_t address;
    uint32_t image;
    uint32_t name, function_file; // given
    uint32_t file, line;          // given
    uint16_t kind;
    bool is_inlined; // given: inlined into the node above
    bool is_start;   // of a SITE_ENTRY: it is the first byte, so it cannot belong to a symbol that starts earlier
};

// Node 0 is the root and has no site. A parent precedes its children. Equal nodes and sites may repeat.
enum { ROOT = 0 };
struct node {
    uint32_t parent, site;
};

// Arcs may repeat; they add up.
struct arc {
    uint32_t caller, callee; // sites; the caller is NONE if there is none
    int64_t calls : 63;
    bool is_uncertain : 1; // the caller may be its neighbour
};

// Two named sites of one function, in a source of arcs that tells the levels of a recursion apart.
struct recursion {
    uint32_t outer, inner;
};

// Per finished call. It has none while `calls` is 0.
struct durations {
    int64_t calls, self_min, self_max, total_min, total_max;
};

struct stored_totals {
    int64_t total, calls_from;
};

// One call, on the clock of the first metric.
struct span {
    int64_t start, duration;
    uint32_t node;
};

// A figure that the recorder stored with a thread. Every thread of a profile has the same keys in the same order.
struct thread_figure {
    const char *key, *title;
    uint64_t value;
    bool is_address;
};

struct thread {
    uint64_t id, process_id;
    struct str name;
    bool has_only_name; // its id is made up, and not shown
    uint32_t node;
    // For a source that stores totals per thread but does not say which thread ran what:
    bool has_totals;
    int64_t self, calls;
    VEC(struct thread_figure) figures;
};

// A line of the summary, such as the command that ran.
struct fact {
    const char *label;
    struct str value;
};

struct profile {
    const char *format; // the name of its row in the format table
    const char *format_summary;
    const char *caveat; // one sentence on what this kind of source cannot hold; or null
    unsigned knows;
    bool lacks_callers; // it is read as stacks, for the inlined calls, but was recorded without them
    VEC(struct str) files;
    VEC(struct fact) facts;

    VEC(struct metric) metrics;
    uint32_t default_metric;
    VEC(struct image) images;
    VEC(struct thread) threads;
    VEC(struct site) sites;
    VEC(struct node) nodes;
    VEC(struct arc) arcs;
    VEC(struct recursion) recursions;
    VEC(struct span) spans;

    // By node, and shorter than the nodes if the rest is 0; write through vec_slot.
    vec_i64 calls;
    VEC(struct durations) durations;
    VEC(struct stored_totals) stored_totals;

    struct interner strings; // string 0 is empty
    struct hash_index site_index, node_index;
    struct interner image_keys, thread_keys;
    struct arena arena;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

static inline uint32_t profile_string(struct profile *profile, struct str text)
{
    return interner_add(&profile->strings, text);
}

static inline struct str profile_text(const struct profile *profile, uint32_t string)
{
    return profile->strings.keys.at[string];
}

// Each of these finds its record or adds it, copying any text, and gives its index.
uint32_t profile_metric(struct profile *profile, struct metric model); // by name; a divisor of 0 means 1
uint32_t profile_image(struct profile *profile, struct str path, struct identity identity, enum address_space space);
uint32_t profile_thread(struct profile *profile, uint64_t process_id, uint64_t id); // with its node under the root
uint32_t profile_site(struct profile *profile, struct site site);
uint32_t profile_later_child(struct profile *profile, uint32_t parent, uint32_t site); // use profile_child

// The image, in SPACE_LINK, for a reader that has looked its addresses up in `source` already.
uint32_t profile_image_of_source(struct profile *profile, struct source *source);

// These add without looking, for a reader that keeps its own index.
static inline uint32_t profile_new_site(struct profile *profile, struct site site)
{
    return vec_push(&profile->sites, site);
}

static inline uint32_t profile_new_node(struct profile *profile, uint32_t parent, uint32_t site)
{
    return vec_push(&profile->nodes, (struct node){parent, site});
}

// Finds or adds a node. A child that directly follows its parent needs no hashing, and most in a stack do.
static inline uint32_t profile_child(struct profile *profile, uint32_t parent, uint32_t site)
{
    if (parent + 1 == profile->nodes.count)
        return profile_new_node(profile, parent, site);
    struct node next = profile->nodes.at[parent + 1];
    return next.parent == parent && next.site == site ? parent + 1 : profile_later_child(profile, parent, site);
}

// The way down from `node` along `count` sites, which lie from `first` on in an array, innermost first.
struct descent {
    uint32_t node, first, count;
};

enum { MOST_DESCENTS = 64 };

// Takes each descent to its end, as profile_child would. Going side by side, they wait for memory together.
void profile_descend(struct profile *profile, struct descent *descents, size_t count, const uint32_t *sites);

// Adds to a node's self value. `value` is already scaled by the divisor.
static inline void profile_add(struct profile *profile, uint32_t metric, uint32_t node, int64_t value)
{
    struct metric *column = &profile->metrics.at[metric];
    *vec_slot(&column->self, node) += value;
    column->magnitude = range_end(column->magnitude, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

// Raises a metric's divisor, scaling what it holds; for when the first fraction turns up.
void metric_rescale(struct metric *metric, int64_t divisor);

// A label that is already there keeps its first value.
void profile_add_fact(struct profile *profile, const char *label, struct str value);

void durations_merge(struct durations *into, const struct durations *other);

static inline int64_t value_at(const vec_i64 *column, size_t index)
{
    return index < column->count ? column->at[index] : 0;
}

// What to tell people that the file holds, as `enum knows`.
static inline unsigned profile_records(const struct profile *profile)
{
    return profile->knows & ~(profile->lacks_callers ? KNOWS_STACKS : 0U);
}
