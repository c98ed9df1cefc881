// hotsym as symbolicate-ppc: Dolphin's Tools/symbolicate-ppc.py.
#include "cli/filter.h"

// Dolphin reads any text as a map, so what no format is sure of is read its way.
static struct error *open_map(struct run *run, const char *argument)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    struct input *input;
    TRY(error_context(input_open(name.path, &input), "%s", name.path));
    struct error *error = error_context(input_load(input), "%s", name.path);
    if (error) {
        input_close(input);
        return error;
    }
    const struct symbol_format *format;
    if (symbol_format_probe(str_take(input->window, PROBE_BYTES), &format) != MATCH_YES ||
        strcmp(format->name, "perf-map") == 0)
        format = symbol_format_named("dolphin-map");
    run->catalog.search.symbols_only = true;
    return catalog_add_input(&run->catalog, input, format, &name);
}

static struct error *run_symbolicate_ppc(struct run *run)
{
    if (run->operands.count != 1)
        return run_usage_error(run, "name one symbol map");
    TRY(open_map(run, run->operands.at[0]));
    return run_filter_logs(run, FILTER_DOLPHIN, nullptr, 0, nullptr);
}

const struct command symbolicate_ppc_tool = {
    .name = "symbolicate-ppc",
    .summary = "name Dolphin's JIT_PPC_ blocks in the output of perf",
    .usage = "MAP [OPTION...]",
    .description = "Copies standard input, and replaces the address in each JIT_PPC_ token by the guest function that "
                   "the map has there. It takes the tokens of every Dolphin version, virtual or physical, and every "
                   "map that Dolphin reads.",
    .examples = "perf script | hotsym as symbolicate-ppc GALE01.map",
    .options = {dolphin_options},
    .run = run_symbolicate_ppc,
};
