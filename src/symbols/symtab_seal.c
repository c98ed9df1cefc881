// symtab_seal: from rows as a format lists them to sorted, sized symbols with an index.
#include "symbols/symtab.h"

#include "base/sort.h"

// With nothing nearer than FAR to end it, an unsized symbol is the last of its image, and gets LAST_REACH bytes.
enum { FAR = 16 << 20, LAST_REACH = 64 << 10 };

static size_t leading_underscores(const struct symbol *symbol)
{
    size_t count = 0;
    while (count < symbol->name_size && symbol->name_at[count] == '_')
        count++;
    return count;
}

// Such a name may only mark an edge, as _sdata does, and so yields to one of either kind that is sure of itself.
static bool is_doubtful(const struct symbol *symbol)
{
    bool is_function = symbol->kind == SYMBOL_CODE && !(symbol->flags & SYMBOL_LABEL);
    return symbol->flags & SYMBOL_DERIVED || (symbol->flags & SYMBOL_SIZE_INFERRED && !is_function);
}

// What makes a name the worse choice, weightiest first.
static uint64_t demerits(const struct symbol *symbol)
{
    enum { SIZE_BITS = 24 };
    unsigned flags = symbol->flags;
    uint64_t sum = is_doubtful(symbol);
    sum = sum << 2 | symbol->kind;
    sum = sum << 1 | !!(flags & SYMBOL_DERIVED);
    sum = sum << 1 | !!(flags & SYMBOL_SIZE_INFERRED);
    sum = sum << 1 | !!(flags & SYMBOL_LABEL);
    sum = sum << SIZE_BITS | leading_underscores(symbol);
    sum = sum << 1 | !!(flags & SYMBOL_LOCAL);
    sum = sum << 1 | !!(flags & SYMBOL_WEAK);
    return sum << SIZE_BITS | symbol->name_size;
}

int symbol_compare_aliases(const struct symbol *a, const struct symbol *b)
{
    uint64_t of_a = demerits(a), of_b = demerits(b);
    int order = of_a != of_b ? COMPARE(of_a, of_b) : str_compare(symbol_name(a), symbol_name(b));
    return order ? order : COMPARE(a->unit, b->unit);
}

// For rows at one address: outermost first, and within one size the best name first.
static int compare_at_one_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : symbol_compare_aliases(a, b);
}

struct sealing {
    struct symbol *symbols;
    size_t count, kept;
    const uint64_t *limits;
    size_t limits_left;
    uint64_t covered_to; // the furthest end of a sized symbol so far
    vec_symbol *inner_labels;
};

static bool is_dropped(const struct sealing *sealing, const struct symbol *row)
{
    return symbol_is_bare_label(row) && row->address < sealing->covered_to;
}

// Whether a row names nothing.
static inline bool set_aside(struct sealing *sealing, const struct symbol *row)
{
    bool is_inner_label = is_dropped(sealing, row);
    if (is_inner_label)
        vec_push(sealing->inner_labels, *row);
    return is_inner_label || row->kind == SYMBOL_BOUNDARY;
}

// How far an unsized symbol at `address` reaches; the rows from `next` on lie after it.
static inline uint64_t infer_size(struct sealing *sealing, uint64_t address, size_t next)
{
    for (; sealing->limits_left && *sealing->limits <= address; sealing->limits_left--)
        sealing->limits++;
    while (next < sealing->count && is_dropped(sealing, &sealing->symbols[next]))
        next++;
    uint64_t end = next < sealing->count ? sealing->symbols[next].address : UINT64_MAX;
    if (sealing->limits_left)
        end = MIN(end, *sealing->limits);
    if (address < sealing->covered_to)
        end = MIN(end, sealing->covered_to);
    return end - address > FAR ? LAST_REACH : end - address;
}

static void keep_with_aliases(struct sealing *sealing, struct symbol *rows, size_t count)
{
    if (count > 1)
        qsort(rows, count, sizeof *rows, compare_at_one_address);
    const struct symbol *chosen = nullptr;
    for (size_t i = 0; i < count; i++) {
        struct symbol row = rows[i];
        if (chosen && chosen->size == row.size) {
            if (str_equal(symbol_name(&row), symbol_name(chosen)) ||
                str_equal(symbol_name(&row), symbol_name(&sealing->symbols[sealing->kept - 1])))
                continue;
            row.flags |= SYMBOL_ALIAS;
        } else {
            chosen = &sealing->symbols[sealing->kept];
        }
        sealing->symbols[sealing->kept++] = row;
    }
}

// Settles the rows from `first` to `next`, which share an address.
static void settle_address(struct sealing *sealing, size_t first, size_t next)
{
    struct symbol *rows = sealing->symbols + first;
    uint64_t address = rows->address, size = 0;
    size_t count = 0;
    for (size_t i = 0; i < next - first; i++) {
        if (set_aside(sealing, &rows[i]))
            continue;
        size = MAX(size, (uint64_t)rows[i].size);
        rows[count++] = rows[i];
    }
    if (size)
        sealing->covered_to = MAX(sealing->covered_to, range_end(address, size));
    else if (count)
        size = infer_size(sealing, address, next);
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].size) {
            rows[i].size = size;
            rows[i].flags |= SYMBOL_SIZE_INFERRED;
        }
    }
    keep_with_aliases(sealing, rows, count);
}

// The same for the usual case, in a third of the time.
static void settle_lone_row(struct sealing *sealing, size_t index)
{
    const struct symbol *row = &sealing->symbols[index];
    if (set_aside(sealing, row))
        return;
    struct symbol *kept = &sealing->symbols[sealing->kept++];
    *kept = *row;
    if (kept->size) {
        sealing->covered_to = MAX(sealing->covered_to, symbol_end(kept));
    } else {
        kept->size = infer_size(sealing, kept->address, index + 1);
        kept->flags |= SYMBOL_SIZE_INFERRED;
    }
}

static void settle_all(struct symtab *table, const uint64_t *limits, size_t limit_count)
{
    vec_sort_by_key(&table->symbols);
    struct sealing sealing = {table->symbols.at, table->symbols.count, .limits = limits, .limits_left = limit_count,
                              .inner_labels = &table->inner_labels};
    for (size_t first = 0, next; first < sealing.count; first = next) {
        for (next = first + 1; next < sealing.count && sealing.symbols[next].address == sealing.symbols[first].address;)
            next++;
        if (next == first + 1)
            settle_lone_row(&sealing, first);
        else
            settle_address(&sealing, first, next);
    }
    table->symbols.count = sealing.kept;
}

// The symbols that have begun, as a heap with the highest index, which wins, on top. Ended ones leave lazily.
static void open_push(vec_u32 *open, uint32_t index)
{
    size_t place = vec_push(open, index);
    for (; place && open->at[(place - 1) / 2] < index; place = (place - 1) / 2)
        open->at[place] = open->at[(place - 1) / 2];
    open->at[place] = index;
}

static void open_pop(vec_u32 *open)
{
    uint32_t index = open->at[--open->count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < open->count; place = child) {
        child += child + 1 < open->count && open->at[child + 1] > open->at[child];
        if (open->at[child] < index)
            break;
        open->at[place] = open->at[child];
    }
    open->at[place] = index;
}

static void give_from(struct symtab *table, uint64_t start, uint32_t owner)
{
    if (table->starts.count && *vec_last(&table->starts) == start) {
        *vec_last(&table->owners) = owner;
    } else if (!table->owners.count || *vec_last(&table->owners) != owner) {
        vec_push(&table->starts, start);
        vec_push(&table->owners, owner);
    }
}

// Ends the winners that stop by `address`, handing what follows each to the symbol beneath it.
static void close_until(struct symtab *table, vec_u32 *open, uint64_t address)
{
    for (uint64_t end; open->count && (end = symbol_end(&table->symbols.at[open->at[0]])) <= address;) {
        while (open->count && symbol_end(&table->symbols.at[open->at[0]]) <= end)
            open_pop(open);
        if (open->count)
            give_from(table, end, open->at[0]);
    }
}

// `order` lists the symbols by address; null if they stand so. Of those that cover an address, the last one wins.
static void assign_owners(struct symtab *table, const struct keyed *order)
{
    vec_u32 open = {};
    vec_reserve(&table->starts, table->symbols.count);
    vec_reserve(&table->owners, table->symbols.count);
    for (size_t i = 0; i < table->symbols.count; i++) {
        uint32_t index = order ? order[i].index : i;
        const struct symbol *symbol = &table->symbols.at[index];
        if (symbol->flags & SYMBOL_ALIAS || !symbol->size)
            continue;
        if (open.count == 1 && symbol_end(&table->symbols.at[open.at[0]]) <= symbol->address) { // no overlap
            open.at[0] = index;
            vec_push(&table->starts, symbol->address);
            vec_push(&table->owners, index);
            continue;
        }
        close_until(table, &open, symbol->address);
        open_push(&open, index);
        give_from(table, symbol->address, open.at[0]);
    }
    close_until(table, &open, UINT64_MAX);
    vec_free(&open);
}

static void build_buckets(struct symtab *table)
{
    if (!table->starts.count)
        return;
    uint64_t first = table->starts.at[0], span = *vec_last(&table->starts) - first;
    while (span >> table->shift > table->starts.count)
        table->shift++;
    vec_resize(&table->buckets, (span >> table->shift) + 2);
    vec_each (start, &table->starts)
        table->buckets.at[((*start - first) >> table->shift) + 1]++;
    for (size_t i = 1; i < table->buckets.count; i++)
        table->buckets.at[i] += table->buckets.at[i - 1];
}

void symtab_seal(struct symtab *table, const uint64_t *limits, size_t limit_count)
{
    AUTO_FREE struct keyed *order = nullptr;
    if (table->later_row_wins) {
        order = NEW(struct keyed, table->symbols.count);
        for (size_t i = 0; i < table->symbols.count; i++)
            order[i] = (struct keyed){.key = table->symbols.at[i].address, .index = i};
        sort_keyed(order, table->symbols.count);
    } else {
        settle_all(table, limits, limit_count);
    }
    vec_push(&table->symbols, (struct symbol){}); // where symbol_alias_count stops
    table->symbols.count--;
    assign_owners(table, order);
    build_buckets(table);
}
