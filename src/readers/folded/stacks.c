#include "readers/folded/stacks.h"

#include "base/scan.h"

// The key of a text goes on from the key of its whole blocks, so that of any prefix takes little time to make.
enum { BLOCK_BYTES = 240 };

// A stack up to the end of one of its frames.
struct folded_prefix {
    struct memo_key key, frame_key;
    struct str frame;
    uint32_t longer; // the prefix with one more frame; or NONE
};

// The search for the longest prefix of a stack that has a node.
struct prefix_search {
    struct str text;
    uint32_t first_block_key;
    uint32_t shortest; // of the prefixes that have no node, or are being asked for; or NONE
    uint32_t *node;
};

void folded_stacks_deinit(struct folded_stacks *stacks)
{
    memo_free(&stacks->sites);
    memo_free(&stacks->nodes);
    out_free(&stacks->carried);
    vec_free(&stacks->path);
    vec_free(&stacks->block_keys);
    vec_free(&stacks->prefixes);
}

static bool parse_address(struct str name, uint64_t *address)
{
    return str_starts(name, "0x") && parse_hex(name, address) && *address;
}

// An address counts as a caller's. NONE for a blank frame.
static uint32_t site_of_frame(struct folded_stacks *stacks, struct str frame, struct memo_key key)
{
    uint32_t index = memo_recall(&stacks->sites, key);
    if (index != NONE)
        return index;
    struct str name = str_trim(frame);
    if (!name.size)
        return NONE;
    struct site site = {.kind = SITE_RETURN};
    if (!parse_address(name, &site.address))
        site = (struct site){.name = profile_string(stacks->profile, name)};
    index = profile_site(stacks->profile, site);
    memo_reserve(&stacks->sites, 1);
    memo_store(&stacks->sites, key, index);
    return index;
}

static uint32_t new_node(struct folded_stacks *stacks, uint32_t parent, struct str frame, struct memo_key key)
{
    uint32_t site = site_of_frame(stacks, frame, key);
    return site == NONE ? parent : profile_new_node(stacks->profile, parent, site);
}

static size_t common_length(struct str a, struct str b)
{
    size_t size = MIN(a.size, b.size), length = 0;
    while (length + 32 <= size && memcmp(a.at + length, b.at + length, 32) == 0)
        length += 32;
    while (length + 8 <= size && memcmp(a.at + length, b.at + length, 8) == 0)
        length += 8;
    while (length < size && a.at[length] == b.at[length])
        length++;
    return length;
}

// In sorted stacks, whatever one does not share with the one before is new. False if this one is out of order.
static bool add_sorted(struct folded_stacks *stacks, struct str text, uint32_t *node)
{
    size_t common = common_length(text, stacks->previous);
    if (common < stacks->previous.size &&
        (common == text.size || (uint8_t)text.at[common] < (uint8_t)stacks->previous.at[common]))
        return false;
    stacks->previous = text;
    struct str rest = text;
    for (*node = ROOT; stacks->path.count; stacks->path.count--) {
        struct folded_step step = *vec_last(&stacks->path);
        if (step.end <= common && (step.end == text.size || text.at[step.end] == ';')) {
            rest = str_drop(text, step.end + 1);
            *node = step.node;
            break;
        }
    }
    while (rest.size) {
        struct str frame = scan_until(&rest, ';');
        struct memo_key key;
        memo_key_make(&key, (struct memo_key){}, frame);
        *node = new_node(stacks, *node, frame, key);
        vec_push(&stacks->path, (struct folded_step){str_end(frame) - text.at, *node});
    }
    return true;
}

static void ask_for_prefix(struct folded_stacks *stacks, struct prefix_search *search, size_t size)
{
    size_t blocks = size / BLOCK_BYTES;
    struct str text = str_take(search->text, size);
    struct folded_prefix *prefix = vec_slot(&stacks->prefixes, stacks->prefixes.count);
    prefix->frame = str_drop(text, str_find_last_byte(text, ';') + 1);
    prefix->longer = search->shortest;
    search->shortest = stacks->prefixes.count - 1;
    memo_key_make(&prefix->key, stacks->block_keys.at[search->first_block_key + blocks],
                  str_drop(text, blocks * BLOCK_BYTES));
}

static void begin_search(struct folded_stacks *stacks, struct prefix_search *search)
{
    size_t blocks = search->text.size / BLOCK_BYTES;
    search->first_block_key = stacks->block_keys.count;
    vec_resize(&stacks->block_keys, search->first_block_key + blocks + 1);
    struct memo_key *keys = &stacks->block_keys.at[search->first_block_key];
    for (size_t i = 0; i < blocks; i++)
        memo_key_make(&keys[i + 1], keys[i], (struct str){search->text.at + i * BLOCK_BYTES, BLOCK_BYTES});
    ask_for_prefix(stacks, search, search->text.size);
}

// Takes the answer for one prefix, and asks for the next shorter one. False once the search has ended.
static bool step_back(struct folded_stacks *stacks, struct prefix_search *search)
{
    struct folded_prefix *prefix = &stacks->prefixes.at[search->shortest];
    *search->node = memo_recall(&stacks->nodes, prefix->key);
    if (*search->node != NONE) {
        search->shortest = prefix->longer;
        return false;
    }
    memo_key_make(&prefix->frame_key, (struct memo_key){}, prefix->frame);
    *search->node = ROOT;
    size_t start = (size_t)(prefix->frame.at - search->text.at);
    if (start)
        ask_for_prefix(stacks, search, start - 1);
    return start;
}

// An earlier stack of the same call may have added some of the prefixes by now.
static void add_prefixes(struct folded_stacks *stacks, const struct prefix_search *search)
{
    for (uint32_t i = search->shortest; i != NONE; i = stacks->prefixes.at[i].longer) {
        const struct folded_prefix *prefix = &stacks->prefixes.at[i];
        uint32_t node = memo_recall(&stacks->nodes, prefix->key);
        if (node == NONE) {
            node = new_node(stacks, *search->node, prefix->frame, prefix->frame_key);
            memo_reserve(&stacks->nodes, 1);
            memo_store(&stacks->nodes, prefix->key, node);
        }
        *search->node = node;
    }
}

// The searches go side by side, so that they wait for memory together.
static void add_unsorted(struct folded_stacks *stacks, const struct str *texts, size_t count, uint32_t *nodes)
{
    struct prefix_search searches[MOST_FOLDED_STACKS], *going[MOST_FOLDED_STACKS];
    stacks->block_keys.count = stacks->prefixes.count = 0;
    memo_reserve(&stacks->nodes, 1);
    for (size_t i = 0; i < count; i++) {
        searches[i] = (struct prefix_search){texts[i], .shortest = NONE, &nodes[i]};
        begin_search(stacks, going[i] = &searches[i]);
    }
    for (size_t left = count, kept; left; left = kept) {
        for (size_t i = 0; i < left; i++)
            memo_prefetch(&stacks->nodes, stacks->prefixes.at[going[i]->shortest].key);
        kept = 0;
        for (size_t i = 0; i < left; i++)
            if (step_back(stacks, going[i]))
                going[kept++] = going[i];
    }
    vec_each (prefix, &stacks->prefixes)
        memo_prefetch(&stacks->sites, prefix->frame_key);
    for (size_t i = 0; i < count; i++)
        add_prefixes(stacks, &searches[i]);
}

// An address at the end of a stack is another site than the same as a caller, so it is taken off. Else gives 0.
static uint64_t take_last_address(struct str *text)
{
    size_t start = str_find_last_byte(*text, ';') + 1;
    uint64_t address;
    if (!parse_address(str_trim(str_drop(*text, start)), &address))
        return 0;
    text->size = start ? start - 1 : 0;
    return address;
}

static uint32_t last_node(struct profile *profile, uint32_t node, uint64_t address)
{
    if (!address && node != ROOT)
        return node;
    struct site site = {address, .name = address ? 0 : profile_string(profile, STR("[unknown]"))};
    return profile_child(profile, node, profile_site(profile, site));
}

void folded_stacks_add(struct folded_stacks *stacks, const struct str *texts, size_t count, uint32_t *nodes)
{
    struct str rests[MOST_FOLDED_STACKS];
    uint64_t addresses[MOST_FOLDED_STACKS];
    for (size_t i = 0; i < count; i++) {
        rests[i] = texts[i];
        str_strip_suffix(&rests[i], ";");
        addresses[i] = take_last_address(&rests[i]);
    }
    memo_reserve(&stacks->sites, 1);
    size_t sorted = 0;
    while (!stacks->is_unsorted && sorted < count && add_sorted(stacks, rests[sorted], &nodes[sorted]))
        sorted++;
    stacks->is_unsorted |= sorted < count;
    if (stacks->is_unsorted) {
        add_unsorted(stacks, rests + sorted, count - sorted, nodes + sorted);
    } else if (count) {
        stacks->carried.size = 0;
        out_str(&stacks->carried, stacks->previous);
        stacks->previous = out_text(&stacks->carried);
    }
    for (size_t i = 0; i < count; i++)
        nodes[i] = last_node(stacks->profile, nodes[i], addresses[i]);
}
