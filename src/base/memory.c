#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void *memory_checked(void *block)
{
    if (block)
        return block;
    fputs("hotsym: out of memory\n", stderr);
    _exit(2);
}

// Faulting a large table in 4 KiB at a time costs more than filling it.
static void *prefer_huge_pages(void *block, size_t bytes)
{
    if (bytes >= 2 * HUGE_PAGE_BYTES) {
        size_t into_page = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
    }
    return block;
}

void memory_populate(void *block, size_t size)
{
    enum { POPULATE_WRITE = 23 }; // MADV_POPULATE_WRITE, which older headers lack
    size_t page = (size_t)getpagesize(), to_page = -(uintptr_t)block % page;
    if (size >= to_page + page)
        madvise((char *)block + to_page, (size - to_page) / page * page, POPULATE_WRITE);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return prefer_huge_pages(memory_checked(reallocarray(block, MAX(count, 1), size)), count * size);
}

void *memory_zeroed(size_t count, size_t size)
{
    return prefer_huge_pages(memory_checked(calloc(MAX(count, 1), size)), count * size);
}

char *memory_vprintf(const char *format, va_list arguments)
{
    char *text;
    return memory_checked(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *memory_printf(const char *format, ...)
{
    char *text;
    FORMAT_INTO(text, format);
    return text;
}

void memory_free_at(void *pointer_variable)
{
    void *block;
    memcpy(&block, pointer_variable, sizeof block);
    free(block);
}
