// pprof profiles, with or without symbols: from the message's ids to sites, threads and metrics.
#include "base/protobuf.h"
#include "base/scan.h"
#include "readers/mappings.h"
#include "readers/pprof/message.h"

// The sites of a location, outermost first.
struct location {
    uint32_t first, count;
    uint32_t leaf; // its site at the end of a stack, if it has only an address; else NONE
};

struct pprof {
    struct reading *reading;
    struct pprof_message message;
    VEC(struct mapping) mappings;   // beside the message's
    VEC(struct location) locations; // likewise
    vec_u32 sites;
    vec_u32 metrics;     // for each value of a sample
    const char *missing; // the kind of something that is referred to, and is not there
};

static struct str string_at(struct pprof *pprof, uint64_t index)
{
    if (index < pprof->message.strings.count)
        return pprof->message.strings.at[index];
    pprof->missing = "string";
    return STR("");
}

static double seconds_in(struct str unit)
{
    static const struct {
        const char *name, *symbol;
        double seconds;
    } units[] = {
        {"nanosecond", "ns", 1e-9}, {"microsecond", "us", 1e-6}, {"millisecond", "ms", 1e-3}, {"second", "s", 1}};
    struct str singular = unit;
    str_strip_suffix(&singular, "s");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (str_is(singular, units[i].name) || str_is(unit, units[i].symbol))
            return units[i].seconds;
    return 0;
}

static struct metric metric_of_type(struct pprof *pprof, struct str type)
{
    uint64_t fields[TYPE_FIELDS];
    proto_read_numbers(type, fields, TYPE_FIELDS);
    struct str name = string_at(pprof, fields[TYPE_NAME]), unit = string_at(pprof, fields[TYPE_UNIT]);
    name = name.size ? name : unit.size ? unit : STR("count");
    return (struct metric){name, str_is(unit, "count") || !unit.size ? name : unit, seconds_in(unit)};
}

// How many samples lie behind a value: the count of `samples`, or else the total in the period's unit over the period.
// A heap profile gives that total in bytes, after the number of objects. 0 if the values are not from samples.
static int64_t estimate_samples(struct pprof *pprof, size_t value)
{
    const struct pprof_message *message = &pprof->message;
    const struct metric *totals = message->tree.metrics.at;
    for (size_t i = 0; i < message->tree.metrics.count; i++) {
        struct metric type = metric_of_type(pprof, message->sample_types.at[i]);
        if (str_is(type.name, "samples") && str_is(type.unit, "samples"))
            return (int64_t)MIN(totals[i].magnitude, INT64_MAX);
    }
    uint64_t period = message->numbers[PPROF_PERIOD];
    struct str unit = metric_of_type(pprof, message->period_type).unit;
    for (size_t i = 0; period > 1 && i < message->tree.metrics.count; i++) {
        size_t other = (value + i) % message->tree.metrics.count;
        if (str_equal(metric_of_type(pprof, message->sample_types.at[other]).unit, unit))
            return (int64_t)MAX(totals[other].magnitude / period, 1);
    }
    return 0;
}

static struct error *add_metric(struct pprof *pprof, size_t value)
{
    struct profile *profile = pprof->reading->profile;
    struct metric model = metric_of_type(pprof, pprof->message.sample_types.at[value]);
    vec_each (earlier, &pprof->metrics)
        if (str_equal(profile->metrics.at[*earlier].name, model.name))
            model.name = arena_printf(&pprof->message.arena, "%.*s_%zu", STR_ARG(model.name), value + 1);
    int64_t sample_count = estimate_samples(pprof, value);
    model.basis = sample_count ? BASIS_SAMPLED : model.seconds > 0 ? BASIS_TIMED : BASIS_COUNTED;
    uint32_t index = profile_metric(profile, model);
    struct metric *metric = &profile->metrics.at[index];
    if (!str_equal(metric->unit, model.unit))
        return error_hint(error_new(ERROR_MISMATCH, "its %.*s is in %.*s, and that of an earlier file in %.*s",
                                    STR_ARG(model.name), STR_ARG(model.unit), STR_ARG(metric->unit)),
                          "read them one at a time");
    metric->sample_count += sample_count;
    vec_push(&pprof->metrics, index);
    return nullptr;
}

static struct error *add_metrics(struct pprof *pprof)
{
    struct profile *profile = pprof->reading->profile;
    const struct pprof_message *message = &pprof->message;
    size_t count = message->sample_types.count;
    if (!count || count > LIMIT_METRICS || (message->tree.nodes.count > 1 && message->tree.metrics.count != count))
        return error_new(ERROR_MALFORMED, "it has %zu sample type%s, and its samples have %zu value%s", count,
                         PLURAL(count), message->tree.metrics.count, PLURAL(message->tree.metrics.count));
    for (size_t i = 0; i < count; i++)
        TRY(add_metric(pprof, i));
    if (profile->files.count > 1)
        return nullptr;
    profile->default_metric = *vec_last(&pprof->metrics);
    vec_each (metric, &pprof->metrics)
        if (str_equal(profile->metrics.at[*metric].name, string_at(pprof, message->numbers[PPROF_DEFAULT_TYPE])))
            profile->default_metric = *metric;
    return nullptr;
}

// A mapping that names no file says nothing, so its addresses stay as they ran.
static void add_mapping(struct pprof *pprof, struct str bytes)
{
    struct profile *profile = pprof->reading->profile;
    uint64_t fields[MAPPING_FIELDS];
    proto_read_numbers(bytes, fields, MAPPING_FIELDS);
    struct str path = string_at(pprof, fields[MAPPING_FILE]);
    struct identity identity = identity_from_hex(IDENTITY_BUILD_ID, string_at(pprof, fields[MAPPING_BUILD_ID]));
    struct mapping mapping = {fields[MAPPING_START], fields[MAPPING_LIMIT], fields[MAPPING_OFFSET]};
    bool has_range = mapping.start || (mapping.end && mapping.end != UINT64_MAX);
    if (str_starts(path, "[kernel.kallsyms]"))
        mapping.image = image_without_symbols(profile, STR("[kernel.kallsyms]"), "pass its vmlinux as -e FILE@BASE");
    else if (path.size || identity.kind)
        mapping.image = profile_image(profile, path, identity, has_range ? SPACE_FILE_OFFSET : SPACE_LINK);
    if (mapping.image && !pprof->mappings.count)
        profile->images.at[mapping.image].is_main = true;
    if (!mapping.image || !has_range)
        mapping.start = mapping.offset = 0;
    vec_push(&pprof->mappings, mapping);
}

// False if the line names no function.
static bool name_site(struct pprof *pprof, struct str line, struct site *site)
{
    struct profile *profile = pprof->reading->profile;
    const struct pprof_table *functions = &pprof->message.functions;
    uint64_t fields[LINE_FIELDS], function[FUNCTION_FIELDS];
    proto_read_numbers(line, fields, LINE_FIELDS);
    uint32_t index = numbering_find(&functions->ids, fields[LINE_FUNCTION]);
    if (index == NONE) {
        pprof->missing = fields[LINE_FUNCTION] ? "function" : pprof->missing;
        return false;
    }
    proto_read_numbers(functions->messages.at[index], function, FUNCTION_FIELDS);
    struct str name = string_at(pprof, function[FUNCTION_SYSTEM_NAME]);
    site->name = profile_string(profile, name.size ? name : string_at(pprof, function[FUNCTION_NAME]));
    site->file = site->function_file = profile_string(profile, string_at(pprof, function[FUNCTION_FILE]));
    site->line = fields[LINE_NUMBER] <= UINT32_MAX ? fields[LINE_NUMBER] : 0;
    return site->name;
}

static void add_location(struct pprof *pprof, struct str bytes)
{
    uint64_t fields[LOCATION_FIELDS];
    proto_read_numbers(bytes, fields, LOCATION_FIELDS);
    uint32_t index = numbering_find(&pprof->message.mappings.ids, fields[LOCATION_MAPPING]);
    struct mapping mapping = index == NONE ? (struct mapping){} : pprof->mappings.at[index];
    uint64_t address = fields[LOCATION_ADDRESS];
    SCOPED_VEC(struct site) lines = {};
    struct cursor in = proto_over(bytes);
    for (struct proto_field field; proto_next(&in, &field);) {
        struct site site = {address ? address - mapping.start + mapping.offset : 0, mapping.image};
        if (field.number == LOCATION_LINE && name_site(pprof, field.bytes, &site))
            vec_push(&lines, site);
    }
    struct location location = {pprof->sites.count, MAX(lines.count, 1), NONE};
    for (size_t i = lines.count; i-- > 0;) {
        lines.at[i].is_inlined = i + 1 < lines.count;
        vec_push(&pprof->sites, profile_new_site(pprof->reading->profile, lines.at[i]));
    }
    if (!lines.count) { // a caller's address may be the return address or already inside the call; one less fits both
        vec_push(&pprof->sites, mapped_site(pprof->reading, &mapping, address, SITE_RETURN));
        location.leaf = mapped_site(pprof->reading, &mapping, address, SITE_PC);
    }
    vec_push(&pprof->locations, location);
}

// There is no standard for these labels; this knows the common ones.
static uint32_t node_of_labels(struct pprof *pprof, struct str labels)
{
    struct profile *profile = pprof->reading->profile;
    struct str name = {};
    uint64_t pid = 0, tid = 0, label[LABEL_FIELDS];
    struct cursor in = proto_over(labels);
    for (struct proto_field field; proto_next(&in, &field) && proto_read_numbers(field.bytes, label, LABEL_FIELDS);) {
        struct str key = string_at(pprof, label[LABEL_KEY]), text = string_at(pprof, label[LABEL_TEXT]);
        uint64_t number = label[LABEL_NUMBER];
        parse_decimal(text, &number);
        if (str_is(key, "pid"))
            pid = number;
        else if (str_is(key, "tid") || str_is(key, "thread_id") || str_is(key, "thread id"))
            tid = number;
        else if (str_is(key, "thread") || str_is(key, "thread_name") || str_is(key, "thread name") ||
                 str_is(key, "thread_comm"))
            name = text;
    }
    return tid || name.size ? thread_node(profile, pid, tid, 0, name) : ROOT;
}

static uint32_t node_of_empty_stack(struct profile *profile, uint32_t parent)
{
    return profile_child(profile, parent, profile_site(profile, (struct site){}));
}

static bool has_values(const struct profile *tree, size_t node)
{
    vec_each (column, &tree->metrics)
        if (value_at(&column->self, node))
            return true;
    return false;
}

// Each node of the message's tree becomes one for each function at its location. Its `parent` then gives the last.
static void add_tree(struct pprof *pprof)
{
    struct profile *profile = pprof->reading->profile;
    struct profile *tree = &pprof->message.tree;
    hash_index_free(&tree->node_index);
    tree->nodes.at[ROOT].parent = ROOT;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        struct node *node = &tree->nodes.at[i];
        uint32_t parent = tree->nodes.at[node->parent].parent, end;
        bool is_end = has_values(tree, i);
        if (node->parent == ROOT) {
            node->parent = node_of_labels(pprof, pprof->message.label_sets.keys.at[node->site]);
            end = is_end ? node_of_empty_stack(profile, node->parent) : NONE;
        } else {
            uint32_t index = pprof_node_location(&pprof->message, node);
            if (index == NONE) {
                pprof->missing = "location";
                return;
            }
            const struct location *location = &pprof->locations.at[index];
            end = parent;
            for (size_t j = 0; j < location->count; j++)
                node->parent = end = profile_new_node(profile, end, pprof->sites.at[location->first + j]);
            end = is_end && location->leaf != NONE ? profile_new_node(profile, parent, location->leaf) : end;
        }
        for (size_t value = 0; is_end && value < tree->metrics.count; value++)
            profile_add(profile, pprof->metrics.at[value], end, value_at(&tree->metrics.at[value].self, i));
    }
}

static struct error *convert(struct pprof *pprof, struct input *input)
{
    struct profile *profile = pprof->reading->profile;
    const struct pprof_message *message = &pprof->message;
    TRY(pprof_message_read(&pprof->message, input));
    TRY(add_metrics(pprof));
    vec_each (mapping, &message->mappings.messages)
        add_mapping(pprof, *mapping);
    vec_each (location, &message->locations.messages)
        add_location(pprof, *location);
    add_tree(pprof);
    if (pprof->missing)
        return error_new(ERROR_MALFORMED, "it refers to a %s that it does not hold", pprof->missing);
    vec_each (column, &message->tree.metrics)
        if (column->magnitude > INT64_MAX)
            return error_new(ERROR_LIMIT, "its values add up to more than 2^63");
    profile->knows |= KNOWS_COST | KNOWS_STACKS;
    if (message->numbers[PPROF_DURATION]) {
        AUTO_FREE char *duration = memory_printf("%.2f s", (double)message->numbers[PPROF_DURATION] * 1e-9);
        profile_add_fact(profile, "Duration", str_of(duration));
    }
    return nullptr;
}

static struct error *pprof_read(struct reading *reading, struct input *input)
{
    struct pprof pprof = {reading};
    struct error *error = convert(&pprof, input);
    pprof_message_deinit(&pprof.message);
    vec_free(&pprof.mappings);
    vec_free(&pprof.locations);
    vec_free(&pprof.sites);
    vec_free(&pprof.metrics);
    return error_hint(error, "copy the file again, or let the program finish writing it");
}

const struct profile_format pprof_format = {"pprof", "pprof profile (profile.proto)", pprof_message_probe, pprof_read};
