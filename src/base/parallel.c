#include "base/parallel.h"

#include "base/scan.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

unsigned parallel_workers(void)
{
    uint64_t count;
    cpu_set_t cores;
    if (!parse_decimal(str_of(getenv("HOTSYM_THREADS")), &count))
        count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return MIN(MAX(count, 1), MOST_WORKERS);
}

struct loop {
    void (*task)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    locale_t locale; // the caller's
    atomic_size_t next_index;
    atomic_uint next_worker;
};

static void *work(void *argument)
{
    struct loop *loop = argument;
    uselocale(loop->locale);
    unsigned worker = loop->next_worker++;
    for (size_t index; (index = loop->next_index++) < loop->count;)
        loop->task(loop->context, index, worker);
    return nullptr;
}

void parallel_for(size_t count, void (*task)(void *context, size_t index, unsigned worker), void *context)
{
    struct loop loop = {.task = task, .context = context, .count = count, .locale = uselocale(nullptr)};
    size_t workers = count > 1 ? MIN(count, parallel_workers()) : 1, started = 0;
    pthread_t threads[MOST_WORKERS];
    while (started + 1 < workers && pthread_create(&threads[started], nullptr, work, &loop) == 0)
        started++;
    work(&loop);
    while (started)
        pthread_join(threads[--started], nullptr);
}

struct ranges {
    range_task *task;
    void *context;
    size_t count, grain;
};

static void run_range(void *context, size_t index, unsigned worker)
{
    const struct ranges *ranges = context;
    size_t start = index * ranges->grain;
    ranges->task(ranges->context, start, MIN(start + ranges->grain, ranges->count), worker);
}

void parallel_ranges(size_t count, size_t grain, range_task *task, void *context)
{
    parallel_for((count + grain - 1) / grain, run_range, &(struct ranges){task, context, count, grain});
}

void arena_adopt_workers(struct arena *arena, struct worker_arenas *workers)
{
    for (size_t i = 0; i < MOST_WORKERS; i++)
        arena_adopt(arena, &workers->of[i].arena);
}
