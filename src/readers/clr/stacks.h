// The stacks of one CLR Profiler log, and how often each allocated or was called. All zeros is an empty table.
#pragma once

#include "profile/profile.h"
#include "readers/clr/ids.h"
#include "readers/clr/records.h"

struct clr_stacks {
    struct ids function_ids; // the reader sets these, to indexes of its own
    struct ids type_ids;     // and these, to sites
    struct ids stack_ids;
    // A stack may share the first frames of another. With skew-binary jumps, an ancestor is found in log time.
    VEC(struct clr_frame { uint32_t parent, function, depth, jump; }) frames;
    VEC(struct clr_stack {
        uint32_t frame; // the innermost; ROOT if it has none
        uint32_t type;  // a site; NONE unless this describes an allocation
        int64_t size;
        size_t older; // until the first use of an `s` record: where its numbers are
    }) stacks;
    vec_i64 uses[2];       // by stack, for CLR_ALLOCATION and CLR_CALL; -1 if the first use needs a closer look
    vec_u64 older_numbers; // for each `s` record its count, then its numbers
};

void clr_stacks_deinit(struct clr_stacks *table);

// Takes a CLR_STACK or CLR_OLDER_STACK.
struct error *clr_stacks_define(struct clr_stacks *table, const struct clr_record *record, const uint64_t *numbers);

struct error *clr_stacks_use_slowly(struct clr_stacks *table, const struct clr_record *record); // call clr_stacks_use

// Takes a CLR_ALLOCATION or CLR_CALL.
static inline struct error *clr_stacks_use(struct clr_stacks *table, const struct clr_record *record)
{
    uint32_t index = ids_get(&table->stack_ids, record->id);
    return index != NONE && ++table->uses[record->kind].at[index] ? nullptr : clr_stacks_use_slowly(table, record);
}

// Adds nodes and metrics. `sites` has one for each index of `function_ids`.
struct error *clr_stacks_add_to(const struct clr_stacks *table, const uint32_t *sites, struct profile *profile);
