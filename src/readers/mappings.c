#include "readers/mappings.h"

#include "base/sort.h"

enum { MOST_IN_BLOCK = 128 };

// The last mapping that starts at or below the address; or null.
static struct mapping *floor_of(const struct mappings *mappings, uint64_t address)
{
    const struct mapping_block *block = vec_floor(&mappings->blocks, address);
    return block ? vec_floor(&block->list, address) : nullptr;
}

// It must overlap none.
static void insert(struct mappings *mappings, struct mapping mapping)
{
    vec_resize(&mappings->blocks, MAX(mappings->blocks.count, 1));
    size_t below = vec_count_below(&mappings->blocks, mapping.start), index = below ? below - 1 : 0;
    struct mapping_block *block = &mappings->blocks.at[index];
    vec_insert(&block->list, vec_count_below(&block->list, mapping.start), mapping);
    block->start = block->list.at[0].start;
    mappings->count++;
    if (block->list.count < MOST_IN_BLOCK)
        return;
    block->list.count = MOST_IN_BLOCK / 2;
    struct mapping_block upper = {block->list.at[block->list.count].start};
    vec_append(&upper.list, block->list.at + block->list.count, MOST_IN_BLOCK / 2);
    vec_insert(&mappings->blocks, index + 1, upper);
}

static void erase(struct mappings *mappings, const struct mapping *mapping)
{
    struct mapping_block *block = vec_floor(&mappings->blocks, mapping->start);
    vec_erase(&block->list, mapping - block->list.at);
    mappings->count--;
    if (block->list.count) {
        block->start = block->list.at[0].start;
        return;
    }
    vec_free(&block->list);
    vec_erase(&mappings->blocks, block - mappings->blocks.at);
}

void mappings_free(struct mappings *mappings)
{
    vec_each (block, &mappings->blocks)
        vec_free(&block->list);
    vec_free(&mappings->blocks);
    mappings->count = 0;
}

struct mappings mappings_copy(const struct mappings *mappings)
{
    struct mappings copy = {.count = mappings->count};
    vec_each (block, &mappings->blocks) {
        struct mapping_block twin = {block->start};
        vec_append(&twin.list, block->list.at, block->list.count);
        vec_push(&copy.blocks, twin);
    }
    return copy;
}

void mappings_remove(struct mappings *mappings, uint64_t start, uint64_t end)
{
    for (struct mapping *last; start < end && (last = floor_of(mappings, end - 1)) && last->end > start;) {
        struct mapping tail = *last;
        tail.offset += end - tail.start;
        tail.start = end;
        if (last->start < start)
            last->end = start;
        else
            erase(mappings, last);
        if (tail.start < tail.end)
            insert(mappings, tail);
    }
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    mappings_remove(mappings, mapping.start, mapping.end);
    if (mapping.start < mapping.end)
        insert(mappings, mapping);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    const struct mapping *mapping = floor_of(mappings, address);
    return mapping && address < mapping->end ? mapping : nullptr;
}

uint64_t mappings_end(const struct mappings *mappings)
{
    return mappings->count ? floor_of(mappings, UINT64_MAX)->end : 0;
}

uint32_t image_without_symbols(struct profile *profile, struct str path, const char *remedy)
{
    uint32_t index = profile_image(profile, path, (struct identity){}, SPACE_IMAGE_OFFSET);
    profile->images.at[index].is_bound = true;
    profile->images.at[index].remedy = str_of(remedy);
    return index;
}

bool address_is_placed(const struct catalog *catalog, uint64_t run_address)
{
    vec_each (source, &catalog->sources)
        if ((*source)->base_kind == BASE_GIVEN && module_holds_code((*source)->module, run_address - (*source)->bias))
            return true;
    return false;
}

static bool awaits_base(const struct catalog *catalog)
{
    vec_each (source, &catalog->sources)
        if ((*source)->base_kind == BASE_AUTO)
            return true;
    return false;
}

uint32_t mapped_site(const struct reading *reading, const struct mapping *mapping, uint64_t address,
                     enum site_kind kind)
{
    struct profile *profile = reading->profile;
    if (address_is_placed(reading->catalog, address - (kind == SITE_RETURN)) ||
        (!mapping && awaits_base(reading->catalog)))
        return profile_site(profile, (struct site){address, .kind = kind});
    if (mapping)
        return profile_site(profile, (struct site){address - mapping->start + mapping->offset, mapping->image,
                                                   mapping->name, .kind = kind});
    uint32_t image =
        image_without_symbols(profile, STR("unmapped memory"), "if code ran there, say which with -e FILE@BASE");
    return profile_site(profile, (struct site){.image = image});
}

uint32_t thread_node(struct profile *profile, uint64_t pid, uint64_t tid, uint32_t life, struct str name)
{
    uint32_t index = profile_thread(profile, pid ^ pair_key(tid ? life : profile_string(profile, name), 0), tid);
    struct thread *thread = &profile->threads.at[index];
    thread->process_id = pid;
    if (!str_equal(thread->name, name))
        thread->name = profile_text(profile, profile_string(profile, name));
    profile->knows |= KNOWS_THREADS;
    return thread->node;
}
