// dietlibc's dprof and esize.
#include "base/sort.h"
#include "cli/study.h"

static void write_padded(struct str name, size_t width, struct out *out)
{
    out_safe(out, name);
    out_repeat(out, ' ', width - MIN(width, safe_width(name)));
}

static struct str site_symbol(const struct names *names, uint32_t site)
{
    const struct function *function = &names->functions.at[names->frames.at[names->sites[site].first].function];
    return function->symbol.size ? function->symbol : function->name;
}

static void write_flat_profile(const struct view *view, struct out *out)
{
    out_cstr(out, "\nName           %Time    Seconds   #Calls\n");
    AUTO_FREE uint32_t *order = view_order(view, SORT_SELF);
    double seconds = view->metric->seconds > 0 ? view->metric->seconds : 0.01; // dprof always supposed that
    for (size_t i = 0; i < view->rows.count; i++) {
        const struct row *row = &view->rows.at[order[i]];
        const struct function *function = row_function(view, row);
        int64_t calls = row->calls == ABSENT ? 0 : row->calls;
        uint64_t hundredths = (uint64_t)((double)row->self / (double)view->metric->divisor * seconds * 100 + 0.5);
        if (!row->self && !calls)
            continue;
        write_padded(function && function->symbol.size ? function->symbol : row->name, 15, out);
        out_printf(out, " %-4.02f    %.2" PRIu64 ".%-8.2" PRIu64 " %2" PRId64 "\n",
                   view->total ? 100 * (double)row->self / (double)view->total : 0, hundredths / 100, hundredths % 100,
                   calls);
    }
}

static struct error *run_dprof(struct run *run)
{
    if (run->operands.count > 2)
        return run_usage_error(run, "too many files");
    const char *files[] = {run->operands.count > 0 ? run->operands.at[0] : "gmon.out",
                           run->operands.count > 1 ? run->operands.at[1] : "test"};
    SCOPED(study_deinit) struct study study = {.options.from = "gmon", .selection.no_inlines = true};
    run->catalog.search.symbols_only = true;
    TRY(study_read(&study, &run->catalog, files, COUNT_OF(files)));
    TRY(study_view(&study, &run->catalog));
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    vec_each (arc, &study.profile.arcs) {
        out_safe(out, site_symbol(&study.names, arc->caller));
        out_cstr(out, " called ");
        out_safe(out, site_symbol(&study.names, arc->callee));
        out_byte(out, ' ');
        out_signed(out, arc->calls);
        out_cstr(out, " times\n");
    }
    write_flat_profile(&study.view, out);
    return nullptr;
}

static bool size_key(const void *symbols, uint32_t index, unsigned level, uint64_t *key)
{
    const struct symbol *symbol = (const struct symbol *)symbols + index;
    *key = symbol->size;
    return !level || text_key(symbol_name(symbol), level - 1, key);
}

static struct error *run_esize(struct run *run)
{
    if (run->operands.count > 1)
        return run_usage_error(run, "too many files");
    run->catalog.search.symbols_only = true;
    TRY(catalog_add(&run->catalog, run->operands.count ? run->operands.at[0] : "test"));
    const struct module *module = run->catalog.sources.at[0]->module;
    const vec_symbol *symbols = &module->symtab.symbols;
    bool states_sizes = strcmp(module->format, "elf") == 0; // elsewhere inferred sizes are all there is
    AUTO_FREE uint32_t *order = order_by_levels(symbols->count, size_key, symbols->at);
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->at[order[i]];
        if (!symbol->size || (states_sizes && symbol->flags & (SYMBOL_SIZE_INFERRED | SYMBOL_DERIVED)))
            continue;
        write_padded(symbol_name(symbol), 45, out);
        out_cstr(out, ": ");
        out_unsigned(out, symbol->size);
        out_byte(out, '\n');
    }
    return nullptr;
}

const struct command dprof_tool = {
    .name = "dprof",
    .summary = "dietlibc's reader of gmon.out",
    .usage = "[GMON [PROGRAM]]",
    .description = "Prints each call arc, and then each function's share of the time, its seconds and its calls. The "
                   "files are gmon.out and test unless you name others.",
    .examples = "hotsym as dprof gmon.out app",
    .run = run_dprof,
};

const struct command esize_tool = {
    .name = "esize",
    .summary = "dietlibc's list of symbol sizes",
    .usage = "[PROGRAM]",
    .description =
        "Prints the size of each function and data object, smallest first. The file is test unless you name another.",
    .examples = "hotsym as esize app",
    .run = run_esize,
};
