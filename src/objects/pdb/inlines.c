#include "objects/pdb/inlines.h"

#include "base/sort.h"
#include "objects/pdb/sources.h"

enum { MOST_DEPTH = 1024 };

// The "binary annotations" of an inline site, which are a program for its line table.
enum opcode {
    OP_END,
    OP_SET_OFFSET,
    OP_SET_PART,
    OP_ADD_OFFSET,
    OP_LENGTH,
    OP_SET_FILE,
    OP_ADD_LINE,
    OP_ADD_OFFSET_AND_LINE = 11,
    OP_LENGTH_AND_ADD_OFFSET,
    OP_LAST,
};

struct site {
    struct str name;
    struct definition definition; // its file is NONE if there is none
    uint32_t inlinee, parent, depth;
};

// Code of one line of one site. It includes the code of the calls that are inlined there.
struct stretch {
    uint64_t key; // the site's depth, then the address
    uint32_t size, site, file, line;
};

struct inlines {
    VEC(struct site) sites;
    VEC(struct stretch) stretches; // by key
    uint32_t depth;
};

struct decoder {
    struct inlines *inlines;
    vec_u64 parts; // where the function and its moved parts start
    uint64_t base;
    uint32_t offset, file, line;
    size_t open; // the stretch that the next one ends, plus one
};

// One, two or four bytes, big-endian, with the count in the top bits.
static uint32_t take_compressed(struct cursor *in)
{
    uint32_t value = cursor_u8(in);
    if (value < 0x80)
        return value;
    unsigned more = value < 0xc0 ? 1 : 3;
    for (value &= more == 1 ? 0x3f : 0x1f; more; more--)
        value = value << 8 | cursor_u8(in);
    return value;
}

static uint32_t signed_step(uint32_t value)
{
    return value & 1 ? -(value >> 1) : value >> 1;
}

static void end_stretch(struct decoder *decoder)
{
    if (!decoder->open)
        return;
    struct stretch *stretch = &decoder->inlines->stretches.at[decoder->open - 1];
    uint32_t start = (uint32_t)stretch->key, end = decoder->base + decoder->offset;
    stretch->size = end > start ? end - start : 0;
    decoder->inlines->stretches.count -= !stretch->size;
    decoder->open = 0;
}

static void start_stretch(struct decoder *decoder, uint32_t step)
{
    struct inlines *inlines = decoder->inlines;
    decoder->offset += step;
    end_stretch(decoder);
    uint64_t key = pair_key(vec_last(&inlines->sites)->depth, decoder->base + decoder->offset);
    decoder->open = 1 + vec_push(&inlines->stretches,
                                 (struct stretch){key, 0, inlines->sites.count - 1, decoder->file, decoder->line});
}

// Forgets a stretch whose end was never given.
static void drop_open_stretch(struct decoder *decoder)
{
    decoder->inlines->stretches.count -= decoder->open != 0;
    decoder->open = 0;
}

static void run_annotation(struct decoder *decoder, enum opcode opcode, struct cursor *in)
{
    uint32_t value = take_compressed(in);
    switch (opcode) {
    case OP_SET_OFFSET:
        decoder->offset = value;
        break;
    case OP_SET_PART:
        drop_open_stretch(decoder);
        decoder->offset = 0;
        if (value < decoder->parts.count)
            decoder->base = decoder->parts.at[value];
        else
            cursor_fail(in);
        break;
    case OP_ADD_OFFSET:
        start_stretch(decoder, value);
        break;
    case OP_LENGTH:
        decoder->offset += value;
        end_stretch(decoder);
        break;
    case OP_SET_FILE:
        decoder->file = value;
        break;
    case OP_ADD_LINE:
        decoder->line += signed_step(value);
        break;
    case OP_ADD_OFFSET_AND_LINE:
        decoder->line += signed_step(value >> 4);
        start_stretch(decoder, value & 15);
        break;
    case OP_LENGTH_AND_ADD_OFFSET: // unlike OP_LENGTH, it leaves the offset at the start of its stretch
        start_stretch(decoder, take_compressed(in));
        decoder->offset += value;
        end_stretch(decoder);
        decoder->offset -= value;
        break;
    default: // columns, and kinds of range
        break;
    }
}

static void read_site(struct decoder *decoder, const struct sources *sources, struct record *record, uint32_t parent)
{
    struct inlines *inlines = decoder->inlines;
    struct cursor *in = &record->body;
    cursor_take(in, 8);
    struct site site = {.inlinee = cursor_u32(in), .parent = parent};
    cursor_take(in, record->kind == S_INLINESITE2 ? 4 : 0);
    const struct definition *definition = sources_definition(sources, site.inlinee);
    site.definition = definition ? *definition : (struct definition){NONE};
    site.depth = parent == NONE ? 1 : inlines->sites.at[parent].depth + 1;
    vec_push(&inlines->sites, site);
    if (site.depth > MOST_DEPTH)
        cursor_fail(in);
    else
        inlines->depth = MAX(inlines->depth, site.depth);
    decoder->offset = 0;
    decoder->file = site.definition.file;
    decoder->line = site.definition.line;
    for (uint32_t opcode; cursor_left(in) && (opcode = take_compressed(in)) != OP_END;) {
        if (opcode > OP_LAST)
            cursor_fail(in);
        else
            run_annotation(decoder, opcode, in);
    }
    drop_open_stretch(decoder);
}

static struct stream records_of(const struct compiland *compiland, const struct procedure *procedure)
{
    struct stream rest = stream_drop(compiland->symbols, procedure->first_record - compiland->symbols.offset);
    return stream_take(&rest, procedure->end_record - procedure->first_record);
}

static void find_parts(const struct pdb *pdb, struct records records, vec_u64 *parts)
{
    for (struct record record; records_next(&records, &record);) {
        if (record.kind != S_SEPCODE)
            continue;
        cursor_take(&record.body, 16);
        uint32_t offset = cursor_u32(&record.body);
        cursor_take(&record.body, 4);
        vec_push(parts, pdb_address(pdb, offset, cursor_u16(&record.body)));
    }
}

static void name_sites(struct pdb *pdb, struct compiland *compiland, struct inlines *inlines)
{
    pthread_mutex_lock(&pdb->inlinees.lock);
    vec_each (site, &inlines->sites)
        site->name = pdb_inlinee_name(pdb, compiland, site->inlinee);
    pthread_mutex_unlock(&pdb->inlinees.lock);
}

static struct inlines *read_inlines(struct pdb *pdb, const struct procedure *procedure)
{
    struct compiland *compiland = &pdb->compilands.at[procedure->compiland];
    const struct sources *sources = sources_of(pdb, compiland);
    SCOPED(arena_free) struct arena scratch = {};
    struct records records = {records_of(compiland, procedure), &scratch};
    struct inlines *inlines = NEW(struct inlines, 1);
    struct decoder decoder = {inlines};
    vec_push(&decoder.parts, procedure->entry);
    find_parts(pdb, records, &decoder.parts);
    uint32_t parent = NONE, part = 0;
    for (struct record record; records_next(&records, &record);) {
        if (record.kind == S_INLINESITE || record.kind == S_INLINESITE2) {
            decoder.base = decoder.parts.at[part];
            read_site(&decoder, sources, &record, parent);
            parent = inlines->sites.count - 1;
        } else if (record.kind == S_INLINESITE_END && parent != NONE) {
            parent = inlines->sites.at[parent].parent;
        }
        part += record.kind == S_SEPCODE;
        if (record.body.failed)
            pdb_damaged(pdb, "inlined calls", compiland->name);
    }
    vec_free(&decoder.parts);
    vec_sort_by_key(&inlines->stretches);
    if (inlines->sites.count)
        name_sites(pdb, compiland, inlines);
    return inlines;
}

void inlines_destroy(struct inlines *inlines)
{
    if (!inlines)
        return;
    vec_free(&inlines->sites);
    vec_free(&inlines->stretches);
    free(inlines);
}

// Two threads may decode one function at once; the first to finish is kept.
static const struct inlines *inlines_of(struct pdb *pdb, struct procedure *procedure)
{
    struct inlines *known = atomic_load_explicit(&procedure->inlines, memory_order_acquire);
    if (known)
        return known;
    struct inlines *fresh = read_inlines(pdb, procedure);
    if (atomic_compare_exchange_strong(&procedure->inlines, &known, fresh))
        return fresh;
    inlines_destroy(fresh);
    return known;
}

static const struct stretch *stretch_at(const struct inlines *inlines, uint32_t depth, uint32_t address)
{
    uint64_t key = pair_key(depth, address);
    const struct stretch *stretch = vec_floor(&inlines->stretches, key);
    return stretch && stretch->key >> 32 == depth && key - stretch->key < stretch->size ? stretch : nullptr;
}

// The search starts at the bottom because a call's stretches do not always cover those of the calls inside it.
void inlines_resolve(struct pdb *pdb, struct procedure *procedure, uint64_t address, struct place *place)
{
    const struct inlines *inlines = inlines_of(pdb, procedure);
    const struct sources *sources = sources_of(pdb, &pdb->compilands.at[procedure->compiland]);
    uint32_t index = NONE;
    for (uint32_t depth = inlines->depth; depth; depth--) {
        const struct stretch *stretch = stretch_at(inlines, depth, address);
        if (index == NONE && !stretch)
            continue;
        index = index == NONE ? stretch->site : inlines->sites.at[index].parent;
        const struct site *site = &inlines->sites.at[index];
        struct frame frame = {site->name, sources_file(sources, site->definition.file),
                              .function_line = site->definition.line};
        bool has_line = stretch && stretch->site == index && site->definition.file != NONE;
        frame.file = has_line ? sources_file(sources, stretch->file) : frame.function_file;
        frame.line = has_line ? line_or_zero(stretch->line) : 0;
        vec_push(&place->frames, frame);
    }
}
