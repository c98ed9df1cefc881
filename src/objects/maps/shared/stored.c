#include "objects/maps/shared/stored.h"

#include "objects/maps/shared/map.h"
#include "objects/maps/shared/section_names.h"

enum { NEIGHBOURS = 32, WIDEST_PADDING = 256 };

static bool is_moved(const struct section *section)
{
    return section->load_address != section->address && !(section->flags & SECTION_UNLOADED);
}

// Start-up code that copies a section has to ask the script where it is stored.
static void collect_asked_for(struct str text, struct interner *names)
{
    while ((text = str_drop(text, str_find(text, "LOADADDR"))).size) {
        text = str_drop(text, strlen("LOADADDR"));
        struct str call = str_trim(str_take(text, 256));
        if (str_strip_prefix(&call, "("))
            interner_add(names, str_trim(scan_until(&call, ')')));
    }
}

// A section that takes no room in the image leaves its load address to the next.
static bool load_address_is_taken(const struct module *module, size_t index)
{
    const struct section *section = &module->sections.at[index];
    for (size_t i = index - MIN(index, NEIGHBOURS); i < MIN(module->sections.count, index + NEIGHBOURS); i++) {
        const struct section *other = &module->sections.at[i];
        bool counts = i > index ? other->size || is_moved(other) : i < index && other->flags & SECTION_COPIED;
        if (counts && !(other->flags & SECTION_UNLOADED) && other->load_address - section->load_address < section->size)
            return true;
    }
    return false;
}

static bool image_goes_on_after(const struct module *module, size_t index)
{
    const struct section *section = &module->sections.at[index];
    for (size_t i = index + 1; i < MIN(module->sections.count, index + NEIGHBOURS); i++) {
        const struct section *other = &module->sections.at[i];
        if (other->load_address - (section->load_address + section->size) < WIDEST_PADDING &&
            other->load_address - other->address != section->load_address - section->address)
            return true;
    }
    return false;
}

// `after_zeroed`: it may only have inherited its load address from a section before it that has no contents.
static bool is_copied(const struct module *module, size_t index, bool after_zeroed, const struct interner *asked_for)
{
    const struct section *section = &module->sections.at[index];
    if (section_name_flags(section->name) & SECTION_ZEROED || load_address_is_taken(module, index))
        return false;
    if (interner_find(asked_for, section->name) != NONE || image_goes_on_after(module, index))
        return true;
    return !(section->flags & SECTION_ZEROED) &&
           (!after_zeroed || section->flags & SECTION_CODE || str_starts(section->name, ".data"));
}

// Where some sections are copied to RAM, one that is not has no contents.
static void settle_ram(struct module *module, const struct region *region)
{
    bool is_ram = region->is_writable, any_is_copied = false;
    vec_each (section, &module->sections) {
        if (!(section->flags & SECTION_COPIED))
            continue;
        if (section->load_address - region->address < region->size)
            return;
        any_is_copied = true;
        is_ram |= section->address - region->address < region->size;
    }
    vec_each (section, &module->sections)
        if (is_ram && any_is_copied && section->address - region->address < region->size &&
            !(section->flags & (SECTION_COPIED | SECTION_UNLOADED | SECTION_CODE)))
            section->flags |= SECTION_ZEROED | SECTION_WRITABLE;
}

void settle_stored_sections(struct module *module)
{
    SCOPED(interner_free) struct interner asked_for = {};
    bool has_asked = false;
    uint64_t zeroed_end = 0;
    for (size_t i = 0; i < module->sections.count; i++) {
        struct section *section = &module->sections.at[i];
        if (!is_moved(section) || !section->size)
            continue;
        if (!has_asked)
            collect_asked_for(module->input->window, &asked_for);
        has_asked = true;
        if (is_copied(module, i, zeroed_end && section->address - zeroed_end < PAGE_BYTES, &asked_for)) {
            section->flags = (section->flags & ~SECTION_ZEROED) | SECTION_COPIED;
            zeroed_end = 0;
        } else {
            section->flags |= SECTION_ZEROED | SECTION_WRITABLE;
            zeroed_end = section->address + section->size;
        }
    }
    vec_each (region, &module->regions)
        settle_ram(module, region);
    vec_each (section, &module->sections)
        if (section->flags & SECTION_ZEROED)
            section->load_address = section->address;
}
