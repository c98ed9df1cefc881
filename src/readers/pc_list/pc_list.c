// Sampled addresses as a debugger, a timer interrupt or an emulator writes them: one or a stack to a line, perhaps
// with a count, perhaps as CSV. Each thread counts the equal samples in its shares of the text, and the distinct ones
// then enter the profile.
#include "base/parallel.h"
#include "objects/auto_base.h"
#include "readers/pc_list/build.h"
#include "readers/pc_merge.h"

enum { BLOCK_BYTES = 16 << 20, SHARE_BYTES = 256 << 10 };

struct share {
    struct str text;
    struct pc_lines lines;
};

struct list_reader {
    struct pc_layout layout;
    struct pc_lines lines;
    VEC(struct share) shares; // of the block at hand
    uint32_t earlier_shares;
    struct pc_tally tallies[MOST_WORKERS];
};

static void list_reader_free(struct list_reader *reader)
{
    for (size_t i = 0; i < MOST_WORKERS; i++)
        pc_tally_free(&reader->tallies[i]);
    vec_free(&reader->shares);
}

static enum match pc_list_probe(struct str head)
{
    struct pc_layout layout;
    pc_layout_detect(head, &layout);
    return pc_layout_match(head, &layout);
}

// The titles and the header, which come before the first sample.
static struct str lead_of(const struct pc_layout *layout, struct str head)
{
    if (layout->header.size)
        return str_between(head.at, str_end(layout->header));
    SCOPED(pc_samples_free) struct pc_samples samples = {layout};
    struct str rest = head;
    for (struct str line, text = head; scan_line(&text, &line) && text.size; rest = text) {
        pc_samples_scan(&samples, &line, 1, &(struct pc_lines){});
        if (samples.list.count)
            break;
    }
    return str_between(head.at, rest.at);
}

static struct error *read_head(struct list_reader *reader, struct input *input, struct arena *arena)
{
    TRY(input_need(input, PROBE_BYTES));
    struct str head = str_take(input->window, PROBE_BYTES);
    pc_layout_detect(head, &reader->layout);
    struct str lead = lead_of(&reader->layout, head);
    reader->lines.count = line_number_at(head, str_end(lead)) - 1;
    reader->layout.header = arena_copy(arena, reader->layout.header);
    input_consume(input, lead.size);
    return nullptr;
}

// A long list is counted far faster once the bases are known, and lines from all over it tell them as well as the
// whole. If they do not, the whole is tried later.
static void infer_bases_early(const struct pc_layout *layout, const struct input *input, struct catalog *catalog)
{
    enum { LONG_BYTES = 4 << 20, LINES = 1 << 16 };
    SCOPED(pc_samples_free) struct pc_samples samples = {layout};
    SCOPED_VEC(uint64_t) addresses = {};
    if (!input->ended || input->window.size < LONG_BYTES || !catalog_wants_bases(catalog))
        return;
    for (size_t i = 0; i < LINES; i++) {
        struct str line, text = str_take(str_drop(input->window, input->window.size / LINES * i), PROBE_BYTES);
        scan_until(&text, '\n');
        if (!scan_line(&text, &line) || !text.size)
            continue;
        pc_samples_scan(&samples, &line, 1, &(struct pc_lines){});
        if (samples.list.count && !samples.steps.at->text)
            vec_push(&addresses, samples.steps.at->address);
    }
    error_free(catalog_infer_bases(catalog, addresses.at, addresses.count));
}

static enum machine common_machine(const struct catalog *catalog)
{
    enum machine machine = catalog->sources.count ? catalog->sources.at[0]->module->machine : MACHINE_UNKNOWN;
    vec_each (source, &catalog->sources)
        if ((*source)->module->machine != machine)
            return MACHINE_UNKNOWN;
    return machine;
}

static void start_tallies(struct list_reader *reader, const struct reading *reading)
{
    enum machine machine = common_machine(reading->catalog);
    bool merges = !reading->options->wants_addresses && pc_may_merge(reading->catalog);
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        reader->tallies[i].samples = (struct pc_samples){&reader->layout, machine};
        reader->tallies[i].frames.merges_by = merges ? reading->catalog : nullptr;
    }
}

static void count_share(void *context, size_t index, unsigned worker)
{
    struct list_reader *reader = context;
    struct share *share = &reader->shares.at[index];
    share->lines = pc_tally_add(&reader->tallies[worker], share->text, reader->earlier_shares + index);
}

static void count_block(struct list_reader *reader, struct str block)
{
    for (reader->shares.count = 0; block.size;)
        vec_push(&reader->shares, (struct share){scan_lines(&block, SHARE_BYTES)});
    parallel_for(reader->shares.count, count_share, reader);
    reader->earlier_shares += reader->shares.count;
    vec_each (share, &reader->shares) {
        if (!reader->lines.bad_count)
            reader->lines.first_bad = reader->lines.count + share->lines.first_bad;
        reader->lines.bad_count += share->lines.bad_count;
        reader->lines.count += share->lines.count;
    }
}

static void tell_what_was_skipped(const struct list_reader *reader, const char *file, struct messages *messages)
{
    if (reader->lines.bad_count)
        messages_warn(messages,
                      "%s: skipped %" PRIu64 " line%s with no sample, starting at line %" PRIu64
                      "; a header row such as pc,count says what the columns are",
                      file, reader->lines.bad_count, PLURAL(reader->lines.bad_count), reader->lines.first_bad);
    if (reader->layout.first == FIELD_OTHER)
        messages_note(messages, "%s: took the first column for a time or a serial number", file);
}

static struct error *pc_list_read(struct reading *reading, struct input *input)
{
    SCOPED(list_reader_free) struct list_reader reader = {};
    TRY(read_head(&reader, input, &reading->profile->arena));
    infer_bases_early(&reader.layout, input, reading->catalog);
    start_tallies(&reader, reading);
    for (;;) {
        struct str block;
        TRY(input_lines(input, BLOCK_BYTES, &block));
        if (!block.size)
            break;
        count_block(&reader, block);
    }
    if (!pc_profile_build(reading, reader.tallies))
        return error_hint(error_new(ERROR_MALFORMED, "it holds no addresses"),
                          "write one in hexadecimal on each line, or a CSV file with a column named pc");
    tell_what_was_skipped(&reader, input->name, reading->messages);
    return nullptr;
}

const struct profile_format pc_list_format = {"pc-list", "sampled addresses or stacks, one a line, or as CSV",
                                              pc_list_probe, pc_list_read};
