// The rows of the filter's table. docs/logs.md shows each spelling.
#pragma once

#include "filter/cue.h"

extern const struct recogniser android_frame, apple_exception, apple_frame, apple_image, apple_json_frame,
    clr_log_start, dolphin_block, esp_backtrace, esp_hash, folded_frame, gdb_section, gdb_symbol, kernel_offset,
    glibc_frame, go_panic, kernel_frame, kernel_segfault, markup_element, memory_map_row, module_frame, module_offset,
    numbered_frame, perf_frame, perf_mapping, plain_number, proc_maps_row, rust_frame, sanitizer_heading, windbg_row,
    windows_fault;

// Reads a whole log alone, once `clr_log_start` has seen what it is.
extern const struct recogniser clr_record;

// What may stand next to a number that is a word of its own.
#define BLANK " \t\r\n"

// For a frame in no known code: tries the memory map that may follow, and then the calls in the given programs.
// If it fails, as cue_look_ahead.
bool cue_seek_load_address(struct cue *cue, uint64_t address);

// Learns from a row of a memory map, if that is what `text` starts with.
bool log_learn_map_row(struct log *log, struct str text);

// Learns the load address of the given file that has this symbol.
void log_place_by_symbol(struct log *log, struct str name, uint64_t run_address);

// Checks the given files against the next "ELF file SHA256:". If it fails, as cue_look_ahead.
bool esp_check_ahead(struct cue *cue);

// Whether the cue is the address in a line of `perf script`.
bool is_perf_address(const struct cue *cue);

// Takes the cue if it is the address in a sanitizer's frame of this number.
bool sanitizer_read_frame(struct cue *cue, uint64_t number);
