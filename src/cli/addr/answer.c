#include "cli/addr/writer.h"

enum { GRAIN = 4096, FETCHED_TOGETHER = 64 };

uint64_t query_link_address(const struct answering *answering, const struct query *query)
{
    uint64_t address = query->address - query->source->bias;
    return answering->are_returns ? without_mode_bit(query->source->module->machine, address) - 1 : address;
}

struct batch {
    const struct answering *answering;
    const struct query *queries;
};

// Answering is mostly waiting for memory, so the symbols and names of the next queries are asked for at once.
static void fetch_ahead(const struct answering *answering, const struct query *queries)
{
    uint64_t addresses[FETCHED_TOGETHER];
    struct extent extents[FETCHED_TOGETHER];
    const struct source *source = queries->source;
    if (!source)
        return;
    for (size_t i = 0; i < FETCHED_TOGETHER; i++)
        addresses[i] = queries[i].address - source->bias;
    symtab_extents(&source->module->symtab, addresses, FETCHED_TOGETHER, extents);
    name_cache_fetch(answering->names, extents, FETCHED_TOGETHER);
}

static void resolve(const struct answering *answering, const struct query *query, struct answer *answer)
{
    answer->query = query;
    answer->module = query->source ? query->source->module : nullptr;
    answer->place.symbol = nullptr;
    answer->place.frames.count = 0;
    if (answer->module) {
        answer->link_address = query_link_address(answering, query);
        module_resolve(answer->module, answer->link_address, &answer->place);
    }
}

static void write_some(void *context, size_t start, size_t end, struct out *out)
{
    static void (*const formats[])(struct writer *) = {write_for_people, write_json, write_csv};
    const struct batch *batch = context;
    SCOPED(writer_deinit) struct writer writer = {batch->answering, .out = out};
    for (size_t i = start; i < end; i++) {
        if ((i - start) % FETCHED_TOGETHER == 0 && end - i >= FETCHED_TOGETHER)
            fetch_ahead(batch->answering, &batch->queries[i]);
        resolve(batch->answering, &batch->queries[i], &writer.answer);
        formats[batch->answering->format](&writer);
    }
}

void answers_write(const struct answering *answering, const struct query *queries, size_t count, struct out *out)
{
    out_parallel(out, count, GRAIN, write_some, &(struct batch){answering, queries});
}

void answering_begin(struct answering *answering, struct out *out)
{
    answering->names = name_cache_create();
    if (answering->format == ADDR_CSV)
        out_cstr(out, CSV_HEADER);
}

void answering_deinit(struct answering *answering)
{
    name_cache_destroy(answering->names);
}
