#include "cli/study.h"
#include "writers/html/treemap.h"
#include "writers/size_sheet.h"
#include "writers/why_sheet.h"

static const struct option_spec size_options[] = {
    {"by", 0, "LEVEL,...", "region, section, library, object, file, namespace, template or symbol; several nest"},
    {"unloaded", 0, nullptr, "count debug data and other sections that are not loaded too"},
    {"why", 0, "NAME",
     "show the chain of references that pulled in a symbol, object or library, where the map records it"},
    {"from", 0, "FORMAT", "read the file as this format; `hotsym help formats` lists them"},
    {},
};

static struct error *open_binary(struct run *run)
{
    TRY(run_open_symbols(run));
    struct read_options options = {.from = run_option(run, "from")};
    SCOPED(loader_deinit) struct loader loader = {&run->catalog, .options = &options};
    vec_each (operand, &run->operands)
        TRY(loader_add(&loader, *operand));
    TRY(loader_refuse_profiles(&loader));
    if (run->catalog.sources.count != 1)
        return run_usage_error(run, run->catalog.sources.count ? "name one file; `hotsym diff` compares two"
                                                               : "name a program, library or linker map");
    return nullptr;
}

static struct error *explain_symbol(struct run *run, enum format format)
{
    if (run_wants_page(run))
        return run_usage_error(run, "--why draws no page");
    struct module *module = run->catalog.sources.at[0]->module;
    module_load_references(module);
    struct chain chain = {};
    struct out *out;
    struct error *error = why_linked(module, run_option(run, "why"), &chain);
    if (!error && !(error = run_output(run, OUTPUT_PAGED, &out)))
        chain_write(module, &chain, format, &run->messages, out);
    vec_free(&chain.links);
    return error;
}

static struct error *run_size(struct run *run)
{
    struct table_style style;
    TRY(run_table_style(run, 30, &style));
    const char *by = run_option(run, "by");
    struct size_nesting nesting = {.with_unloaded = run_option(run, "unloaded")};
    TRY(size_nesting_parse(by ? by : "symbol", &nesting));
    run->catalog.search.symbols_only = !size_nests(&nesting, LEVEL_FILE);
    TRY(open_binary(run));
    if (run_option(run, "why"))
        return explain_symbol(run, style.format);
    if (run_wants_page(run) && !by)
        TRY(size_nesting_parse(treemap_levels(run->catalog.sources.at[0]->module), &nesting));
    SCOPED(sizes_deinit) struct sizes sizes = {};
    TRY(sizes_build(run->catalog.sources.at[0], &nesting, &sizes));
    struct out *out;
    TRY(run_output(run, OUTPUT_PAGED, &out));
    if (run_wants_page(run))
        treemap_write(&sizes, &run->messages, out);
    else
        sizes_write(&sizes, style.most_rows, style.format, &run->messages, out);
    return nullptr;
}

const struct command size_command = {
    .name = "size",
    .summary = "where the bytes go, from a binary or a map",
    .usage = "FILE [OPTION...]",
    .description =
        "Shows what takes the room in a program, a library, or a link of which only the map is left. Every byte counts "
        "once. Size is in memory; Stored is in the image, which leaves out zeroed data.\n"
        "Where a map lists memory regions, their use comes first, with initialised data counted both where it runs and "
        "where it is stored. -o FILE.html draws a treemap.",
    .examples =
        "hotsym size app\nhotsym size firmware.map --by region,library,object\nhotsym size firmware.map --why malloc",
    .options = {size_options, table_options, symbol_options, output_options},
    .has_page = true,
    .run = run_size,
};
