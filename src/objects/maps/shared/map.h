// What the dialects share. A dialect only emits rows into the module; sealing sorts and sizes them.
#pragma once

#include "objects/formats.h"
#include "objects/maps/shared/rows.h"
#include "objects/maps/shared/text.h"

enum { PAGE_BYTES = 4096, PE_ALIGNMENT = 64 << 10 };

// The unit for "x.o" or "lib.a(x.o)".
uint32_t map_unit(struct module *module, struct str file);

// Rows of one object follow each other, so its unit need not be looked up for each. All zeros is the unknown unit.
struct last_unit {
    struct str origin;
    uint32_t unit;
};

static inline uint32_t unit_recall(struct last_unit *last, struct module *module, struct str origin,
                                   uint32_t (*look_up)(struct module *module, struct str origin))
{
    if (!str_equal(origin, last->origin))
        *last = (struct last_unit){origin, look_up(module, str_trim(origin))};
    return last->unit;
}

// Where a section goes whose address the map does not state: its bytes are counted and 0002:0010 finds its symbols,
// but no running program has such an address.
static inline uint64_t unplaced_address(uint32_t number)
{
    return (UINT64_C(0x7ff) << 52) + ((uint64_t)number << 36);
}

static inline bool address_is_unplaced(uint64_t address)
{
    return address >> 52 == unplaced_address(0) >> 52;
}

// For an Arm map that prints Thumb functions at their address plus one.
void map_clear_thumb_bits(struct module *module);

// For a map of a Windows program, which does not state its machine.
void map_notice_x86_windows(struct module *module);

// A symbol without a size that lies in no piece only marks an end, such as the top of the stack.
void map_drop_stray_labels(struct module *module);

// Past LIMIT_REGIONS, it warns instead.
void map_add_region(struct module *module, struct region region);

void map_warn_cut_short(struct module *module);

// The last step of every dialect. Fails, with `remedy` as the hint, if there is no symbol.
struct error *map_finish(struct module *module, const char *remedy);
