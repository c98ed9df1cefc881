#include "readers/recording/records.h"

#include "base/intern.h"
#include "base/sort.h"

enum { LEAST_PATH_BYTES = 48, MOST_TRIES = 5 };

void recording_deinit(struct recording *recording)
{
    vec_free(&recording->processes);
    vec_free(&recording->modules);
    vec_free(&recording->threads);
    vec_free(&recording->paths);
}

static struct error *damaged(const char *what, size_t offset)
{
    return error_hint(error_new(ERROR_MALFORMED, "%s at byte %zu", what, offset),
                      "copy the recording again, as binary data; or the program has overwritten it");
}

struct error *recording_parse_header(struct str bytes, struct hotsym_header *header)
{
    if (!str_starts(bytes, HOTSYM_MAGIC))
        return error_hint(error_new(ERROR_MALFORMED, "it does not start as a recording does"),
                          "copy the buffer from its first byte, after hotsym_start has run");
    struct cursor in = cursor_at(cursor_over(bytes, false), RECORDING_MAGIC.size);
    *header = (struct hotsym_header){.version = cursor_u8(&in)};
    if (header->version > HOTSYM_FORMAT_VERSION)
        return error_hint(error_new(ERROR_UNSUPPORTED,
                                    "the recording has format version %u, and this hotsym reads up to %u",
                                    header->version, HOTSYM_FORMAT_VERSION),
                          "use a later release of hotsym");
    header->byte_order = cursor_u8(&in);
    in = cursor_at(cursor_over(bytes, header->byte_order == HOTSYM_BIG_ENDIAN),
                   offsetof(struct hotsym_header, word_size));
    header->word_size = cursor_u8(&in);
    header->origin = cursor_u8(&in);
    header->first = cursor_u32(&in);
    header->size = cursor_u32(&in);
    header->reserved = cursor_u32(&in);
    header->enter_cost = cursor_u32(&in);
    header->exit_cost = cursor_u32(&in);
    header->ticks_per_second = cursor_u64(&in);
    for (size_t i = 0; i < HOTSYM_LOSS_KINDS; i++)
        header->losses[i] = cursor_u64(&in);
    TRY(error_hint(cursor_check(&in, "header"), "copy the whole recording"));
    bool is_sound = header->version && header->origin && (header->word_size == 4 || header->word_size == 8) &&
                    (header->byte_order == HOTSYM_LITTLE_ENDIAN || header->byte_order == HOTSYM_BIG_ENDIAN) &&
                    header->first >= cursor_offset(&in) && header->first <= header->size &&
                    (header->first | header->size) % HOTSYM_ALIGNMENT == 0;
    return is_sound ? nullptr : damaged("damaged header", RECORDING_MAGIC.size);
}

// The index of the record at an offset; or NONE.
static inline uint32_t index_among(const void *records, size_t count, size_t size, hotsym_ref ref)
{
    size_t end = records ? count_at_most(records, count, size, ref) : 0;
    return end && *(const uint64_t *)((const char *)records + (end - 1) * size) == ref ? end - 1 : NONE;
}

#define index_of(records, ref) index_among((records)->at, (records)->count, sizeof *(records)->at, ref)

static void parse_process(struct recording *recording, size_t offset, struct cursor *in)
{
    struct recorded_process process = {offset, .id = cursor_u32(in)};
    process.ended = cursor_u64(in);
    process.signal = cursor_u32(in);
    cursor_u32(in);
    process.command = cursor_string(in);
    vec_push(&recording->processes, process);
}

static void parse_module(struct recording *recording, size_t offset, struct cursor *in)
{
    struct recorded_module module = {offset, .is_main = cursor_u16(in)};
    size_t build_id_size = cursor_u16(in);
    module.bias = cursor_u64(in);
    module.anchor = cursor_u64(in);
    module.build_id = cursor_bytes(in, build_id_size);
    module.path = cursor_string(in);
    vec_push(&recording->modules, module);
}

// Its references stay offsets until all records are known.
static void parse_thread(struct recording *recording, size_t offset, struct cursor *in)
{
    struct recorded_thread thread = {offset, .process = cursor_u32(in)};
    thread.id = cursor_u64(in);
    thread.since = cursor_u64(in);
    thread.top = cursor_u32(in);
    thread.role = cursor_u32(in);
    thread.name = cursor_padded_string(in, sizeof((struct hotsym_thread){}.name));
    vec_push(&recording->threads, thread);
}

// A parent mostly lies close before its child, and only so many paths fit between them.
static uint32_t find_parent(const struct recording *recording, size_t offset, hotsym_ref ref)
{
    size_t reach = MIN((offset - ref) / LEAST_PATH_BYTES, recording->paths.count);
    size_t first = recording->paths.count - reach;
    uint32_t index = reach ? index_among(&recording->paths.at[first], reach, sizeof(struct recorded_path), ref) : NONE;
    return index == NONE ? NONE : first + index;
}

// Gives the reference to its module.
static hotsym_ref parse_path(struct recording *recording, size_t offset, struct cursor *in)
{
    hotsym_ref parent = cursor_u32(in);
    uint64_t calls = cursor_u64(in);
    cursor_take(in, sizeof(int64_t) + 5 * recording->header.word_size);
    struct recorded_path path = {offset, find_parent(recording, offset, parent)};
    if (path.parent == NONE)
        path.parent = index_of(&recording->threads, parent);
    else
        path.depth = recording->paths.at[path.parent].depth + 1;
    if (path.parent == NONE || calls > INT64_MAX || path.depth > LIMIT_STACK_DEPTH)
        cursor_fail(in);
    vec_push(&recording->paths, path);
    return cursor_u32(in);
}

struct path_figures recording_figures(const struct recording *recording, const struct recorded_path *path)
{
    unsigned word_size = recording->header.word_size;
    struct cursor in = cursor_at(recording->file, path->offset + offsetof(struct hotsym_path, calls));
    struct path_figures figures = {.calls = cursor_u64(&in)};
    figures.self = (int64_t)cursor_u64(&in);
    figures.function = cursor_word(&in, word_size);
    figures.self_min = cursor_word(&in, word_size);
    figures.self_max = cursor_word(&in, word_size);
    figures.total_min = cursor_word(&in, word_size);
    figures.total_max = cursor_word(&in, word_size);
    hotsym_ref module = cursor_u32(&in);
    figures.module = index_of(&recording->modules, module);
    return figures;
}

static struct error *parse_records(struct recording *recording, struct numbering *module_refs)
{
    struct cursor in = cursor_at(recording->file, recording->header.first);
    while (cursor_left(&in) >= HOTSYM_ALIGNMENT) {
        size_t offset = cursor_offset(&in);
        unsigned kind = cursor_u16(&in);
        size_t size = cursor_u16(&in);
        if (!kind && !size)
            size = HOTSYM_ALIGNMENT; // unused space
        if (!size || size % HOTSYM_ALIGNMENT || size > recording->header.size - offset)
            return damaged("a record has an impossible size", offset);
        struct cursor record = cursor_part(&in, size - sizeof(struct hotsym_head));
        if (in.failed)
            break;
        if (kind == HOTSYM_PATH)
            numbering_add(module_refs, parse_path(recording, offset, &record));
        else if (kind == HOTSYM_THREAD)
            parse_thread(recording, offset, &record);
        else if (kind == HOTSYM_MODULE)
            parse_module(recording, offset, &record);
        else if (kind == HOTSYM_PROCESS)
            parse_process(recording, offset, &record);
        if (record.failed)
            return damaged("damaged record", offset);
    }
    return nullptr;
}

// A reference may point forward, and so past the end of a file that was cut.
static struct error *check_found(const struct recording *recording, hotsym_ref ref, uint32_t index)
{
    return index != NONE || !ref || recording->was_cut ? nullptr : damaged("a record is missing", ref);
}

static struct error *resolve_thread(struct recording *recording, struct recorded_thread *thread)
{
    hotsym_ref process = thread->process, top = thread->top;
    thread->top = index_of(&recording->paths, top); // a running program may have moved on to a later path
    thread->process = index_of(&recording->processes, process);
    if (thread->process != NONE) {
        uint64_t *ended = &recording->processes.at[thread->process].ended;
        *ended = MAX(*ended, thread->since);
    }
    return check_found(recording, process, thread->process);
}

static struct error *parse_once(struct str bytes, struct recording *recording)
{
    const struct hotsym_header *header = &recording->header;
    TRY(recording_parse_header(bytes, &recording->header));
    recording->was_cut = bytes.size < header->size;
    recording->file = cursor_over(str_take(bytes, header->size), header->byte_order == HOTSYM_BIG_ENDIAN);
    SCOPED(numbering_free) struct numbering module_refs = {};
    TRY(parse_records(recording, &module_refs));
    vec_each (ref, &module_refs.keys)
        TRY(check_found(recording, *ref, index_of(&recording->modules, *ref)));
    vec_each (thread, &recording->threads)
        TRY(resolve_thread(recording, thread));
    return nullptr;
}

// A program that still runs may write a record just as the parser passes, which then looks damaged, but only once.
struct error *recording_parse(struct str bytes, struct recording *recording)
{
    struct error *error = parse_once(bytes, recording);
    for (int tries = 1; error && recording->header.origin == HOTSYM_LINUX && tries < MOST_TRIES; tries++) {
        error_free(error);
        recording_deinit(recording);
        error = parse_once(bytes, recording);
    }
    return error;
}
