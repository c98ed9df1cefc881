// The words in which `hotsym addr` says how it reached an answer, or why there is none.
#include "analysis/regions.h"
#include "base/sort.h"
#include "cli/addr/answer.h"
#include "writers/unit.h"

// What a module knows of an address in none of its sections. Says whether there is anything.
static bool write_memory(const struct module *module, uint64_t address, struct out *out)
{
    enum { EXC_RETURN_PREFIX = 0xffffff, MOST_SECTIONS = 256 };
    for (size_t i = 0; i < MIN(module->loaded_section_count, MOST_SECTIONS); i++) {
        const struct section *section = &module->sections.at[i];
        if (section_is_stored_elsewhere(section) && address - section->load_address < section->size) {
            out_printf(out, "the stored copy of 0x%" PRIx64 " in %.*s",
                       section->address + (address - section->load_address), STR_ARG(section->name));
            return true;
        }
    }
    if (module->machine == MACHINE_ARM && address >> 8 == EXC_RETURN_PREFIX) {
        out_cstr(out, "no address: on Cortex-M it returns from an exception");
        return true;
    }
    vec_each (region, &module->regions) {
        if (address - region->address < region->size && region_has_limit(region)) {
            out_printf(out, "in %.*s, but in no section", STR_ARG(region->name));
            return true;
        }
    }
    return false;
}

static bool write_any_memory(const struct catalog *catalog, uint64_t address, struct out *out)
{
    vec_each (source, &catalog->sources)
        if (write_memory((*source)->module, address - (*source)->bias, out))
            return true;
    return false;
}

bool query_is_outside(const struct answering *answering, const struct query *query)
{
    SCOPED(out_free) struct out unused = {};
    return !query->source && !query->problem && !write_any_memory(answering->catalog, query->address, &unused) &&
           !catalog_is_ambiguous(answering->catalog, query->address - answering->are_returns);
}

static void write_outside(const struct catalog *catalog, const struct answer *answer, struct out *out)
{
    if (write_any_memory(catalog, answer->query->address, out))
        return;
    const struct module *module = catalog->sources.count == 1 ? catalog->sources.at[0]->module : answer->module;
    out_cstr(out, "outside ");
    out_str(out, module ? path_base_name(str_of(module->path)) : STR("every file"));
}

// Between pieces. A wider gap is room that the linker's script set aside, as for a stack.
static bool is_padding(const struct module *module, const struct section *section, uint64_t address)
{
    enum { WIDEST_PADDING = 64 };
    size_t next = vec_count_below(&module->pieces, address);
    const struct piece *before = next ? &module->pieces.at[next - 1] : nullptr;
    uint64_t start = MAX(section->address, before ? before->address + before->size : 0);
    uint64_t end = MIN(section->address + section->size,
                       next < module->pieces.count ? module->pieces.at[next].address : UINT64_MAX);
    return end - start <= WIDEST_PADDING || section->flags & SECTION_CODE;
}

void answer_write_reason(const struct answering *answering, const struct answer *answer, struct out *out)
{
    const struct module *module = answer->module;
    const struct section *section = module ? module_section_at(module, answer->link_address) : nullptr;
    const struct piece *piece = section ? module_piece_at(module, answer->link_address) : nullptr;
    if (answer->query->problem) {
        out_cstr(out, answer->query->problem);
    } else if (!module && catalog_is_ambiguous(answering->catalog, answer->query->address - answering->are_returns)) {
        out_cstr(out, "in several files; say where each was loaded with -e FILE@BASE");
    } else if (!section) {
        write_outside(answering->catalog, answer, out);
    } else if (!piece) {
        out_cstr(out, !module->pieces.count                               ? "between the symbols of "
                      : is_padding(module, section, answer->link_address) ? "padding in "
                                                                          : "reserved room in ");
        out_str(out, section->name);
    } else {
        out_cstr(out, "unnamed, in ");
        out_str(out, piece->name);
        out_cstr(out, piece->unit ? " of " : "");
        unit_write(&module->units.at[piece->unit], out);
    }
}

static void write_range(struct out *out, uint64_t address, uint64_t size)
{
    out_printf(out, "0x%" PRIx64 " to 0x%" PRIx64, address, range_end(address, size));
}

static void write_source(const struct source *source, struct out *out)
{
    const struct module *module = source->module;
    out_printf(out, "%s (%s) is ", module->path, symbol_format_named(module->format)->summary);
    if (source->base_kind == BASE_PREFERRED)
        out_cstr(out, "taken to run where it was linked");
    else
        out_printf(out, "%s 0x%" PRIx64, source->base_kind == BASE_GIVEN ? "loaded at" : "inferred to be at",
                   module->base + source->bias);
}

static void explain_miss(const struct catalog *catalog, struct out *out)
{
    vec_each (source, &catalog->sources) {
        const vec_symbol *symbols = &symtab_whole(&(*source)->module->symtab)->symbols;
        write_source(*source, out);
        if (symbols->count) {
            out_cstr(out, "; its symbols span ");
            write_range(out, symbols->at[0].address + (*source)->bias,
                        symbol_end(vec_last(symbols)) - symbols->at[0].address);
        }
        out_byte(out, '\n');
    }
    out_cstr(out, "if it was loaded elsewhere, say where with -e FILE@BASE; add other modules with more -e\n");
}

static void explain_place(const struct answer *answer, struct out *out)
{
    const struct module *module = answer->module;
    const struct section *section = module_section_at(module, answer->link_address);
    const struct piece *piece = module_piece_at(module, answer->link_address);
    if (section) {
        out_printf(out, "in section %.*s, ", STR_ARG(section->name));
        write_range(out, section->address, section->size);
        out_byte(out, '\n');
    }
    if (piece) {
        out_printf(out, "in input section %.*s%s", STR_ARG(piece->name), piece->unit ? " of " : "");
        unit_write(&module->units.at[piece->unit], out);
        out_cstr(out, ", ");
        write_range(out, piece->address, piece->size);
        out_byte(out, '\n');
    }
}

static void explain_gap(const struct answer *answer, struct out *out)
{
    const struct symtab *table = &answer->module->symtab;
    struct extent gap = symtab_extent(table, answer->link_address);
    const struct symbol *before = gap.start ? symtab_find(table, gap.start - 1) : nullptr;
    const struct symbol *after = symtab_find(table, gap.end);
    if (before)
        out_printf(out, "%.*s ends before it, at 0x%" PRIx64 "\n", STR_ARG(symbol_name(before)), gap.start);
    if (after)
        out_printf(out, "%.*s starts after it, at 0x%" PRIx64 "\n", STR_ARG(symbol_name(after)), gap.end);
}

static void explain_symbol(const struct answer *answer, struct out *out)
{
    const struct symbol *symbol = answer->place.symbol;
    out_printf(out, "in %s %.*s, ", symbol->kind == SYMBOL_CODE ? "function" : "variable",
               STR_ARG(symbol_name(symbol)));
    write_range(out, symbol->address, symbol->size);
    out_cstr(out, symbol->flags & SYMBOL_SIZE_INFERRED ? "; it states no size, so it ends where the next thing starts\n"
                                                       : ", by its stated size\n");
    if (symbol->flags & SYMBOL_DERIVED)
        out_cstr(out, "no symbol is listed there: the name comes from a section's name or a relocation\n");
    if (symbol->flags & SYMBOL_MAY_HIDE)
        out_cstr(out, "the file omits statics, so one may lie between this symbol and the next\n");
    if (answer->place.frames.at[0].line)
        out_printf(out, "the line comes from %s\n", answer->module->lines->name);
}

void answer_write_steps(const struct answering *answering, const struct answer *answer, struct out *out)
{
    const struct symbol *symbol = answer->place.symbol;
    if (answering->are_returns && !answer->query->problem)
        out_cstr(out, "a return address, so the call just before it is looked up\n");
    if (!answer->module) {
        if (!answer->query->problem)
            explain_miss(answering->catalog, out);
        return;
    }
    write_source(answer->query->source, out);
    out_printf(out, ", so the link address is 0x%" PRIx64 "\n", answer->link_address);
    explain_place(answer, out);
    if (symbol)
        explain_symbol(answer, out);
    else
        explain_gap(answer, out);
    if (answer->module->better_symbols && (!symbol || symbol->flags & SYMBOL_MAY_HIDE))
        out_printf(out, "%s: %s\n", answer->module->path, answer->module->better_symbols);
}
