#include "readers/pc_list/build.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "objects/finder.h"

// For one tally's frames: 1 + the site of each as a leaf, and then as a caller; 0 until it is needed.
struct known_sites {
    vec_u32 of_addresses, of_texts;
};

struct building {
    struct profile *profile;
    struct finder finder;
    uint32_t metric;
    const struct pc_tally *tallies;
    struct known_sites known[MOST_WORKERS];
    vec_u32 sites; // of the group at hand
};

// A name that no given file has may be a module's, which the search for symbols can still find.
static struct site site_of_text(struct building *building, struct str text, enum site_kind kind)
{
    struct profile *profile = building->profile;
    struct spelling spelling;
    spelling_parse(text, &spelling);
    struct finding finding = finder_find(&building->finder, &spelling);
    if (finding.source)
        return (struct site){finding.link_address, profile_image_of_source(profile, finding.source), .kind = kind};
    if (spelling.kind == SPELLED_SECTION)
        return (struct site){spelling.section << 32 | spelling.value,
                             profile_image(profile, STR("program"), (struct identity){}, SPACE_SECTION_OFFSET),
                             .kind = kind};
    if (spelling.module.size ? spelling.name.size : !finding.is_unknown_name || !str_contains(spelling.name, "."))
        return (struct site){.name = profile_string(profile, spelling.name), .kind = kind};
    struct str path = spelling.module.size ? spelling.module : spelling.name;
    return (struct site){spelling.value, profile_image(profile, path, (struct identity){}, SPACE_IMAGE_OFFSET),
                         .kind = kind};
}

static uint32_t thread_node(struct building *building, struct str name)
{
    enum { FIRST_NAMED_ID = 1 << 30 };
    struct profile *profile = building->profile;
    uint64_t id;
    bool is_number = parse_decimal(name, &id);
    if (!is_number)
        id = FIRST_NAMED_ID + profile_string(profile, name);
    uint32_t index = profile_thread(profile, 0, id);
    if (!is_number)
        profile->threads.at[index].name = profile_text(profile, profile_string(profile, name));
    profile->threads.at[index].has_only_name = !is_number;
    profile->knows |= KNOWS_THREADS;
    return profile->threads.at[index].node;
}

static uint32_t site_of(struct building *building, const struct pc_tally *tally, uint32_t frame, bool is_caller)
{
    struct known_sites *known = &building->known[tally - building->tallies];
    uint32_t index = frame & ~FRAME_IS_TEXT;
    uint32_t *site = vec_slot(frame & FRAME_IS_TEXT ? &known->of_texts : &known->of_addresses, 2 * index + is_caller);
    if (!*site) {
        enum site_kind kind = is_caller ? SITE_RETURN : SITE_PC;
        *site = 1 + profile_site(building->profile,
                                 frame & FRAME_IS_TEXT
                                     ? site_of_text(building, tally->samples.texts.keys.at[index], kind)
                                     : (struct site){tally->frames.addresses.keys.at[index] + is_caller, .kind = kind});
    }
    return *site - 1;
}

// A count past 63 bits is refused once the profile is read.
static void add_count(struct building *building, uint32_t node, uint64_t count)
{
    profile_add(building->profile, building->metric, node, count > INT64_MAX ? INT64_MIN : (int64_t)count);
}

static struct descent plan_descent(struct building *building, const struct pc_tally *tally,
                                   const struct pc_stack *stack)
{
    struct descent descent = {ROOT, building->sites.count, stack->depth};
    uint32_t last = stack->frames[stack->depth - 1];
    if (last & FRAME_IS_THREAD) {
        descent.node = thread_node(building, tally->samples.texts.keys.at[last & ~FRAME_IS_THREAD]);
        descent.count--;
    }
    for (size_t i = 0; i < descent.count; i++)
        vec_push(&building->sites, site_of(building, tally, stack->frames[i], i > 0));
    building->profile->knows |= descent.count > 1 ? KNOWS_STACKS : 0;
    return descent;
}

static void add_group(struct building *building, const struct pc_group *group)
{
    struct descent descents[MOST_DESCENTS];
    uint64_t counts[MOST_DESCENTS];
    const uint64_t *words = group->tally->words.at + group->first;
    building->sites.count = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct pc_stack *stack = (const void *)words;
        descents[i] = plan_descent(building, group->tally, stack);
        counts[i] = stack->count;
        words += pc_stack_words(stack->depth);
    }
    profile_descend(building->profile, descents, group->count, building->sites.at);
    for (size_t i = 0; i < group->count; i++)
        add_count(building, descents[i].node, counts[i]);
}

// In the order of the file. Says whether there are any.
static bool add_stacks(struct building *building)
{
    SCOPED_VEC(struct pc_group) groups = {};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        vec_append(&groups, building->tallies[i].groups.at, building->tallies[i].groups.count);
    vec_sort_by_key(&groups);
    vec_each (group, &groups)
        add_group(building, group);
    return groups.count;
}

// In the order of their addresses. Says whether there are any.
static bool add_lone_addresses(struct building *building)
{
    struct profile *profile = building->profile;
    SCOPED_VEC(struct keyed) order = {}; // an address, its frame, and its tally
    for (uint32_t i = 0; i < MOST_WORKERS; i++)
        for (uint32_t frame = 0; frame < building->tallies[i].lone_counts.count; frame++)
            if (building->tallies[i].lone_counts.at[frame])
                vec_push(&order, (struct keyed){building->tallies[i].frames.addresses.keys.at[frame], frame, i});
    sort_keyed(order.at, order.count);
    uint32_t node = ROOT;
    vec_each (entry, &order) {
        if (entry == order.at || entry->key != entry[-1].key)
            node = profile_new_node(profile, ROOT, profile_new_site(profile, (struct site){entry->key}));
        add_count(building, node, building->tallies[entry->extra].lone_counts.at[entry->index]);
    }
    return order.count;
}

bool pc_profile_build(struct reading *reading, const struct pc_tally *tallies)
{
    uint64_t rate = reading->options->rate;
    struct metric samples = {STR("samples"), STR("samples"), rate ? 1.0 / (double)rate : 0, .basis = BASIS_SAMPLED};
    struct building building = {
        reading->profile, {reading->catalog}, profile_metric(reading->profile, samples), tallies};
    reading->profile->knows |= KNOWS_COST;
    bool has_lone = add_lone_addresses(&building), has_stacks = add_stacks(&building);
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        vec_free(&building.known[i].of_addresses);
        vec_free(&building.known[i].of_texts);
    }
    vec_free(&building.sites);
    finder_deinit(&building.finder);
    return has_lone || has_stacks;
}
