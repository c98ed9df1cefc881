#include "readers/recording/firmware.h"

enum { LEAST_IMAGE_ALIGNMENT = 128 };

// A recorded address is the first byte of a function, so one in the middle proves that the build is another.
static bool fits(const struct recording *recording, const struct module *module, uint64_t bias)
{
    vec_each (path, &recording->paths)
        if (path->depth && module_refutes_start(module, recording_figures(recording, path).function - bias))
            return false;
    return bias % LEAST_IMAGE_ALIGNMENT == 0;
}

static struct error *place_source(const struct recording *recording, const struct recorded_module *firmware,
                                  const struct catalog *catalog, struct source *source)
{
    const struct module *module = source->module;
    const struct symbol *anchor = symtab_next_named(&module->symtab, STR(HOTSYM_ANCHOR), nullptr);
    if (!anchor && catalog->sources.count > 1)
        return nullptr; // a boot loader or a ROM
    struct wanted wanted = {STR("firmware"), identity_from_bytes(IDENTITY_BUILD_ID, firmware->build_id)};
    if (module->identity.kind) // a linker script may bury the note in a section of data
        TRY(catalog_check_build(catalog, source, &wanted));
    if (!anchor && source->base_kind == BASE_AUTO)
        return nullptr;
    uint64_t bias = anchor && source->base_kind != BASE_GIVEN ? firmware->anchor - anchor->address : source->bias;
    if (source->base_kind == BASE_INFERRED && bias != source->bias)
        return error_hint(error_new(ERROR_MISMATCH, "the firmware lay elsewhere than in the recording before it"),
                          "read them one at a time");
    if (!fits(recording, module, bias) || (anchor && anchor->address + bias != firmware->anchor))
        return catalog_refuse_build(catalog, source_misses_starts(source));
    if (bias && source->base_kind != BASE_GIVEN)
        messages_note(catalog->messages, "%s ran at %#" PRIx64, module->path, module->base + bias);
    source_infer_bias(source, bias);
    return nullptr;
}

struct error *firmware_place(const struct recording *recording, const struct recorded_module *firmware,
                             const struct catalog *catalog)
{
    vec_each (source, &catalog->sources)
        if ((*source)->is_given)
            TRY(place_source(recording, firmware, catalog, *source));
    return nullptr;
}
