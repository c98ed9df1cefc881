// The one way that work is shared among cores. Results must not depend on how many there are.
#pragma once

#include "base/arena.h"

enum { MOST_WORKERS = 32 };

// The cores that this process may use, or HOTSYM_THREADS; from 1 to MOST_WORKERS.
unsigned parallel_workers(void);

// Calls `task` for every index below `count`, handing them out in rising order, and waits for all.
// `worker`, below parallel_workers(), lets a task use scratch space that no other thread touches.
void parallel_for(size_t count, void (*task)(void *context, size_t index, unsigned worker), void *context);

// The same for many small items: each call gets a range of at most `grain` of them.
typedef void range_task(void *context, size_t start, size_t end, unsigned worker);
void parallel_ranges(size_t count, size_t grain, range_task *task, void *context);

// An arena for each worker, far enough apart that they share no line of the cache. All zeros is empty.
struct worker_arenas {
    struct {
        alignas(64) struct arena arena;
    } of[MOST_WORKERS];
};

void arena_adopt_workers(struct arena *arena, struct worker_arenas *workers);
