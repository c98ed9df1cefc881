#include "readers/perf_data/vdso.h"

#include "readers/perf_data/kernel_listing.h"

#include <link.h>
#include <sys/auxv.h>

static struct source *own_vdso(struct catalog *catalog)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!header)
        return nullptr;
    struct str bytes = {(const char *)header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
    struct input *input;
    struct error *error = input_open_memory("[vdso]", bytes, &input);
    error = error ? error : catalog_add_found(catalog, input, nullptr);
    struct source *source = error ? nullptr : *vec_last(&catalog->sources);
    error_free(error);
    return source;
}

void vdso_settle(const struct tasks *tasks, uint32_t index)
{
    struct image *image = &tasks->reading->profile->images.at[index];
    struct catalog *catalog = tasks->reading->catalog;
    if (image->is_bound || !str_is(image->path, "[vdso]"))
        return;
    struct wanted wanted = {image->path, image->identity};
    image->is_bound = true;
    image->remedy = STR("run `perf archive` where it was recorded, and unpack the result in ~/.debug");
    struct error *error = catalog_match(catalog, &wanted, &image->source);
    image->source = error ? nullptr : image->source;
    messages_demote(catalog->messages, error);
    if (!image->source && image->identity.kind)
        image->source = catalog_search(catalog, &wanted);
    if (image->source)
        return;
    struct source *own = own_vdso(catalog);
    enum match match = own ? identity_match(&own->module->identity, &image->identity) : MATCH_NO;
    if (match == MATCH_YES || (match == MATCH_MAYBE && kernel_is_running(tasks->header, &tasks->kernel_text.identity)))
        image->source = own;
}
