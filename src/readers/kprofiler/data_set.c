#include "readers/kprofiler/data_set.h"

#include "base/cursor.h"
#include "base/sort.h"

enum { HEADER_BYTES = 96, THREAD_NAME_BYTES = 32 };

// Where the header describes each area.
enum { AT_FUNCTIONS = 0x18, AT_SEGMENTS = 0x28, AT_THREADS = 0x34, AT_STACKS = 0x44, AT_COMMAND_LINE = 0x58 };

#define DAMAGED(at, format, ...) error_new(ERROR_MALFORMED, "byte %#zx: " format, (size_t)(at), __VA_ARGS__)

struct parser {
    struct kprf_data_set *set;
    struct cursor file;
    uint64_t free_from; // areas come in a fixed order and must not overlap
};

bool kprf_has_magic(struct str head)
{
    return str_starts(head, "\x01\x01\x70\x19");
}

void kprf_deinit(struct kprf_data_set *set)
{
    vec_free(&set->segments);
    vec_free(&set->functions);
    vec_free(&set->threads);
}

static struct error *claim(struct parser *parser, size_t at, const char *what, uint32_t offset, uint64_t size)
{
    if (offset < parser->free_from)
        return DAMAGED(at, "the area of the %s, at %#" PRIx32 ", overlaps what comes before it", what, offset);
    if (offset + size > cursor_left(&parser->file))
        return DAMAGED(at, "the area of the %s ends at %#" PRIx64 ", beyond the file", what, offset + size);
    parser->free_from = offset + size;
    return nullptr;
}

// Compilers pad a record differently, so its size has a range. A `most_size` of 1 is an area of bytes.
static struct error *read_area(struct parser *parser, size_t at, const char *what, uint32_t least_size,
                               uint64_t most_size, struct kprf_area *area)
{
    struct cursor in = cursor_at(parser->file, at);
    area->capacity = cursor_u32(&in);
    area->used = cursor_u32(&in);
    area->offset = cursor_u32(&in);
    area->record_size = most_size == 1 ? 1 : cursor_u32(&in);
    if (area->record_size < least_size || area->record_size > most_size)
        return DAMAGED(at, "a record of the %s cannot have %" PRIu32 " bytes", what, area->record_size);
    if (area->used > area->capacity)
        return DAMAGED(at, "the %s use %" PRIu32 " places of only %" PRIu32, what, area->used, area->capacity);
    if (!area->offset && !area->used)
        return nullptr;
    return claim(parser, at, what, area->offset, (uint64_t)area->capacity * area->record_size);
}

static struct error *read_command_line(struct parser *parser)
{
    struct cursor in = cursor_at(parser->file, AT_COMMAND_LINE);
    uint32_t offset = cursor_u32(&in), size = cursor_u32(&in);
    if (!offset && !size)
        return nullptr;
    TRY(claim(parser, AT_COMMAND_LINE, "command line", offset, size + UINT64_C(1)));
    in = cursor_at(parser->file, offset);
    parser->set->command_line = cursor_padded_string(&in, size);
    return nullptr;
}

static struct error *read_header(struct parser *parser)
{
    struct kprf_data_set *set = parser->set;
    struct cursor in = cursor_at(parser->file, 4), header = cursor_at(parser->file, HEADER_BYTES);
    TRY(cursor_check(&header, "header"));
    uint32_t bits = cursor_u32(&in);
    if (bits != 32 && bits != 64)
        return DAMAGED(4, "a data set has 32 or 64 bits, not %" PRIu32, bits);
    bool is_wide = bits == 64;
    set->pointer_size = bits / 8;
    set->base = cursor_u64(&in);
    uint32_t size = cursor_u32(&in);
    if (size > cursor_left(&parser->file))
        return DAMAGED(0x10, "the header says %" PRIu32 " bytes, but the file has only %zu", size,
                       cursor_left(&parser->file));
    in = cursor_at(in, AT_FUNCTIONS + 4);
    parser->free_from = HEADER_BYTES + UINT64_C(4) * cursor_u32(&in); // the lookup table follows the header
    in = cursor_at(in, AT_STACKS + 16);
    set->most_frames = cursor_u32(&in);
    TRY(read_area(parser, AT_FUNCTIONS, "functions", is_wide ? 80 : 72, is_wide ? 80 : 72, &set->function_area));
    TRY(read_area(parser, AT_SEGMENTS, "segments", 1, 1, &set->segment_area));
    TRY(read_area(parser, AT_THREADS, "threads", is_wide ? 124 : 116, is_wide ? 128 : 120, &set->thread_area));
    TRY(read_area(parser, AT_STACKS, "stacks", 0, 8 + (uint64_t)set->most_frames * (is_wide ? 72 : 64),
                  &set->stack_area));
    return read_command_line(parser);
}

static struct error *check_lookup_table(const struct parser *parser)
{
    struct cursor in = cursor_at(parser->file, HEADER_BYTES);
    for (uint32_t i = 0, count = parser->set->function_area.used; i < count; i++) {
        uint32_t index = cursor_u32(&in);
        if (index >= count)
            return DAMAGED(cursor_offset(&in) - 4, "the lookup table names function %" PRIu32 " of only %" PRIu32,
                           index, count);
    }
    return nullptr;
}

static struct cursor records_of(const struct parser *parser, const struct kprf_area *area)
{
    struct cursor in = cursor_at(parser->file, area->offset);
    return cursor_part(&in, (uint64_t)area->used * area->record_size);
}

static struct error *read_segments(const struct parser *parser)
{
    struct kprf_data_set *set = parser->set;
    for (struct cursor in = records_of(parser, &set->segment_area); cursor_left(&in);) {
        struct kprf_segment segment = {.file_offset = cursor_offset(&in)};
        segment.base = cursor_word(&in, set->pointer_size);
        segment.size = cursor_word(&in, set->pointer_size) + 1;
        segment.number = cursor_u32(&in);
        cursor_u16(&in); // fLoaded
        size_t path_size = cursor_u16(&in);
        segment.path = cursor_padded_string(&in, path_size + 1);
        cursor_take(&in, -(path_size + 1) % set->pointer_size);
        if (in.failed || segment.path.size != path_size)
            return DAMAGED(segment.file_offset, "the segment's path of %zu bytes %s", path_size,
                           in.failed ? "runs past the last segment" : "does not end there");
        vec_push(&set->segments, segment);
    }
    return nullptr;
}

static struct kprf_ticks take_ticks(struct cursor *in)
{
    uint64_t min = cursor_u64(in), max = cursor_u64(in);
    return (struct kprf_ticks){min, max, cursor_u64(in)};
}

static struct error *read_functions(const struct parser *parser)
{
    struct kprf_data_set *set = parser->set;
    for (struct cursor in = records_of(parser, &set->function_area); cursor_left(&in);) {
        size_t at = cursor_offset(&in);
        struct kprf_function function = {.entry = cursor_word(&in, set->pointer_size)};
        uint32_t segment_offset = (uint32_t)cursor_word(&in, set->pointer_size); // and its padding
        function.segment = vec_floor(&set->segments, segment_offset);
        if (segment_offset && (!function.segment || function.segment->file_offset != segment_offset))
            return DAMAGED(at, "the function's segment is said to be at %#" PRIx32 ", where none starts",
                           segment_offset);
        function.calls_to = cursor_u64(&in);
        function.calls_from = cursor_u64(&in);
        function.on_stack = take_ticks(&in);
        function.on_top = take_ticks(&in);
        vec_push(&set->functions, function);
    }
    return nullptr;
}

static struct error *read_threads(const struct parser *parser)
{
    struct kprf_data_set *set = parser->set;
    for (struct cursor all = records_of(parser, &set->thread_area); cursor_left(&all);) {
        size_t at = cursor_offset(&all);
        struct cursor in = cursor_part(&all, set->thread_area.record_size);
        struct kprf_thread thread = {.id = cursor_u64(&in)};
        thread.name = cursor_padded_string(&in, THREAD_NAME_BYTES);
        thread.state = cursor_u32(&in);
        if (thread.state < KPRF_ACTIVE || thread.state > KPRF_TERMINATED)
            return DAMAGED(at, "a thread has no state %" PRIu32, thread.state);
        cursor_u32(&in); // reserved
        thread.stack_base = cursor_word(&in, set->pointer_size);
        thread.most_stack_bytes = cursor_word(&in, set->pointer_size);
        thread.calls = cursor_u64(&in);
        thread.overflows = cursor_u64(&in);
        thread.stack_switch_rejects = cursor_u64(&in);
        thread.unwinds = cursor_u64(&in);
        thread.profiled_ticks = cursor_u64(&in);
        thread.overhead_ticks = cursor_u64(&in);
        thread.sleep_ticks = cursor_u64(&in);
        vec_push(&set->threads, thread);
    }
    return nullptr;
}

static struct error *parse(struct parser *parser)
{
    TRY(read_header(parser));
    TRY(check_lookup_table(parser));
    TRY(read_segments(parser));
    TRY(read_functions(parser));
    return read_threads(parser);
}

struct error *kprf_parse(struct str bytes, struct kprf_data_set *set)
{
    if (!kprf_has_magic(bytes))
        return error_hint(error_new(ERROR_UNSUPPORTED, "not a kProfiler2 data set: it lacks the magic number"),
                          "`hotsym info` tells what a file is");
    return error_hint(parse(&(struct parser){set, cursor_over(bytes, false)}),
                      "the data set is damaged; copy it again in binary mode, or record again");
}
