// The tables that Dolphin's own profiler writes: a header, then a row for each JIT block, parted by tabs.
#include "base/scan.h"
#include "objects/guest.h"
#include "readers/formats.h"

enum column { ADDRESS, NAME, CYCLES, TIME, RUNS, COLUMN_COUNT };
enum { FIGURE_COUNT = COLUMN_COUNT - CYCLES, MOST_FIELDS = 32, BLOCK_BYTES = 1 << 20 };

static const struct dialect {
    const char *titles[COLUMN_COUNT];
    const char *time_metric, *time_unit;
    double seconds;
} dialects[] = {
    {{"origAddr", "blkName", "cost", "timeCost", "runCount"}, "ticks", "ticks", 0},
    {{"ppcAddress", "symbol", "cyclesSpent", "timeSpent(ns)", "runCount"}, "time", "nanoseconds", 1e-9},
};

struct layout {
    const struct dialect *dialect;
    size_t field_of[COLUMN_COUNT], field_count;
};

struct dump {
    struct reading *reading;
    struct layout layout;
    uint32_t metrics[FIGURE_COUNT];
    const struct source *source; // of the last block that had one,
    uint32_t image;              // and its image
    size_t line_number, blocks, unmeasured;
};

// The last of `most` fields takes the rest of the line, since a symbol is not escaped.
static size_t split(struct str line, struct str *fields, size_t most)
{
    size_t count = 0, start = 0;
    for (size_t i = 0; i < line.size && count + 1 < most; i++) {
        if (line.at[i] == '\t') {
            fields[count++] = (struct str){line.at + start, i - start};
            start = i + 1;
        }
    }
    fields[count] = str_drop(line, start);
    return count + 1;
}

static bool parse_header(struct str line, struct layout *layout)
{
    struct str fields[MOST_FIELDS];
    if (!str_contains(line, "runCount") || str_contains(str_trim(line), "\r"))
        return false;
    struct layout candidate = {.field_count = split(str_trim(line), fields, MOST_FIELDS)};
    for (candidate.dialect = dialects; candidate.dialect < dialects + COUNT_OF(dialects); candidate.dialect++) {
        unsigned found = 0;
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            for (size_t field = 0; field < candidate.field_count; field++) {
                if (str_is(str_trim(fields[field]), candidate.dialect->titles[column])) {
                    candidate.field_of[column] = field;
                    found |= 1u << column;
                }
            }
        }
        if (found == (1u << COLUMN_COUNT) - 1) {
            *layout = candidate;
            return true;
        }
    }
    return false;
}

static enum match dolphin_blocks_probe(struct str head)
{
    struct layout layout;
    struct str line;
    for (int i = 0; i < 8 && scan_line(&head, &line); i++)
        if (parse_header(line, &layout))
            return MATCH_YES;
    return MATCH_NO;
}

static void add_metrics(struct dump *dump)
{
    const struct dialect *dialect = dump->layout.dialect;
    const struct metric metrics[FIGURE_COUNT] = {
        {STR("cycles"), STR("cycles"), .basis = BASIS_COUNTED},
        {str_of(dialect->time_metric), str_of(dialect->time_unit), dialect->seconds, .basis = BASIS_TIMED},
        {STR("runs"), STR("runs"), .basis = BASIS_COUNTED},
    };
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        dump->metrics[i] = profile_metric(dump->reading->profile, metrics[i]);
}

// The given symbols name a block if they can, and otherwise Dolphin's own name does.
static struct site site_of_block(struct dump *dump, uint32_t address, struct str name)
{
    const struct reading *reading = dump->reading;
    struct source *source;
    const struct symbol *symbol = guest_function_at(reading->catalog, address, &source);
    if (symbol) {
        uint64_t link = address - source->bias;
        if (link - symbol->address >= symbol->size)
            link = (address | GUEST_VIRTUAL_BIT) - source->bias;
        if (source != dump->source)
            dump->image = profile_image_of_source(reading->profile, source);
        dump->source = source;
        return (struct site){link, dump->image};
    }
    if (name.size >= 2 && name.at[0] == '"' && str_strip_suffix(&name, "\""))
        name = str_drop(name, 1);
    if (name.size && !str_is(name, "---"))
        return (struct site){.name = profile_string(reading->profile, name)};
    return (struct site){address};
}

static struct error *read_row(struct dump *dump, struct str line)
{
    const struct layout *layout = &dump->layout;
    struct str fields[MOST_FIELDS];
    size_t count = split(line, fields, layout->field_count);
    if (count != layout->field_count)
        return error_new(ERROR_MALFORMED, "%zu column%s, but the header has %zu", count, PLURAL(count),
                         layout->field_count);
    struct str values[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        values[i] = str_trim(fields[layout->field_of[i]]);
    uint64_t address, figures[FIGURE_COUNT];
    if (!parse_hex(values[ADDRESS], &address) || address > UINT32_MAX)
        return error_new(ERROR_MALFORMED, "%s is not a guest address", layout->dialect->titles[ADDRESS]);
    dump->blocks++;
    if (str_is(values[RUNS], "-")) {
        dump->unmeasured++;
        return nullptr;
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (!parse_decimal(values[CYCLES + i], &figures[i]) || figures[i] > INT64_MAX)
            return error_new(ERROR_MALFORMED, "%s is not a count", layout->dialect->titles[CYCLES + i]);
    struct profile *profile = dump->reading->profile;
    struct site site = site_of_block(dump, address, values[NAME]);
    uint32_t node = profile_child(profile, ROOT, profile_site(profile, site));
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        profile_add(profile, dump->metrics[i], node, (int64_t)figures[i]);
    return nullptr;
}

static struct error *read_block(struct dump *dump, const struct input *input, struct str block)
{
    bool lacks_line_end = !str_ends(block, "\n");
    for (struct str line; scan_line(&block, &line);) {
        dump->line_number++;
        struct error *error = dump->layout.dialect && str_trim(line).size ? read_row(dump, line) : nullptr;
        if ((error || !dump->layout.dialect) && parse_header(line, &dump->layout))
            add_metrics(dump);
        else if (error && !(lacks_line_end && !block.size))
            return error_hint(error_context(error, "line %zu", dump->line_number), "write the dump again");
        else if (error)
            messages_warn(dump->reading->messages, "%s is cut short; its last row is left out", input->name);
        error_free(error);
    }
    return nullptr;
}

static struct error *dolphin_blocks_read(struct reading *reading, struct input *input)
{
    struct dump dump = {reading};
    struct str block;
    do {
        TRY(input_lines(input, BLOCK_BYTES, &block));
        TRY(read_block(&dump, input, block));
    } while (block.size);
    if (!dump.layout.dialect)
        return error_new(ERROR_MALFORMED, "no header names the columns of a Dolphin block dump");
    if (dump.unmeasured && dump.unmeasured == dump.blocks)
        return error_hint(error_new(ERROR_UNSUPPORTED, "it lists blocks but no costs, because profiling was off"),
                          "enable JIT block profiling in Dolphin's JIT menu, play, and write the dump again");
    if (dump.unmeasured)
        messages_warn(reading->messages, "%s: %zu of %zu blocks were compiled with profiling off and are left out",
                      input->name, dump.unmeasured, dump.blocks);
    reading->profile->knows |= KNOWS_COST;
    reading->profile->caveat = "A block counts for the function that it starts in, even if Dolphin compiled a callee "
                               "into it; JITFollowBranch=False prevents that.";
    return nullptr;
}

const struct profile_format dolphin_blocks_format = {
    .name = "dolphin-blocks",
    .summary = "Dolphin's JIT block profile, old or new",
    .probe = dolphin_blocks_probe,
    .read = dolphin_blocks_read,
};
