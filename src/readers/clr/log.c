// CLR Profiler logs: allocations and calls by stack.
#include "base/parallel.h"
#include "base/scan.h"
#include "readers/clr/header.h"
#include "readers/clr/names.h"
#include "readers/clr/stacks.h"
#include "readers/formats.h"
#include "readers/pc_merge.h"

#include <stdatomic.h>

enum { PIECE_BYTES = 128 << 10, MOST_PIECES = 64, FORESIGHT = 16 };

struct clr_log {
    struct reading *reading;
    struct clr_stacks stacks;
    vec_u32 sites;    // by function; NONE until its address is placed
    vec_u64 unplaced; // the run-time address of each of those, less one
    size_t first_unplaced;
    bool has_header;
    uint64_t header_address;
    struct clr_piece pieces[MOST_PIECES];
    size_t line_count; // of the pieces that are taken
};

static void clr_log_deinit(struct clr_log *log)
{
    clr_stacks_deinit(&log->stacks);
    vec_free(&log->sites);
    vec_free(&log->unplaced);
    for (size_t i = 0; i < MOST_PIECES; i++)
        clr_piece_deinit(&log->pieces[i]);
}

static void move_to_function_starts(void *context, size_t start, size_t end, unsigned)
{
    struct clr_log *log = context;
    struct extent functions[PC_BATCH];
    pc_functions_at(log->reading->catalog, log->unplaced.at + start, end - start, functions);
    for (size_t i = start; i < end; i++)
        log->unplaced.at[i] = functions[i - start].start;
}

static void add_sites(const struct reading *reading, const vec_u64 *addresses)
{
    const struct source *previous = nullptr;
    uint32_t image = 0;
    vec_each (address, addresses) {
        struct source *source = catalog_at(reading->catalog, *address);
        if (source != previous)
            image = source ? profile_image_of_source(reading->profile, source) : 0;
        previous = source;
        profile_new_site(reading->profile,
                         (struct site){*address + 1 - (source ? source->bias : 0), image, .kind = SITE_RETURN});
    }
}

// Gives sites to the addresses read so far, since the next run may have been loaded elsewhere.
static struct error *place_addresses(struct clr_log *log)
{
    const struct reading *reading = log->reading;
    if (!log->unplaced.count)
        return nullptr;
    TRY(clr_header_place(reading->catalog, log->has_header ? &log->header_address : nullptr));
    if (!reading->options->wants_addresses && pc_may_merge(reading->catalog))
        parallel_ranges(log->unplaced.count, PC_BATCH, move_to_function_starts, log);
    SCOPED(numbering_free) struct numbering distinct = {};
    const uint64_t *address = log->unplaced.at;
    for (size_t i = log->first_unplaced; i < log->sites.count; i++)
        if (log->sites.at[i] == NONE)
            log->sites.at[i] = reading->profile->sites.count + numbering_add(&distinct, *address++);
    add_sites(reading, &distinct.keys);
    log->first_unplaced = log->sites.count;
    log->unplaced.count = 0;
    return nullptr;
}

static struct error *take_header(struct clr_log *log, uint64_t address)
{
    if (log->has_header)
        TRY(place_addresses(log));
    log->has_header = true;
    log->header_address = address;
    log->reading->profile->caveat =
        "Singularity keeps the 8 innermost frames, and logs every string or array from one place "
        "with the size of the first; counts are exact, bytes are not.";
    return nullptr;
}

static inline struct error *take_record(struct clr_log *log, const struct clr_piece *piece,
                                        const struct clr_record *record, size_t first_number)
{
    struct profile *profile = log->reading->profile;
    struct clr_names *names = log->reading->state;
    switch (record->kind) {
    case CLR_ALLOCATION:
    case CLR_CALL:
        return clr_stacks_use(&log->stacks, record);
    case CLR_RAW_FUNCTION:
        vec_push(&log->unplaced, piece->numbers.at[first_number] - 1);
        ids_set(&log->stacks.function_ids, record->id, vec_push(&log->sites, NONE));
        return nullptr;
    case CLR_NAMED_FUNCTION:
        ids_set(&log->stacks.function_ids, record->id,
                vec_push(&log->sites, clr_function_site(names, profile, clr_record_text(piece, record))));
        return nullptr;
    case CLR_TYPE:
        ids_set(&log->stacks.type_ids, record->id, clr_type_site(names, profile, clr_record_text(piece, record)));
        return nullptr;
    case CLR_HEADER:
        return take_header(log, record->id);
    default:
        return clr_stacks_define(&log->stacks, record, piece->numbers.at + first_number);
    }
}

// Uses pick their stacks at random, so each would wait for memory twice.
PREFETCHER prefetch_uses(const struct clr_stacks *stacks, const struct clr_record *record)
{
    const struct clr_record *near = &record[FORESIGHT / 2];
    ids_prefetch(&stacks->stack_ids, record[FORESIGHT].id);
    uint32_t index = near->kind <= CLR_CALL ? ids_get(&stacks->stack_ids, near->id) : NONE;
    if (index != NONE)
        __builtin_prefetch(&stacks->uses[near->kind].at[index], 1);
}

static struct error *at_line(struct error *error, size_t number)
{
    return error_hint(error_context(error, "line %zu", number),
                      "the log is damaged or lacks its start; record it again");
}

static struct error *take_piece(struct clr_log *log, struct clr_piece *piece)
{
    vec_reserve(&piece->numbers, 1);   // so that it is not null
    vec_each (number, &piece->numbers) // most are the functions of frames
        ids_prefetch(&log->stacks.function_ids, *number);
    for (size_t i = 0, first_number = 0; i < piece->records.count; i++) {
        const struct clr_record *record = &piece->records.at[i];
        if (i + FORESIGHT < piece->records.count)
            prefetch_uses(&log->stacks, record);
        struct error *error = take_record(log, piece, record, first_number);
        if (error)
            return at_line(error, log->line_count + line_number_at(piece->text, piece->text.at + record->offset));
        first_number += record->number_count;
    }
    struct error *error = piece->error;
    piece->error = nullptr;
    log->line_count += piece->line_count;
    return at_line(error, log->line_count);
}

// Pieces that are read side by side, and taken in order by whichever thread is free.
struct relay {
    struct clr_log *log;
    atomic_bool is_read[MOST_PIECES + 1];
    pthread_mutex_t lock; // over the log and the members below
    size_t taken;
    struct error *error;
};

static void take_read_pieces(struct relay *relay)
{
    while (!relay->error && relay->is_read[relay->taken])
        relay->error = take_piece(relay->log, &relay->log->pieces[relay->taken++]);
}

static void read_piece(void *context, size_t index, unsigned)
{
    struct relay *relay = context;
    clr_piece_read(&relay->log->pieces[index]);
    relay->is_read[index] = true;
    if (pthread_mutex_trylock(&relay->lock) == 0) {
        take_read_pieces(relay);
        pthread_mutex_unlock(&relay->lock);
    }
}

static struct error *read_lines(struct clr_log *log, struct str lines)
{
    while (lines.size) {
        struct relay relay = {log, .lock = PTHREAD_MUTEX_INITIALIZER};
        size_t count = 0;
        for (; lines.size && count < MOST_PIECES; count++)
            log->pieces[count].text = scan_lines(&lines, PIECE_BYTES);
        parallel_for(count, read_piece, &relay);
        take_read_pieces(&relay);
        TRY(relay.error);
    }
    return nullptr;
}

static struct error *clr_log_read(struct reading *reading, struct input *input)
{
    if (!reading->state)
        reading->state = NEW(struct clr_names, 1);
    SCOPED(clr_log_deinit) struct clr_log log = {reading};
    struct str block;
    do {
        TRY(input_lines(input, (size_t)MOST_PIECES * PIECE_BYTES, &block));
        size_t whole = str_find_last_byte(block, '\n') + 1;
        if (str_trim(str_drop(block, whole)).size)
            messages_warn(reading->messages, "%s stops in the middle of a line; that one record is left out",
                          input->name);
        TRY(read_lines(&log, str_take(block, whole)));
    } while (block.size);
    TRY(place_addresses(&log));
    TRY(clr_stacks_add_to(&log.stacks, log.sites.at, reading->profile));
    reading->profile->knows |= KNOWS_COST | KNOWS_STACKS;
    if (!reading->profile->metrics.count)
        return error_hint(error_new(ERROR_UNSUPPORTED, "it records no allocation and no call"),
                          "turn on the profiling of allocations or calls, and record again");
    return nullptr;
}

static struct error *clr_log_finish(struct reading *reading)
{
    if (reading->state)
        clr_names_finish(reading->state, reading->profile);
    free(reading->state);
    reading->state = nullptr;
    return nullptr;
}

const struct profile_format clr_log_format = {
    .name = "clr-log",
    .summary = "CLR Profiler log of allocations and calls, from .NET or Singularity",
    .probe = clr_probe,
    .read = clr_log_read,
    .finish = clr_log_finish,
};
