// backtrace: names the frames of its own stack. Build it with -g for lines and inlined calls.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // for dladdr
#endif
#include <dlfcn.h>
#include <execinfo.h>
#include <hotsym.h>
#include <stdio.h>

enum { MOST_FRAMES = 64 };

static void print_frames(const hotsym_symbols *symbols, void *const *frames, size_t count)
{
    uint64_t addresses[MOST_FRAMES] = {0};
    for (size_t i = 0; i < count; i++)
        addresses[i] = (uintptr_t)frames[i];
    hotsym_answers *answers = hotsym_resolve(symbols, addresses, count, HOTSYM_RETURN_ADDRESSES);
    for (size_t i = 0; i < count; i++) {
        const hotsym_frame *frame = hotsym_answer(answers, i)->frame;
        if (!frame)
            printf("#%zu %p\n", i, frames[i]);
        for (; frame; frame = frame->outer)
            printf("#%zu %s at %s:%u\n", i, frame->function ? frame->function : "??", frame->file ? frame->file : "??",
                   (unsigned)frame->line);
    }
    hotsym_answers_free(answers);
}

// Only the program is opened. A library would be one more file, named by dli_fname.
__attribute__((noinline)) static hotsym_error *print_stack(void)
{
    void *frames[MOST_FRAMES];
    size_t count = backtrace(frames, MOST_FRAMES);
    Dl_info program = {0};
    dladdr(__builtin_return_address(0), &program); // an address in main
    char file[64];
    snprintf(file, sizeof file, "/proc/self/exe@%p", program.dli_fbase);
    hotsym_symbols *symbols;
    hotsym_error *error = hotsym_symbols_open((const char *[]){file}, 1, NULL, &symbols);
    if (!error)
        print_frames(symbols, frames, count);
    hotsym_symbols_close(symbols);
    return error;
}

int main(void)
{
    hotsym_error *error = print_stack();
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", hotsym_error_message(error));
    hotsym_error_free(error);
    return 2;
}
