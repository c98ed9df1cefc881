#include "profile/symbolize.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "objects/guest.h"
#include "profile/bind.h"
#include "profile/unknown.h"

#include <stdatomic.h>

struct lookup {
    uint64_t link_address;
    uint32_t site;
};

// The work on one source.
struct batch {
    VEC(struct lookup) lookups;
    uint32_t *function_of_symbol; // plus one
    atomic_bool is_claimed;       // a thread has begun to read its debug data
};

// A function that is known by these, and not by a symbol.
struct named {
    struct str module, file, name;
    uint32_t function; // NONE if there is none yet
};

struct symbolizer {
    struct profile *profile;
    struct catalog *catalog;
    enum detail detail;
    struct names *names;
    struct batch *batches; // by source
    VEC(struct named) named;
    struct hash_index named_index;
    struct place place;
    struct out text;
};

static bool same_named(const void *records, uint32_t index, const void *key)
{
    const struct named *a = (const struct named *)records + index, *b = key;
    return str_equal(a->name, b->name) && str_equal(a->file, b->file) && str_equal(a->module, b->module);
}

// Finds or adds it. The texts are not copied.
static struct named *named_for(struct symbolizer *work, struct str module, struct str file, struct str name)
{
    struct named key = {module, file, name, NONE};
    uint64_t hash =
        hash_bytes(name.at, name.size) + 3 * hash_bytes(file.at, file.size) + 5 * hash_bytes(module.at, module.size);
    uint32_t index = hash_index_add(&work->named_index, hash, same_named, work->named.at, &key, work->named.count);
    if (index == work->named.count)
        vec_push(&work->named, key);
    return &work->named.at[index];
}

// The model has either a symbol, or a name, which is copied.
static uint32_t function_by_name(struct symbolizer *work, struct function model)
{
    struct named *named = named_for(work, model.module, model.file, model.symbol.size ? model.symbol : model.name);
    if (named->function == NONE) {
        if (model.name.size)
            named->name = model.name = arena_copy(&work->names->arena, model.name);
        named->function = vec_push(&work->names->functions, model);
    }
    return named->function;
}

static uint32_t function_of_symbol(struct symbolizer *work, struct source *source, const struct symbol *symbol,
                                   struct str module)
{
    struct source *guest;
    const struct symbol *in_guest = // a guest's map is another source; without one, the name need not be read yet
        work->catalog->sources.count > 1 ? guest_function(work->catalog, symbol_name(symbol), &guest) : nullptr;
    if (in_guest) {
        source = guest;
        symbol = in_guest;
        module = guest->module->name;
    }
    source->is_used = true;
    const vec_symbol *symbols = &source->module->symtab.symbols;
    struct batch *batch = &work->batches[source->index];
    if (!batch->function_of_symbol)
        batch->function_of_symbol = NEW(uint32_t, symbols->count);
    uint32_t *slot = &batch->function_of_symbol[symbol - symbols->at];
    struct function model = {
        .symbol = symbol_name(symbol), .module = module, .source = source, .entry = symbol, .cause = NONE};
    // A JIT compiles one function again and again, at new addresses.
    if (!*slot && source->module->symtab.later_row_wins)
        *slot = function_by_name(work, model) + 1;
    else if (!*slot)
        *slot = vec_push(&work->names->functions, model) + 1;
    return *slot - 1;
}

static struct str module_name_of(const struct symbolizer *work, const struct site *site, const struct source *source)
{
    struct str path = work->profile->images.at[site->image].path;
    return path.size || !source ? path_base_name(path) : source->module->name;
}

static uint32_t unknown_function(struct symbolizer *work, const struct site *site, const struct source *source,
                                 uint64_t link)
{
    struct unknown unknown = {&work->profile->images.at[site->image], site, source, link,
                              module_name_of(work, site, source)};
    work->text.size = 0;
    unknown_write_name(&unknown, &work->text);
    size_t count = work->names->functions.count;
    uint32_t function = function_by_name(
        work, (struct function){.name = out_text(&work->text), .module = unknown.module, .source = source});
    if (function == count) {
        work->text.size = 0;
        unknown_write_cause(&unknown, work->catalog, &work->text);
        work->names->functions.at[function].cause = interner_add(&work->names->causes, out_text(&work->text));
    }
    return function;
}

static void add_frame(struct symbolizer *work, uint32_t site, struct site_frame frame)
{
    struct frame_run *run = &work->names->sites[site];
    uint32_t index = vec_push(&work->names->frames, frame);
    if (!run->count++)
        run->first = index;
}

// Producers write [unknown], or our own [unknown in libc.so.6], for a frame that they could not name.
static uint32_t function_given(struct symbolizer *work, const struct site *site, struct str name)
{
    struct function model = {.module = module_name_of(work, site, nullptr),
                             .file = profile_text(work->profile, site->function_file),
                             .cause = NONE};
    if (str_starts(name, "[unknown") && str_ends(name, "]")) {
        model.name = name;
        model.cause =
            interner_add(&work->names->causes,
                         STR("the profile has neither a name nor an address; make it again where the symbols are"));
    } else {
        model.symbol = name;
    }
    return function_by_name(work, model);
}

static void name_given_site(struct symbolizer *work, uint32_t index)
{
    const struct site *site = &work->profile->sites.at[index];
    if (site->is_inlined && work->detail != DETAIL_INLINES)
        return;
    struct str name = profile_text(work->profile, site->name);
    struct source *guest;
    const struct symbol *in_guest = guest_function(work->catalog, name, &guest);
    uint32_t function =
        in_guest ? function_of_symbol(work, guest, in_guest, guest->module->name) : function_given(work, site, name);
    add_frame(work, index, (struct site_frame){function, site->file ? site->file : site->function_file, site->line});
}

static uint32_t function_of_frame(struct symbolizer *work, const struct frame *frame, const struct source *source,
                                  struct str module)
{
    return function_by_name(work, (struct function){.symbol = frame->function,
                                                    .module = module,
                                                    .file = frame->function_file,
                                                    .source = source,
                                                    .cause = NONE});
}

// A function that is inlined in one place and called in another is one function. A clone is another.
static uint32_t join_with_inlined_copies(struct symbolizer *work, struct source *source, uint32_t own,
                                         const struct frame *frame)
{
    struct function *function = &work->names->functions.at[own];
    function->file = frame->function_file.size ? frame->function_file : frame->file;
    uint32_t *slot = &named_for(work, function->module, frame->function_file, function->symbol)->function;
    if (*slot == NONE)
        *slot = own;
    if (*slot == own || work->names->functions.at[*slot].entry || own + 1 != work->names->functions.count)
        return own;
    work->names->functions.at[*slot] = *function; // until now it was seen only inlined
    work->names->functions.count--;
    work->batches[source->index].function_of_symbol[function->entry - source->module->symtab.symbols.at] = *slot + 1;
    return *slot;
}

static void name_address(struct symbolizer *work, struct source *source, const struct lookup *lookup, bool with_lines)
{
    const struct site *site = &work->profile->sites.at[lookup->site];
    struct str module = module_name_of(work, site, source);
    struct place *place = &work->place;
    if (with_lines)
        module_resolve(source->module, lookup->link_address, place);
    else
        place->symbol = symtab_find(&source->module->symtab, lookup->link_address);
    // A symbol without a size seems to reach over any static after it. An address may have a Thumb bit.
    if (site->is_start && place->symbol && place->symbol->flags & (SYMBOL_MAY_HIDE | SYMBOL_SIZE_INFERRED) &&
        lookup->link_address - place->symbol->address > 1) {
        place->symbol = nullptr;
        place->frames.count = 0;
    }
    const struct frame *outer = with_lines && place->frames.count ? vec_last(&place->frames) : nullptr;
    uint32_t function;
    if (place->symbol && place->symbol->kind == SYMBOL_CODE) {
        function = function_of_symbol(work, source, outer ? place_lines_symbol(place) : place->symbol, module);
        work->names->functions.at[function].is_certain = site->is_start;
        if (outer && outer->file.size && !work->names->functions.at[function].file.size)
            function = join_with_inlined_copies(work, source, function, outer);
    } else if (!place->symbol && outer && outer->function.size) {
        function = function_of_frame(work, outer, source, module);
    } else {
        function = unknown_function(work, site, source, lookup->link_address);
    }
    bool has_line = outer && site->kind != SITE_ENTRY;
    add_frame(work, lookup->site,
              // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): has_line implies outer
              has_line ? (struct site_frame){function, profile_string(work->profile, outer->file), outer->line}
                       : (struct site_frame){.function = function});
    for (size_t i = has_line && work->detail == DETAIL_INLINES ? place->frames.count - 1 : 0; i-- > 0;) {
        const struct frame *frame = &place->frames.at[i];
        if (frame->function.size)
            add_frame(work, lookup->site,
                      (struct site_frame){function_of_frame(work, frame, source, module),
                                          profile_string(work->profile, frame->file), frame->line});
    }
}

static bool needs_lines(const struct symbolizer *work, const struct source *source)
{
    return work->detail != DETAIL_SYMBOLS && source->module->lines && work->batches[source->index].lookups.count;
}

static void prepare_batch(const struct symbolizer *work, const struct source *source)
{
    struct batch *batch = &work->batches[source->index];
    if (!needs_lines(work, source) || atomic_exchange(&batch->is_claimed, true))
        return;
    SCOPED_VEC(uint64_t) addresses = {};
    vec_each (lookup, &batch->lookups)
        vec_push(&addresses, lookup->link_address);
    module_prepare(source->module, addresses.at, addresses.count);
}

static void name_batch(struct symbolizer *work, struct source *source)
{
    struct batch *batch = &work->batches[source->index];
    bool with_lines = needs_lines(work, source);
    prepare_batch(work, source);
    size_t misses = 0;
    vec_each (lookup, &batch->lookups) {
        name_address(work, source, lookup, with_lines);
        misses += !work->place.symbol || work->place.symbol->kind != SYMBOL_CODE
                      ? !module_holds_code(source->module, lookup->link_address)
                      : 0;
    }
    source->is_used |= batch->lookups.count > 0;
    if (source->is_given && 2 * misses > batch->lookups.count)
        messages_warn(work->catalog->messages,
                      "most addresses miss the code of %s; it is probably another build, or loaded at another @BASE",
                      source->module->path);
}

// One thread names the batches in order. Another reads debug data from the far end, as one core inflates a section.
static void name_or_prepare(void *context, size_t index, unsigned)
{
    struct symbolizer *work = context;
    size_t count = work->catalog->sources.count;
    for (size_t i = 0; i < count; i++) {
        if (index)
            prepare_batch(work, work->catalog->sources.at[count - 1 - i]);
        else
            name_batch(work, work->catalog->sources.at[i]);
    }
}

static void name_batches(struct symbolizer *work)
{
    size_t with_lines = 0;
    vec_each (source, &work->catalog->sources) {
        vec_sort_by_key(&work->batches[(*source)->index].lookups);
        with_lines += needs_lines(work, *source);
    }
    parallel_for(with_lines > 1 ? 2 : 1, name_or_prepare, work);
}

// Whether it has a function that another source was used for, in the same place, as a program's own map has.
static bool repeats_another(const struct symbolizer *work, const struct source *source)
{
    vec_each (other, &work->catalog->sources) {
        vec_each (lookup, &work->batches[(*other)->index].lookups) {
            const struct symbol *theirs = module_code_at((*other)->module, lookup->link_address);
            const struct symbol *ours =
                module_code_at(source->module, lookup->link_address + (*other)->bias - source->bias);
            if (ours && theirs && ours->address + source->bias == theirs->address + (*other)->bias &&
                str_equal(symbol_name(ours), symbol_name(theirs)))
                return true;
        }
    }
    return false;
}

static void warn_of_poor_fit(const struct symbolizer *work, size_t loose, size_t loose_misses)
{
    bool any_used = false;
    vec_each (source, &work->catalog->sources) {
        any_used |= (*source)->is_given && (*source)->is_used;
        if ((*source)->is_given && !(*source)->is_used && !repeats_another(work, *source))
            messages_warn(work->catalog->messages,
                          "nothing in the profile lies in %s; check that it is the right file, or give its "
                          "load address as FILE@BASE or FILE@auto",
                          (*source)->module->path);
    }
    if (any_used && work->profile->images.count == 1 && 2 * loose_misses > loose)
        messages_warn(work->catalog->messages, "most addresses lie outside the given symbols; they are probably from "
                                               "another build, or loaded elsewhere: try FILE@BASE or FILE@auto");
}

struct error *symbolize(struct profile *profile, struct catalog *catalog, enum detail detail, struct names *names)
{
    TRY(profile_bind(profile, catalog));
    struct symbolizer work = {profile, catalog, detail, names, .batches = NEW(struct batch, catalog->sources.count)};
    names->sites = NEW(struct frame_run, profile->sites.count);
    vec_reserve(&names->frames, profile->sites.count);
    vec_reserve(&names->functions, MIN(profile->sites.count, 1 << 20));
    size_t addresses = 0, misses = 0;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.at[i];
        uint64_t link;
        struct source *source = site_needs_lookup(site) ? site_locate(profile, catalog, site, &link) : nullptr;
        if (source)
            vec_push(&work.batches[source->index].lookups, (struct lookup){link, i});
        else if (site_needs_lookup(site))
            add_frame(&work, i, (struct site_frame){.function = unknown_function(&work, site, nullptr, 0)});
        else if (site->kind != SITE_THREAD && site->kind != SITE_TYPE)
            name_given_site(&work, i);
        addresses += site_needs_lookup(site);
        misses += site_needs_lookup(site) && !source;
    }
    name_batches(&work);
    warn_of_poor_fit(&work, addresses, misses);
    functions_name(names->functions.at, names->functions.count, &names->arena);

    for (size_t i = 0; i < catalog->sources.count; i++) {
        vec_free(&work.batches[i].lookups);
        free(work.batches[i].function_of_symbol);
    }
    free(work.batches);
    vec_free(&work.named);
    hash_index_free(&work.named_index);
    out_free(&work.text);
    vec_free(&work.place.frames);
    return nullptr;
}

void names_deinit(struct names *names)
{
    vec_free(&names->functions);
    vec_free(&names->frames);
    free(names->sites);
    interner_free(&names->causes);
    arena_free(&names->arena);
}
