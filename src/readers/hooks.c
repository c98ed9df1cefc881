#include "readers/hooks.h"

uint32_t ticks_metric(const struct reading *reading)
{
    uint64_t rate = reading->options->rate;
    return profile_metric(reading->profile,
                          (struct metric){STR("ticks"), .seconds = rate ? 1 / (double)rate : 0, .basis = BASIS_TIMED});
}

void replay_init_for(struct replay *replay, const struct read_options *options, int64_t divisor)
{
    struct span_filter filter = {options->wants_timeline, options->span_from, options->span_to, options->least_span};
    replay_init(replay, filter, divisor, options->needs_no_stacks);
}

struct site unnamed_entry(struct profile *profile, struct str module, uint64_t run_address)
{
    uint32_t index = profile_image(profile, module, (struct identity){}, SPACE_LINK);
    struct image *image = &profile->images.at[index];
    image->is_bound = true;
    image->remedy =
        STR("no function starts there, so check that the symbols are of this build and include static ones");
    return (struct site){run_address, index, .kind = SITE_ENTRY};
}

void warn_of_unnamed_entries(const struct reading *reading, const char *file, size_t unnamed, size_t entries)
{
    if (unnamed)
        messages_warn(reading->messages,
                      "%s: %zu of its %zu functions start where the symbols have none, and go by their addresses; %s",
                      file, unnamed, entries,
                      2 * unnamed > entries ? "the symbols are probably of another build or base, so trust no name"
                                            : "the symbols lack them, or are of another build");
}
