#include "filter/spellings/spellings.h"

// The marks of all rows together, and 0x, must each find a slot in the sieve.
const struct recogniser *recogniser_at(size_t index)
{
    static const struct recogniser *const rows[] = {
        &dolphin_block,   &clr_log_start,   &markup_element, &go_panic,         &sanitizer_heading, &glibc_frame,
        &kernel_frame,    &kernel_segfault, &android_frame,  &module_frame,     &numbered_frame,    &rust_frame,
        &apple_exception, &apple_frame,     &apple_image,    &apple_json_frame, &windbg_row,        &windows_fault,
        &module_offset,   &esp_backtrace,   &esp_hash,       &memory_map_row,   &proc_maps_row,     &gdb_section,
        &gdb_symbol,      &kernel_offset,   &perf_mapping,   &perf_frame,       &folded_frame,      &plain_number,
    };
    return index < COUNT_OF(rows) ? rows[index] : nullptr;
}
