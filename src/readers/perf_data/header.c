#include "readers/perf_data/header.h"

#include "base/out.h"

enum { PIPE_HEADER_BYTES = 16, SECTION_BYTES = 16, BUILD_ID_BYTES = 20 };

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_CPUDESC = 8,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_DIR_FORMAT = 24,
};

void perf_header_deinit(struct perf_header *header)
{
    vec_free(&header->events);
    numbering_free(&header->ids);
    vec_free(&header->event_of_id);
    interner_free(&header->paths);
    vec_free(&header->identities);
    arena_free(&header->arena);
}

// For a file that has lost its descriptions of events.
static struct str name_by_number(struct perf_header *header, uint32_t type, uint64_t config)
{
    static const char *const names[][6] = {
        [PERF_TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                                "branch-misses"},
        [PERF_TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                                "minor-faults"},
    };
    if (type < COUNT_OF(names) && config < COUNT_OF(names[0]))
        return str_of(names[type][config]);
    return arena_printf(&header->arena, "event-%" PRIu32 "-%#" PRIx64, type, config);
}

// A big-endian compiler lays bit fields out from the top.
static bool attribute_flag(const struct perf_header *header, uint64_t flags, unsigned bit)
{
    return flags >> (header->big_endian ? 63 - bit : bit) & 1;
}

// Reads a struct perf_event_attr. The fields that an older one lacks read as 0.
static void add_event(struct perf_header *header, struct cursor attribute, struct cursor ids)
{
    enum { INHERIT = 1, EXCLUDE_KERNEL = 5, FREQUENCY = 10, SAMPLE_ID_ALL = 18 };
    uint32_t type = cursor_u32(&attribute);
    cursor_u32(&attribute); // size
    struct perf_event event = {name_by_number(header, type, cursor_u64(&attribute)), .tally = NONE};
    uint64_t period_or_frequency = cursor_u64(&attribute);
    event.sample_type = cursor_u64(&attribute);
    event.read_format = cursor_u64(&attribute);
    uint64_t flags = cursor_u64(&attribute);
    cursor_take(&attribute, 24); // wakeup_events, bp_type, config1, config2
    event.branch_sample_type = cursor_u64(&attribute);
    event.user_register_mask = cursor_u64(&attribute);
    event.period = attribute_flag(header, flags, FREQUENCY) ? 0 : period_or_frequency;
    event.stamps_all_records = attribute_flag(header, flags, SAMPLE_ID_ALL);
    event.is_inherited = attribute_flag(header, flags, INHERIT);
    event.excludes_kernel = attribute_flag(header, flags, EXCLUDE_KERNEL);
    uint32_t index = vec_push(&header->events, event);
    while (cursor_holds(&ids, 1, sizeof(uint64_t)))
        *vec_slot(&header->event_of_id, numbering_add(&header->ids, cursor_u64(&ids))) = index;
}

static void read_build_id(struct perf_header *header, struct record record)
{
    enum { STATES_SIZE = 1 << 15 };
    cursor_u32(&record.body); // pid
    struct str bytes = cursor_bytes(&record.body, BUILD_ID_BYTES);
    uint8_t size = cursor_u8(&record.body);
    cursor_take(&record.body, 3);
    struct str path = cursor_padded_string(&record.body, cursor_left(&record.body));
    unsigned mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (record.body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return;
    if (mode == PERF_RECORD_MISC_KERNEL && str_starts(path_base_name(path), "vmlinux"))
        path = KERNEL_PATH; // perf names the kernel after the file that it found for it
    header->names_kernel_modules |= mode == PERF_RECORD_MISC_KERNEL && !str_equal(path, KERNEL_PATH);
    *vec_slot(&header->identities, interner_add(&header->paths, path)) =
        identity_from_bytes(IDENTITY_BUILD_ID, record.misc & STATES_SIZE ? str_take(bytes, size) : bytes);
}

static struct str take_string(struct cursor *in)
{
    return cursor_padded_string(in, cursor_u32(in));
}

static void read_command(struct perf_header *header, struct cursor in)
{
    SCOPED(out_free) struct out command = {};
    size_t program = NOT_FOUND;
    for (uint32_t count = cursor_u32(&in); count && !in.failed; count--) {
        struct str word = take_string(&in);
        out_str(&command, command.size ? word : path_base_name(word));
        out_byte(&command, ' ');
        program = program == NOT_FOUND && str_is(word, "--") ? command.size : program;
    }
    header->command = arena_copy(&header->arena, str_trim(out_text(&command)));
    header->workload = str_drop(header->command, program);
}

static void read_event_names(struct perf_header *header, struct cursor in)
{
    uint32_t count = cursor_u32(&in), attribute_size = cursor_u32(&in);
    for (size_t i = 0; i < count && i < header->events.count; i++) {
        cursor_take(&in, attribute_size);
        uint64_t id_count = cursor_u32(&in);
        struct str name = take_string(&in);
        if (cursor_take(&in, id_count * sizeof(uint64_t)) && name.size)
            header->events.at[i].name = arena_copy(&header->arena, name);
    }
}

static void read_feature(struct perf_header *header, uint64_t feature, struct cursor in)
{
    struct str *const texts[] = {[FEATURE_HOSTNAME] = &header->host,
                                 [FEATURE_OSRELEASE] = &header->release,
                                 [FEATURE_ARCH] = &header->machine,
                                 [FEATURE_CPUDESC] = &header->processor};
    if (feature < COUNT_OF(texts) && texts[feature])
        *texts[feature] = arena_copy(&header->arena, take_string(&in));
    else if (feature == FEATURE_CMDLINE)
        read_command(header, in);
    else if (feature == FEATURE_EVENT_DESC)
        read_event_names(header, in);
    while (feature == FEATURE_BUILD_ID && cursor_left(&in))
        read_build_id(header, record_take(&in));
}

// Reads an offset and a size, and gives that part of the file.
static struct cursor take_section(struct cursor *in, struct cursor file)
{
    struct cursor start = cursor_at(file, cursor_u64(in));
    return cursor_part(&start, cursor_u64(in));
}

// After the records comes a section for each bit that is set.
static void read_features(struct perf_header *header, uint64_t bits, struct cursor file)
{
    struct cursor table = cursor_at(file, header->data_end);
    header->is_unfinished = table.failed;
    for (; bits; bits &= bits - 1) {
        struct cursor section = take_section(&table, file);
        header->is_unfinished |= table.failed || section.failed;
        if (!table.failed)
            read_feature(header, __builtin_ctzll(bits), section);
    }
}

static struct error *read_events(struct perf_header *header, struct cursor table, uint64_t entry_size,
                                 struct cursor file)
{
    if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_BYTES)
        return error_new(ERROR_MALFORMED, "an event's description cannot be %" PRIu64 " bytes long", entry_size);
    size_t id_bytes = 0;
    while (cursor_left(&table)) {
        struct cursor attribute = cursor_part(&table, entry_size - SECTION_BYTES);
        struct cursor ids = take_section(&table, file);
        id_bytes += cursor_left(&ids);
        if (id_bytes > cursor_left(&file))
            cursor_fail(&ids);
        TRY(cursor_check(&ids, "list of event ids"));
        add_event(header, attribute, ids);
    }
    return cursor_check(&table, "table of events");
}

static struct error *read_file_header(struct perf_header *header, struct input *input)
{
    TRY(input_load(input)); // the build IDs are at the end
    struct cursor file = cursor_over(input->window, header->big_endian), in = cursor_at(file, PIPE_HEADER_BYTES);
    uint64_t entry_size = cursor_u64(&in);
    struct cursor events = take_section(&in, file);
    uint64_t data_start = cursor_u64(&in), data_size = cursor_u64(&in);
    cursor_take(&in, SECTION_BYTES); // unused
    uint64_t feature_bits = cursor_u64(&in);
    if (header->big_endian && !(feature_bits >> FEATURE_HOSTNAME & 1)) // two longs of 32 bits
        feature_bits = feature_bits << 32 | feature_bits >> 32;
    TRY(cursor_check(&in, "header"));
    TRY(read_events(header, events, entry_size, file));
    header->is_unfinished = !data_size; // perf fills the size in when it ends
    header->is_folder = feature_bits >> FEATURE_DIR_FORMAT & 1;
    header->data_end = data_size ? range_end(data_start, data_size) : UINT64_MAX;
    if (data_size)
        read_features(header, feature_bits, file);
    input_consume(input, data_start);
    return nullptr;
}

struct error *perf_header_read(struct perf_header *header, struct input *input)
{
    TRY(input_need(input, PIPE_HEADER_BYTES));
    header->big_endian = str_starts(input->window, "2ELIFREP");
    if (!header->big_endian && !str_starts(input->window, "PERFILE2"))
        return error_hint(error_new(ERROR_UNSUPPORTED, "not a perf.data file of version 2"),
                          "if perf can read it, pass the output of `perf script`");
    struct cursor in = cursor_at(cursor_over(input->window, header->big_endian), 8);
    header->is_pipe = cursor_u64(&in) == PIPE_HEADER_BYTES;
    if (!header->is_pipe)
        return error_hint(read_file_header(header, input), "copy or record the file again");
    header->data_end = UINT64_MAX;
    input_consume(input, PIPE_HEADER_BYTES);
    return nullptr;
}

struct error *perf_header_update(struct perf_header *header, struct record record)
{
    enum { UPDATE_NAME = 2 };
    struct cursor in = record.body;
    if (record.type == RECORD_ATTR) {
        cursor_u32(&in); // type
        uint32_t size = cursor_u32(&in);
        struct cursor attribute = cursor_part(&record.body, size ? size : PERF_ATTR_SIZE_VER0);
        if (attribute.failed)
            return error_new(ERROR_MALFORMED, "an event's description is longer than its record");
        add_event(header, attribute, record.body);
    } else if (record.type == RECORD_BUILD_ID) {
        read_build_id(header, record);
    } else if (record.type == RECORD_FEATURE) {
        uint64_t feature = cursor_u64(&in);
        read_feature(header, feature, in);
    } else if (record.type == RECORD_EVENT_UPDATE && cursor_u64(&in) == UPDATE_NAME) {
        struct perf_event *event = perf_header_event_with_id(header, cursor_u64(&in));
        struct str name = cursor_string(&in);
        if (event && name.size)
            event->name = arena_copy(&header->arena, name);
    }
    return nullptr;
}

struct identity perf_header_identity(const struct perf_header *header, struct str path)
{
    uint32_t index = interner_find(&header->paths, path);
    return index == NONE ? (struct identity){} : header->identities.at[index];
}

struct perf_event *perf_header_event_with_id(const struct perf_header *header, uint64_t id)
{
    uint32_t index = numbering_find(&header->ids, id);
    return index == NONE ? nullptr : &header->events.at[header->event_of_id.at[index]];
}

// A sample starts with fixed fields, and other records end with some. This gives the one that has `skipped` between
// itself and that edge; or 0.
static uint64_t fixed_field(const struct record *record, uint64_t skipped)
{
    size_t distance = 0;
    for (; skipped; skipped &= skipped - 1)
        distance += sizeof(uint64_t);
    struct cursor in = record->body;
    cursor_take(&in, record->type == PERF_RECORD_SAMPLE ? distance : cursor_left(&in) - distance - sizeof(uint64_t));
    return cursor_u64(&in);
}

struct perf_event *perf_header_event_of(const struct perf_header *header, const struct record *record)
{
    struct perf_event *first = header->events.count ? header->events.at : nullptr;
    if (header->events.count <= 1 || !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return first;
    uint64_t skipped = record->type == PERF_RECORD_SAMPLE
                           ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
                           : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    uint64_t id = fixed_field(record, first->sample_type & PERF_SAMPLE_IDENTIFIER ? 0 : first->sample_type & skipped);
    return id ? perf_header_event_with_id(header, id) : first; // what perf makes up has the id 0
}

uint64_t perf_header_time_of(const struct perf_header *header, const struct record *record)
{
    const struct perf_event *event = perf_header_event_of(header, record);
    if (!event || !event->stamps_all_records || !(event->sample_type & PERF_SAMPLE_TIME))
        return 0;
    uint64_t skipped = record->type == PERF_RECORD_SAMPLE ? PERF_SAMPLE_IP | PERF_SAMPLE_TID
                                                          : PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    uint64_t time = fixed_field(record, event->sample_type & (skipped | PERF_SAMPLE_IDENTIFIER));
    return time == UINT64_MAX ? 0 : time;
}
