// From the ids of a log to our indexes. Writers count from 0 or 1, so most ids index an array. All zeros is empty.
#pragma once

#include "base/error.h"
#include "base/intern.h"

struct ids {
    vec_u32 dense; // each plus one
    struct numbering sparse;
    vec_u32 of_sparse;
    size_t count;
};

static inline void ids_set(struct ids *ids, uint64_t id, uint32_t index)
{
    enum { DENSE_SLACK = 1 << 16 };
    if (id < 4 * ++ids->count + DENSE_SLACK) {
        if (id >= ids->dense.count)
            vec_resize(&ids->dense, id + id / 8 + 1);
        ids->dense.at[id] = index + 1;
    } else {
        uint32_t at = numbering_add(&ids->sparse, id);
        *vec_slot(&ids->of_sparse, at) = index;
    }
}

// NONE if it was never set.
static inline uint32_t ids_get(const struct ids *ids, uint64_t id)
{
    if (id < ids->dense.count && ids->dense.at[id])
        return ids->dense.at[id] - 1;
    uint32_t at = numbering_find(&ids->sparse, id);
    return at == NONE ? NONE : ids->of_sparse.at[at];
}

PREFETCHER ids_prefetch(const struct ids *ids, uint64_t id)
{
    if (id < ids->dense.count)
        __builtin_prefetch(&ids->dense.at[id]);
}

static inline struct error *id_undefined(const char *what, uint64_t id)
{
    return error_new(ERROR_MALFORMED, "%s %" PRId64 " is used but was never defined", what, (int64_t)id);
}

static inline void ids_free(struct ids *ids)
{
    vec_free(&ids->dense);
    numbering_free(&ids->sparse);
    vec_free(&ids->of_sparse);
}
