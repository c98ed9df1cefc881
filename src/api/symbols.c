// The public face of a catalog: from addresses to places.
#include "api/api.h"
#include "base/parallel.h"

enum { GRAIN = 4096 };

struct hotsym_symbols {
    struct files files;
};

struct hotsym_answers {
    struct arena arena;
    size_t count;
    hotsym_place *places;
};

static struct error *add_sources(struct catalog *catalog, const char *const *files, size_t count)
{
    if (!count)
        return error_hint(error_new(ERROR_USAGE, "no symbols"), "name a program or a map");
    for (size_t i = 0; i < count; i++) {
        TRY(catalog_add(catalog, files[i]));
        if ((*vec_last(&catalog->sources))->base_kind == BASE_AUTO)
            return error_hint(error_new(ERROR_USAGE, "%s: a base can be inferred only for a profile", files[i]),
                              "write FILE@BASE");
    }
    return nullptr;
}

hotsym_error *hotsym_symbols_open(const char *const *files, size_t count, const hotsym_options *options,
                                  hotsym_symbols **symbols)
{
    IN_PLAIN_LOCALE;
    *symbols = NEW(hotsym_symbols, 1);
    files_init(&(*symbols)->files, options ? options : &(hotsym_options){});
    struct error *error = add_sources(&(*symbols)->files.catalog, files, count);
    if (error) {
        hotsym_symbols_close(*symbols);
        *symbols = nullptr;
    }
    return public_error(error);
}

void hotsym_symbols_close(hotsym_symbols *symbols)
{
    if (symbols)
        files_deinit(&symbols->files);
    free(symbols);
}

const char *hotsym_symbols_warning(const hotsym_symbols *symbols, size_t index)
{
    return files_warning(&symbols->files, index);
}

// One thread's share of a batch. It copies and demangles each text once, knowing it by its place in memory.
struct resolver {
    alignas(64) struct arena arena;
    struct numbering seen;
    VEC(struct known_text {
        size_t size;
        const char *copy, *demangled;
    }) texts;
    struct place place;
};

struct batch {
    const struct catalog *catalog;
    const uint64_t *addresses;
    bool are_returns;
    enum name_form form;
    hotsym_place *places;
    struct resolver *resolvers; // by worker
};

static struct known_text *know(struct resolver *resolver, struct str text)
{
    struct known_text *known = vec_slot(&resolver->texts, numbering_add(&resolver->seen, (uintptr_t)text.at));
    if (known->size != text.size)
        *known = (struct known_text){text.size, public_text(&resolver->arena, text)};
    return known;
}

static const char *know_function(struct resolver *resolver, struct str symbol, unsigned naming, enum name_form form)
{
    struct known_text *known = know(resolver, symbol);
    if (known->copy && !known->demangled) {
        struct str name = demangle(&resolver->arena, symbol, naming, form);
        known->demangled = str_equal(name, symbol) ? known->copy : public_text(&resolver->arena, name);
    }
    return known->demangled;
}

static hotsym_place resolve(const struct batch *batch, struct resolver *resolver, uint64_t run_address)
{
    const struct source *source = catalog_at(batch->catalog, run_address - batch->are_returns);
    if (!source)
        return (hotsym_place){};
    const struct module *module = source->module;
    uint64_t address = run_address - batch->are_returns - source->bias;
    module_resolve(module, address, &resolver->place);
    hotsym_place place = {.module = know(resolver, module->name)->copy};
    const struct symbol *symbol = resolver->place.symbol;
    if (symbol) {
        place.symbol = know(resolver, symbol_name(symbol))->copy;
        place.offset = address + batch->are_returns - symbol->address;
        place.is_uncertain = symbol->flags & SYMBOL_MAY_HIDE && address != symbol->address;
    }
    if (!symbol || place.is_uncertain)
        place.hint = know(resolver, str_of(module->better_symbols))->copy;
    for (size_t i = resolver->place.frames.count; i--;) {
        const struct frame *found = &resolver->place.frames.at[i];
        hotsym_frame *frame = arena_alloc(&resolver->arena, sizeof *frame);
        *frame = (hotsym_frame){.line = found->line, .column = found->column, .outer = place.frame};
        frame->function = know_function(resolver, found->function, module->naming, batch->form);
        frame->file = know(resolver, found->file)->copy;
        place.frame = frame;
    }
    return place;
}

static void resolve_range(void *context, size_t start, size_t end, unsigned worker)
{
    struct batch *batch = context;
    for (size_t i = start; i < end; i++)
        batch->places[i] = resolve(batch, &batch->resolvers[worker], batch->addresses[i]);
}

static void prepare_lines(const struct batch *batch, size_t count, const struct source *source)
{
    SCOPED_VEC(uint64_t) addresses = {};
    for (size_t i = 0; i < count; i++) {
        uint64_t address = batch->addresses[i] - batch->are_returns - source->bias;
        if (module_holds_code(source->module, address))
            vec_push(&addresses, address);
    }
    module_prepare(source->module, addresses.at, addresses.count);
}

hotsym_answers *hotsym_resolve(const hotsym_symbols *symbols, const uint64_t *addresses, size_t count, unsigned flags)
{
    hotsym_answers *answers = NEW(hotsym_answers, 1);
    *answers = (hotsym_answers){.count = count, .places = NEW(hotsym_place, count)};
    struct resolver resolvers[MOST_WORKERS];
    size_t workers = MIN(count / GRAIN + 1, MOST_WORKERS);
    memset(resolvers, 0, workers * sizeof *resolvers);
    struct batch batch = {&symbols->files.catalog,
                          addresses,
                          .are_returns = flags & HOTSYM_RETURN_ADDRESSES,
                          .form = flags & HOTSYM_FULL_NAMES ? NAME_FULL : NAME_SHORT,
                          .places = answers->places,
                          .resolvers = resolvers};
    vec_each (source, &batch.catalog->sources)
        if (count > 1 && (*source)->module->lines)
            prepare_lines(&batch, count, *source);
    parallel_ranges(count, GRAIN, resolve_range, &batch);
    for (struct resolver *resolver = resolvers; resolver < resolvers + workers; resolver++) {
        arena_adopt(&answers->arena, &resolver->arena);
        numbering_free(&resolver->seen);
        vec_free(&resolver->texts);
        vec_free(&resolver->place.frames);
    }
    return answers;
}

const hotsym_place *hotsym_answer(const hotsym_answers *answers, size_t index)
{
    return index < answers->count ? &answers->places[index] : nullptr;
}

void hotsym_answers_free(hotsym_answers *answers)
{
    if (answers) {
        arena_free(&answers->arena);
        free(answers->places);
    }
    free(answers);
}
