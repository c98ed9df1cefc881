#include "objects/maps/dialects.h"

extern const struct symbol_format borland_map_format, codewarrior_map_format, dolphin_map_format, gnu_ld_map_format,
    gold_map_format, iar_map_format, iar_xlink_map_format, keil_map_format, ld64_map_format, lld_map_format,
    lldmap_format, mold_map_format, msvc_map_format, nm_format, perf_map_format, ti_map_format, watcom_map_format;

const struct symbol_format *map_dialect_at(size_t index)
{
    // Those that may have to search the whole text come after those that announce themselves.
    static const struct symbol_format *const dialects[] = {
        &msvc_map_format,      &borland_map_format,     &watcom_map_format,  &ld64_map_format, &iar_map_format,
        &iar_xlink_map_format, &keil_map_format,        &ti_map_format,      &lld_map_format,  &mold_map_format,
        &lldmap_format,        &codewarrior_map_format, &dolphin_map_format, &nm_format,       &gnu_ld_map_format,
        &gold_map_format,      &perf_map_format,
    };
    return index < COUNT_OF(dialects) ? dialects[index] : nullptr;
}
