// Address ranges that may nest and overlap, searchable for all that hold an address.
#pragma once

#include "base/sort.h"
#include "base/vec.h"

struct span {
    uint64_t start, end;
    uint32_t item;   // the owner's
    uint32_t longer; // set by spans_seal: the rank of the nearest span before this one that ends later, or 0
};

typedef VEC(struct span) vec_span;

void spans_seal(vec_span *spans);

// The last of the first `rank` spans that reaches past `address`; or null.
static inline const struct span *spans_reaching(const vec_span *spans, size_t rank, uint64_t address)
{
    while (rank && spans->at[rank - 1].end <= address)
        rank = spans->at[rank - 1].longer;
    return rank ? &spans->at[rank - 1] : nullptr;
}

static inline const struct span *spans_first(const vec_span *spans, uint64_t address)
{
    return spans_reaching(spans, count_at_most(spans->at, spans->count, sizeof *spans->at, address), address);
}

// Visits the spans that hold an address, from the latest start to the earliest.
#define spans_each(span_, spans, address)                               \
    for (const struct span *span_ = spans_first(spans, address); span_; \
         span_ = spans_reaching(spans, (size_t)(span_ - (spans)->at), address))
