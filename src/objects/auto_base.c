// A base is judged by where it puts the addresses: in code, where they must be, and not in the padding between
// functions or in data. It is taken only if no other explains them nearly as well.
#include "objects/auto_base.h"

#include "base/sort.h"

enum {
    MOST_TESTED = 4096,   // addresses tried against the symbols for each base
    SEEDS = 64,           // addresses from which bases are proposed
    MOST_BASES = 4 << 20, // proposed
    MOST_JUDGED = 16384,  // bases tried against the symbols
    MOST_RANGES = 16,     // of code
    RANGE_GAP = 64 << 10, // code closer than this is one range, in a module without sections
    LEAST_ALIGNMENT = 4,
    OUTSIDE_WEIGHT = 6, // an address outside the code weighs as much as this many in padding
    STRAY_SHARE = 50,   // one address in this many may lie in padding, as in an unnamed thunk
    LEAST_SHARE = 16,   // a module has at least one address in this many
    CLEAR_LEAD = 4,     // times the addresses of a base somewhere else altogether
};

struct range {
    uint64_t start, end;
};

struct candidate {
    uint64_t key; // for sorting
    uint64_t bias;
    size_t in_code; // of all the addresses
    // Of the tested ones, once it is judged:
    bool is_judged;
    size_t hits, strays, at_starts, functions;
    uint64_t function_bytes;
};

struct inference {
    const struct module *module;
    const vec_u64 *addresses; // distinct, rising
    VEC(struct range) ranges;
    uint64_t alignment, span;
    VEC(struct candidate) candidates;
    size_t judged;
};

static void inference_free(struct inference *inference)
{
    vec_free(&inference->ranges);
    vec_free(&inference->candidates);
}

static void add_range(struct inference *inference, uint64_t start, uint64_t end, uint64_t gap)
{
    struct range *last = inference->ranges.count ? vec_last(&inference->ranges) : nullptr;
    if (last && (start <= range_end(last->end, gap) || inference->ranges.count == MOST_RANGES))
        last->end = MAX(last->end, end);
    else
        vec_push(&inference->ranges, (struct range){start, end});
}

static void find_code(struct inference *inference)
{
    const struct module *module = inference->module;
    for (size_t i = 0; i < module->loaded_section_count; i++)
        if (module->sections.at[i].flags & SECTION_CODE)
            add_range(inference, module->sections.at[i].address,
                      range_end(module->sections.at[i].address, module->sections.at[i].size), 0);
    if (inference->ranges.count)
        return;
    const struct symtab *table = symtab_whole(&module->symtab);
    for (size_t i = 0; i < table->starts.count; i++) {
        const struct symbol *symbol = &table->symbols.at[table->owners.at[i]];
        if (symbol->kind == SYMBOL_CODE)
            add_range(inference, table->starts.at[i], symbol_end(symbol), RANGE_GAP);
    }
}

static size_t count_in_code(const struct inference *inference, uint64_t bias)
{
    size_t count = 0;
    vec_each (range, &inference->ranges)
        count += vec_count_below(inference->addresses, range_end(range->start + bias, range->end - range->start)) -
                 vec_count_below(inference->addresses, range->start + bias);
    return count;
}

// Every aligned base that puts one of a spread of the addresses in the largest range. Best first.
static bool propose(struct inference *inference)
{
    const struct range *largest = inference->ranges.at;
    vec_each (range, &inference->ranges)
        largest = range->end - range->start > largest->end - largest->start ? range : largest;
    const vec_u64 *addresses = inference->addresses;
    uint64_t step = inference->alignment, size = inference->span = largest->end - largest->start, next = 0;
    uint64_t phase = largest->start % step;
    size_t proposed = 0;
    for (size_t seed = 0, seeds = MIN(addresses->count, SEEDS); seed < seeds; seed++) {
        uint64_t address = addresses->at[seed * addresses->count / seeds];
        uint64_t start = MAX(next, address >= size ? address - size + 1 : 0);
        for (start += (phase - start) % step; start <= address && start >= next; start += step) {
            if (++proposed > MOST_BASES)
                return false;
            size_t in_code = count_in_code(inference, start - largest->start);
            if (in_code * LEAST_SHARE * CLEAR_LEAD >= addresses->count)
                vec_push(&inference->candidates,
                         (struct candidate){key_falling(in_code), start - largest->start, in_code});
            next = start + 1;
        }
    }
    vec_sort_by_key(&inference->candidates);
    return true;
}

// Code that the file leaves unnamed is no evidence against a base; padding and data are.
static bool is_stray(const struct module *module, uint64_t address)
{
    const struct section *section = module_section_at(module, address);
    if (section && !(section->flags & SECTION_CODE))
        return true;
    if (module->pieces.count)
        return section && !module_piece_at(module, address) && !str_starts(section->name, ".plt");
    return !(section && module->better_symbols);
}

static bool is_within_image(const struct inference *inference, uint64_t address)
{
    vec_each (range, &inference->ranges)
        if (address >= range->start && address < range->end)
            return true;
    return module_holds(inference->module, address);
}

static void judge(struct inference *inference, struct candidate *candidate)
{
    const vec_u64 *addresses = inference->addresses;
    const struct symbol *last = nullptr;
    size_t tested = MIN(addresses->count, MOST_TESTED), hopeless = 2 * (tested / STRAY_SHARE + OUTSIDE_WEIGHT);
    for (size_t i = 0; i < tested && candidate->strays < hopeless; i++) {
        uint64_t address = addresses->at[i * addresses->count / tested] - candidate->bias;
        const struct symbol *symbol = module_code_at(inference->module, address);
        if (!symbol) {
            candidate->strays += is_within_image(inference, address) && is_stray(inference->module, address);
            continue;
        }
        candidate->hits++;
        candidate->at_starts += address == symbol->address;
        candidate->functions += symbol != last;
        candidate->function_bytes += symbol != last ? (uint64_t)symbol->size : 0;
        last = symbol;
    }
    candidate->is_judged = true;
    inference->judged++;
}

static int64_t score(const struct candidate *candidate)
{
    return (int64_t)(OUTSIDE_WEIGHT * candidate->in_code - candidate->strays);
}

static bool is_plausible(const struct inference *inference, const struct candidate *candidate)
{
    return candidate->hits && candidate->strays <= candidate->hits / STRAY_SHARE &&
           candidate->in_code * LEAST_SHARE >= inference->addresses->count;
}

// Samples gather in few functions, and calls and pointers go to the starts of functions. A wrong base scatters both;
// but it may by chance move a hot stretch to where functions are larger, so their bytes must be fewer too.
static bool is_far_neater(const struct candidate *a, const struct candidate *b)
{
    enum { CLEAR_COUNT = 12 };
    return (2 * a->at_starts > a->hits && a->at_starts >= 4 && a->at_starts >= 2 * b->at_starts + 2) ||
           (4 * a->functions <= 3 * b->functions && a->functions + CLEAR_COUNT <= b->functions &&
            4 * a->function_bytes <= 3 * b->function_bytes);
}

// Where a loader's alignment is unknown, bases a few bytes apart fit alike. Nobody chooses the odd one.
static bool is_rounder(const struct candidate *a, const struct candidate *b)
{
    enum { ROUND = 256, LEAST_HITS = 64 };
    return a->hits >= LEAST_HITS && a->bias % ROUND == 0 && MIN(a->bias - b->bias, b->bias - a->bias) < ROUND &&
           a->functions <= b->functions;
}

// Whether `a` rules `b` out. If `b` is not judged yet, that takes no evidence from the symbols.
static bool beats(const struct inference *inference, const struct candidate *a, const struct candidate *b)
{
    bool is_elsewhere = MIN(a->bias - b->bias, b->bias - a->bias) >= inference->span;
    if (is_elsewhere)
        return a->in_code >= CLEAR_LEAD * b->in_code ||
               (b->is_judged && (!is_plausible(inference, b) ||
                                 (a->in_code >= b->in_code && CLEAR_LEAD * a->functions <= b->functions)));
    return score(a) - score(b) >= (int64_t)(OUTSIDE_WEIGHT + a->strays) ||
           (b->is_judged && score(a) >= score(b) && (is_far_neater(a, b) || is_rounder(a, b)));
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (score(a) != score(b))
        return score(a) > score(b);
    if (is_far_neater(a, b) || is_far_neater(b, a))
        return is_far_neater(a, b);
    return a->functions < b->functions || is_rounder(a, b);
}

static struct candidate *find_best(struct inference *inference)
{
    struct candidate *best = nullptr;
    vec_each (candidate, &inference->candidates) {
        if (inference->judged >= MOST_JUDGED || (best && beats(inference, best, candidate)))
            continue;
        judge(inference, candidate);
        if (is_plausible(inference, candidate) && (!best || is_better(candidate, best)))
            best = candidate;
    }
    return best;
}

static struct error *refuse_rivals(struct inference *inference, const struct candidate *best)
{
    const struct candidate *rival = nullptr;
    size_t count = 1;
    vec_each (candidate, &inference->candidates) {
        if (candidate == best || beats(inference, best, candidate))
            continue;
        if (!candidate->is_judged && inference->judged < 2 * MOST_JUDGED)
            judge(inference, candidate);
        if (beats(inference, best, candidate))
            continue;
        rival = rival ? rival : candidate;
        count++;
    }
    if (!rival)
        return nullptr;
    uint64_t base = inference->module->base;
    return error_new(ERROR_MISMATCH, "the addresses fit %zu bases, such as 0x%" PRIx64 " and 0x%" PRIx64, count,
                     base + best->bias, base + rival->bias);
}

static struct error *infer(const struct module *module, const vec_u64 *addresses, struct candidate *choice)
{
    SCOPED(inference_free) struct inference inference = {module, addresses,
                                                         .alignment = MAX(module->alignment, LEAST_ALIGNMENT)};
    find_code(&inference);
    if (!addresses->count || !inference.ranges.count)
        return error_new(ERROR_MISMATCH, addresses->count ? "it has no code" : "there are no addresses to go by");
    if (!propose(&inference))
        return error_new(ERROR_LIMIT, "more than %d bases would have to be tried", MOST_BASES);
    const struct candidate *best = find_best(&inference);
    if (!best)
        return error_new(ERROR_MISMATCH, "no base puts the addresses in its functions; is it the build that ran?");
    *choice = *best;
    return refuse_rivals(&inference, best);
}

// Leaves the addresses that no settled source holds.
static void drop_claimed(const struct catalog *catalog, vec_u64 *addresses)
{
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++)
        if ((!kept || addresses->at[i] != addresses->at[kept - 1]) && !catalog_at(catalog, addresses->at[i]))
            addresses->at[kept++] = addresses->at[i];
    addresses->count = kept;
}

// Settles one source, if any can be. Otherwise gives the first one's error, if there is one left.
static struct error *settle_one(struct catalog *catalog, const vec_u64 *addresses, bool *did_settle)
{
    struct error *first_error = nullptr;
    struct source *chosen = nullptr;
    struct candidate best = {}, choice = {};
    vec_each (source, &catalog->sources) {
        if ((*source)->base_kind != BASE_AUTO || (*source)->is_used)
            continue;
        struct error *error =
            error_context(infer((*source)->module, addresses, &choice), "%s@auto", (*source)->module->path);
        if (!error && choice.in_code > best.in_code) {
            best = choice;
            chosen = *source;
        }
        error_free(first_error ? error : nullptr);
        first_error = first_error ? first_error : error;
    }
    *did_settle = chosen;
    if (!chosen)
        return error_hint(first_error, "give the load address as FILE@BASE, or pass addresses from more of the code");
    error_free(first_error);
    source_infer_bias(chosen, best.bias);
    messages_note(catalog->messages,
                  "%s: chose the base 0x%" PRIx64 ", which puts %zu of %zu distinct addresses in its code",
                  chosen->module->path, chosen->module->base + best.bias, best.in_code, addresses->count);
    return nullptr;
}

bool catalog_wants_bases(const struct catalog *catalog)
{
    vec_each (source, &catalog->sources)
        if ((*source)->base_kind == BASE_AUTO)
            return true;
    return false;
}

struct error *catalog_infer_bases(struct catalog *catalog, const uint64_t *run_addresses, size_t count)
{
    AUTO_FREE vec_u64 addresses = {};
    vec_append(&addresses, run_addresses, count);
    vec_sort_by_key(&addresses);
    for (bool did_settle = true; did_settle;) {
        drop_claimed(catalog, &addresses);
        TRY(settle_one(catalog, &addresses, &did_settle));
    }
    return nullptr;
}
