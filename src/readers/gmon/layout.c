#include "readers/gmon/layout.h"

#include "objects/formats.h"

enum { TAG_HISTOGRAM, TAG_ARC, TAG_BLOCKS };
enum { GNU_HEADER_BYTES = 20, SPROF_VERSION = 0x1ffff, BSD44_MAGIC = 0x51879, WIDEST_BIN = 1 << 16 };

void gmon_file_deinit(struct gmon_file *file)
{
    vec_free(&file->histograms);
    vec_free(&file->arc_runs);
}

static struct error *read_histogram(struct gmon_file *file, struct cursor *in)
{
    size_t start = cursor_offset(in) - 1;
    struct histogram histogram = {};
    histogram.low = cursor_word(in, file->word_size);
    histogram.high = cursor_word(in, file->word_size);
    uint64_t count = cursor_u32(in);
    histogram.rate = cursor_u32(in);
    struct str unit = cursor_padded_string(in, 15);
    histogram.is_time = !unit.size || str_starts(unit, "sec");
    cursor_u8(in);
    if (!in->failed && count && histogram.high <= histogram.low)
        return error_new(ERROR_MALFORMED, "the histogram at byte %zu ends before it starts", start);
    histogram.bins = cursor_part(in, 2 * count);
    if (!in->failed && count)
        vec_push(&file->histograms, histogram);
    return nullptr;
}

// Reads the arcs that follow one another from here. If `is_tagged`, each but the first still has its tag before it.
static void read_arcs(struct gmon_file *file, struct cursor *in, bool is_tagged)
{
    size_t size = 2 * file->word_size + file->count_size;
    struct arc_run run = {*in, 1, is_tagged + size};
    if (!cursor_take(in, size))
        return;
    for (struct cursor ahead = *in; (!is_tagged || cursor_u8(&ahead) == TAG_ARC) && cursor_take(&ahead, size);)
        run.count++;
    cursor_take(in, (run.count - 1) * run.stride);
    vec_push(&file->arc_runs, run);
    file->arc_count += run.count;
}

// glibc writes the number of basic blocks in a word, and gprof in 4 bytes.
static struct error *parse_gnu(struct cursor in, unsigned block_count_size, struct gmon_file *file)
{
    file->layout = "GNU";
    file->count_size = 4;
    for (cursor_take(&in, GNU_HEADER_BYTES); !in.failed;) {
        file->whole_bytes = cursor_offset(&in);
        uint8_t tag = cursor_u8(&in);
        if (tag == TAG_ARC) {
            read_arcs(file, &in, true);
        } else if (tag == TAG_HISTOGRAM) {
            TRY(read_histogram(file, &in));
        } else if (tag == TAG_BLOCKS) {
            uint64_t count = cursor_word(&in, block_count_size);
            cursor_take(&in, MIN(count, UINT32_MAX) * 2 * file->word_size);
        } else {
            return error_new(ERROR_MALFORMED, "unknown record type %u at byte %zu", tag, file->whole_bytes);
        }
    }
    return nullptr;
}

// Leaves the cursor at the bins, and gives their size in bytes; 0 if this is no BSD header.
static size_t read_bsd_header(struct cursor *in, struct gmon_file *file, struct histogram *histogram)
{
    histogram->low = cursor_word(in, file->word_size);
    histogram->high = cursor_word(in, file->word_size);
    uint64_t end = cursor_u32(in);
    struct cursor later = *in;
    file->layout = "old BSD";
    if (cursor_u32(&later) == BSD44_MAGIC) {
        file->layout = "4.4BSD";
        histogram->rate = cursor_u32(&later);
        cursor_take(&later, 12);
        *in = later;
    }
    if (in->failed || histogram->high <= histogram->low || end <= cursor_offset(in) || end % 2)
        return 0;
    uint64_t size = end - cursor_offset(in), span = histogram->high - histogram->low;
    return span >= size / 4 && span / (size / 2) <= WIDEST_BIN ? size : 0;
}

static struct error *parse_bsd(struct cursor in, struct gmon_file *file)
{
    struct histogram histogram = {.is_time = true};
    size_t size = read_bsd_header(&in, file, &histogram);
    if (!size)
        return error_new(ERROR_MALFORMED, "no gmon.out header at byte 0");
    histogram.bins = cursor_part(&in, size);
    TRY(cursor_check(&in, "histogram"));
    vec_push(&file->histograms, histogram);
    for (file->count_size = file->word_size; !in.failed; read_arcs(file, &in, false))
        file->whole_bytes = cursor_offset(&in);
    return nullptr;
}

enum match gmon_probe(struct str head)
{
    if (str_starts(head, "gmon"))
        return head.size < 8 || str_find_byte(str_take(head, 8), '\0') != NOT_FOUND ? MATCH_YES : MATCH_NO;
    enum match best = MATCH_NO;
    for (unsigned guess = 0; guess < 4 && str_find_byte(str_take(head, 20), '\0') != NOT_FOUND; guess++) {
        struct gmon_file file = {.word_size = guess & 1 ? 8 : 4};
        struct cursor in = cursor_over(head, guess & 2);
        size_t size = read_bsd_header(&in, &file, &(struct histogram){});
        if (size && strcmp(file.layout, "4.4BSD") == 0)
            return MATCH_YES;
        // The old layout has no magic, and the first words of a firmware image can pass for its header.
        if (size && (size <= cursor_left(&in) || head.size == PROBE_BYTES))
            best = MATCH_MAYBE;
    }
    return best;
}

// Bit 0 of a guess turns from the first word size to the other. Bit 1 is the other doubt that the layout leaves.
static struct error *parse_guess(struct str bytes, unsigned first_size, unsigned guess, struct gmon_file *file)
{
    *file = (struct gmon_file){.word_size = (first_size == 4) == !(guess & 1) ? 4 : 8, .big_endian = guess & 2};
    if (!str_starts(bytes, "gmon"))
        return parse_bsd(cursor_over(bytes, file->big_endian), file);
    struct cursor in = cursor_at(cursor_over(bytes, false), 4);
    uint32_t version = cursor_u32(&in);
    file->big_endian = version > __builtin_bswap32(version);
    version = MIN(version, __builtin_bswap32(version));
    if (version == SPROF_VERSION)
        return error_hint(error_new(ERROR_UNSUPPORTED, "this is glibc's profile of one shared library"),
                          "read it with sprof");
    if (version > 1)
        return error_new(ERROR_UNSUPPORTED, "unknown gmon.out version %" PRIu32 " at byte 4", version);
    return parse_gnu(cursor_over(bytes, file->big_endian), guess & 2 ? 4 : file->word_size, file);
}

struct error *gmon_file_parse(struct str bytes, unsigned word_size, struct gmon_file *file)
{
    static const unsigned guesses[] = {0, 2, 1, 3};
    struct error *error = parse_guess(bytes, word_size, 0, file);
    for (size_t i = 1; i < COUNT_OF(guesses) && (error || file->whole_bytes < bytes.size); i++) {
        struct gmon_file other = {};
        struct error *other_error = parse_guess(bytes, word_size, guesses[i], &other);
        // A cut file can fit the wrong word size by chance, so a known one gives way only to a perfect fit.
        bool is_believable =
            !word_size || other.word_size == word_size ||
            (other.whole_bytes == bytes.size && (error || !file->histograms.count || !file->arc_count));
        bool is_better = is_believable && other.whole_bytes > file->whole_bytes;
        gmon_file_deinit(is_better ? file : &other);
        error_free(is_better ? error : other_error);
        if (is_better) {
            memcpy(file, &other, sizeof other); // clang-tidy 14 misreads an assignment as a double free
            error = other_error;
        }
    }
    if (!error && !file->histograms.count && !file->arc_count)
        error = error_new(ERROR_MALFORMED,
                          file->whole_bytes < bytes.size ? "cut short at byte %zu, before any whole record"
                                                         : "no record follows byte %zu",
                          bytes.size);
    return error_hint(error, "a program writes gmon.out when it exits normally; run it again");
}
