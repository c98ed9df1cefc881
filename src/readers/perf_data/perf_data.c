// perf.data, as `perf record` writes it to a file or a pipe.
#include "base/parallel.h"
#include "base/scan.h"
#include "readers/perf_data/kernel.h"
#include "readers/perf_data/preload.h"
#include "readers/perf_data/stack.h"
#include "readers/perf_data/stream.h"
#include "readers/perf_data/vdso.h"
#include "readers/perf_tally.h"

enum { THREAD_NAME_BYTES = 15 }; // the kernel cuts longer ones

struct perf_file {
    struct reading *reading;
    struct input *input;
    struct perf_tally *tally;
    struct perf_header header;
    struct tasks tasks;
    struct stack_reader stacks;
    struct kernel_hints kernel_hints;
    struct kernel_listing listing;
    struct preload preload;
    size_t first_image, entered_events;
    struct numbering counters;
    vec_u64 last_values;             // beside the counters
    uint64_t next_offer, next_probe; // at this many samples
    uint64_t sample_count, orphan_count;
    uint64_t lost_records, lost_samples; // two counts of the same loss
    struct error *error;
};

// Events keep the order in which the user named them, whichever has a sample first.
static struct error *enter_events(struct perf_file *file, const struct perf_event *last)
{
    while (last->tally == NONE) {
        struct perf_event *event = &file->header.events.at[file->entered_events++];
        TRY(perf_tally_event(file->tally, event->name, &event->tally));
        file->tally->events.at[event->tally].has_periods |= event->period || event->sample_type & PERF_SAMPLE_PERIOD;
    }
    return nullptr;
}

static struct error *count(struct perf_file *file, struct perf_event *event, uint32_t node, uint64_t period)
{
    TRY(enter_events(file, event));
    event_tally_add(&file->tally->events.at[event->tally], node, period);
    return nullptr;
}

// With `-e '{a,b}:S'` one event samples for all, and each has cost what its counter has gained.
static struct error *count_counters(struct perf_file *file, struct sample *sample, uint32_t node)
{
    for (uint64_t id, value; sample_next_counter(sample, &id, &value);) {
        struct perf_event *event = perf_header_event_with_id(&file->header, id);
        if (!event)
            continue;
        uint64_t counter = pair_key(id, event->is_inherited ? sample->tid : 0); // then each thread counts on its own
        uint64_t *last = vec_slot(&file->last_values, numbering_add(&file->counters, counter));
        uint64_t gain = value >= *last ? value - *last : value;
        *last = value;
        if (gain)
            TRY(count(file, event, node, gain));
    }
    return nullptr;
}

// Code without frame pointers gives chains that end in the sampled function, or go on into unmapped memory.
static void probe_chain(struct perf_file *file, uint32_t node)
{
    const struct profile *profile = file->reading->profile;
    size_t frames = 0; // in user space
    for (; profile->nodes.at[node].parent != ROOT && frames < 2; node = profile->nodes.at[node].parent) {
        uint32_t image = profile->sites.at[profile->nodes.at[node].site].image;
        frames += image != IMAGE_PENDING && profile->images.at[image].space != SPACE_IMAGE_OFFSET;
    }
    uint64_t stride = 1 + file->sample_count / 256; // a long recording needs few probes
    file->next_probe = file->sample_count + stride;
    file->tally->without_caller += frames == 1 ? stride : 0;
    file->tally->with_caller += frames == 2 ? stride : 0;
}

static struct error *count_sample(struct perf_file *file, struct sample *sample, uint32_t node)
{
    struct perf_event *event = sample->event;
    file->tally->has_chains |= (event->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) != 0;
    // The first samples meet most modules. In a pipe, a module's build ID may still be to come.
    if (++file->sample_count == file->next_offer && !file->header.is_pipe) {
        preload_offer(&file->preload, file->reading);
        file->next_offer *= 4;
    }
    if (file->sample_count >= file->next_probe && cursor_left(&sample->chain) &&
        !(event->sample_type & PERF_SAMPLE_STACK_USER))
        probe_chain(file, node);
    if (cursor_left(&sample->counters) && event->read_format & PERF_FORMAT_ID)
        return count_counters(file, sample, node);
    return count(file, event, node, sample->period);
}

static struct error *read_samples(struct perf_file *file, const struct record *records, size_t record_count)
{
    struct sample samples[MOST_DESCENTS];
    struct descent descents[MOST_DESCENTS];
    size_t sample_count = 0;
    for (size_t i = 0; i < record_count; i++) {
        struct perf_event *event = perf_header_event_of(&file->header, &records[i]);
        file->orphan_count += !event;
        if (event && !sample_parse(&samples[sample_count++], event, &records[i]))
            return error_hint(error_new(ERROR_MALFORMED, "a sample is too short for the fields of its event"),
                              "copy or record the file again");
    }
    if (sample_count)
        stacks_read(&file->stacks, samples, sample_count, descents);
    for (size_t i = 0; i < sample_count; i++)
        perf_tally_prefetch(file->tally, samples[i].event->tally, descents[i].node);
    for (size_t i = 0; i < sample_count; i++)
        TRY(count_sample(file, &samples[i], descents[i].node));
    return nullptr;
}

static struct error *read_records(void *context, const struct record *records, size_t record_count)
{
    enum { DROPPED_BY_FILTER = 1 << 15 };
    struct perf_file *file = context;
    if (records->type == PERF_RECORD_SAMPLE)
        return read_samples(file, records, record_count);
    struct cursor in = records->body;
    if (records->type == PERF_RECORD_LOST && cursor_take(&in, sizeof(uint64_t)))
        file->lost_records += cursor_u64(&in);
    else if (records->type == PERF_RECORD_LOST_SAMPLES && !(records->misc & DROPPED_BY_FILTER))
        file->lost_samples += cursor_u64(&in);
    return tasks_update(&file->tasks, records);
}

// `perf inject -b` puts a build ID in a pipe after the mapping that it belongs to.
static void add_late_identities(const struct perf_file *file)
{
    struct profile *profile = file->reading->profile;
    for (struct image *image = profile->images.at + file->first_image; image <= vec_last(&profile->images); image++)
        if (!image->identity.kind)
            image->identity = perf_header_identity(&file->header, image->path);
}

static void read_stream(struct perf_file *file)
{
    file->error = perf_stream_read(file->input, &file->header, read_records, file);
    kernel_listing_limit(&file->listing, &file->tasks);
    add_late_identities(file);
    if (!file->error)
        preload_offer(&file->preload, file->reading);
    preload_close(&file->preload);
}

// The reading comes first, as the preload waits for it.
enum job { JOB_READ, JOB_LIST_KERNEL, JOB_PRELOAD, JOB_COUNT };

static void run_job(void *context, size_t job, unsigned)
{
    struct perf_file *file = context;
    if (job == JOB_READ)
        read_stream(file);
    else if (job == JOB_LIST_KERNEL)
        kernel_listing_fetch(&file->listing, &file->kernel_hints);
    else
        preload_run(&file->preload);
}

static void settle_vdsos(const struct perf_file *file, size_t first_site)
{
    const struct profile *profile = file->reading->profile;
    for (size_t i = first_site; i < profile->sites.count; i++)
        vdso_settle(&file->tasks, profile->sites.at[i].image);
}

static void report_losses(const struct perf_file *file)
{
    struct messages *messages = file->reading->messages;
    const char *name = file->input->name;
    const struct unwinder *unwinder = &file->stacks.unwinder;
    warn_of_lost_samples(file->reading, file->input, MAX(file->lost_records, file->lost_samples));
    if (file->header.is_unfinished)
        messages_warn(messages,
                      "%s is cut short, or perf was killed: it has %" PRIu64
                      " whole sample%s, and may lack the build IDs that tell a rebuilt program",
                      name, file->sample_count, PLURAL(file->sample_count));
    if (file->orphan_count)
        messages_warn(messages, "%s: left out %" PRIu64 " sample%s of an event that it does not describe", name,
                      file->orphan_count, PLURAL(file->orphan_count));
    if (unwinder->unsupported_count)
        messages_warn(messages,
                      "%s: %" PRIu64 " stack%s cannot be unwound, as only 64-bit x86 and Arm can; "
                      "pass the output of `perf script`",
                      name, unwinder->unsupported_count, PLURAL(unwinder->unsupported_count));
    if (file->stacks.deferred_count)
        messages_warn(messages, "%s: deferred call chains are not read; record without `defer`", name);
    if (unwinder->cut_count > file->sample_count / 100)
        messages_note(messages,
                      "%s: %" PRIu64 " of %" PRIu64 " stacks are deeper than perf copied, and lack their outer "
                      "callers; --call-graph dwarf,65528 copies the most",
                      name, unwinder->cut_count, file->sample_count);
}

// What perf was told to run: all from the first word that names the program that it then started.
static struct str workload_of(const struct perf_file *file)
{
    struct str program = profile_text(file->reading->profile, file->tasks.first_program), rest = file->header.command;
    if (file->header.workload.size || !program.size)
        return file->header.workload;
    scan_word(&rest); // perf
    for (struct str word; (word = scan_word(&rest)).size;)
        if (str_equal(str_take(path_base_name(word), THREAD_NAME_BYTES), program))
            return str_between(word.at, str_end(file->header.command));
    return STR("");
}

static struct error *read_file(struct perf_file *file)
{
    struct profile *profile = file->reading->profile;
    const struct perf_header *header = &file->header;
    size_t first_site = file->preload.offered_sites = profile->sites.count;
    file->first_image = profile->images.count;
    TRY(perf_header_read(&file->header, file->input));
    file->kernel_hints = kernel_hints_of(header, file->reading->catalog);
    parallel_for(JOB_COUNT, run_job, file);
    TRY(file->error);
    TRY(kernel_settle(&file->listing, &file->tasks));
    settle_vdsos(file, first_site);
    report_losses(file);
    profile_add_fact(profile, "Command", workload_of(file));
    profile_add_fact(profile, "Recorded with", header->command);
    profile_add_fact(profile, "Host", header->host);
    profile_add_fact(profile, "Kernel", header->release);
    profile_add_fact(profile, "Processor", header->processor);
    return nullptr;
}

static struct error *perf_data_read(struct reading *reading, struct input *input)
{
    struct perf_file file = {reading, input, perf_tally_of(reading), .next_offer = 4096};
    tasks_init(&file.tasks, reading, &file.header);
    file.stacks.unwinder.tasks = &file.tasks;
    struct error *error = read_file(&file);
    kernel_listing_deinit(&file.listing);
    stack_reader_deinit(&file.stacks);
    tasks_deinit(&file.tasks);
    perf_header_deinit(&file.header);
    numbering_free(&file.counters);
    vec_free(&file.last_values);
    return error;
}

static enum match perf_data_probe(struct str head)
{
    return str_starts(head, "PERFILE2") || str_starts(head, "2ELIFREP") || str_starts(head, "PERFFILE") ? MATCH_YES
                                                                                                        : MATCH_NO;
}

const struct profile_format perf_data_format = {"perf-data", "Linux perf recording (perf.data)", perf_data_probe,
                                                perf_data_read, .finish = perf_tally_finish};
