#include "readers/pc_counts.h"

#include "base/parallel.h"
#include "objects/maps/shared/map.h"

enum { WAYS = 4, SET_BITS = 15, GRANULE_BITS = 9, LEAST_TOTALS = 1 << 18, GROWTH = 3 };

// The functions that were hit in some granules of the address space. It fills one cache line.
struct recent_set {
    uint64_t starts[WAYS];
    uint32_t sizes[WAYS], counts[WAYS];
};

void pc_functions_at(const struct catalog *catalog, const uint64_t *addresses, size_t count, struct extent *functions)
{
    uint64_t link_addresses[PC_BATCH] = {0};
    struct extent found[PC_BATCH];
    for (size_t i = 0; i < count; i++)
        functions[i] = (struct extent){addresses[i], addresses[i] + 1};
    vec_each (source, &catalog->sources) {
        uint64_t bias = (*source)->bias;
        if ((*source)->module->lines) // which may tell of inlined functions
            continue;
        for (size_t i = 0; i < count; i++)
            link_addresses[i] = addresses[i] - bias;
        symtab_extents(&(*source)->module->symtab, link_addresses, count, found);
        for (size_t i = 0; i < count; i++)
            if (found[i].symbol && found[i].symbol->kind == SYMBOL_CODE)
                functions[i] = (struct extent){found[i].start + bias, found[i].end + bias, found[i].symbol};
    }
}

static void merge_totals(struct pc_counts *counts)
{
    uint64_t addresses[PC_BATCH];
    struct extent functions[PC_BATCH];
    for (size_t done = counts->distinct, size; (size = MIN(counts->totals.count - done, PC_BATCH)); done += size) {
        for (size_t i = 0; i < size; i++)
            addresses[i] = counts->totals.at[done + i].key;
        pc_functions_at(counts->merges_by, addresses, size, functions);
        for (size_t i = 0; i < size; i++)
            counts->totals.at[done + i].key = functions[i].start;
    }
}

static void add_up_totals(struct pc_counts *counts)
{
    struct keyed *totals = counts->totals.at;
    size_t kept = 0;
    if (counts->merges_by)
        merge_totals(counts);
    sort_keyed(totals, counts->totals.count);
    for (size_t i = 0; i < counts->totals.count;) {
        uint64_t address = totals[i].key, sum = 0;
        for (; i < counts->totals.count && totals[i].key == address; i++)
            sum = range_end(sum, pc_count_of(&totals[i]));
        totals[kept++] = (struct keyed){address, (uint32_t)sum, sum >> 32};
    }
    counts->distinct = counts->totals.count = kept;
}

static void add_total(struct pc_counts *counts, uint64_t address, uint64_t count)
{
    if (vec_push(&counts->totals, (struct keyed){address, (uint32_t)count, count >> 32}) >
        MAX(LEAST_TOTALS, GROWTH * counts->distinct))
        add_up_totals(counts);
}

static inline struct recent_set *set_of(const struct pc_counts *counts, uint64_t address)
{
    uint64_t granule = counts->merges_by ? address >> GRANULE_BITS : address;
    return &counts->recent[granule * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];
}

// Without a branch, since which way holds the address cannot be foreseen.
static inline bool count_if_recent(struct recent_set *set, uint64_t address, uint64_t count)
{
    unsigned hits = 0;
#pragma GCC unroll 4
    for (unsigned way = 0; way < WAYS; way++)
        hits |= (unsigned)(address - set->starts[way] < set->sizes[way]) << way;
    uint32_t *sum = &set->counts[__builtin_ctz(hits | 1 << (WAYS - 1))];
    bool is_counted = (hits != 0) & (count - 1 < UINT32_MAX - *sum); // so a count of 0 is not, and still makes a row
    *sum += is_counted ? count : 0;
    return is_counted;
}

// The function with the fewest samples makes room.
static void make_recent(struct pc_counts *counts, uint64_t address, uint64_t count, struct extent function)
{
    struct recent_set *set = set_of(counts, address);
    if (count_if_recent(set, address, count))
        return;
    // An address in no function would crowd out the functions near it.
    if ((!function.symbol && counts->merges_by) || !count || count > UINT32_MAX) {
        add_total(counts, address, count);
        return;
    }
    unsigned least = 0;
    for (unsigned way = 1; way < WAYS; way++)
        least = set->counts[way] < set->counts[least] ? way : least;
    if (set->counts[least])
        add_total(counts, set->starts[least], set->counts[least]);
    set->starts[least] = function.start;
    set->sizes[least] = MIN(function.end - function.start, UINT32_MAX);
    set->counts[least] = count;
}

void pc_counts_take_waiting(struct pc_counts *counts)
{
    if (!counts->recent) {
        counts->recent_block = NEW(struct recent_set, (1 << SET_BITS) + 1);
        counts->recent =
            (void *)((char *)counts->recent_block + -(uintptr_t)counts->recent_block % sizeof *counts->recent);
    }
    struct recent_set *sets[PC_BATCH];
    for (size_t i = 0; i < counts->waiting_count; i++)
        __builtin_prefetch(sets[i] = set_of(counts, counts->waiting[i]));
    size_t misses = 0;
    for (size_t i = 0; i < counts->waiting_count; i++) {
        counts->waiting[misses] = counts->waiting[i];
        counts->waiting_counts[misses] = counts->waiting_counts[i];
        misses += !count_if_recent(sets[i], counts->waiting[i], counts->waiting_counts[i]);
    }
    struct extent functions[PC_BATCH];
    if (misses)
        pc_functions_at(counts->merges_by ? counts->merges_by : &(struct catalog){0}, counts->waiting, misses,
                        functions);
    for (size_t i = 0; i < misses; i++)
        make_recent(counts, counts->waiting[i], counts->waiting_counts[i], functions[i]);
    counts->waiting_count = 0;
}

static void finish_counter(void *counters, size_t index, unsigned worker)
{
    (void)worker;
    struct pc_counts *counts = ((struct pc_counts *const *)counters)[index];
    for (size_t i = 0; i < counts->waiting_count; i++)
        add_total(counts, counts->waiting[i], counts->waiting_counts[i]);
    for (size_t i = 0; counts->recent && i < WAYS << SET_BITS; i++)
        if (counts->recent[i / WAYS].counts[i % WAYS])
            add_total(counts, counts->recent[i / WAYS].starts[i % WAYS], counts->recent[i / WAYS].counts[i % WAYS]);
    add_up_totals(counts);
}

void pc_counts_join(struct pc_counts *const *counters, size_t count)
{
    parallel_for(count, finish_counter, (void *)counters);
    for (size_t i = 1; i < count; i++)
        vec_append(&counters[0]->totals, counters[i]->totals.at, counters[i]->totals.count);
    counters[0]->distinct = counters[0]->totals.count; // they are merged already
    add_up_totals(counters[0]);
}

void pc_counts_free(struct pc_counts *counts)
{
    free(counts->recent_block);
    vec_free(&counts->totals);
}

// From a module's first section or symbol to the end of its last, as it runs.
static struct extent span_of(const struct source *source)
{
    const struct module *module = source->module;
    struct extent span = {UINT64_MAX, 0};
    for (size_t i = 0; i < module->loaded_section_count; i++) {
        const struct section *section = &module->sections.at[i];
        if (!address_is_unplaced(section->address))
            span = (struct extent){MIN(span.start, section->address),
                                   MAX(span.end, range_end(section->address, section->size))};
    }
    if (!module->loaded_section_count && module->symtab.starts.count)
        span = (struct extent){module->symtab.starts.at[0],
                               symtab_extent(&module->symtab, *vec_last(&module->symtab.starts)).end};
    return (struct extent){span.start + source->bias, span.end + source->bias};
}

bool pc_may_merge(const struct catalog *catalog)
{
    enum { MOST_SOURCES = 64 };
    struct extent spans[MOST_SOURCES];
    bool any_merges = false;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        if (i == MOST_SOURCES || catalog->sources.at[i]->base_kind == BASE_AUTO || !catalog->sources.at[i]->is_given)
            return false;
        any_merges |= !catalog->sources.at[i]->module->lines;
        spans[i] = span_of(catalog->sources.at[i]);
        for (size_t j = 0; j < i; j++)
            if (spans[i].start - spans[j].start < spans[j].end - spans[j].start ||
                spans[j].start - spans[i].start < spans[i].end - spans[i].start)
                return false;
    }
    return any_merges;
}
