#include "filter/spot.h"

#include "filter/calls.h"

enum { MOST_SPOTS = 1 << 18 };

static void forget(struct spots *spots)
{
    spots->all.count = 0;
    hash_index_free(&spots->index);
    arena_free(&spots->arena);
    interner_free(&spots->texts);
    spots->index = (struct hash_index){};
    spots->texts = (struct interner){};
}

void spots_deinit(struct spots *spots)
{
    forget(spots);
    vec_free(&spots->all);
    vec_free(&spots->place.frames);
    out_free(&spots->scratch);
}

static struct str made_safe(struct spots *spots, struct str text)
{
    spots->scratch.size = 0;
    out_safe(&spots->scratch, text);
    if (spots->scratch.size == text.size)
        return text;
    uint32_t index = interner_add(&spots->texts, out_text(&spots->scratch));
    return spots->texts.keys.at[index];
}

static struct spot *describe(struct spots *spots, const struct source *source, uint64_t address, uint64_t back,
                             bool is_data)
{
    struct spot *spot = ARENA_NEW(&spots->arena, struct spot, 1);
    const struct module *module = source->module;
    struct place *place = &spots->place;
    module_resolve(module, address - back, place);
    if (!place->symbol || (place->symbol->kind != SYMBOL_CODE && !is_data))
        return spot;
    spot->symbol = place->symbol;
    spot->offset = address - place->symbol->address;
    spot->frame_count = place->frames.count;
    spot->frames = ARENA_NEW(&spots->arena, struct frame, spot->frame_count);
    for (size_t i = 0; i < spot->frame_count; i++) {
        const struct frame *frame = &place->frames.at[i];
        struct str name = demangle(&spots->arena, frame->function, module->naming, NAME_SHORT);
        spot->frames[i] =
            (struct frame){made_safe(spots, name.size ? name : STR("(unnamed)")),
                           .file = made_safe(spots, frame->line ? frame->file : STR("")), frame->line, frame->column};
    }
    return spot;
}

static struct spot *resolve(struct spots *spots, const struct source *source, uint64_t address, enum role role)
{
    const struct module *module = source->module;
    bool is_thumb = module->machine == MACHINE_ARM && role != ROLE_DATA && address & 1;
    address -= is_thumb;
    enum match call = role == ROLE_RETURN || role == ROLE_UNSURE ? call_ends_at(module, address) : MATCH_MAYBE;
    if (role != ROLE_UNSURE)
        return describe(spots, source, address, role_step_back(role) && call != MATCH_NO, role == ROLE_DATA);
    const struct symbol *symbol = module_code_at(module, address);
    bool is_start = symbol && symbol->address == address;
    bool may_return = call == MATCH_YES || (call == MATCH_MAYBE && is_thumb && !is_start);
    struct spot *spot = describe(spots, source, address, may_return && !is_start, false);
    const struct spot *caller = may_return && is_start ? describe(spots, source, address, 1, false) : nullptr;
    spot->or_else = caller && caller->symbol ? caller : nullptr;
    return spot;
}

static bool same_spot(const void *all, uint32_t index, const void *key)
{
    const struct spot *a = ((struct spot *const *)all)[index], *b = key;
    return a->address == b->address && a->source == b->source && a->role == b->role;
}

struct spot *spots_find(struct spots *spots, const struct source *source, uint64_t link_address, enum role role)
{
    if (spots->all.count == MOST_SPOTS)
        forget(spots);
    struct spot key = {source, link_address, role};
    uint64_t hash = hash_number(link_address ^ (uint64_t)source->index << 48 ^ (uint64_t)role << 44);
    uint32_t index = hash_index_add(&spots->index, hash, same_spot, spots->all.at, &key, spots->all.count);
    if (index == spots->all.count) {
        struct spot *spot = resolve(spots, source, link_address, role);
        spot->source = source;
        spot->address = link_address;
        spot->role = role;
        vec_push(&spots->all, spot);
    }
    return spots->all.at[index];
}
