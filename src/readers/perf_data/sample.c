#include "readers/perf_data/sample.h"

enum { WORD = sizeof(uint64_t), FORMAT_LOST = 1 << 4, BRANCH_COUNTERS = 1 << 19 };

static size_t time_words(uint64_t read_format)
{
    return __builtin_popcountll(read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static struct cursor take_words(struct cursor *in, uint64_t count, size_t words_each)
{
    return cursor_part(in, count <= UINT16_MAX ? count * words_each * WORD : UINT64_MAX);
}

// A group has its times once, before the values; a lone counter has them after its value.
static struct cursor take_counters(struct cursor *in, uint64_t format)
{
    size_t words_each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));
    if (!(format & PERF_FORMAT_GROUP))
        return take_words(in, 1, words_each + time_words(format));
    uint64_t count = cursor_u64(in);
    take_words(in, time_words(format), 1);
    return take_words(in, count, words_each);
}

bool sample_next_counter(struct sample *sample, uint64_t *id, uint64_t *value)
{
    uint64_t format = sample->event->read_format;
    if (!cursor_left(&sample->counters) || !(format & PERF_FORMAT_ID))
        return false;
    *value = cursor_u64(&sample->counters);
    take_words(&sample->counters, format & PERF_FORMAT_GROUP ? 0 : time_words(format), 1);
    *id = cursor_u64(&sample->counters);
    take_words(&sample->counters, format & FORMAT_LOST ? 1 : 0, 1);
    return true;
}

static struct cursor take_branches(struct cursor *in, uint64_t branch_type)
{
    uint64_t count = cursor_u64(in);
    take_words(in, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX ? 1 : 0, 1);
    struct cursor branches = take_words(in, count, 3);
    take_words(in, branch_type & BRANCH_COUNTERS ? count : 0, 1);
    return branches;
}

static void take_user_state(struct sample *sample, struct cursor *in)
{
    const struct perf_event *event = sample->event;
    uint64_t abi = event->sample_type & PERF_SAMPLE_REGS_USER ? cursor_u64(in) : PERF_SAMPLE_REGS_ABI_NONE;
    sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    if (abi != PERF_SAMPLE_REGS_ABI_NONE)
        sample->registers = take_words(in, __builtin_popcountll(event->user_register_mask), 1);
    uint64_t room = event->sample_type & PERF_SAMPLE_STACK_USER ? cursor_u64(in) : 0;
    if (room) {
        struct cursor copy = cursor_part(in, room);
        uint64_t filled = cursor_u64(in);
        sample->stack = cursor_part(&copy, MIN(filled, room));
        sample->stack_is_full = filled >= room;
    }
}

static uint64_t take_if(struct cursor *in, bool present, uint64_t otherwise)
{
    return present ? cursor_u64(in) : otherwise;
}

bool sample_parse(struct sample *sample, struct perf_event *event, const struct record *record)
{
    static const uint8_t nothing;
    static const struct cursor empty = {&nothing, &nothing, &nothing};
    struct cursor in = record->body;
    uint64_t type = event->sample_type;
    sample->event = event;
    sample->mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample->registers = empty;
    sample->stack = empty;
    sample->stack_is_full = false;
    take_if(&in, type & PERF_SAMPLE_IDENTIFIER, 0);
    sample->address = take_if(&in, type & PERF_SAMPLE_IP, 0);
    sample->pid = type & PERF_SAMPLE_TID ? cursor_u32(&in) : 0;
    sample->tid = type & PERF_SAMPLE_TID ? cursor_u32(&in) : 0;
    uint64_t unused = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    for (unused &= type; unused; unused &= unused - 1)
        cursor_u64(&in);
    sample->period = take_if(&in, type & PERF_SAMPLE_PERIOD, MAX(event->period, 1));
    sample->counters = type & PERF_SAMPLE_READ ? take_counters(&in, event->read_format) : empty;
    sample->chain = type & PERF_SAMPLE_CALLCHAIN ? take_words(&in, cursor_u64(&in), 1) : empty;
    if (type & PERF_SAMPLE_RAW)
        cursor_take(&in, cursor_u32(&in));
    sample->branches = type & PERF_SAMPLE_BRANCH_STACK ? take_branches(&in, event->branch_sample_type) : empty;
    take_user_state(sample, &in);
    return !in.failed;
}

bool sample_register(const struct sample *sample, unsigned number, uint64_t *value)
{
    uint64_t mask = sample->event->user_register_mask, bit = UINT64_C(1) << number;
    struct cursor in = sample->registers;
    take_words(&in, __builtin_popcountll(mask & (bit - 1)), 1);
    *value = cursor_u64(&in);
    return mask & bit && !in.failed;
}
