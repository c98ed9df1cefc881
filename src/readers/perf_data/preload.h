// Reading the debug data of a recording's modules on another core, while its samples are still being read.
// Inflating that of one library can take as long as all the samples.
#pragma once

#include "readers/formats.h"

// All zeros is one with nothing to do yet.
struct preload {
    size_t offered_sites;
    pthread_mutex_t lock; // for what follows
    pthread_cond_t changed;
    VEC(struct preload_job {
        const struct module *module;
        vec_u64 addresses;
    }) jobs;
    bool is_closed;
};

// For the thread that reads: opens the modules of the sites that are new since the last call, and passes them on.
void preload_offer(struct preload *preload, const struct reading *reading);

// No more will be offered.
void preload_close(struct preload *preload);

// For another thread, or the same one afterwards. It ends once all is done, and then nothing is left to free.
void preload_run(struct preload *preload);
