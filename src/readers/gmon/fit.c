#include "readers/gmon/fit.h"

#include "readers/gmon/calls.h"

enum { PAGE = 4096, ARCS_TO_TRY = 64 };

struct range {
    uint64_t low, high;
    uint64_t slack; // how far `high` may lie from the end of the code
};

static struct range range_of(const struct gmon_file *file)
{
    struct range range = {UINT64_MAX, 0, 4};
    vec_each (histogram, &file->histograms) {
        uint64_t bin = (histogram->high - histogram->low) / (cursor_left(&histogram->bins) / 2);
        range = (struct range){MIN(range.low, histogram->low), MAX(range.high, histogram->high), MAX(range.slack, bin)};
    }
    if (!file->histograms.count) {
        range.low = gmon_file_arc(file, file->arc_runs.at, 0).self;
        range.high = range_end(range.low, 1);
    }
    return range;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static bool overlaps_code(const struct module *module, uint64_t low, uint64_t high)
{
    for (uint64_t address = low; address < high;) {
        struct extent extent = symtab_extent(&module->symtab, address);
        if (module_holds_code(module, address))
            return true;
        address = extent.end;
    }
    for (size_t i = 0; i < module->loaded_section_count; i++)
        if (module->sections.at[i].flags & SECTION_CODE && module->sections.at[i].address - low < high - low)
            return true;
    return false;
}

struct source *gmon_program(const struct gmon_file *file, const struct catalog *catalog)
{
    struct range range = range_of(file);
    struct source *best = nullptr;
    int best_score = -1;
    vec_each (source, &catalog->sources) {
        const struct module *module = (*source)->module;
        int score = 2 * (module->code_end && distance(range.high, module->code_end) <= range.slack) +
                    overlaps_code(module, range.low - (*source)->bias, range.high - (*source)->bias);
        if ((*source)->is_given && score > best_score) {
            best = *source;
            best_score = score;
        }
    }
    return best;
}

// Old glibc and Windows write run-time addresses. The histogram runs from the image's start to the end of its code.
static uint64_t infer_bias(const struct gmon_file *file, struct range range, const struct module *module)
{
    uint64_t by_end = (range.high - module->code_end + PAGE / 2) / PAGE * PAGE, by_start = range.low - module->base;
    if (!file->histograms.count || overlaps_code(module, range.low, range.high))
        return 0;
    if (module->code_end && distance(range.high - by_end, module->code_end) <= range.slack)
        return by_end;
    return by_start % PAGE == 0 ? by_start : 0;
}

// An arc's `self` follows the callee's call to mcount, or in gprof's own sums is the callee's start.
static bool arcs_miss_their_calls(const struct gmon_file *file, const struct module *module, uint64_t bias)
{
    size_t tried = 0, missed = 0, step = file->arc_count / ARCS_TO_TRY + 1;
    vec_each (run, &file->arc_runs) {
        for (size_t i = 0; i < run->count && tried < 2 * ARCS_TO_TRY; i += step, tried++) {
            uint64_t self = gmon_file_arc(file, run, i).self - bias, target;
            const struct symbol *callee = module_code_at(module, self);
            missed += !module_holds_code(module, self) ||
                      (!(callee && callee->address == self) && call_before(module, self, &target) == CALL_NONE);
        }
    }
    return 4 * missed > tried;
}

struct error *gmon_fit(const struct gmon_file *file, const char *name, const struct catalog *catalog,
                       struct source *source, uint64_t *bias)
{
    const struct module *module = source->module;
    if (module->word_size && (module->word_size != file->word_size || module->big_endian != file->big_endian) &&
        !catalog->search.force)
        return error_hint(error_new(ERROR_MISMATCH, "a %u-bit %s-endian program wrote it, which %s is not",
                                    8 * file->word_size, file->big_endian ? "big" : "little", module->path),
                          "pass the program that ran, or --force to use this one anyway");
    struct range range = range_of(file);
    // glibc has already subtracted the load address of a position-independent program.
    bool is_given = source->base_kind == BASE_GIVEN &&
                    (overlaps_code(module, range.low - source->bias, range.high - source->bias) ||
                     !overlaps_code(module, range.low, range.high));
    *bias = is_given ? source->bias : infer_bias(file, range, module);
    source_infer_bias(source, *bias);
    if (*bias && !is_given)
        messages_note(catalog->messages, "%s holds run-time addresses; took %s as loaded at 0x%" PRIx64, name,
                      module->path, module->base + *bias);
    // A debugger that samples a target chooses a range of its own, and counts no calls.
    bool spans_code = file->histograms.count && (file->arc_count || range.low - *bias == module->base);
    if (spans_code && module->code_end && distance(range.high - *bias, module->code_end) > range.slack)
        messages_warn(catalog->messages,
                      "%s is probably from another build than %s: its code ends at 0x%" PRIx64 ", not 0x%" PRIx64
                      "; the names may be wrong, so run this build again or pass the one that ran",
                      name, module->path, range.high - *bias, module->code_end);
    else if (arcs_miss_their_calls(file, module, *bias))
        messages_warn(catalog->messages,
                      "%s is probably from another build than %s: its calls do not fit the code; the names may be "
                      "wrong, so run this build again or pass the one that ran",
                      name, module->path);
    return nullptr;
}
