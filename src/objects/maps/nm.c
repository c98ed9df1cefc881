// Listings by nm, System.map and /proc/kallsyms:
//
//     ADDRESS [SIZE] TYPE name [<tab>[module]]
#include "base/sort.h"
#include "objects/maps/shared/map.h"
#include "objects/maps/shared/section_names.h"

// Kernel modules lie apart, so the last symbol of one must not reach to the next.
enum { MODULE_SYMBOL_REACH = 64 << 10 };

struct nm_row {
    uint64_t address, size;
    char type;
    struct str name, kernel_module;
};

static ALWAYS_INLINE bool scan_type(struct str *line, char *type)
{
    scan_blanks(line);
    if (line->size < 3 || !is_blank(line->at[1]) || !(is_letter(line->at[0]) || line->at[0] == '?'))
        return false;
    *type = line->at[0];
    *line = str_drop(*line, 2);
    return true;
}

static inline bool parse_row(struct str line, struct nm_row *row)
{
    row->size = 0;
    if (!scan_hex_word(&line, &row->address) ||
        !(scan_type(&line, &row->type) || (scan_hex_word(&line, &row->size) && scan_type(&line, &row->type))))
        return false;
    row->name = str_trim(scan_until(&line, '\t'));
    row->kernel_module = str_strip_prefix(&line, "[") ? scan_until(&line, ']') : STR("");
    return row->name.size;
}

static bool is_row(struct str line)
{
    struct nm_row row;
    return parse_row(line, &row) || (is_blank(line.at[0]) && scan_type(&line, &row.type) && strchr("Uwv", row.type));
}

// "1a34 b name" could be a row of a perf map too.
static bool is_telling_row(struct str line)
{
    struct nm_row row;
    return parse_row(line, &row) && (!is_hex_digit(row.type) || row.size);
}

static enum match nm_probe(struct str text)
{
    struct fit fit = map_fit(text, is_row);
    if (!fit_is_good(fit))
        return MATCH_NO;
    if (map_fit(text, is_telling_row).rows)
        return MATCH_YES;
    return fit.rows > 8 ? MATCH_MAYBE : MATCH_NO; // a long run of data or undefined symbols
}

static bool names_a_section(struct str name)
{
    return name.at[0] == '.' && (str_is(name, ".text") || str_is(name, ".data") || str_is(name, ".bss") ||
                                 str_is(name, ".rdata") || str_find_byte(name, '$') != NOT_FOUND);
}

// An absolute symbol is a number, not a place, unless its name says otherwise.
static bool kind_of(const struct nm_row *row, enum symbol_kind *kind)
{
    char letter = (char)(row->type | 0x20);
    if (!row->size && (symbol_name_is_marker(row->name) || names_a_section(row->name)))
        *kind = SYMBOL_BOUNDARY;
    else if (letter == 'a' || letter == 'n' || letter == 'c' || symbol_name_is_noise(row->name))
        return false;
    else
        *kind = letter == 't' || letter == 'w' || row->type == 'i' ? SYMBOL_CODE : SYMBOL_DATA;
    return true;
}

static void read_rows(struct module *part, struct str block, const void *)
{
    struct nm_row row;
    enum symbol_kind kind;
    for (struct str line; scan_line(&block, &line);) {
        if (!parse_row(line, &row) || !kind_of(&row, &kind))
            continue;
        char letter = (char)(row.type | 0x20);
        unsigned flags = letter == 'w' || letter == 'v' ? SYMBOL_WEAK : letter == row.type ? SYMBOL_LOCAL : 0;
        uint32_t unit = row.kernel_module.size ? module_unit(part, row.kernel_module, STR("")) : 0;
        module_add_symbol(
            part, symbol_make(row.name, row.address, row.size, kind, flags | (row.size ? 0 : SYMBOL_LABEL), unit));
    }
}

// W does not say whether a symbol is code. Between two variables it is not.
static void settle_weak_symbols(vec_symbol *symbols)
{
    size_t first_weak = 0;
    bool after_data = false;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->at[i];
        if (symbol->flags & SYMBOL_WEAK || symbol->kind == SYMBOL_BOUNDARY)
            continue;
        for (; after_data && symbol->kind == SYMBOL_DATA && first_weak < i; first_weak++)
            if (symbols->at[first_weak].kind == SYMBOL_CODE && symbols->at[first_weak].flags & SYMBOL_WEAK)
                symbols->at[first_weak].kind = SYMBOL_DATA;
        after_data = symbol->kind == SYMBOL_DATA;
        first_weak = i + 1;
    }
}

static void end_kernel_modules(struct module *module)
{
    for (size_t i = 1, count = module->symtab.symbols.count; i < count; i++) {
        struct symbol before = module->symtab.symbols.at[i - 1];
        if (before.unit && module->symtab.symbols.at[i].address - before.address > MODULE_SYMBOL_REACH)
            module_add_symbol(module,
                              symbol_make(STR(""), before.address + MODULE_SYMBOL_REACH, 0, SYMBOL_BOUNDARY, 0, 0));
    }
}

// Mach-O and 32-bit Windows put an underscore before every C name, so that no function starts with a letter.
static bool has_underscores(const vec_symbol *symbols)
{
    bool has_proof = false;
    vec_each (symbol, symbols) {
        struct str name = symbol_name(symbol);
        if (symbol->kind == SYMBOL_CODE && !(symbol->flags & SYMBOL_LOCAL) && is_letter(name.at[0]) &&
            str_find_byte(name, '(') == NOT_FOUND)
            return false;
        has_proof |= str_is(name, "_main") || str_is(name, "__mh_execute_header") || str_starts(name, "__imp__");
    }
    return has_proof;
}

static struct error *nm_read(struct module *module)
{
    vec_symbol *symbols = &module->symtab.symbols;
    map_read_rows(module, module->input->window, (struct map_rows){read_rows});
    vec_sort_by_key(symbols);
    if (symbols->count > 2 && !vec_last(symbols)->address)
        return error_hint(error_new(ERROR_MALFORMED, "every address is 0"),
                          "read /proc/kallsyms as root, or run nm on the linked program instead of an object file");
    settle_weak_symbols(symbols);
    end_kernel_modules(module);
    module->alignment = PAGE_BYTES;
    module->naming = NAMING_DEMANGLED | (has_underscores(symbols) ? NAMING_UNDERSCORE : 0);
    return map_finish(module, "run `nm -S` on the program before it is stripped");
}

const struct symbol_format nm_format = {"nm", "nm listing, System.map or kallsyms", nm_probe, nm_read};
