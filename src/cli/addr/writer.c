#include "cli/addr/writer.h"

#include "base/json.h"
#include "base/scan.h"
#include "writers/table.h"
#include "writers/unit.h"

#include <stdatomic.h>

enum { BUCKET_BITS = 16 };

struct name_cache {
    _Atomic(struct cached_name *) buckets[1 << BUCKET_BITS];
    pthread_mutex_t lock; // for the arena
    struct arena arena;
};

// Texts are compared by place, not by content.
struct name_key {
    struct str symbol;
    const char *other_names_of; // null for the name itself; else the entry lists the aliases of this symbol
};

struct cached_name {
    struct cached_name *next;
    struct name_key key;
    size_t size;
    char text[];
};

struct name_cache *name_cache_create(void)
{
    return NEW(struct name_cache, 1);
}

void name_cache_destroy(struct name_cache *cache)
{
    if (cache)
        arena_free(&cache->arena);
    free(cache);
}

static _Atomic(struct cached_name *) *bucket_of(struct name_cache *cache, const char *symbol)
{
    return &cache->buckets[hash_number((uintptr_t)symbol) >> (64 - BUCKET_BITS)];
}

void name_cache_fetch(struct name_cache *cache, const struct extent *extents, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (extents[i].symbol)
            __builtin_prefetch(bucket_of(cache, extents[i].symbol->name_at));
    for (size_t i = 0; i < count; i++)
        if (extents[i].symbol)
            __builtin_prefetch(*bucket_of(cache, extents[i].symbol->name_at));
}

void writer_deinit(struct writer *writer)
{
    struct name_cache *cache = writer->answering->names;
    pthread_mutex_lock(&cache->lock);
    arena_adopt(&cache->arena, &writer->kept);
    pthread_mutex_unlock(&cache->lock);
    arena_free(&writer->passing);
    out_free(&writer->scratch);
    vec_free(&writer->answer.place.frames);
}

static void write_escaped(enum addr_format format, struct str text, struct out *out)
{
    if (format == ADDR_JSON)
        json_string_or_null(out, text);
    else if (format == ADDR_CSV)
        cell_write_csv(cell_text(text), out);
    else
        out_safe(out, text);
}

void write_text(struct writer *writer, struct str text)
{
    write_escaped(writer->answering->format, text, writer->out);
}

static struct str name_in_form(struct writer *writer, struct str symbol, enum name_form form)
{
    return demangle(&writer->passing, symbol, writer->answer.module->naming, form);
}

static bool is_new(struct interner *names, struct str name)
{
    size_t count = names->keys.count;
    return interner_add(names, name) == count;
}

// Overloads that were folded get their parameters. The forms of one constructor read alike even so, and count as one.
static void list_other_names(struct writer *writer, struct str function, struct out *out)
{
    enum { MOST_SHOWN = 3 };
    const struct place *place = &writer->answer.place;
    enum name_form form = writer->answering->form, longer = MAX(form, NAME_PARAMETERS);
    SCOPED(interner_free) struct interner names = {};
    interner_add(&names, name_in_form(writer, function, form));
    interner_add(&names, name_in_form(writer, symbol_name(place_lines_symbol(place)), longer));
    size_t count = 0, most = writer->answering->explains ? SIZE_MAX : MOST_SHOWN;
    for (size_t i = 0, aliases = symbol_alias_count(place->symbol); i <= aliases; i++) {
        struct str symbol = symbol_name(place->symbol + i), long_name = name_in_form(writer, symbol, longer);
        if (!is_new(&names, long_name) || ++count > most)
            continue;
        struct str name = name_in_form(writer, symbol, form);
        out_cstr(out, count == 1 ? " (also " : ", ");
        out_safe(out, is_new(&names, name) ? name : long_name);
    }
    if (count > most)
        out_printf(out, " and %zu more", count - most);
    out_cstr(out, count ? ")" : "");
}

static struct cached_name *make_entry(struct writer *writer, struct name_key key)
{
    if (key.other_names_of)
        list_other_names(writer, key.symbol, &writer->scratch);
    else
        write_escaped(writer->answering->format, name_in_form(writer, key.symbol, writer->answering->form),
                      &writer->scratch);
    struct cached_name *name = arena_alloc(&writer->kept, sizeof *name + writer->scratch.size);
    *name = (struct cached_name){.key = key, .size = writer->scratch.size};
    if (name->size)
        memcpy(name->text, writer->scratch.buffer, name->size);
    writer->scratch.size = 0;
    return name;
}

static inline void write_cached(struct writer *writer, struct name_key key)
{
    _Atomic(struct cached_name *) *bucket = bucket_of(writer->answering->names, key.symbol.at);
    struct cached_name *name = *bucket;
    while (name && (name->key.symbol.at != key.symbol.at || name->key.symbol.size != key.symbol.size ||
                    name->key.other_names_of != key.other_names_of))
        name = name->next;
    if (!name) {
        name = make_entry(writer, key);
        while (!atomic_compare_exchange_weak(bucket, &name->next, name))
            continue;
    }
    out_str(writer->out, (struct str){name->text, name->size});
}

void write_name(struct writer *writer, struct str symbol)
{
    write_cached(writer, (struct name_key){symbol});
}

void write_other_names(struct writer *writer)
{
    const struct place *place = &writer->answer.place;
    if (place->symbol[1].flags & SYMBOL_ALIAS)
        write_cached(writer, (struct name_key){vec_last(&place->frames)->function, place->symbol->name_at});
}

static void write_scratch(struct writer *writer)
{
    write_text(writer, out_text(&writer->scratch));
    writer->scratch.size = 0;
}

void write_object(struct writer *writer)
{
    const struct answer *answer = &writer->answer;
    if (answer->module)
        unit_write(&answer->module->units.at[answer->place.symbol->unit], &writer->scratch);
    write_scratch(writer);
}

void write_reason(struct writer *writer)
{
    answer_write_reason(writer->answering, &writer->answer, &writer->scratch);
    write_scratch(writer);
}

void write_steps(struct writer *writer, const char *first, const char *between)
{
    answer_write_steps(writer->answering, &writer->answer, &writer->scratch);
    const char *separator = first;
    for (struct str step, steps = out_text(&writer->scratch); scan_line(&steps, &step); separator = between) {
        out_cstr(writer->out, separator);
        write_text(writer, step);
    }
    writer->scratch.size = 0;
}
