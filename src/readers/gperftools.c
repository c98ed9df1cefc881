// gperftools' CPU profile (its docs/cpuprofile-fileformat): machine words, then the text of /proc/self/maps.
//
//     0 3 0 PERIOD_US 0    { COUNT DEPTH ADDRESS... }    0 1 0
#include "base/cursor.h"
#include "base/scan.h"
#include "readers/mappings.h"

#include <stdckdint.h>

enum { HEADER_WORDS = 3, VERSION_JAVA = 1 };

struct cpu_profile {
    struct cursor records;
    unsigned word_size;
    uint64_t version, period_us;
};

static bool read_header(struct str bytes, struct cpu_profile *file)
{
    for (unsigned form = 0; form < 4; form++) {
        struct cursor in = cursor_over(bytes, form % 2);
        unsigned size = form / 2 ? 4 : 8;
        uint64_t zero = cursor_word(&in, size), words = cursor_word(&in, size);
        uint64_t version = cursor_word(&in, size), period_us = cursor_word(&in, size), padding = cursor_word(&in, size);
        *file = (struct cpu_profile){in, size, version, period_us};
        if (!zero && words == HEADER_WORDS && version <= VERSION_JAVA && period_us && !padding && !in.failed)
            return true;
    }
    return false;
}

// False at the trailer; or where the file is cut short, which leaves the cursor failed.
static bool next_record(struct cursor *in, unsigned word_size, uint64_t *count, struct cursor *addresses)
{
    *count = cursor_word(in, word_size);
    uint64_t depth = cursor_word(in, word_size);
    *addresses = cursor_part(in, depth <= LIMIT_STACK_DEPTH ? depth * word_size : UINT64_MAX);
    return !in->failed && *count;
}

// START-END PERMISSIONS OFFSET DEVICE INODE PATH, where $build stands for the path on the last `build=` line.
static void read_maps(struct profile *profile, struct str text, struct mappings *mappings)
{
    struct str build = {};
    for (struct str line; scan_line(&text, &line);) {
        struct mapping mapping = {};
        line = str_trim(line);
        if (str_strip_prefix(&line, "build=")) {
            build = line;
        } else if (scan_hex(&line, &mapping.start) && str_strip_prefix(&line, "-") && scan_hex(&line, &mapping.end) &&
                   str_contains(scan_word(&line), "x") && parse_hex(scan_word(&line), &mapping.offset)) {
            scan_word(&line);
            scan_word(&line);
            line = str_trim(line);
            bool in_build = str_starts(line, "$build") && !(line.size > 6 && is_identifier(line.at[6]));
            AUTO_FREE char *path = memory_printf("%.*s%.*s", STR_ARG(in_build ? build : STR("")),
                                                 STR_ARG(str_drop(line, in_build ? 6 : 0)));
            if (!*path)
                continue;
            mapping.image = profile_image(profile, str_of(path), (struct identity){}, SPACE_FILE_OFFSET);
            profile->images.at[mapping.image].is_main |= !mappings->count;
            mappings_add(mappings, mapping);
        }
    }
}

struct sampling {
    struct reading *reading;
    struct mappings mappings;
    uint32_t samples, time; // metrics
    uint64_t period_ns;
    struct numbering addresses[2]; // by kind: SITE_PC or SITE_RETURN
    vec_u32 known_sites[2];        // beside the addresses

    // The records that wait to be added together.
    size_t waiting_count;
    struct descent descents[MOST_DESCENTS];
    uint64_t counts[MOST_DESCENTS];
    vec_u32 sites;
};

static void sampling_deinit(struct sampling *work)
{
    mappings_free(&work->mappings);
    for (size_t i = 0; i < COUNT_OF(work->addresses); i++) {
        numbering_free(&work->addresses[i]);
        vec_free(&work->known_sites[i]);
    }
    vec_free(&work->sites);
}

static inline void push_site(struct sampling *work, uint64_t address, enum site_kind kind)
{
    uint32_t index = numbering_add(&work->addresses[kind], address);
    if (index == work->known_sites[kind].count) {
        const struct mapping *mapping = mappings_find(&work->mappings, address - (kind == SITE_RETURN));
        vec_push(&work->known_sites[kind],
                 work->mappings.count ? mapped_site(work->reading, mapping, address, kind)
                                      : profile_site(work->reading->profile, (struct site){address, .kind = kind}));
    }
    vec_push(&work->sites, work->known_sites[kind].at[index]);
}

static void add_waiting(struct sampling *work)
{
    struct profile *profile = work->reading->profile;
    profile_descend(profile, work->descents, work->waiting_count, work->sites.at);
    for (size_t i = 0; i < work->waiting_count; i++) {
        int64_t count = (int64_t)work->counts[i];
        profile_add(profile, work->samples, work->descents[i].node, count);
        profile_add(profile, work->time, work->descents[i].node, count * (int64_t)work->period_ns);
        profile->metrics.at[work->time].sample_count = profile->metrics.at[work->samples].sample_count += count;
    }
    work->waiting_count = work->sites.count = 0;
}

static void add_record(struct sampling *work, uint64_t count, struct cursor addresses, unsigned word_size)
{
    size_t first = work->sites.count;
    uint64_t sampled = cursor_word(&addresses, word_size);
    push_site(work, sampled, SITE_PC);
    struct cursor rest = addresses;
    if (cursor_word(&rest, word_size) == sampled) // from the signal's context, and again from the unwinder
        addresses = rest;
    while (cursor_left(&addresses))
        push_site(work, cursor_word(&addresses, word_size), SITE_RETURN);
    work->descents[work->waiting_count] = (struct descent){ROOT, first, work->sites.count - first};
    work->counts[work->waiting_count++] = count;
    if (work->waiting_count == MOST_DESCENTS)
        add_waiting(work);
}

static struct error *add_samples(struct sampling *work, struct cpu_profile file)
{
    struct profile *profile = work->reading->profile;
    uint64_t rate = work->reading->options->rate, count;
    work->period_ns = rate ? 1000000000 / rate : file.period_us * 1000;
    double seconds = (double)work->period_ns * 1e-9;
    work->samples = profile_metric(profile, (struct metric){STR("samples"), .seconds = seconds});
    work->time = profile_metric(profile, (struct metric){STR("cpu"), STR("nanoseconds"), 1e-9});
    for (struct cursor addresses; next_record(&file.records, file.word_size, &count, &addresses);) {
        int64_t nanoseconds;
        if (!cursor_left(&addresses) || count > INT64_MAX || ckd_mul(&nanoseconds, count, work->period_ns))
            return error_hint(error_new(ERROR_MALFORMED, "damaged sample at byte %zu", cursor_offset(&addresses)),
                              "record the profile again");
        add_record(work, count, addresses, file.word_size);
    }
    add_waiting(work);
    if (profile->metrics.at[work->samples].seconds != seconds) // files of different rates
        profile->metrics.at[work->samples].seconds = 0;
    return nullptr;
}

static struct error *gperftools_read(struct reading *reading, struct input *input)
{
    struct cpu_profile file;
    TRY(input_load(input)); // the mappings are at the end
    if (!read_header(input->window, &file))
        return error_new(ERROR_MALFORMED, "it does not start as a gperftools CPU profile does");
    if (file.version == VERSION_JAVA)
        return error_hint(error_new(ERROR_UNSUPPORTED, "it is a Java profile in pprof's old format"),
                          "convert it with `pprof -proto`");
    struct cursor in = file.records, addresses;
    uint64_t count, total = 0;
    while (next_record(&in, file.word_size, &count, &addresses))
        total += count;
    if (in.failed)
        messages_warn(reading->messages,
                      "%s is cut short after %" PRIu64 " sample%s, and does not say where modules were loaded; "
                      "let the program exit normally, or pass FILE@BASE",
                      input->name, total, PLURAL(total));
    SCOPED(sampling_deinit) struct sampling work = {reading};
    read_maps(reading->profile, cursor_bytes(&in, cursor_left(&in)), &work.mappings);
    TRY(add_samples(&work, file));
    reading->profile->knows |= KNOWS_COST | KNOWS_STACKS;
    return nullptr;
}

static enum match gperftools_probe(struct str head)
{
    return read_header(head, &(struct cpu_profile){}) ? MATCH_YES : MATCH_NO;
}

const struct profile_format gperftools_format = {"gperftools", "gperftools CPU profile", gperftools_probe,
                                                 gperftools_read};
