#include "profile/profile.h"

#include "objects/catalog.h"

#include <stdckdint.h>

void profile_init(struct profile *profile)
{
    *profile = (struct profile){};
    profile_string(profile, STR(""));
    profile_image(profile, STR(""), (struct identity){}, SPACE_RUN);
    profile_new_node(profile, NONE, NONE);
}

void profile_deinit(struct profile *profile)
{
    vec_each (metric, &profile->metrics) {
        vec_free(&metric->self);
        vec_free(&metric->arc_cost);
    }
    vec_each (thread, &profile->threads)
        vec_free(&thread->figures);
    vec_free(&profile->files);
    vec_free(&profile->facts);
    vec_free(&profile->metrics);
    vec_free(&profile->images);
    vec_free(&profile->threads);
    vec_free(&profile->sites);
    vec_free(&profile->nodes);
    vec_free(&profile->arcs);
    vec_free(&profile->recursions);
    vec_free(&profile->spans);
    vec_free(&profile->calls);
    vec_free(&profile->durations);
    vec_free(&profile->stored_totals);
    interner_free(&profile->strings);
    hash_index_free(&profile->site_index);
    hash_index_free(&profile->node_index);
    interner_free(&profile->image_keys);
    interner_free(&profile->thread_keys);
    arena_free(&profile->arena);
}

uint32_t profile_metric(struct profile *profile, struct metric model)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (str_equal(profile->metrics.at[i].name, model.name))
            return i;
    model.name = arena_copy(&profile->arena, model.name);
    model.unit = model.unit.size ? arena_copy(&profile->arena, model.unit) : model.name;
    model.divisor = MAX(model.divisor, 1);
    return vec_push(&profile->metrics, model);
}

static uint32_t image_with_key(struct profile *profile, const char *key, struct image model)
{
    uint32_t index = interner_add(&profile->image_keys, str_of(key));
    if (index == profile->images.count) {
        model.path = arena_copy(&profile->arena, model.path);
        vec_push(&profile->images, model);
    }
    return index;
}

uint32_t profile_image(struct profile *profile, struct str path, struct identity identity, enum address_space space)
{
    AUTO_FREE char *key = memory_printf("%d %s %.*s", space, identity_text(&identity).hex, STR_ARG(path));
    return image_with_key(profile, key, (struct image){.path = path, .identity = identity, .space = space});
}

uint32_t profile_image_of_source(struct profile *profile, struct source *source)
{
    AUTO_FREE char *key = memory_printf("source %" PRIu32, source->index);
    source->is_used = true;
    return image_with_key(
        profile, key,
        (struct image){source->module->name, source->module->identity, SPACE_LINK, .is_bound = true, .source = source});
}

uint32_t profile_thread(struct profile *profile, uint64_t process_id, uint64_t id)
{
    const uint64_t key[] = {process_id, id};
    uint32_t index = interner_add(&profile->thread_keys, KEY_OF(key));
    if (index == profile->threads.count) {
        uint32_t site = profile_new_site(profile, (struct site){.address = index, .kind = SITE_THREAD});
        vec_push(&profile->threads, (struct thread){id, process_id, .node = profile_new_node(profile, ROOT, site)});
    }
    return index;
}

static bool same_site(const void *sites, uint32_t index, const void *key)
{
    static_assert(sizeof(struct site) == 32, "a site is compared as bytes, so it must have no padding");
    return memcmp((const struct site *)sites + index, key, sizeof(struct site)) == 0;
}

uint32_t profile_site(struct profile *profile, struct site site)
{
    uint32_t index = hash_index_add(&profile->site_index, hash_bytes(&site, sizeof site), same_site, profile->sites.at,
                                    &site, profile->sites.count);
    return index == profile->sites.count ? profile_new_site(profile, site) : index;
}

static bool same_node(const void *nodes, uint32_t index, const void *key)
{
    return memcmp((const struct node *)nodes + index, key, sizeof(struct node)) == 0;
}

uint32_t profile_later_child(struct profile *profile, uint32_t parent, uint32_t site)
{
    uint32_t index = hash_index_add(&profile->node_index, hash_number(pair_key(parent, site)), same_node,
                                    profile->nodes.at, &(struct node){parent, site}, profile->nodes.count);
    return index == profile->nodes.count ? profile_new_node(profile, parent, site) : index;
}

static const uint64_t *first_slot_of_step(const struct profile *profile, const struct descent *descent,
                                          const uint32_t *sites)
{
    return hash_index_home(&profile->node_index,
                           hash_number(pair_key(descent->node, sites[descent->first + descent->count - 1])));
}

// Takes one step, and then those that need no hashing.
static void take_steps(struct profile *profile, struct descent *descent, const uint32_t *sites)
{
    const uint32_t *first = sites + descent->first, *site = first + descent->count - 1;
    uint32_t node = profile_child(profile, descent->node, *site);
    for (; site > first; site--, node++) {
        if (node + 1 == profile->nodes.count)
            profile_new_node(profile, node, site[-1]);
        else if (!same_node(profile->nodes.at, node + 1, &(struct node){node, site[-1]}))
            break;
    }
    descent->node = node;
    descent->count = site - first;
}

void profile_descend(struct profile *profile, struct descent *descents, size_t count, const uint32_t *sites)
{
    struct descent *going[MOST_DESCENTS];
    const uint64_t *slots[MOST_DESCENTS];
    hash_index_reserve(&profile->node_index, 1);
    for (size_t i = 0; i < count; i++)
        going[i] = &descents[i];
    while (count) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            going[left] = going[i];
            left += going[i]->count != 0;
        }
        count = left;
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&profile->nodes.at[going[i]->node + 1]);
            __builtin_prefetch(slots[i] = first_slot_of_step(profile, going[i], sites));
        }
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&profile->nodes.at[(uint32_t)*slots[i]]);
        for (size_t i = 0; i < count; i++)
            take_steps(profile, going[i], sites);
    }
}

void metric_rescale(struct metric *metric, int64_t divisor)
{
    if (divisor <= metric->divisor)
        return;
    int64_t factor = divisor / metric->divisor;
    vec_each (value, &metric->self)
        *value *= factor;
    vec_each (value, &metric->arc_cost)
        *value *= factor;
    if (ckd_mul(&metric->magnitude, metric->magnitude, factor))
        metric->magnitude = UINT64_MAX;
    metric->divisor = divisor;
}

void profile_add_fact(struct profile *profile, const char *label, struct str value)
{
    vec_each (fact, &profile->facts)
        if (strcmp(fact->label, label) == 0)
            return;
    if (value.size)
        vec_push(&profile->facts, (struct fact){label, arena_copy(&profile->arena, value)});
}

void durations_merge(struct durations *into, const struct durations *other)
{
    if (!into->calls)
        *into = *other;
    else if (other->calls)
        *into = (struct durations){into->calls + other->calls, MIN(into->self_min, other->self_min),
                                   MAX(into->self_max, other->self_max), MIN(into->total_min, other->total_min),
                                   MAX(into->total_max, other->total_max)};
}
