// The names of inlined functions. An inline site gives an index into the ID stream, whose record has the bare name and
// points to the namespace there, or to the class in the type stream.
#include "base/scan.h"
#include "base/sort.h"
#include "objects/pdb/sources.h"

enum { STREAM_TYPES = 2, STREAM_IDS = 4, TYPE_HEADER_BYTES = 56, MOST_SUBSTRINGS = 64 };
enum {
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
    LF_NUMERIC = 0x8000,
};

// A companion stream gives the offset of a record every few kilobytes, which saves walking from the start.
static void open_types(struct pdb *pdb, struct type_stream *types, uint32_t number)
{
    struct arena *arena = &pdb->inlinees.arena;
    struct stream whole = msf_stream(&pdb->msf, number), start = whole;
    struct cursor in = stream_cursor(&start, TYPE_HEADER_BYTES, arena);
    cursor_take(&in, 4);
    types->records = stream_drop(whole, MAX(cursor_u32(&in), TYPE_HEADER_BYTES));
    types->first = cursor_u32(&in);
    uint32_t count = cursor_u32(&in) - types->first;
    types->count = MIN(count, types->records.size / 4);
    types->offsets = NEW(uint32_t, types->count + 1);
    cursor_take(&in, 4);
    struct stream hints = msf_stream(&pdb->msf, cursor_u16(&in));
    cursor_take(&in, 18);
    hints = stream_drop(hints, cursor_u32(&in));
    vec_push(&types->hints, (struct type_hint){types->first});
    for (in = stream_cursor(&hints, cursor_u32(&in), arena); cursor_left(&in) >= 8;) {
        uint32_t index = cursor_u32(&in), offset = cursor_u32(&in);
        if (index > vec_last(&types->hints)->index)
            vec_push(&types->hints, (struct type_hint){index, offset});
    }
}

static void walk_from(struct type_stream *types, struct type_hint *hint)
{
    SCOPED(arena_free) struct arena scratch = {};
    struct records records = {stream_drop(types->records, hint->offset), &scratch};
    uint64_t end = hint == vec_last(&types->hints) ? types->count : MIN(types->count, hint[1].index - types->first);
    struct record record;
    for (uint64_t i = hint->index - types->first; i < end && records_next(&records, &record); i++)
        types->offsets[i] = record.offset;
    hint->is_walked = true;
}

// Its kind is 0 if there is no such record.
static struct record record_at(struct inlinees *inlinees, struct type_stream *types, uint32_t index)
{
    struct record record, none = {.body = cursor_over(STR(""), false)};
    struct type_hint *hint = vec_floor(&types->hints, index);
    if (!hint || index - types->first >= types->count)
        return none;
    if (!hint->is_walked)
        walk_from(types, hint);
    uint32_t offset = types->offsets[index - types->first];
    struct records records = {stream_drop(types->records, offset - types->records.offset), &inlinees->arena};
    return offset && records_next(&records, &record) ? record : none;
}

static void skip_number(struct cursor *in)
{
    static const uint8_t sizes[] = {1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8};
    unsigned kind = cursor_u16(in) - (unsigned)LF_NUMERIC;
    if (kind < COUNT_OF(sizes))
        cursor_take(in, sizes[kind]);
}

static struct str class_name(struct inlinees *inlinees, uint32_t index)
{
    struct record record = record_at(inlinees, &inlinees->types, index);
    bool is_wide = record.kind == LF_CLASS2 || record.kind == LF_STRUCTURE2;
    if (record.kind == LF_UNION)
        cursor_take(&record.body, 8);
    else if (is_wide || record.kind == LF_CLASS || record.kind == LF_STRUCTURE || record.kind == LF_INTERFACE)
        cursor_take(&record.body, 16);
    else
        return STR("");
    if (is_wide)
        skip_number(&record.body); // the count of members
    skip_number(&record.body);
    return cursor_string(&record.body);
}

// A long text starts with a list of other texts.
static void put_string(struct inlinees *inlinees, uint32_t index, struct out *out)
{
    struct record record = record_at(inlinees, &inlinees->ids, index);
    if (record.kind != LF_STRING_ID)
        return;
    struct record list = record_at(inlinees, &inlinees->ids, cursor_u32(&record.body));
    uint32_t count = list.kind == LF_SUBSTR_LIST ? cursor_u32(&list.body) : 0;
    for (count = MIN(count, MOST_SUBSTRINGS); count && out->size < LIMIT_MANGLED_BYTES; count--) {
        struct record part = record_at(inlinees, &inlinees->ids, cursor_u32(&list.body));
        cursor_take(&part.body, 4);
        out_str(out, cursor_string(&part.body));
    }
    out_str(out, cursor_string(&record.body));
}

static struct str function_name(struct inlinees *inlinees, uint32_t id)
{
    struct record record = record_at(inlinees, &inlinees->ids, id);
    if (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID)
        return STR("");
    uint32_t scope = cursor_u32(&record.body);
    cursor_take(&record.body, 4);
    struct str name = cursor_string(&record.body);
    if (!scope || !name.size)
        return name;
    SCOPED(out_free) struct out text = {};
    if (record.kind == LF_MFUNC_ID)
        out_str(&text, class_name(inlinees, scope));
    else
        put_string(inlinees, scope, &text);
    out_cstr(&text, text.size ? "::" : "");
    out_str(&text, name);
    return arena_copy(&inlinees->arena, out_text(&text));
}

static struct str lower_case(struct out *out, struct str text)
{
    out->size = 0;
    for (size_t i = 0; i < text.size; i++)
        out_byte(out, (char)(text.at[i] | (is_letter(text.at[i]) ? 0x20 : 0)));
    return out_text(out);
}

static struct compiland *compiland_named(struct pdb *pdb, struct str name)
{
    struct inlinees *inlinees = &pdb->inlinees;
    SCOPED(out_free) struct out key = {};
    for (size_t i = inlinees->compilands.count ? pdb->compilands.count : 0; i < pdb->compilands.count; i++)
        if (interner_add(&inlinees->compiland_names, lower_case(&key, pdb->compilands.at[i].name)) ==
            inlinees->compilands.count)
            vec_push(&inlinees->compilands, i);
    uint32_t index = interner_find(&inlinees->compiland_names, lower_case(&key, name));
    return index == NONE ? nullptr : &pdb->compilands.at[inlinees->compilands.at[index]];
}

static uint32_t follow_import(struct pdb *pdb, struct compiland *user, uint32_t id)
{
    uint32_t object_name, local_id;
    if (!sources_import(sources_of(pdb, user), id, &object_name, &local_id))
        return NONE;
    struct compiland *owner = compiland_named(pdb, pdb_string(pdb, object_name));
    return owner ? sources_export(sources_of(pdb, owner), local_id) : NONE;
}

struct str pdb_inlinee_name(struct pdb *pdb, struct compiland *user, uint32_t id)
{
    struct inlinees *inlinees = &pdb->inlinees;
    if (!inlinees->ids.offsets) {
        open_types(pdb, &inlinees->types, STREAM_TYPES);
        open_types(pdb, &inlinees->ids, STREAM_IDS);
    }
    bool is_imported = id & ID_IMPORTED;
    uint32_t index = numbering_add(&inlinees->known, pair_key(is_imported ? user - pdb->compilands.at : 0, id));
    if (index == inlinees->names.count) {
        struct str name = function_name(inlinees, is_imported ? follow_import(pdb, user, id) : id);
        vec_push(&inlinees->names, pdb_linker_spelling(pdb, name, &inlinees->arena));
    }
    return inlinees->names.at[index];
}

void pdb_free_inlinees(struct inlinees *inlinees)
{
    free(inlinees->types.offsets);
    free(inlinees->ids.offsets);
    vec_free(&inlinees->types.hints);
    vec_free(&inlinees->ids.hints);
    numbering_free(&inlinees->known);
    vec_free(&inlinees->names);
    interner_free(&inlinees->compiland_names);
    vec_free(&inlinees->compilands);
    arena_free(&inlinees->arena);
}
