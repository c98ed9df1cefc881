#include "objects/dwarf/file.h"

#include <dwarf.h>

enum { MOST_HEADER_BYTES = 32 };

// DWARF 5, section 7.5.1.
struct unit_header unit_header_read(struct dwarf_file *file, uint64_t offset)
{
    struct cursor in = dwarf_file_info(file, offset, MOST_HEADER_BYTES);
    uint64_t length = cursor_u32(&in);
    struct unit_header header = {.shape.offset_size = length == UINT32_MAX ? 8 : 4};
    length = length == UINT32_MAX ? cursor_u64(&in) : length;
    header.end = range_end(cursor_offset(&in), length);
    uint16_t version = cursor_u16(&in);
    unsigned type = version >= 5 ? cursor_u8(&in) : DW_UT_compile, size = version >= 5 ? cursor_u8(&in) : 0;
    header.abbrev_offset = cursor_word(&in, header.shape.offset_size);
    size = version >= 5 ? size : cursor_u8(&in);
    header.dwo_id = type == DW_UT_skeleton || type == DW_UT_split_compile ? cursor_u64(&in) : 0;
    header.body = cursor_offset(&in);
    if (in.failed || version < 2 || version > 5 || (size != 2 && size != 4 && size != 8) || header.body > header.end ||
        header.end > file->sections.bytes[DEBUG_INFO].size)
        return (struct unit_header){.body = offset, .end = offset};
    header.shape.version = version;
    header.shape.address_size = size;
    header.is_of_type = type == DW_UT_type || type == DW_UT_split_type;
    header.is_sound = true;
    return header;
}

// Past a damaged length: the first sound header from `offset` on that leads to another, or to the end.
static uint64_t find_footing(struct dwarf_file *file, uint64_t offset)
{
    size_t size = debug_sections_info(&file->sections, UINT64_MAX).size;
    for (; offset < size; offset++) {
        struct unit_header header = unit_header_read(file, offset);
        if (header.is_sound && (header.end == size || unit_header_read(file, header.end).is_sound))
            return offset;
    }
    return UINT64_MAX;
}

static bool is_padding(struct dwarf_file *file, uint64_t offset)
{
    struct cursor in = dwarf_file_info(file, offset, sizeof(uint32_t));
    return !in.failed && !cursor_u32(&in);
}

static void list_until(struct dwarf_file *file, uint64_t offset)
{
    struct unit_list *list = &file->list;
    while (list->next <= offset && list->next < file->sections.bytes[DEBUG_INFO].size) {
        struct unit_header header = unit_header_read(file, list->next);
        if (header.is_sound) {
            vec_push(&list->starts, list->next);
            list->next = header.end;
        } else if (is_padding(file, list->next)) {
            list->next += sizeof(uint32_t);
        } else { // either this header is damaged, or the length in the one before
            dwarf_file_damaged(file, DEBUG_INFO, list->next);
            list->next = find_footing(file, list->starts.count ? *vec_last(&list->starts) + 1 : 1);
        }
    }
}

const vec_u64 *unit_starts(struct dwarf_file *file)
{
    debug_sections_info(&file->sections, UINT64_MAX);
    pthread_mutex_lock(&file->list.lock);
    list_until(file, UINT64_MAX);
    pthread_mutex_unlock(&file->list.lock);
    return &file->list.starts;
}

struct dwarf_unit *unit_around(struct dwarf_file *file, uint64_t offset)
{
    pthread_mutex_lock(&file->list.lock);
    list_until(file, offset);
    const uint64_t *start = vec_floor(&file->list.starts, offset);
    struct dwarf_unit *unit = start ? dwarf_file_unit(file, *start) : nullptr;
    pthread_mutex_unlock(&file->list.lock);
    return unit;
}
