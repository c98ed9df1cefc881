#include "readers/perf_data/preload.h"

// A given file may stand for any module, which is settled only when all sites are known.
static bool has_given_source(const struct catalog *catalog)
{
    vec_each (source, &catalog->sources)
        if ((*source)->is_given)
            return true;
    return false;
}

// Takes over the offsets, which are positions in the image's file.
static void offer_image(struct preload *preload, struct catalog *catalog, const struct image *image, vec_u64 offsets)
{
    const struct source *source = catalog_search(catalog, &(struct wanted){image->path, image->identity});
    if (!source || !source->module->lines || catalog->search.symbols_only) {
        vec_free(&offsets);
        return;
    }
    vec_each (offset, &offsets)
        module_address_of_file_offset(source->module, *offset, offset);
    pthread_mutex_lock(&preload->lock);
    vec_push(&preload->jobs, (struct preload_job){source->module, offsets});
    pthread_cond_signal(&preload->changed);
    pthread_mutex_unlock(&preload->lock);
}

void preload_offer(struct preload *preload, const struct reading *reading)
{
    const struct profile *profile = reading->profile;
    if (has_given_source(reading->catalog))
        return;
    AUTO_FREE vec_u64 *offsets = NEW(vec_u64, profile->images.count);
    for (; preload->offered_sites < profile->sites.count; preload->offered_sites++) {
        const struct site *site = &profile->sites.at[preload->offered_sites];
        const struct image *image = site->image < profile->images.count ? &profile->images.at[site->image] : nullptr;
        if (image && !image->is_bound && image->space == SPACE_FILE_OFFSET)
            vec_push(&offsets[site->image], site->address - (site->kind == SITE_RETURN));
    }
    for (size_t i = 0; i < profile->images.count; i++)
        if (offsets[i].count)
            offer_image(preload, reading->catalog, &profile->images.at[i], offsets[i]);
}

void preload_close(struct preload *preload)
{
    pthread_mutex_lock(&preload->lock);
    preload->is_closed = true;
    pthread_cond_signal(&preload->changed);
    pthread_mutex_unlock(&preload->lock);
}

static bool take_job(struct preload *preload, size_t index, struct preload_job *job)
{
    pthread_mutex_lock(&preload->lock);
    while (index == preload->jobs.count && !preload->is_closed)
        pthread_cond_wait(&preload->changed, &preload->lock);
    bool is_there = index < preload->jobs.count;
    if (is_there)
        *job = preload->jobs.at[index];
    pthread_mutex_unlock(&preload->lock);
    return is_there;
}

void preload_run(struct preload *preload)
{
    struct preload_job job;
    for (size_t i = 0; take_job(preload, i, &job); i++) {
        module_prepare(job.module, job.addresses.at, job.addresses.count);
        vec_free(&job.addresses);
    }
    vec_free(&preload->jobs);
}
