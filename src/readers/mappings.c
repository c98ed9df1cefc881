#include "readers/mappings.h"

#include "base/sort.h"

static struct mapping *mapping_at(const struct mappings *mappings, size_t index)
{
    return mappings->at + index + (index < mappings->below_gap ? 0 : mappings->capacity - mappings->count);
}

static size_t count_starting_by(const struct mappings *mappings, uint64_t address)
{
    size_t below = mappings->below_gap, above = mappings->count - below;
    if (above && mapping_at(mappings, below)->start <= address)
        return below + count_at_most(mapping_at(mappings, below), above, sizeof *mappings->at, address);
    return count_at_most(mappings->at, below, sizeof *mappings->at, address);
}

static void move_gap(struct mappings *mappings, size_t place)
{
    size_t old = mappings->below_gap, gap = mappings->capacity - mappings->count;
    if (place < old)
        memmove(mappings->at + place + gap, mappings->at + place, (old - place) * sizeof *mappings->at);
    else if (place > old)
        memmove(mappings->at + old, mappings->at + old + gap, (place - old) * sizeof *mappings->at);
    mappings->below_gap = place;
}

// Puts `count` mappings in the place of those from `first` to before `last`.
static void splice(struct mappings *mappings, size_t first, size_t last, const struct mapping *others, size_t count)
{
    if (mappings->count + count >= mappings->capacity) {
        move_gap(mappings, mappings->count);
        vec_reserve(mappings, mappings->count + count + 1);
    }
    move_gap(mappings, last);
    memcpy(mappings->at + first, others, count * sizeof *others);
    mappings->below_gap = first + count;
    mappings->count += first + count - last;
}

static void replace_range(struct mappings *mappings, uint64_t start, uint64_t end, const struct mapping *filling)
{
    if (start >= end)
        return;
    size_t first = count_starting_by(mappings, start), last = count_starting_by(mappings, end - 1), count = 0;
    first -= first && mapping_at(mappings, first - 1)->end > start;
    struct mapping parts[3];
    if (first < last && mapping_at(mappings, first)->start < start) {
        parts[count] = *mapping_at(mappings, first);
        parts[count++].end = start;
    }
    if (filling)
        parts[count++] = *filling;
    if (first < last && mapping_at(mappings, last - 1)->end > end) {
        parts[count] = *mapping_at(mappings, last - 1);
        parts[count].offset += end - parts[count].start;
        parts[count++].start = end;
    }
    splice(mappings, first, last, parts, count);
}

void mappings_free(struct mappings *mappings)
{
    free(mappings->at);
    *mappings = (struct mappings){};
}

struct mappings mappings_copy(const struct mappings *mappings)
{
    struct mappings copy = {.below_gap = mappings->count};
    vec_append(&copy, mappings->at, mappings->below_gap);
    vec_append(&copy, mapping_at(mappings, mappings->below_gap), mappings->count - mappings->below_gap);
    return copy;
}

void mappings_remove(struct mappings *mappings, uint64_t start, uint64_t end)
{
    replace_range(mappings, start, end, nullptr);
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    replace_range(mappings, mapping.start, mapping.end, &mapping);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    size_t count = count_starting_by(mappings, address);
    const struct mapping *mapping = count ? mapping_at(mappings, count - 1) : nullptr;
    return mapping && address < mapping->end ? mapping : nullptr;
}

uint64_t mappings_end(const struct mappings *mappings)
{
    return mappings->count ? mapping_at(mappings, mappings->count - 1)->end : 0;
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
