#include "readers/enter_exit/records.h"

static bool is_pair(struct record entry, struct record exit)
{
    return entry.address && !entry.is_exit && exit.is_exit && exit.address - entry.address < 0x1000;
}

struct opening read_opening(struct str head)
{
    struct cursor in = cursor_over(head, false);
    struct opening opening = {.hook_cost = UINT32_MAX};
    for (;; opening.repeats++) {
        struct record outer = take_record(&in), inner = take_record(&in);
        struct record inner_exit = take_record(&in), outer_exit = take_record(&in);
        if (!is_pair(outer, outer_exit) || !is_pair(inner, inner_exit) || outer.address == inner.address ||
            (opening.repeats && (outer.address != opening.outer || inner.address != opening.inner)))
            return opening;
        opening.outer = outer.address;
        opening.inner = inner.address;
        opening.hook_cost = MIN(opening.hook_cost, inner_exit.stamp - inner.stamp);
    }
}

void batch_decode(struct batch *batch, struct str bytes, const struct driver *driver)
{
    if (!batch->records)
        batch->records = memory_resize(nullptr, BATCH_BYTES / RECORD_BYTES, sizeof *batch->records);
    // Copies, so that no cache line is shared with the core that replays.
    const struct hash_index sites = driver->sites;
    struct record *records = batch->records;
    size_t count = 0;
    for (struct cursor in = cursor_over(str_take(bytes, BATCH_BYTES), false); cursor_left(&in) >= RECORD_BYTES;) {
        struct record record = take_record(&in);
        if (!(record.address | record.stamp | record.is_exit))
            break;
        record.site = driver_seen_site(&sites, record.address, !record.is_exit);
        if (__builtin_expect(record.site == UNSEEN, 0))
            vec_push(&batch->unseen, count);
        records[count++] = record;
    }
    batch->count = count;
}

void batch_finish(struct batch *batch, struct driver *driver)
{
    vec_each (index, &batch->unseen) {
        struct record *record = &batch->records[*index];
        record->site = driver_site(driver, record->address, !record->is_exit);
    }
    batch->unseen.count = 0;
}

void batch_deinit(struct batch *batch)
{
    free(batch->records);
    vec_free(&batch->unseen);
}
