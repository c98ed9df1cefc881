// A breadth-first search from the symbol, against the references, for something that was linked for its own sake.
#include "analysis/why.h"

#include "analysis/name_parts.h"
#include "base/sort.h"

static bool is_named(const struct module *module, struct str symbol, const char *name, struct arena *arena)
{
    return symbol.size && (str_is(symbol, name) || str_is(demangle(arena, symbol, module->naming, NAME_SHORT), name));
}

static bool is_file(struct str path, const char *name)
{
    return path.size && (str_is(path, name) || str_is(path_base_name(path), name));
}

// An object, or the first member of a library that something outside it wanted.
static bool find_unit(const struct module *module, const char *name, struct link *link)
{
    vec_each (reference, &module->references) {
        const struct unit *to = &module->units.at[reference->to_unit], *from = &module->units.at[reference->from_unit];
        *link = (struct link){reference->to_symbol, .unit = reference->to_unit};
        if ((is_file(to->object, name) && from != to) || (is_file(to->library, name) && !is_file(from->library, name)))
            return true;
    }
    for (uint32_t unit = 0; unit < module->units.count; unit++) {
        *link = (struct link){.unit = unit};
        if (is_file(module->units.at[unit].object, name) || is_file(module->units.at[unit].library, name))
            return true;
    }
    return false;
}

static bool find_start(const struct module *module, const char *name, struct link *link)
{
    SCOPED(arena_free) struct arena arena = {};
    vec_each (symbol, &module->symtab.symbols) {
        *link = (struct link){symbol_name(symbol), .unit = symbol->unit};
        if (is_named(module, link->symbol, name, &arena))
            return true;
    }
    vec_each (reference, &module->references) {
        *link = (struct link){reference->to_symbol, .unit = reference->to_unit};
        if (is_named(module, link->symbol, name, &arena))
            return true;
    }
    vec_each (symbol, &module->symtab.symbols) { // a function of which the compiler left only a clone
        *link = (struct link){symbol_name(symbol), .unit = symbol->unit};
        if (is_named(module, name_without_clone_suffix(link->symbol), name, &arena))
            return true;
    }
    return find_unit(module, name, link);
}

struct step {
    struct link link;
    uint32_t before; // the step that it wanted; NONE in the first
};

struct search_back {
    const struct module *module;
    struct keyed *by_symbol, *by_unit; // the references, by what they want; `extra` marks those that were followed
    VEC(struct step) steps;
};

static uint64_t symbol_key(struct str symbol)
{
    return hash_bytes(symbol.at, symbol.size);
}

static void index_references(struct search_back *search)
{
    const struct module *module = search->module;
    for (size_t i = 0; i < module->references.count; i++) {
        search->by_symbol[i] = (struct keyed){symbol_key(module->references.at[i].to_symbol), i};
        search->by_unit[i] = (struct keyed){module->references.at[i].to_unit, i};
    }
    sort_keyed(search->by_symbol, module->references.count);
    sort_keyed(search->by_unit, module->references.count);
}

// Adds a step for each reference to a step's symbol or to its object, and says whether there is any. Where the map says
// which one made the linker take the object in, that is the only one; it comes first.
static bool follow(struct search_back *search, uint32_t from, bool by_symbol)
{
    const struct link link = search->steps.at[from].link;
    struct keyed *index = by_symbol ? search->by_symbol : search->by_unit;
    uint64_t key = by_symbol ? symbol_key(link.symbol) : link.unit;
    size_t count = search->module->references.count, i = count_below(index, count, sizeof *index, key);
    bool is_wanted = false;
    for (; i < count && index[i].key == key; i++) {
        const struct reference *reference = &search->module->references.at[index[i].index];
        if (by_symbol && (!str_equal(reference->to_symbol, link.symbol) ||
                          (link.unit && reference->to_unit && reference->to_unit != link.unit)))
            continue;
        if (index[i].extra++)
            return true;
        if (!reference->from_symbol.size && (!reference->from_unit || reference->from_unit == link.unit))
            continue;
        vec_push(&search->steps,
                 (struct step){{reference->from_symbol, reference->to_symbol, reference->from_unit}, from});
        is_wanted = true;
        if (reference->is_deciding)
            break;
    }
    return is_wanted;
}

// main, or an object of the linker's command line.
static bool is_root(const struct module *module, const struct link *link)
{
    return link->symbol.size ? str_is(link->symbol, "main") : !module->units.at[link->unit].library.size;
}

// Gives the step at a root, else the nearest that nothing wants, else the furthest.
static uint32_t find_root(struct search_back *search)
{
    uint32_t unwanted = NONE;
    for (uint32_t i = 0; i < search->steps.count; i++) {
        const struct link link = search->steps.at[i].link;
        if (i && is_root(search->module, &link))
            return i;
        bool is_member = search->module->units.at[link.unit].library.size;
        bool is_wanted = (link.symbol.size && follow(search, i, true)) || (is_member && follow(search, i, false));
        unwanted = is_wanted ? unwanted : MIN(unwanted, i);
    }
    return MIN(unwanted, search->steps.count - 1);
}

struct error *why_linked(const struct module *module, const char *name, struct chain *chain)
{
    struct link start;
    if (!find_start(module, name, &start))
        return error_hint(
            error_new(ERROR_USAGE, "%s has no symbol %s, and no object or library of that name", module->path, name),
            "`hotsym size -n 0` lists them");
    if (!module->references.count)
        return error_hint(error_new(ERROR_UNSUPPORTED, "%s does not record what refers to what", module->path),
                          "pass a map with cross references: -Wl,-Map=app.map,--cref, or --xref for armlink");
    AUTO_FREE struct keyed *by_symbol = NEW(struct keyed, module->references.count);
    AUTO_FREE struct keyed *by_unit = NEW(struct keyed, module->references.count);
    struct search_back search = {module, by_symbol, by_unit};
    index_references(&search);
    vec_push(&search.steps, (struct step){start, NONE});
    uint32_t root = find_root(&search);
    size_t length = 0;
    for (uint32_t i = root; i != NONE; i = search.steps.at[i].before)
        length++;
    vec_resize(&chain->links, length);
    for (uint32_t i = root; i != NONE; i = search.steps.at[i].before)
        chain->links.at[--length] = search.steps.at[i].link;
    vec_free(&search.steps);
    return nullptr;
}
