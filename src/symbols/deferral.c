// Sealing a large table takes longer than all the rest of a first answer. So for the first few addresses a scan picks
// the rows that bear on each, and only those are sealed.
#include "symbols/deferral.h"

#include "base/once.h"

enum { MOST_SCANS = 8 }; // together they cost a fraction of sealing it all

struct deferral {
    struct symtab whole; // unsealed until `sealed` is done
    vec_u64 limits;
    struct once sealed; // its lock also guards the parts
    size_t part_count;
    struct part {
        uint64_t address;
        struct symtab table;
    } parts[MOST_SCANS];
};

void symtab_defer(struct symtab *table, const uint64_t *limits, size_t limit_count)
{
    struct deferral *deferral = NEW(struct deferral, 1);
    deferral->whole = *table;
    vec_append(&deferral->limits, limits, limit_count);
    *table = (struct symtab){.deferral = deferral};
}

void deferral_destroy(struct deferral *deferral)
{
    if (!deferral)
        return;
    for (size_t i = 0; i < deferral->part_count; i++)
        symtab_deinit(&deferral->parts[i].table);
    symtab_deinit(&deferral->whole);
    vec_free(&deferral->limits);
    free(deferral);
}

// No unsized symbol reaches past a row that is sure to be kept, so the owner of the address lies between the nearest
// two of those, unless its stated size brings it from further back. Whatever overlaps that stretch is taken too, since
// it decides which labels in there are dropped.
static vec_symbol rows_bearing_on(const vec_symbol *rows, uint64_t address)
{
    uint64_t before = 0, after = UINT64_MAX, outermost = UINT64_MAX;
    vec_each (row, rows) {
        if (symbol_is_bare_label(row))
            continue;
        before = MAX(before, row->address <= address ? row->address : 0);
        after = MIN(after, row->address > address ? row->address : UINT64_MAX);
        if (address - row->address < row->size)
            outermost = MIN(outermost, row->address);
    }
    uint64_t first = MIN(before, outermost);
    vec_symbol picked = {};
    vec_each (row, rows)
        if ((row->address <= after) & (symbol_end(row) >= first)) // one branch, which is seldom taken
            vec_push(&picked, *row);
    return picked;
}

// Null once the scans are spent.
static const struct symtab *part_for(struct deferral *deferral, uint64_t address)
{
    for (size_t i = 0; i < deferral->part_count; i++)
        if (deferral->parts[i].address == address)
            return &deferral->parts[i].table;
    if (deferral->part_count == MOST_SCANS)
        return nullptr;
    struct part *part = &deferral->parts[deferral->part_count++];
    *part = (struct part){address, {rows_bearing_on(&deferral->whole.symbols, address)}};
    symtab_seal(&part->table, deferral->limits.at, deferral->limits.count);
    return &part->table;
}

const struct symtab *deferral_table_for(struct deferral *deferral, uint64_t address)
{
    const struct symtab *part = nullptr;
    if (once_begin(&deferral->sealed)) {
        part = part_for(deferral, address);
        pthread_mutex_unlock(&deferral->sealed.lock);
    }
    return part ? part : deferral_whole(deferral);
}

const struct symtab *deferral_whole(struct deferral *deferral)
{
    if (once_begin(&deferral->sealed)) {
        symtab_seal(&deferral->whole, deferral->limits.at, deferral->limits.count);
        once_end(&deferral->sealed);
    }
    return &deferral->whole;
}
