// hotsym filter: copies logs, and puts names on the addresses in them.
#include "cli/filter.h"

const struct option_spec dolphin_options[] = {
    {"keep-address", 0, nullptr, "keep the address of a Dolphin block, as JIT_PPC_name@address"},
    {},
};

const struct option_spec clr_options[] = {
    {"readable", 0, nullptr, "write System.Math.Abs in a CLR Profiler log, instead of the mangled name"},
    {},
};

static const struct option_spec options[] = {
    {"pattern", 0, "REGEX",
     "also name what this matches: its one group is the address, or its two the module and offset; may repeat"},
    {"return-pattern", 0, "REGEX", "the same for return addresses, which name the call before them"},
    {"strict", 0, nullptr, "exit with 1 if an address was left unnamed"},
    {"merge", 0, nullptr, "drop the addresses from folded stacks, so that the frames of one function merge"},
    {"no-search", 0, nullptr, "use only the files of -e, and open none that the log names"},
    {"output", 'o', "FILE", "write to this file, which appears whole or not at all"},
    {},
};

static void say_messages(void *run)
{
    run_say(run);
}

static struct error *filter_input(struct run *run, enum filter_scope scope, struct input *input, struct out *out)
{
    SCOPED_VEC(struct filter_pattern) patterns = {};
    vec_each (option, &run->options)
        if (option->spec == &options[0] || option->spec == &options[1])
            vec_push(&patterns, (struct filter_pattern){option->value, option->spec == &options[1]});
    struct filter_options chosen = {
        .scope = scope,
        .patterns = patterns.at,
        .pattern_count = patterns.count,
        .keeps_block_address = run_option(run, "keep-address"),
        .drops_folded_address = run_option(run, "merge"),
        .readable_clr_names = run_option(run, "readable"),
        .only_given_symbols = run_option(run, "no-search"),
        .pause = say_messages,
        .context = run,
    };
    uint64_t unnamed = 0;
    TRY(filter_log(&run->catalog, &chosen, input, out, &unnamed));
    if (unnamed && run_option(run, "strict"))
        run->status = 1;
    return nullptr;
}

struct error *run_filter_logs(struct run *run, enum filter_scope scope, const char *const *paths, size_t count,
                              const char *output_path)
{
    struct out *out = nullptr;
    for (size_t i = 0; i < MAX(count, 1); i++) {
        SCOPED(input_close_at) struct input *input = nullptr;
        TRY(error_context(input_open(count ? paths[i] : "-", &input), "%s", count ? paths[i] : "standard input"));
        if (!out)
            TRY(output_path ? run_output_to(run, output_path, &out) : run_output(run, OUTPUT_STREAM, &out));
        TRY(filter_input(run, scope, input, out));
    }
    return output_path ? error_context(out_flush(out), "%s", output_path) : nullptr;
}

// A log may quote a map or hold a JIT's, so only a binary or a file that is named as a map is taken for symbols.
static bool holds_symbols(const char *argument)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    SCOPED(input_close_at) struct input *input = nullptr;
    const struct symbol_format *format;
    error_free(input_open_regular(name.path, &input));
    if (!input)
        return false;
    error_free(input_need(input, PROBE_BYTES));
    struct str head = str_take(input->window, PROBE_BYTES);
    bool may_be =
        name.base_kind != BASE_PREFERRED || str_find_byte(head, 0) != NOT_FOUND ||
        str_equal_ignoring_case(str_drop(str_of(name.path), str_find_last_byte(str_of(name.path), '.')), STR(".map"));
    return may_be && symbol_format_probe(head, &format) != MATCH_NO && strcmp(format->name, "perf-map") != 0;
}

static struct error *run_filter(struct run *run)
{
    TRY(run_open_symbols(run));
    SCOPED_VEC(const char *) logs = {};
    vec_each (operand, &run->operands) {
        if (holds_symbols(*operand))
            TRY(catalog_add(&run->catalog, *operand));
        else
            vec_push(&logs, *operand);
    }
    return run_filter_logs(run, FILTER_ALL, logs.at, logs.count, nullptr);
}

const struct command filter_command = {
    .name = "filter",
    .summary = "copy a log, putting names on the addresses in it",
    .usage = "[-e SYMBOLS]... [LOG...] [OPTION...]",
    .description =
        "Adds function, file, line and inlined calls to the addresses in a log or on standard input, and keeps every "
        "other byte. It knows sanitizer reports, glibc backtraces, gdb, Rust, Android, Apple and Windows crashes, "
        "Linux oopses, ESP-IDF, Zephyr and Cortex-M faults, LLVM markup, perf script, folded stacks, Dolphin's "
        "JIT_PPC_ blocks and CLR Profiler logs. Any other number is named if it lies in known code.\n"
        "Modules and their load addresses come from the log itself, or from -e. Each line is answered at once, so a "
        "serial console can be piped through it. At the end it says what was left unnamed, and why.",
    .examples = "hotsym filter -e app < crash.log\n"
                "./app 2>&1 | hotsym filter\n"
                "hotsym filter -e firmware.map /dev/ttyUSB0\n"
                "hotsym filter -e app --return-pattern 'caller=([0-9a-f]+)' app.log",
    .options = {symbol_options, options, dolphin_options, clr_options},
    .run = run_filter,
};
