#undef _FORTIFY_SOURCE // which would rename the longjmp that is defined here

#include "jumps.h"

#include "store.h"

#include <dlfcn.h>
#include <setjmp.h>

typedef void jump_function(struct __jmp_buf_tag *target, int value);

// The real function is looked up at the start, since a signal handler must not call dlsym.
#define INTERPOSE_JUMP(name)                                    \
    static jump_function *real_##name;                          \
    __attribute__((constructor)) static void find_##name(void)  \
    {                                                           \
        real_##name = (jump_function *)dlsym(RTLD_NEXT, #name); \
    }                                                           \
    [[noreturn]] EXPORTED void name(jmp_buf target, int value)  \
    {                                                           \
        if (!real_##name)                                       \
            find_##name();                                      \
        note_jump();                                            \
        real_##name(target, value);                             \
        unreachable();                                          \
    }

INTERPOSE_JUMP(longjmp)
INTERPOSE_JUMP(_longjmp)
INTERPOSE_JUMP(siglongjmp)
INTERPOSE_JUMP(__longjmp_chk) // NOLINT(bugprone-reserved-identifier)
