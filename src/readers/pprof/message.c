#include "readers/pprof/message.h"

#include "base/parallel.h"
#include "base/protobuf.h"

enum { BATCH_NUMBERS = 1 << 18 };

// Smaller location ids stand for themselves in the tree. The others are numbered from here on.
constexpr uint32_t FIRST_LARGE_ID = UINT32_C(1) << 31;

// Samples that are decoded, and wait to go into the tree.
struct batch {
    vec_u32 depths;
    vec_u32 sites; // for each sample its locations, innermost first, and then its labels
    vec_u64 values;
};

// One thread decodes a batch while another adds the one before.
struct decoding {
    struct pprof_message *message;
    struct input *input;
    struct batch batches[2];
    size_t turn; // the batch being filled
    size_t value_count;
    bool has_samples;
    vec_u64 locations;
    struct out labels;
    struct error *error;
    VEC(struct step {
        uint32_t site, node;
    }) path; // of the last sample that was added, from its labels down; the next often begins alike
};

static void decoding_deinit(struct decoding *work)
{
    for (size_t i = 0; i < COUNT_OF(work->batches); i++) {
        vec_free(&work->batches[i].depths);
        vec_free(&work->batches[i].sites);
        vec_free(&work->batches[i].values);
    }
    vec_free(&work->locations);
    out_free(&work->labels);
    vec_free(&work->path);
}

static void table_deinit(struct pprof_table *table)
{
    numbering_free(&table->ids);
    vec_free(&table->messages);
}

void pprof_message_deinit(struct pprof_message *message)
{
    vec_free(&message->strings);
    vec_free(&message->sample_types);
    table_deinit(&message->mappings);
    table_deinit(&message->locations);
    table_deinit(&message->functions);
    profile_deinit(&message->tree);
    interner_free(&message->label_sets);
    numbering_free(&message->large_ids);
    arena_free(&message->arena);
}

uint32_t pprof_node_location(const struct pprof_message *message, const struct node *node)
{
    uint64_t id = node->site < FIRST_LARGE_ID ? node->site : message->large_ids.keys.at[node->site - FIRST_LARGE_ID];
    return numbering_find(&message->locations.ids, id);
}

static bool split_sample(struct decoding *work, struct str bytes, vec_u64 *values)
{
    work->locations.count = work->labels.size = 0;
    struct cursor in = proto_over(bytes);
    bool sound = true;
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.number == SAMPLE_LOCATION || field.number == SAMPLE_VALUE)
            sound &= proto_append_numbers(&field, field.number == SAMPLE_VALUE ? values : &work->locations);
        else if (field.number == SAMPLE_LABEL)
            proto_bytes(&work->labels, SAMPLE_LABEL, field.bytes);
    }
    return sound && !in.failed;
}

static struct error *decode_sample(struct decoding *work, struct batch *batch, struct str bytes)
{
    struct pprof_message *message = work->message;
    size_t first_value = batch->values.count;
    if (!split_sample(work, bytes, &batch->values))
        return error_new(ERROR_MALFORMED, "damaged sample");
    size_t depth = work->locations.count, value_count = batch->values.count - first_value;
    if (depth > LIMIT_STACK_DEPTH || value_count > LIMIT_METRICS)
        return error_new(ERROR_LIMIT, "a sample has more than %" PRIu32 " frames or %d values", LIMIT_STACK_DEPTH,
                         LIMIT_METRICS);
    if (work->has_samples && value_count != work->value_count)
        return error_new(ERROR_MALFORMED, "a sample has %zu values, and an earlier one %zu", value_count,
                         work->value_count);
    work->has_samples = true;
    work->value_count = value_count;
    vec_reserve(&batch->sites, batch->sites.count + depth);
    uint32_t *sites = batch->sites.at + batch->sites.count;
    for (size_t i = 0; i < depth; i++) {
        uint64_t id = work->locations.at[i];
        sites[i] = id < FIRST_LARGE_ID ? id : FIRST_LARGE_ID + numbering_add(&message->large_ids, id);
    }
    batch->sites.count += depth;
    vec_push(&batch->sites, interner_add(&message->label_sets, out_text(&work->labels)));
    vec_push(&batch->depths, depth + 1);
    return nullptr;
}

// `path` holds the `known` steps of the stack before, and has room for this one's.
static uint32_t add_stack(struct profile *tree, struct step *path, size_t known, const uint32_t *end, size_t count)
{
    size_t depth = 0;
    while (depth < MIN(count, known) && path[depth].site == *(end - 1 - depth))
        depth++;
    uint32_t node = depth ? path[depth - 1].node : ROOT;
    for (; depth < count; depth++) {
        uint32_t site = *(end - 1 - depth);
        path[depth] = (struct step){site, node = profile_child(tree, node, site)};
    }
    return node;
}

static void add_batch(struct decoding *work, struct batch batch)
{
    struct profile *tree = &work->message->tree;
    auto path = work->path; // a copy, as the other thread writes beside it
    const uint32_t *end = batch.sites.at;
    const uint64_t *value = batch.values.at;
    vec_each (depth, &batch.depths) {
        vec_reserve(&path, *depth);
        uint32_t node = add_stack(tree, path.at, path.count, end += *depth, *depth);
        path.count = *depth;
        for (size_t i = 0; i < tree->metrics.count; i++)
            profile_add(tree, i, node, (int64_t)*value++);
    }
    work->path = path;
}

static struct error *add_to_table(struct pprof_table *table, struct str bytes, const char *what)
{
    uint64_t fields[2];
    if (!proto_read_numbers(bytes, fields, COUNT_OF(fields)))
        return error_new(ERROR_MALFORMED, "damaged %s", what);
    if (numbering_add(&table->ids, fields[1]) < table->messages.count)
        return error_new(ERROR_MALFORMED, "a second %s has the id %" PRIu64, what, fields[1]);
    vec_push(&table->messages, bytes);
    return nullptr;
}

static struct error *add_field(struct pprof_message *message, const struct proto_field *field)
{
    struct str bytes = arena_copy(&message->arena, field->bytes);
    if (field->number == PPROF_MAPPING)
        return add_to_table(&message->mappings, bytes, "mapping");
    if (field->number == PPROF_LOCATION)
        return add_to_table(&message->locations, bytes, "location");
    if (field->number == PPROF_FUNCTION)
        return add_to_table(&message->functions, bytes, "function");
    if (field->number == PPROF_STRING)
        vec_push(&message->strings, str_take(bytes, LIMIT_NAME_BYTES));
    else if (field->number == PPROF_SAMPLE_TYPE)
        vec_push(&message->sample_types, bytes);
    else if (field->number == PPROF_PERIOD_TYPE)
        message->period_type = bytes;
    else if (field->number < PPROF_FIELDS)
        message->numbers[field->number] = field->value;
    return nullptr;
}

static struct error *decode_batch(struct decoding *work, struct batch *batch)
{
    struct input *input = work->input;
    batch->depths.count = batch->sites.count = batch->values.count = 0;
    while ((input->window.size || !input->ended) && batch->sites.count + batch->values.count < BATCH_NUMBERS) {
        struct cursor in = proto_over(input->window);
        struct proto_field field;
        if (proto_next(&in, &field)) {
            struct error *error = field.number == PPROF_SAMPLE ? decode_sample(work, batch, field.bytes)
                                                               : add_field(work->message, &field);
            if (error)
                return error_context(error, "byte %" PRIu64, input->offset);
            input_consume(input, cursor_offset(&in));
        } else if (input->ended || input->window.size > LIMIT_LINE_BYTES) {
            return error_new(ERROR_MALFORMED, "byte %" PRIu64 ": the profile is cut short or damaged", input->offset);
        } else {
            TRY(input_fetch(input));
        }
    }
    return nullptr;
}

static void decode_or_add(void *context, size_t index, unsigned)
{
    struct decoding *work = context;
    if (index)
        add_batch(work, work->batches[!work->turn]);
    else
        work->error = decode_batch(work, &work->batches[work->turn]);
}

struct error *pprof_message_read(struct pprof_message *message, struct input *input)
{
    SCOPED(decoding_deinit) struct decoding work = {message, input};
    profile_init(&message->tree);
    TRY(decode_batch(&work, &work.batches[0]));
    vec_resize(&message->tree.metrics, work.value_count);
    while (input->window.size || !input->ended) {
        work.turn = !work.turn;
        parallel_for(2, decode_or_add, &work);
        TRY(work.error);
    }
    add_batch(&work, work.batches[work.turn]);
    return nullptr;
}

// Whether the bytes are a message with a field or more, none numbered above `last`.
static bool is_message(struct str bytes, unsigned last)
{
    struct cursor in = proto_over(bytes);
    for (struct proto_field field; proto_next(&in, &field);)
        if (field.number > last || (field.type != WIRE_VARINT && field.type != WIRE_BYTES))
            return false;
    return !in.failed;
}

// There is no magic number, so this checks that each field is of the kind that its number wants.
enum match pprof_message_probe(struct str head)
{
    enum { ENOUGH = 16, LAST_INNER_FIELD = 10 };
    struct cursor in = proto_over(head);
    size_t count = 0, messages = 0;
    bool has_empty_string = false;
    for (struct proto_field field; count < ENOUGH && proto_next(&in, &field); count++) {
        bool wants_message = field.number < PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
        bool wants_bytes = wants_message || field.number == PPROF_STRING;
        if (field.number >= PPROF_FIELDS || (wants_message && !is_message(field.bytes, LAST_INNER_FIELD)) ||
            (field.type != (wants_bytes ? WIRE_BYTES : WIRE_VARINT) && field.number != PPROF_COMMENT))
            return MATCH_NO;
        messages += wants_message && field.bytes.size;
        has_empty_string |= field.number == PPROF_STRING && !field.bytes.size;
    }
    if (messages >= 3 || (has_empty_string && (messages || count == ENOUGH)))
        return MATCH_YES;
    return messages ? MATCH_MAYBE : MATCH_NO;
}
