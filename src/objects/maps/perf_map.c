// perf-PID.map, in which a JIT compiler names its code:
//
//     START SIZE name
#include "objects/maps/shared/map.h"

static inline bool parse_row(struct str line, struct symbol *symbol)
{
    uint64_t address, size;
    if (!scan_hex_word(&line, &address) || !scan_hex_word(&line, &size))
        return false;
    *symbol = symbol_make(str_trim(line), address, size, SYMBOL_CODE, 0, 0);
    return symbol->name_size;
}

// A list of sampled stacks has only numbers, and a table of lld's that lost its heading has a third.
static bool is_row(struct str line)
{
    struct symbol symbol;
    if (is_blank(line.at[0]) || !parse_row(line, &symbol) || str_starts(symbol_name(&symbol), "#"))
        return false;
    uint64_t number;
    struct str name = symbol_name(&symbol);
    if (scan_decimal_word(&name, &number) && scan_blanks(&name) > 1)
        return false;
    while (scan_hex_word(&line, &number))
        continue;
    return str_trim(line).size;
}

static enum match perf_map_probe(struct str text)
{
    return fit_is_good(map_fit(text, is_row)) ? MATCH_MAYBE : MATCH_NO;
}

static void read_rows(struct module *part, struct str block, const void *)
{
    struct symbol symbol;
    for (struct str line; scan_line(&block, &line);)
        if (parse_row(line, &symbol) && symbol.size)
            module_add_symbol(part, symbol);
}

static struct error *perf_map_read(struct module *module)
{
    module->symtab.later_row_wins = true;
    module->better_symbols = "it names only the code that the JIT compiler reported in that one run";
    map_read_rows(module, module->input->window, (struct map_rows){read_rows});
    return map_finish(module, "run with node --perf-basic-prof, java -XX:+DumpPerfMapAtExit or python -X perf");
}

const struct symbol_format perf_map_format = {"perf-map", "perf-PID.map of a JIT compiler", perf_map_probe,
                                              perf_map_read};
