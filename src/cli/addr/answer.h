// Answering the queries of `hotsym addr`.
#pragma once

#include "base/out.h"
#include "objects/catalog.h"

struct query {
    struct str text;             // as the user spelled it
    uint64_t address;            // at run time
    const struct source *source; // null if none holds it
    const char *problem;         // if the text stands for no address, why
};

enum addr_format { ADDR_TEXT, ADDR_JSON, ADDR_CSV };

struct answering {
    const struct catalog *catalog;
    enum addr_format format;
    enum name_form form;
    bool explains;
    bool are_returns; // so each is looked up one byte earlier
    struct name_cache *names;
};

// The address that is looked up, in the query's source.
uint64_t query_link_address(const struct answering *answering, const struct query *query);

// Whether it is an address of which no source knows anything.
bool query_is_outside(const struct answering *answering, const struct query *query);

void answering_begin(struct answering *answering, struct out *out);
void answering_deinit(struct answering *answering);

// On all cores, in order.
void answers_write(const struct answering *answering, const struct query *queries, size_t count, struct out *out);

// What was found for a query.
struct answer {
    const struct query *query;
    const struct module *module; // or null
    uint64_t link_address;
    struct place place;
};

// From the symbol to the address as it was given, so that a return address can equal the size.
static inline uint64_t answer_offset(const struct answer *answer)
{
    return answer->query->address - answer->query->source->bias - answer->place.symbol->address;
}

static inline bool answer_may_be_static(const struct answer *answer)
{
    const struct symbol *symbol = answer->place.symbol;
    return symbol && symbol->flags & SYMBOL_MAY_HIDE && answer->link_address != symbol->address;
}

// Why there is no symbol, in a phrase that is not yet escaped.
void answer_write_reason(const struct answering *answering, const struct answer *answer, struct out *out);

// The steps from the query to the answer, one a line, not yet escaped.
void answer_write_steps(const struct answering *answering, const struct answer *answer, struct out *out);
