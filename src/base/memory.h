// Heap allocation that cannot fail: exhausted memory ends the process here and nowhere else.
#pragma once

#include "base/common.h"

#include <stdarg.h>
#include <stdlib.h>

__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) char *memory_vprintf(const char *format, va_list arguments);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *memory_printf(const char *format, ...);

// Has the system supply the whole pages of a block at once, which costs a third of faulting them in.
void memory_populate(void *block, size_t size);

// For a library's allocation: returns `block`, or ends the process if it is null.
__attribute__((returns_nonnull)) void *memory_checked(void *block);

// In a function whose last named parameter is `format`: stores the formatted text, on the heap, in `variable`.
#define FORMAT_INTO(variable, format)                    \
    do {                                                 \
        va_list arguments_;                              \
        va_start(arguments_, format);                    \
        (variable) = memory_vprintf(format, arguments_); \
        va_end(arguments_);                              \
    } while (0)

#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))

// `AUTO_FREE char *text = ...` frees the block when `text` leaves its scope.
#define AUTO_FREE SCOPED(memory_free_at)
void memory_free_at(void *pointer_variable);
