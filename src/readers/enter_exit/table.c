#include "readers/enter_exit/table.h"

#include "base/cursor.h"
#include "base/sort.h"

enum { SLOT_BYTES = 16, TABLE_BYTES = 16 << 20, MOST_IMAGE_BYTES = 1 << 28 };

// Without a callee, the value is the self ticks of the function that holds `caller`; otherwise it counts calls.
struct slot {
    uint32_t caller, callee;
    uint64_t value;
};

static struct slot take_slot(struct cursor *in)
{
    uint32_t caller = cursor_u32(in), callee = cursor_u32(in);
    return (struct slot){caller, callee, cursor_u64(in)};
}

static bool is_absent_or_near(uint32_t address, uint32_t other)
{
    return !address || MAX(address, other) - MIN(address, other) < MOST_IMAGE_BYTES;
}

bool sum_table_probe(struct str head)
{
    struct cursor in = cursor_over(head, false);
    struct slot first = take_slot(&in);
    if (in.failed || first.caller < 0x10000 || first.callee || first.value)
        return false;
    while (cursor_left(&in) >= SLOT_BYTES) {
        struct slot slot = take_slot(&in);
        if (!is_absent_or_near(slot.caller, first.caller) || !is_absent_or_near(slot.callee, first.caller) ||
            (!slot.caller && !slot.callee && slot.value))
            return false;
    }
    return true;
}

typedef VEC(struct slot) vec_slots;

static struct error *collect_slots(struct input *input, vec_slots *slots)
{
    for (;;) {
        TRY(input_need(input, SLOT_BYTES));
        if (input->window.size < SLOT_BYTES)
            return nullptr;
        struct cursor in = cursor_over(str_take(input->window, 1 << 20), false);
        while (cursor_left(&in) >= SLOT_BYTES) {
            struct slot slot = take_slot(&in);
            if (slot.value >> 62)
                return error_new(ERROR_MALFORMED, "the slot at byte %" PRIu64 " holds an impossible count",
                                 input->offset + cursor_offset(&in) - SLOT_BYTES);
            if (slot.caller || slot.callee)
                vec_push(slots, slot);
        }
        input_consume(input, cursor_offset(&in));
    }
}

// A function without a symbol reaches from its entry to the next.
static uint32_t site_holding(struct driver *driver, const vec_u64 *entries, uint32_t address)
{
    const uint64_t *entry = vec_floor(entries, address);
    uint32_t site = entry ? driver_site(driver, *entry, true) : NONE;
    if (entry && driver_unnamed_holds(driver, site, address))
        return site;
    site = driver_site(driver, address, false);
    return site == NONE ? driver_site(driver, address, true) : site;
}

struct error *sum_table_read(struct driver *driver, uint32_t alignment, uint32_t metric, struct input *input)
{
    struct profile *profile = driver->reading->profile;
    AUTO_FREE vec_slots slots = {};
    AUTO_FREE vec_u64 entries = {};
    TRY(collect_slots(input, &slots));
    vec_each (slot, &slots)
        if (slot->callee)
            vec_push(&entries, slot->callee);
    vec_sort_by_key(&entries);
    struct anchor anchor = {"__debug_profile_reference", slots.count ? slots.at[0].caller : 0};
    TRY(driver_place(driver, &anchor, 1, alignment, &entries));

    profile->knows |= KNOWS_COST | KNOWS_ARCS | KNOWS_CALLS;
    vec_each (slot, &slots) {
        if (!slot->value)
            continue;
        uint32_t caller = slot->caller ? site_holding(driver, &entries, slot->caller) : NONE;
        if (slot->callee)
            vec_push(&profile->arcs, (struct arc){caller, driver_site(driver, slot->callee, true), slot->value});
        else
            profile_add(profile, metric, profile_child(profile, ROOT, caller), (int64_t)slot->value);
    }
    driver_warn(driver, input->name);
    if (input->offset < TABLE_BYTES)
        messages_warn(driver->reading->messages,
                      "%s: the table ends after %" PRIu64 " of its %d slots; what the others held is missing",
                      input->name, input->offset / SLOT_BYTES, TABLE_BYTES / SLOT_BYTES);
    return nullptr;
}
