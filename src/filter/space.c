// Where the binaries were loaded, and the way from an address in a log to a link address.
#include "filter/target.h"

#include "base/sort.h"

enum { MOST_MAPPINGS = 1 << 14 };

// The link addresses that a module spans.
static struct extent module_span(const struct module *module)
{
    struct extent span = {UINT64_MAX, 0};
    if (module->loaded_section_count) {
        const struct section *last = &module->sections.at[module->loaded_section_count - 1];
        span = (struct extent){module->sections.at[0].address, range_end(last->address, last->size)};
    }
    const struct symtab *table = &module->symtab;
    if (table->starts.count) {
        span.start = MIN(span.start, table->starts.at[0]);
        span.end = MAX(span.end, symbol_end(&table->symbols.at[*vec_last(&table->owners)]));
    }
    return span;
}

static void widen(struct target *target, uint64_t start, uint64_t end)
{
    target->lowest = MIN(target->lowest, start <= end ? start : 0);
    target->highest = MAX(target->highest, start <= end ? end : UINT64_MAX);
}

void target_init(struct target *target, struct catalog *catalog, bool may_search)
{
    *target = (struct target){catalog, catalog->messages, may_search, .nowhere.binding = BOUND, .lowest = UINT64_MAX};
    vec_each (source, &catalog->sources) {
        struct extent span = module_span((*source)->module);
        if ((*source)->is_given && span.start < span.end)
            widen(target, span.start + (*source)->bias, span.end + (*source)->bias);
    }
}

void target_map(struct target *target, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    if (target->mappings.count == MOST_MAPPINGS)
        target_unmap_all(target);
    vec_reserve(&target->mappings, target->mappings.count + 1);
    struct mapping *all = target->mappings.at;
    size_t count = target->mappings.count, last = count_at_most(all, count, sizeof *all, mapping.end - 1), first = last;
    while (first && all[first - 1].end > mapping.start)
        first--;
    if (last != first + 1)
        memmove(all + first + 1, all + last, (count - last) * sizeof *all);
    all[first] = mapping;
    target->mappings.count = count + 1 - (last - first);
    widen(target, mapping.start, mapping.end);
}

void target_unmap_all(struct target *target)
{
    target->mappings.count = 0;
}

const struct mapping *target_mapping_at(const struct target *target, uint64_t address)
{
    const struct mapping *mapping = vec_floor(&target->mappings, address);
    return mapping && address < mapping->end ? mapping : nullptr;
}

void target_place(struct target *target, struct binary *binary, uint64_t run_address, uint64_t link_address)
{
    if (!binary->source || binary->binding == GUESSED)
        return;
    struct extent span = module_span(binary->source->module);
    uint64_t bias = run_address - link_address;
    target_standing(target, binary->source)->has_moved = bias != binary->source->bias;
    target_claim(target, binary->source);
    target_map(target, (struct mapping){span.start + bias, span.end + bias, span.start, FROM_LINK, binary});
}

// Producers disagree on `module+offset` where the two differ, and then only one reading lies in the module.
static uint64_t either(const struct module *module, uint64_t stated, uint64_t other, uint64_t back)
{
    return !module_holds(module, stated - back) && module_holds_code(module, other - back) ? other : stated;
}

static enum obstacle convert(const struct module *module, struct position *position, uint64_t back)
{
    uint64_t address = position->address;
    const struct section *text;
    switch (position->origin) {
    case FROM_LINK:
        position->address = address < module->base ? either(module, address, module->base + address, back) : address;
        break;
    case FROM_IMAGE:
        position->address = either(module, module->base + address, address, back);
        break;
    case FROM_FILE:
        if (module_address_of_file_offset(module, address - back, &position->address))
            position->address += back;
        else if (!module->segments.count && !module->symtab.later_row_wins)
            return OBSTACLE_NO_FILE_OFFSETS;
        break;
    case FROM_TEXT:
        if (!(text = module_section_named(module, ".text")))
            return OBSTACLE_NO_LOAD_ADDRESS;
        position->address += text->address;
        break;
    default:
        break;
    }
    position->origin = FROM_LINK;
    return OBSTACLE_NONE;
}

static void follow(const struct mapping *mapping, struct position *position)
{
    *position =
        (struct position){mapping->binary, mapping->origin, position->address - mapping->start + mapping->offset};
}

static bool is_at_own_base(struct target *target, const struct source *source)
{
    return source->base_kind == BASE_GIVEN ||
           (source->base_kind != BASE_AUTO && !target_standing(target, source)->has_moved);
}

static enum obstacle find_in_given(struct target *target, struct position *position, uint64_t back, bool has_base)
{
    struct source *found = nullptr;
    uint64_t address = position->address - back;
    vec_each (entry, &target->catalog->sources) {
        struct source *source = *entry;
        if (!source->is_given || (source->base_kind == BASE_GIVEN) != has_base ||
            !module_holds_code(source->module, address - source->bias) || !is_at_own_base(target, source))
            continue;
        found = found ? source_better_of(found, source, address) : source;
        if (!found)
            return OBSTACLE_AMBIGUOUS;
    }
    if (!found)
        return OBSTACLE_NO_CODE;
    *position = (struct position){target_standing(target, found)->itself, FROM_LINK, position->address - found->bias};
    return OBSTACLE_NONE;
}

// FILE@BASE overrules the log, which overrules where a file was linked.
static enum obstacle find_binary(struct target *target, struct position *position, uint64_t back)
{
    enum obstacle obstacle = find_in_given(target, position, back, true);
    const struct mapping *mapping = target_mapping_at(target, position->address - back);
    if (obstacle != OBSTACLE_NO_CODE)
        return obstacle;
    if (!mapping)
        return find_in_given(target, position, back, false);
    const struct source *source = target_source(target, mapping->binary);
    if (source && source->base_kind == BASE_GIVEN)
        return OBSTACLE_NO_CODE;
    follow(mapping, position);
    return OBSTACLE_NONE;
}

static enum obstacle find_in_binary(struct target *target, struct position *position, uint64_t back)
{
    const struct source *source = position->binary->source;
    const struct mapping *mapping = target_mapping_at(target, position->address - back);
    if (source->base_kind != BASE_GIVEN && mapping && target_source(target, mapping->binary) &&
        (mapping->binary->source == source ||
         identity_match(&mapping->binary->source->module->identity, &source->module->identity) == MATCH_YES)) {
        follow(mapping, position);
        return OBSTACLE_NONE;
    }
    if (!module_holds(source->module, position->address - back - source->bias))
        return OBSTACLE_NO_LOAD_ADDRESS;
    *position = (struct position){position->binary, FROM_LINK, position->address - source->bias};
    return OBSTACLE_NONE;
}

// The first address decides whether the only given file is this program.
static enum obstacle settle_guess(struct target *target, struct binary *binary, uint64_t link_address)
{
    struct source *source = binary->source;
    binary->binding = BOUND;
    if (target_standing(target, source)->is_claimed || !module_holds_code(source->module, link_address)) {
        binary->source = nullptr;
        return OBSTACLE_NO_FILE;
    }
    target_claim(target, source);
    messages_note(target->messages, "took %s for the program %.*s", source->module->path, STR_ARG(binary->wanted.path));
    return OBSTACLE_NONE;
}

enum obstacle target_locate(struct target *target, struct position *position, uint64_t back)
{
    enum obstacle obstacle = position->binary ? OBSTACLE_NONE : find_binary(target, position, back);
    if (obstacle) {
        position->binary = &target->nowhere;
        return obstacle;
    }
    if (!target_source(target, position->binary))
        return binary_obstacle(position->binary);
    if (position->origin == FROM_PROCESS)
        obstacle = find_in_binary(target, position, back);
    if (!obstacle)
        obstacle = convert(position->binary->source->module, position, back);
    if (!obstacle && position->binary->binding == GUESSED)
        obstacle = settle_guess(target, position->binary, position->address - back);
    return obstacle;
}

struct binary *target_binary_at(struct target *target, uint64_t run_address)
{
    struct position position = {nullptr, FROM_PROCESS, run_address};
    return target_locate(target, &position, 0) == OBSTACLE_NO_CODE ? nullptr : position.binary;
}
