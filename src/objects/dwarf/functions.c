#include "objects/dwarf/functions.h"

#include "objects/dwarf/liveness.h"
#include "objects/dwarf/walk.h"

void unit_functions_deinit(struct unit_functions *functions)
{
    vec_free(&functions->quick.functions);
    vec_free(&functions->quick.spans);
    vec_free(&functions->thorough.functions);
    vec_free(&functions->thorough.spans);
    arena_free(&functions->arena);
    numbering_free(&functions->references);
    vec_free(&functions->origins);
}

const struct origin *scope_origin(struct dwarf_unit *unit, struct scope *scope)
{
    const struct origin *origin = scope->origin;
    if (origin)
        return origin;
    struct unit_functions *known = &unit->functions;
    pthread_mutex_lock(&known->lock);
    uint32_t index = numbering_add(&known->references, (uint64_t)scope->entry << 8 | scope->entry_kind);
    if (index == known->origins.count) {
        struct origin *fresh = arena_alloc(&known->arena, sizeof *fresh);
        *fresh = origin_read(unit, (struct value){.number = scope->entry, .kind = scope->entry_kind});
        vec_push(&known->origins, fresh);
    }
    origin = known->origins.at[index];
    pthread_mutex_unlock(&known->lock);
    atomic_store_explicit(&scope->origin, origin, memory_order_release);
    return origin;
}

// Entries can share a range list, but a sound unit never makes much more of them than its bytes could spell out.
static bool add_ranges(const struct dwarf_unit *unit, const struct entry *entry, uint32_t item, vec_span *spans)
{
    enum { MOST_SPANS_PER_BYTE = 4, SPARE_SPANS = 1 << 20 };
    return unit_ranges(unit, entry, item, spans) &&
           spans->count <= MOST_SPANS_PER_BYTE * cursor_left(&unit->entries) + SPARE_SPANS;
}

static bool add_function(struct dwarf_unit *unit, struct function_list *list, struct cursor in, uint64_t offset,
                         const struct abbrev *abbrev)
{
    const struct module *module = unit->file->dwarf->module;
    struct entry entry;
    entry_read(unit_abbrevs(unit), abbrev, &in, &entry);
    size_t first = list->spans.count, kept = first;
    if (!add_ranges(unit, &entry, list->functions.count, &list->spans))
        return false;
    for (size_t i = first; i < list->spans.count; i++)
        if (module_holds_code(module, list->spans.at[i].start))
            list->spans.at[kept++] = list->spans.at[i];
    list->spans.count = kept;
    if (kept > first)
        vec_push(&list->functions, (struct dwarf_function){{offset, VALUE_FILE_REFERENCE, .parent = NONE}});
    return true;
}

static void read_list(struct dwarf_unit *unit, struct function_list *list, bool thorough)
{
    const struct abbrevs *table = unit_abbrevs(unit);
    struct cursor in = unit->entries;
    bool has_skipped = false;
    while (cursor_left(&in)) {
        uint64_t offset = cursor_offset(&in);
        const struct abbrev *abbrev = entry_begin(table, &in);
        if (!abbrev)
            continue;
        if (abbrev->has_code && abbrev->role == ROLE_FUNCTION && !add_function(unit, list, in, offset, abbrev))
            cursor_fail(&in);
        bool whole = !thorough && abbrev->role != ROLE_CONTAINER;
        has_skipped |= pass_over(unit, table, abbrev, &in, whole) != abbrev->has_children;
    }
    if (in.failed) {
        dwarf_file_damaged(unit->file, DEBUG_INFO, cursor_offset(&in));
        list->spans.count = 0;
    }
    list->has_skipped = has_skipped && !in.failed;
    spans_seal(&list->spans);
}

struct function_list *unit_function_list(struct dwarf_unit *unit, bool thorough)
{
    struct function_list *list = thorough ? &unit->functions.thorough : &unit->functions.quick;
    if (once_begin(&list->read)) {
        read_list(unit, list, thorough);
        once_end(&list->read);
    }
    return list;
}

bool span_is_live(struct dwarf_unit *unit, struct function_list *list, const struct span *span)
{
    const struct module *module = unit->file->dwarf->module;
    struct scope *scope = &list->functions.at[span->item].scope;
    return range_may_be_live(module, span->start, span->end) &&
           (range_is_above_suspicion(module, span->start) ||
            range_is_of_origin(module, scope_origin(unit, scope), span->start, span->end));
}

struct body_reader {
    struct dwarf_unit *unit;
    VEC(struct scope) calls;
    vec_span spans;
    vec_u32 open; // for each entry whose children are being read, the call that they are in
};

// What the entries inside a nested function or a type are in, for they are no part of this body.
constexpr uint32_t ELSEWHERE = NONE - 1;

static uint32_t add_call(struct body_reader *reader, const struct abbrev *abbrev, struct cursor *from, uint64_t offset)
{
    struct entry entry;
    entry_read(unit_abbrevs(reader->unit), abbrev, from, &entry);
    if (!add_ranges(reader->unit, &entry, reader->calls.count, &reader->spans))
        cursor_fail(from);
    // Calls of one function share what it takes to name them.
    struct value name = entry_has(&entry, AT_ORIGIN) ? entry.values[AT_ORIGIN]
                                                     : (struct value){.number = offset, .kind = VALUE_FILE_REFERENCE};
    return vec_push(&reader->calls, (struct scope){name.number, name.kind, .parent = *vec_last(&reader->open),
                                                   .call_line = entry_number(&entry, AT_CALL_LINE),
                                                   .call_file = entry_number(&entry, AT_CALL_FILE),
                                                   .call_column = entry_number(&entry, AT_CALL_COLUMN),
                                                   .discriminator = entry_number(&entry, AT_DISCRIMINATOR)});
}

static bool read_calls(struct body_reader *reader, uint64_t function_offset)
{
    struct dwarf_unit *unit = reader->unit;
    const struct abbrevs *table = unit_abbrevs(unit);
    struct cursor in = cursor_at(unit->entries, function_offset);
    if (pass_over(unit, table, entry_begin(table, &in), &in, false))
        vec_push(&reader->open, NONE);
    while (reader->open.count && cursor_left(&in)) {
        uint64_t offset = cursor_offset(&in);
        const struct abbrev *abbrev = entry_begin(table, &in);
        uint32_t within = *vec_last(&reader->open);
        if (!abbrev) {
            reader->open.count--;
        } else if (abbrev->role == ROLE_INLINED && within != ELSEWHERE) {
            struct cursor copy = in;
            uint32_t call = add_call(reader, abbrev, &copy, offset);
            in = copy;
            if (abbrev->has_children)
                vec_push(&reader->open, call);
        } else if (pass_over(unit, table, abbrev, &in, abbrev->role != ROLE_CONTAINER)) {
            vec_push(&reader->open, abbrev->role == ROLE_CONTAINER ? within : ELSEWHERE);
        }
    }
    return !in.failed;
}

static void *keep(struct arena *arena, const void *items, size_t size)
{
    return size ? memcpy(arena_alloc(arena, size), items, size) : nullptr;
}

const struct body *function_body(struct dwarf_unit *unit, struct dwarf_function *function)
{
    if (function->body)
        return function->body;
    struct body_reader reader = {unit};
    if (!read_calls(&reader, function->scope.entry)) {
        dwarf_file_damaged(unit->file, DEBUG_INFO, function->scope.entry);
        reader.spans.count = 0;
    }
    spans_seal(&reader.spans);
    struct arena *arena = &unit->functions.arena;
    pthread_mutex_lock(&unit->functions.lock);
    if (!function->body) {
        struct body body = {
            keep(arena, reader.calls.at, reader.calls.count * sizeof(struct scope)),
            {keep(arena, reader.spans.at, reader.spans.count * sizeof(struct span)), reader.spans.count}};
        function->body = keep(arena, &body, sizeof body);
    }
    pthread_mutex_unlock(&unit->functions.lock);
    vec_free(&reader.calls);
    vec_free(&reader.spans);
    vec_free(&reader.open);
    return function->body;
}

struct scope *body_call_at(const struct body *body, uint64_t address)
{
    struct scope *innermost = nullptr;
    spans_each (span, &body->spans, address)
        if (!innermost || innermost < &body->calls[span->item])
            innermost = &body->calls[span->item];
    return innermost;
}
