// Resolving an address: of the units, functions and line sequences that claim it, choose those that belong together
// and agree with the symbol table.
#include "objects/dwarf/dwarf.h"

#include "base/parallel.h"
#include "objects/dwarf/index.h"
#include "objects/dwarf/liveness.h"
#include "objects/dwarf/unit.h"
#include "objects/dwarf/variables.h"

// How well a claim on an address is borne out.
enum standing { CLAIM_NONE, CLAIM_LINES, CLAIM_FUNCTION, CLAIM_ALIAS, CLAIM_SYMBOL };

struct claim {
    enum standing standing;
    struct dwarf_unit *unit;
    struct dwarf_function *function; // null for lines alone, as assembly has
    const struct span *span;         // of the function
    const struct symbol *symbol;     // the one that names the function, if that had to be found out
};

struct query {
    const struct module *module;
    uint64_t address;
    const struct symbol *symbol;
    bool has_aliases;
    struct claim best;
};

// Only where several names share the address can a later claim be a better one.
static bool is_settled(const struct query *query)
{
    return query->best.standing >= (query->has_aliases ? CLAIM_SYMBOL : CLAIM_FUNCTION);
}

// Thousands of functions may be folded into one, so the aliases are searched only while that can improve the claim.
static const struct symbol *symbol_of_claim(const struct query *query, const struct claim *claim)
{
    const struct origin *origin = scope_origin(claim->unit, &claim->function->scope);
    if (query->best.standing < CLAIM_ALIAS)
        return symbol_of_origin(query->module, origin, query->symbol);
    return origin_is_named(query->module, origin, symbol_name(query->symbol)) ? query->symbol : nullptr;
}

// Says whether any function of the list holds the address.
static bool weigh_functions(struct query *query, struct dwarf_unit *unit, struct function_list *list)
{
    const struct span *first = spans_first(&list->spans, query->address);
    bool has_rivals = first && spans_reaching(&list->spans, (size_t)(first - list->spans.at), query->address);
    bool any = false;
    spans_each (span, &list->spans, query->address) {
        bool starts_symbol = span->start && query->symbol && span->start == query->symbol->address; // the usual case
        if (!starts_symbol && !span_is_live(unit, list, span))
            continue;
        any = true;
        struct claim claim = {CLAIM_FUNCTION, unit, &list->functions.at[span->item], span};
        if (query->symbol && (query->has_aliases || has_rivals))
            claim.symbol = symbol_of_claim(query, &claim);
        if (claim.symbol)
            claim.standing = claim.symbol == query->symbol ? CLAIM_SYMBOL : CLAIM_ALIAS;
        if (claim.standing > query->best.standing)
            query->best = claim;
    }
    return any;
}

static bool has_dropped_function_at_0(struct dwarf_unit *unit, struct function_list *list)
{
    spans_each (span, &list->spans, 0)
        if (!span_is_live(unit, list, span))
            return true;
    return false;
}

static void weigh_unit(struct query *query, struct dwarf_unit *skeleton)
{
    if (!unit_open(skeleton))
        return;
    struct dwarf_unit *unit = unit_with_functions(skeleton);
    struct function_list *list = unit_function_list(unit, false);
    if (weigh_functions(query, unit, list))
        return;
    if (!query->symbol && !symtab_is_empty(&query->module->symtab) && !query->module->better_symbols)
        return; // padding between functions
    if (list->has_skipped && weigh_functions(query, unit, list = unit_function_list(unit, true)))
        return;
    const struct span *sequence = spans_first(&unit_lines(skeleton)->spans, query->address);
    if (query->best.standing == CLAIM_NONE && sequence && (sequence->start || !has_dropped_function_at_0(unit, list)))
        query->best = (struct claim){CLAIM_LINES, unit};
}

// Every unit that had a copy of an inline function may claim it. The linker kept the first.
static void weigh_units(struct query *query, const struct unit_index *index)
{
    enum { MOST_RIVALS = 64 };
    for (uint32_t tries = 0, from = 0; tries < MOST_RIVALS && !is_settled(query); tries++) {
        uint32_t next = NONE;
        spans_each (span, &index->spans, query->address)
            next = span->item >= from ? MIN(next, span->item) : next;
        if (next == NONE)
            return;
        weigh_unit(query, index->units.at[next]);
        from = next + 1;
    }
}

// Smaller is better. A function's own sequence has its extent, and opens on or soon after the line that defines it.
static uint64_t sequence_misfit(const struct claim *claim, const struct span *span)
{
    const struct sequence *sequence = &claim->unit->skeleton->lines.sequences.at[span->item];
    const struct origin *origin = scope_origin(claim->unit, &claim->function->scope);
    bool has_extent = span->start == claim->span->start && span->end == claim->span->end;
    bool has_file = str_equal(unit_file_path(claim->unit, sequence->opening_file), origin->file);
    return pair_key(!has_extent << 2 | !span->start << 1 | !has_file, sequence->opening_line - origin->line);
}

static struct frame innermost_frame(const struct claim *claim, uint64_t address)
{
    const struct line_table *table = unit_lines(claim->unit->skeleton);
    const struct span *best = nullptr;
    spans_each (span, &table->spans, address)
        if (!best || (claim->function && sequence_misfit(claim, span) <= sequence_misfit(claim, best)))
            best = span;
    if (!best)
        return (struct frame){};
    const struct line_row *row = line_table_row(table, best, address);
    return (struct frame){.file = unit_file_path(claim->unit, row->file),
                          .line = (uint32_t)row->key,
                          .column = row->column,
                          .discriminator = row->discriminator};
}

static void add_frame(struct place *place, struct frame frame, const struct origin *origin)
{
    frame.function = origin_name(origin);
    frame.function_file = origin->file;
    frame.function_line = origin->line;
    vec_push(&place->frames, frame);
}

// A symbol inside the function does, as assembly has them; and so does a mangled one, beside a bare identifier.
static bool symbol_says_more(const struct query *query, const struct symbol *symbol, const struct origin *origin)
{
    if (!symbol || symbol->address > query->best.span->start)
        return symbol && !(symbol->flags & SYMBOL_SIZE_INFERRED);
    return !origin->linkage_name.size && str_contains(str_take(symbol_name(symbol), 3), "_Z");
}

static void add_frames(const struct query *query, struct place *place)
{
    const struct claim *claim = &query->best;
    struct frame frame = innermost_frame(claim, query->address);
    place->build_folder = claim->unit->skeleton->folder;
    if (!claim->function) {
        vec_push(&place->frames, frame);
        return;
    }
    const struct body *body = function_body(claim->unit, claim->function);
    for (struct scope *call = body_call_at(body, query->address); call;) {
        add_frame(place, frame, scope_origin(claim->unit, call));
        frame = (struct frame){.file = unit_file_path(claim->unit, call->call_file),
                               .line = call->call_line,
                               .column = call->call_column,
                               .discriminator = call->discriminator};
        call = call->parent == NONE ? nullptr : &body->calls[call->parent];
    }
    const struct origin *origin = scope_origin(claim->unit, &claim->function->scope);
    add_frame(place, frame, origin);
    const struct symbol *symbol = claim->symbol ? claim->symbol : query->symbol;
    if (symbol_says_more(query, symbol, origin))
        vec_last(&place->frames)->function = symbol_name(symbol);
}

static void dwarf_resolve(void *state, uint64_t address, struct place *place)
{
    struct dwarf *dwarf = state;
    struct query query = {dwarf->module, address, place->symbol};
    if (!place->symbol && !module_holds_code(dwarf->module, address))
        return;
    query.has_aliases = place->symbol && symbol_alias_count(place->symbol);
    weigh_units(&query, dwarf_listed_units(dwarf));
    if (query.best.standing < CLAIM_FUNCTION)
        weigh_units(&query, dwarf_unlisted_units(dwarf));
    if (query.best.standing != CLAIM_NONE)
        add_frames(&query, place);
}

struct preparation {
    struct dwarf *dwarf;
    vec_u64 addresses;
};

static void prepare_some(void *context, size_t start, size_t end, unsigned)
{
    const struct preparation *work = context;
    struct place place = {};
    for (size_t i = start; i < end; i++)
        module_resolve(work->dwarf->module, work->addresses.at[i], &place);
    vec_free(&place.frames);
}

// Resolves one address of each function. Neighbours tend to share a unit, so the threads seldom wait for each other.
static void dwarf_prepare(void *state, const uint64_t *addresses, size_t count)
{
    enum { TASKS = 128 };
    struct preparation work = {state};
    const struct symtab *symtab = symtab_whole(&work.dwarf->module->symtab);
    AUTO_FREE bool *is_seen = NEW(bool, symtab->symbols.count);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = symtab_find(symtab, addresses[i]);
        if (!symbol || !is_seen[symbol - symtab->symbols.at])
            vec_push(&work.addresses, addresses[i]);
        if (symbol)
            is_seen[symbol - symtab->symbols.at] = true;
    }
    vec_sort_by_key(&work.addresses);
    parallel_ranges(work.addresses.count, work.addresses.count / TASKS + 1, prepare_some, &work);
    vec_free(&work.addresses);
}

static struct frame dwarf_define(void *state, const struct symbol *symbol)
{
    struct origin origin = dwarf_variable_origin(state, symbol);
    return (struct frame){.file = origin.file, .line = origin.line};
}

static void dwarf_destroy(void *state)
{
    struct dwarf *dwarf = state;
    dwarf_file_close(dwarf->main.file);
    dwarf_file_close(dwarf->supplement.file);
    dwarf_file_close(dwarf->package.file);
    vec_free(&dwarf->listed.spans);
    vec_free(&dwarf->listed.units);
    vec_free(&dwarf->unlisted.spans);
    vec_free(&dwarf->unlisted.units);
    vec_free(&dwarf->variables);
    free(dwarf);
}

bool dwarf_is_in(const struct module *module)
{
    return debug_section_named(module, "info", false);
}

void dwarf_attach(struct module *module, const struct module *holder, const struct search *search)
{
    static const struct lines_ops dwarf_lines = {"DWARF", dwarf_prepare, dwarf_resolve, dwarf_destroy, dwarf_define};
    struct dwarf *dwarf = NEW(struct dwarf, 1);
    dwarf->module = module;
    dwarf->holder = holder;
    dwarf->search = search;
    module->lines = &dwarf_lines;
    module->lines_state = dwarf;
}
