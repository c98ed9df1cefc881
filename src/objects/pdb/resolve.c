// From an address to its frames. Where the linker folded functions, the lines are those of the one whose name is shown.
#include "base/scan.h"
#include "base/sort.h"
#include "objects/pdb/inlines.h"
#include "objects/pdb/sources.h"

// A choice among folded functions: an index from the first, and whether its name differs from the symbol's.
constexpr uint32_t CHOICE_RENAMES = 0x80000000;

// Debug records and demanglers spell a name with different spaces and keywords, but with the same identifiers.
struct gist {
    uint64_t whole, outline; // with and without template arguments
};

static struct gist gist_of(struct str name)
{
    struct gist gist = {};
    for (size_t depth = 0; name.size;) {
        struct str word = {name.at, 0};
        while (word.size < name.size && is_identifier(name.at[word.size]))
            word.size++;
        depth += name.at[0] == '<';
        depth -= name.at[0] == '>' && depth;
        name = str_drop(name, MAX(word.size, 1));
        if (!word.size || str_is(word, "class") || str_is(word, "struct") || str_is(word, "union") ||
            str_is(word, "enum"))
            continue;
        uint64_t hash = hash_bytes(word.at, word.size);
        gist.whole = hash_number(gist.whole) + hash;
        gist.outline = depth ? gist.outline : hash_number(gist.outline) + hash;
    }
    return gist;
}

static uint32_t choose(const struct pdb *pdb, const struct procedure *first, size_t count, const struct symbol *symbol)
{
    SCOPED(arena_free) struct arena scratch = {};
    struct gist wanted = gist_of(demangle(&scratch, symbol_name(symbol), pdb->module->naming, NAME_SHORT));
    uint32_t choice = CHOICE_RENAMES;
    for (size_t i = 0; i < count; i++) {
        struct gist gist = gist_of(demangle(&scratch, first[i].name, pdb->module->naming, NAME_SHORT));
        if (gist.whole == wanted.whole)
            return i;
        if (gist.outline == wanted.outline && choice == CHOICE_RENAMES)
            choice = i;
    }
    return choice;
}

// Sets the frame's function if the symbol is another's; and `*nth`, the function's place among its object's there.
static struct procedure *procedure_at(struct pdb *pdb, uint64_t address, const struct symbol *symbol,
                                      struct frame *frame, size_t *nth)
{
    struct procedure *last = vec_floor(&pdb->procedures, address);
    if (!last || address - last->address >= last->size)
        return nullptr;
    bool is_alone = last == pdb->procedures.at || last[-1].address != last->address;
    if (!symbol || symbol->address != pdb->module->base + last->address) {
        frame->function = symbol ? STR("") : last->name;
        return last;
    }
    if (is_alone && !symbol_alias_count(symbol))
        return last;
    struct procedure *first = &pdb->procedures.at[vec_count_below(&pdb->procedures, last->address)];
    uint32_t choice = atomic_load_explicit(&first->choice, memory_order_relaxed) - 1;
    if (choice == NONE) {
        choice = choose(pdb, first, last - first + 1, symbol);
        atomic_store_explicit(&first->choice, choice + 1, memory_order_relaxed);
    }
    struct procedure *chosen = first + (choice & ~CHOICE_RENAMES);
    if (choice & CHOICE_RENAMES)
        frame->function = chosen->name;
    while (chosen - *nth > first && (chosen - *nth)[-1].compiland == chosen->compiland)
        ++*nth;
    return chosen;
}

void pdb_resolve(void *state, uint64_t link_address, struct place *place)
{
    struct pdb *pdb = state;
    uint64_t address = link_address - pdb->module->base;
    struct frame frame = {};
    size_t nth = 0;
    struct procedure *procedure = procedure_at(pdb, address, place->symbol, &frame, &nth);
    const struct contribution *piece = procedure || !place->symbol ? nullptr : pdb_contribution_at(pdb, address);
    if (!procedure && !piece)
        return;
    const struct sources *sources =
        sources_of(pdb, &pdb->compilands.at[procedure ? procedure->compiland : piece->compiland]);
    struct frame entry = {};
    sources_locate(sources, procedure ? procedure->entry : place->symbol->address - pdb->module->base, nth, &entry);
    sources_locate(sources, address, nth, &frame);
    frame.function_file = entry.file;
    frame.function_line = entry.line;
    if (procedure)
        inlines_resolve(pdb, procedure, address, place);
    vec_push(&place->frames, frame);
}
