#include "symbols/symtab.h"

#include "base/scan.h"
#include "base/sort.h"
#include "symbols/deferral.h"

bool symbol_name_is_noise(struct str name)
{
    if (!name.size)
        return true;
    if (str_strip_prefix(&name, "$")) {
        bool is_mapping =
            name.size && name.at[0] && strchr("atdx", name.at[0]) && (name.size == 1 || name.at[1] == '.');
        return is_mapping || str_starts(name, "xrv") || str_starts(name, "LN") || str_starts(name, "$0") ||
               str_starts(name, "C$");
    }
    if (str_starts(name, "??") || str_starts(name, "_?") || (name.at[0] == '.' && str_contains(name, ".text_")))
        return is_digit(name.at[name.size - 1]) && !str_contains(name, "@"); // IAR's ??main_0, _?0 and .text_4
    return str_starts(name, ".L") || (str_strip_prefix(&name, "ltmp") && name.size && is_digit(name.at[0]));
}

void symtab_deinit(struct symtab *table)
{
    vec_free(&table->symbols);
    vec_free(&table->inner_labels);
    vec_free(&table->starts);
    vec_free(&table->owners);
    vec_free(&table->buckets);
    deferral_destroy(table->deferral);
    table->deferral = nullptr;
}

const struct symtab *symtab_whole(const struct symtab *table)
{
    return table->deferral ? deferral_whole(table->deferral) : table;
}

// How many starts are at most `address`.
static inline size_t rank_of(const struct symtab *table, uint64_t address)
{
    if (!table->starts.count || address < table->starts.at[0])
        return 0;
    uint64_t bucket = (address - table->starts.at[0]) >> table->shift;
    if (bucket >= table->buckets.count - 1)
        return table->starts.count;
    size_t first = table->buckets.at[bucket], count = table->buckets.at[bucket + 1] - first;
    // The starts of later buckets are too high to count, so a few can be counted without a branch.
    const uint64_t *near = table->starts.at + first;
    if (count <= 4 && first + 4 <= table->starts.count)
        return first + (near[0] <= address) + (near[1] <= address) + (near[2] <= address) + (near[3] <= address);
    return first + count_at_most(table->starts.at + first, count, sizeof(uint64_t), address);
}

const struct symbol *symtab_find(const struct symtab *table, uint64_t address)
{
    if (table->deferral)
        table = deferral_table_for(table->deferral, address);
    size_t rank = rank_of(table, address);
    const struct symbol *symbol = rank ? &table->symbols.at[table->owners.at[rank - 1]] : nullptr;
    return symbol && address - symbol->address < symbol->size ? symbol : nullptr;
}

static inline struct extent extent_of_rank(const struct symtab *table, uint64_t address, size_t rank)
{
    uint64_t next = rank < table->starts.count ? table->starts.at[rank] : UINT64_MAX;
    if (!rank)
        return (struct extent){0, next, nullptr};
    const struct symbol *symbol = &table->symbols.at[table->owners.at[rank - 1]];
    uint64_t end = symbol_end(symbol);
    return address < end ? (struct extent){table->starts.at[rank - 1], MIN(end, next), symbol}
                         : (struct extent){end, next, nullptr};
}

struct extent symtab_extent(const struct symtab *table, uint64_t address)
{
    table = symtab_whole(table);
    return extent_of_rank(table, address, rank_of(table, address));
}

// Each pass asks the memory for what the next will read.
void symtab_extents(const struct symtab *table, const uint64_t *addresses, size_t count, struct extent *extents)
{
    enum { BATCH = 128 };
    table = symtab_whole(table);
    for (size_t done = 0, places[BATCH]; done < count; done += BATCH) {
        size_t size = MIN(count - done, BATCH);
        for (size_t i = 0; i < size && table->starts.count; i++) {
            places[i] = MIN((addresses[done + i] - table->starts.at[0]) >> table->shift, table->buckets.count - 2);
            __builtin_prefetch(&table->buckets.at[places[i]]);
        }
        for (size_t i = 0; i < size && table->starts.count; i++) {
            __builtin_prefetch(table->starts.at + table->buckets.at[places[i]]);
            __builtin_prefetch(table->owners.at + table->buckets.at[places[i]]);
        }
        for (size_t i = 0; i < size; i++)
            if ((places[i] = rank_of(table, addresses[done + i])))
                __builtin_prefetch(&table->symbols.at[table->owners.at[places[i] - 1]].unit);
        for (size_t i = 0; i < size; i++)
            extents[done + i] = extent_of_rank(table, addresses[done + i], places[i]);
    }
}

const struct symbol *symtab_next_named(const struct symtab *table, struct str name, const struct symbol *previous)
{
    table = symtab_whole(table);
    for (size_t i = previous ? (size_t)(previous - table->symbols.at) + 1 : 0; i < table->symbols.count; i++)
        if (str_equal(symbol_name(&table->symbols.at[i]), name))
            return &table->symbols.at[i];
    return nullptr;
}
