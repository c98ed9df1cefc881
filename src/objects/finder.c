#include "objects/finder.h"

void finder_deinit(struct finder *finder)
{
    for (size_t i = 0; i < COUNT_OF(finder->indexes); i++) {
        hash_index_free(&finder->indexes[i].first);
        vec_free(&finder->indexes[i].names);
        vec_free(&finder->indexes[i].entries);
    }
    arena_free(&finder->arena);
}

static struct source *source_called(const struct catalog *catalog, struct str name, enum match *best)
{
    struct source *found = nullptr;
    *best = MATCH_NO;
    vec_each (source, &catalog->sources) {
        enum match match = (*source)->is_given ? module_name_match((*source)->module, name) : MATCH_NO;
        if (match > *best) {
            *best = match;
            found = *source;
        }
    }
    return found;
}

// Windows counts from the image's start. Sanitizers and glibc print the link address, which differs if it is fixed.
static struct finding in_module(struct source *source, uint64_t offset)
{
    const struct module *module = source->module;
    bool is_link_address = !module_holds(module, module->base + offset) && module_holds(module, offset);
    return (struct finding){source, is_link_address ? offset : module->base + offset};
}

static struct finding in_section(const struct finder *finder, const struct spelling *spelling)
{
    struct finding finding = {.problem = "no file has a section of that number and length"};
    vec_each (source, &finder->catalog->sources) {
        uint64_t address;
        const struct module *module = (*source)->module;
        if (!module_address_of_section_offset(module, spelling->section, spelling->value, &address))
            continue;
        const struct section *section = module_section_at(module, address);
        if (!section || section->number != spelling->section)
            continue;
        if (finding.source)
            return (struct finding){.problem = "several files have that section; pass only one with -e"};
        finding = (struct finding){*source, address};
    }
    return finding;
}

static void index_symbol(struct name_index *index, struct str name, struct named entry)
{
    uint32_t first = hash_index_add(&index->first, hash_bytes(name.at, name.size), same_text, index->names.at, &name,
                                    index->names.count);
    entry.next = first == index->names.count ? NONE : index->entries.at[first].next;
    if (first != index->names.count)
        index->entries.at[first].next = index->entries.count;
    vec_push(&index->names, name);
    vec_push(&index->entries, entry);
}

static const struct name_index *index_of(struct finder *finder, bool for_people)
{
    struct name_index *index = &finder->indexes[for_people];
    if (index->names.count)
        return index;
    vec_each (source, &finder->catalog->sources) {
        const struct module *module = (*source)->module;
        const struct symtab *table = symtab_whole(&module->symtab);
        vec_each (symbol, &table->symbols) {
            struct str name = symbol_name(symbol);
            index_symbol(index, for_people ? demangle(&finder->arena, name, module->naming, NAME_SHORT) : name,
                         (struct named){*source, symbol});
        }
    }
    return index;
}

// The symbols that a spelling may mean: at most two, at different places. A function comes before a variable.
struct meanings {
    const struct named *first, *second;
    bool name_exists;
};

static void consider(struct meanings *meanings, const struct named *entry, const struct spelling *spelling)
{
    const struct symbol *symbol = entry->symbol;
    meanings->name_exists = true;
    if (spelling->value > symbol->size ||
        (spelling->size && (symbol->flags & SYMBOL_SIZE_INFERRED ? spelling->size > symbol->size + UINT64_C(64)
                                                                 : spelling->size < symbol->size)))
        return;
    if (!meanings->first || symbol->kind < meanings->first->symbol->kind)
        *meanings = (struct meanings){entry, nullptr, true};
    else if (symbol->kind == meanings->first->symbol->kind &&
             (entry->source != meanings->first->source || symbol->address != meanings->first->symbol->address))
        meanings->second = entry;
}

static struct meanings meanings_of(struct finder *finder, const struct spelling *spelling, const struct source *only)
{
    struct meanings meanings = {};
    for (int for_people = 0; for_people < 2 && !meanings.name_exists; for_people++) {
        const struct name_index *index = index_of(finder, for_people);
        uint32_t i = hash_index_find(&index->first, hash_bytes(spelling->name.at, spelling->name.size), same_text,
                                     index->names.at, &spelling->name);
        for (; i != NONE && !(meanings.second && meanings.second->symbol->kind == SYMBOL_CODE);
             i = index->entries.at[i].next)
            if (!only || index->entries.at[i].source == only)
                consider(&meanings, &index->entries.at[i], spelling);
    }
    return meanings;
}

static struct finding from_meanings(struct finder *finder, struct meanings meanings, const struct spelling *spelling)
{
    const struct named *first = meanings.first, *second = meanings.second;
    if (!meanings.name_exists)
        return (struct finding){.problem = "no symbol or module has that name", .is_unknown_name = true};
    if (!first)
        return (struct finding){.problem = "the symbol of that name has another size; is this the build that ran?"};
    if (!second)
        return (struct finding){first->source, first->symbol->address + spelling->value};
    struct str problem = arena_printf(&finder->arena, "several symbols have that name; try 0x%" PRIx64 " or 0x%" PRIx64,
                                      first->symbol->address + first->source->bias + spelling->value,
                                      second->symbol->address + second->source->bias + spelling->value);
    return (struct finding){.problem = problem.at};
}

struct finding finder_find(struct finder *finder, const struct spelling *spelling)
{
    if (spelling->kind == SPELLED_SECTION)
        return in_section(finder, spelling);
    enum match match;
    struct source *source =
        source_called(finder->catalog, spelling->module.size ? spelling->module : spelling->name, &match);
    if (spelling->module.size && !source)
        return (struct finding){.problem = "no file given with -e is that module", .is_unknown_name = true};
    if (spelling->module.size)
        return spelling->name.size ? from_meanings(finder, meanings_of(finder, spelling, source), spelling)
                                   : in_module(source, spelling->value);
    if (match == MATCH_YES && str_find_byte(spelling->name, '.') != NOT_FOUND)
        return in_module(source, spelling->value);
    struct meanings meanings = meanings_of(finder, spelling, nullptr); // in main.map, main and main.cold are functions
    return source && !meanings.first ? in_module(source, spelling->value) : from_meanings(finder, meanings, spelling);
}
