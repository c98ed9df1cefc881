// The libFuzzer target for every parser. FUZZ_TARGET names one; an input's first byte picks its seed's symbols.
#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct seeds seeds;
    const char *target = getenv("FUZZ_TARGET");
    struct error *error = seeds.list.count ? nullptr : seeds_read(target ? target : "$FUZZ_TARGET", &seeds);
    if (error || !target) {
        fprintf(stderr, "%s\n", error ? error->message : "set FUZZ_TARGET");
        exit(2);
    }
    if (size)
        error_free(exercise(target, &seeds.list.at[data[0] % seeds.list.count],
                            (struct str){(const char *)data + 1, size - 1}));
    return 0;
}
