#include "objects/dwarf/liveness.h"

#include "base/scan.h"

static bool cuts_symbol(const struct module *module, uint64_t address)
{
    address = without_mode_bit(module->machine, address);
    const struct symbol *symbol = module_code_at(module, address);
    return symbol && symbol->address != address && !(symbol->flags & SYMBOL_SIZE_INFERRED);
}

bool range_may_be_live(const struct module *module, uint64_t start, uint64_t end)
{
    return start < end && module_holds_code(module, start) && (start || !cuts_symbol(module, end));
}

bool range_is_above_suspicion(const struct module *module, uint64_t start)
{
    return symtab_is_empty(&module->symtab) || (start && !cuts_symbol(module, start));
}

bool range_is_of_origin(const struct module *module, const struct origin *origin, uint64_t start, uint64_t end)
{
    const struct symbol *symbol = module_code_at(module, start);
    return symbol && (symbol_end(symbol) == end || symbol->flags & SYMBOL_SIZE_INFERRED) &&
           symbol_of_origin(module, origin, symbol);
}

// The variants of a C++ constructor or destructor differ in one digit: C1 and C2, D1 and D2.
static bool are_variants(struct str a, struct str b)
{
    size_t same = 0;
    while (same < MIN(a.size, b.size) && a.at[same] == b.at[same])
        same++;
    return a.size == b.size && same && same < a.size && str_starts(a, "_Z") && is_digit(a.at[same]) &&
           (a.at[same - 1] == 'C' || a.at[same - 1] == 'D') && str_equal(str_drop(a, same + 1), str_drop(b, same + 1));
}

// GCC gives no linkage name to a C++ function that is private to its unit. Its identifier is in the symbol, though,
// after its length. An operator has none.
static bool is_mangled_from(struct str symbol, struct str name)
{
    if (!str_starts(symbol, "_Z"))
        return false;
    str_strip_prefix(&name, "~");
    if (str_starts(name, "operator") && name.size > 8 && !is_identifier(name.at[8]))
        return true;
    name = str_take(name, str_find_byte(name, '<'));
    AUTO_FREE char *part = memory_printf("%zu%.*s", name.size, STR_ARG(name));
    return str_contains(symbol, part);
}

bool origin_is_named(const struct module *module, const struct origin *origin, struct str symbol)
{
    if (module->naming & NAMING_UNDERSCORE)
        str_strip_prefix(&symbol, "_");
    struct str name = origin_name(origin), suffix = str_drop(symbol, name.size);
    // A clone or a version has a suffix: mix.constprop.0, parse.cold, memcpy@GLIBC_2.14
    if (str_equal(str_take(symbol, name.size), name) && (!suffix.size || suffix.at[0] == '.' || suffix.at[0] == '@'))
        return true;
    return origin->linkage_name.size ? are_variants(str_take(symbol, str_find_byte(symbol, '.')), name)
                                     : is_mangled_from(symbol, name);
}

const struct symbol *symbol_of_origin(const struct module *module, const struct origin *origin,
                                      const struct symbol *symbol)
{
    if (origin_is_named(module, origin, symbol_name(symbol)))
        return symbol;
    for (size_t left = symbol_alias_count(symbol); left; left--)
        if (origin_is_named(module, origin, symbol_name(symbol + left)))
            return symbol + left;
    return nullptr;
}
