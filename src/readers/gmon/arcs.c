// Settles which function made each call and which took it. All cores find the symbols at the ends of the arcs; then
// those symbols become sites in the order of their addresses, which keeps every later step in the cache.
#include "base/parallel.h"
#include "readers/gmon/calls.h"
#include "readers/gmon/gmon.h"

#include <stdatomic.h>

enum { ARCS_AT_ONCE = 256, ARCS_PER_TASK = 32 * ARCS_AT_ONCE, MOST_PROLOGUE_BYTES = 64 };

struct linking {
    struct gmon *gmon;
    const struct arc_run *run;
    struct arc *arcs; // of that run. Until link_sites, their ends are indexes of symbols.
    // By symbol: 0 if it is in no arc; else one more than the offset after its call to mcount, where that is known.
    _Atomic uint8_t *prologues;
    _Atomic uint64_t caller_bits; // that are set in any caller's distance from the start of the histogram
    atomic_bool has_inner_callee; // one that is not the start of a function
    uint64_t width;               // of the range that a caller's address stands for
};

static uint32_t note_symbol(struct linking *work, const struct symbol *symbol, uint8_t mcount_end)
{
    if (!symbol)
        return NONE;
    uint32_t index = symbol - work->gmon->symtab->symbols.at;
    for (uint8_t known = work->prologues[index];
         known <= mcount_end && !atomic_compare_exchange_weak(&work->prologues[index], &known, mcount_end + 1);) {
    }
    return index;
}

// Callees lie anywhere, so a batch of them is looked up at once.
static void find_some_callees(struct linking *work, size_t start, size_t count)
{
    const struct gmon *gmon = work->gmon;
    // 64-bit MinGW leaves junk in the upper half of the count.
    uint64_t count_bits = gmon->module && strcmp(gmon->module->format, "pe") == 0 ? UINT32_MAX : INT64_MAX >> 16;
    uint64_t low = gmon->file->histograms.count ? gmon->file->histograms.at[0].low : 0, caller_bits = 0;
    uint64_t addresses[ARCS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        struct gmon_arc arc = gmon_file_arc(gmon->file, work->run, start + i);
        addresses[i] = arc.self - gmon->bias;
        caller_bits |= arc.from - low;
        work->arcs[start + i] = (struct arc){.calls = arc.calls & count_bits};
    }
    struct extent callees[ARCS_AT_ONCE];
    symtab_extents(gmon->symtab, addresses, count, callees);
    bool any_is_inner = false;
    for (size_t i = 0; i < count; i++) {
        extent_forget_data(&callees[i]);
        const struct symbol *symbol = callees[i].symbol;
        uint64_t offset = symbol ? addresses[i] - symbol->address : UINT64_MAX;
        bool is_in_prologue = symbol && offset < MOST_PROLOGUE_BYTES && !(symbol->flags & SYMBOL_MAY_HIDE);
        work->arcs[start + i].callee = note_symbol(work, symbol, is_in_prologue ? offset : 0);
        any_is_inner |= offset != 0;
    }
    work->caller_bits |= caller_bits;
    if (any_is_inner)
        work->has_inner_callee = true;
}

static void find_callees(void *work, size_t start, size_t end, unsigned)
{
    for (; start < end; start += ARCS_AT_ONCE)
        find_some_callees(work, start, MIN(end - start, ARCS_AT_ONCE));
}

// glibc and the BSDs round the addresses of callers down. In gprof's own sums they are the starts of functions.
static uint64_t caller_width(const struct linking *work)
{
    uint64_t bits = work->caller_bits | 2 * work->gmon->file->word_size;
    return work->has_inner_callee ? bits & -bits : 0;
}

// How well the calls of one function that return to an address from `first` to `last` explain an arc.
enum evidence { EVIDENCE_NONE, EVIDENCE_POSSIBLE, EVIDENCE_DIRECT };

static enum evidence weigh_caller(const struct linking *work, struct extent caller, uint64_t first, uint64_t last,
                                  const struct symbol *callee)
{
    const struct gmon *gmon = work->gmon;
    uint8_t prologue = work->prologues[caller.symbol - gmon->symtab->symbols.at];
    uint64_t mcount_end = caller.symbol->address + MAX(prologue, 1) - 1; // its own calls come later
    enum evidence best = EVIDENCE_NONE;
    for (uint64_t at = MAX(first, MAX(caller.start, mcount_end) + 1), target; at && at <= MIN(last, caller.end); at++) {
        enum call_kind kind = call_before(gmon->module, at, &target);
        if (kind == CALL_DIRECT && callee && module_code_at(gmon->module, target) == callee)
            return EVIDENCE_DIRECT;
        if (kind != CALL_NONE)
            best = EVIDENCE_POSSIBLE; // through a pointer, a stub or a tail call
    }
    return best;
}

// The return address lies in the range from `from`, where more than one function may be. `chosen` is the one at `from`.
static const struct symbol *choose_caller(const struct linking *work, uint64_t from, const struct symbol *chosen,
                                          struct arc *arc)
{
    const struct symbol *callee = arc->callee == NONE ? nullptr : &work->gmon->symtab->symbols.at[arc->callee];
    uint64_t last = range_end(from, work->width - 1);
    enum evidence best = EVIDENCE_NONE;
    struct extent extent;
    for (uint64_t address = from - (from > 0); address < last; address = extent.end) {
        extent = gmon_extent(work->gmon, address);
        enum evidence evidence = extent.symbol ? weigh_caller(work, extent, from, last, callee) : EVIDENCE_NONE;
        bool is_tied = evidence == best && evidence != EVIDENCE_NONE && extent.symbol != chosen;
        if (evidence > best || (is_tied && extent.start <= from))
            chosen = extent.symbol;
        arc->is_uncertain = is_tied || (arc->is_uncertain && evidence <= best);
        best = MAX(best, evidence);
    }
    arc->is_uncertain |= best == EVIDENCE_NONE && chosen;
    return chosen;
}

static void find_callers(void *context, size_t start, size_t end, unsigned)
{
    struct linking *work = context;
    const struct gmon *gmon = work->gmon;
    struct extent extent = {}; // most arcs have the caller of the one before
    for (size_t i = start; i < end; i++) {
        uint64_t from = gmon_file_arc(gmon->file, work->run, i).from - gmon->bias;
        if (from < extent.start || from >= extent.end)
            extent = gmon_extent(gmon, from);
        bool is_clear = !work->width || (from > extent.start && range_end(from, work->width - 1) <= extent.end);
        work->arcs[i].caller =
            note_symbol(work, is_clear ? extent.symbol : choose_caller(work, from, extent.symbol, &work->arcs[i]), 0);
    }
}

static void search_runs(struct linking *work, struct arc *arcs, range_task *task)
{
    vec_each (run, &work->gmon->file->arc_runs) {
        work->run = run;
        work->arcs = arcs;
        parallel_ranges(run->count, ARCS_PER_TASK, task, work);
        arcs += run->count;
    }
}

static void add_sites(const struct linking *work)
{
    struct gmon *gmon = work->gmon;
    vec_each (symbol, &gmon->symtab->symbols) {
        if (!work->prologues[symbol - gmon->symtab->symbols.at])
            continue;
        struct extent extent = gmon_extent(gmon, symbol->address);
        while (extent.symbol != symbol) // another that lies within it owns its first bytes
            extent = gmon_extent(gmon, extent.end);
        gmon_site(gmon, extent, extent.start);
    }
}

// Gives the number of arcs whose caller is uncertain.
static size_t link_sites(struct gmon *gmon, struct arc *arc)
{
    size_t uncertain = 0;
    vec_each (run, &gmon->file->arc_runs) {
        for (size_t i = 0; i < run->count; i++, arc++) {
            arc->caller = arc->caller == NONE
                              ? gmon_site(gmon, (struct extent){}, gmon_file_arc(gmon->file, run, i).from - gmon->bias)
                              : gmon->site_of_symbol[arc->caller] - 1;
            arc->callee = arc->callee == NONE
                              ? gmon_site(gmon, (struct extent){}, gmon_file_arc(gmon->file, run, i).self - gmon->bias)
                              : gmon->site_of_symbol[arc->callee] - 1;
            uncertain += arc->is_uncertain;
        }
    }
    return uncertain;
}

void gmon_add_arcs(struct gmon *gmon)
{
    struct profile *profile = gmon->profile;
    vec_reserve(&profile->arcs, profile->arcs.count + gmon->file->arc_count);
    struct arc *arcs = profile->arcs.at + profile->arcs.count;
    profile->arcs.count += gmon->file->arc_count;
    profile->knows |= gmon->file->arc_count ? KNOWS_ARCS | KNOWS_CALLS : 0;
    AUTO_FREE _Atomic uint8_t *prologues = memory_zeroed(gmon->symtab->symbols.count, sizeof *prologues);
    struct linking work = {gmon, .prologues = prologues};
    search_runs(&work, arcs, find_callees);
    work.width = caller_width(&work);
    search_runs(&work, arcs, find_callers);
    add_sites(&work);
    size_t uncertain = link_sites(gmon, arcs);
    if (uncertain)
        messages_note(gmon->reading->messages,
                      "%s rounds the addresses of callers, so %zu arc%s may come from a neighbouring function; `hotsym "
                      "graph` marks them",
                      gmon->name, uncertain, PLURAL(uncertain));
}
