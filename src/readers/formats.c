#include "readers/formats.h"

extern const struct profile_format gmon_format, recording_format, perf_data_format, kprofiler_format, gperftools_format,
    callgrind_format, chrome_format, dolphin_blocks_format, clr_log_format, perf_script_format, pprof_format,
    enter_exit_format, pc_list_format, folded_format;

const struct profile_format *profile_format_at(size_t index)
{
    // Those with a magic number come first.
    static const struct profile_format *const formats[] = {
        &recording_format, &gmon_format,       &perf_data_format,      &kprofiler_format, &gperftools_format,
        &callgrind_format, &chrome_format,     &dolphin_blocks_format, &clr_log_format,   &perf_script_format,
        &pprof_format,     &enter_exit_format, &pc_list_format,        &folded_format,
    };
    return index < COUNT_OF(formats) ? formats[index] : nullptr;
}

const struct profile_format *profile_format_named(const char *name)
{
    const struct profile_format *format;
    for (size_t i = 0; (format = profile_format_at(i)) && strcmp(format->name, name) != 0;)
        i++;
    return format;
}

enum match profile_format_probe(struct str head, const struct profile_format **best)
{
    enum match best_match = MATCH_NO;
    const struct profile_format *format;
    for (size_t i = 0; best_match != MATCH_YES && (format = profile_format_at(i)); i++) {
        enum match match = format->probe(head);
        if (match > best_match) {
            best_match = match;
            *best = format;
        }
    }
    return best_match;
}
