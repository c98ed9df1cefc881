#include "objects/guest.h"

#include "base/scan.h"

enum { ADDRESS_DIGITS = 8, PHYSICAL_END = 0x20000000 };

// Exactly eight digits, and then the end of a word.
static inline bool address_at(struct str text, struct guest_block *block)
{
    if (text.size < ADDRESS_DIGITS || (text.size > ADDRESS_DIGITS && is_identifier(text.at[ADDRESS_DIGITS])))
        return false;
    uint64_t address;
    if (!eight_hex_digits(eight_bytes(text.at), &address))
        return false;
    *block = (struct guest_block){.digits = str_take(text, ADDRESS_DIGITS), .address = address};
    return true;
}

bool guest_block_parse(struct str text, struct guest_block *block)
{
    if (address_at(text, block))
        return true;
    bool found = false;
    for (size_t i = 0; i < text.size && !is_space(text.at[i]) && text.at[i] != ';'; i++) {
        struct guest_block named;
        if (text.at[i] == 'J' && str_starts(str_drop(text, i), GUEST_PREFIX))
            break;
        // Such blocks have physical addresses, which keeps a function called fn_80700000 whole.
        if (text.at[i] == '_' && address_at(str_drop(text, i + 1), &named) && named.address < PHYSICAL_END) {
            *block = named;
            block->name = str_take(text, i);
            found = true;
        }
    }
    return found;
}

bool source_may_be_guest(const struct source *source)
{
    const struct module *module = source->module;
    return source->is_given && module->word_size != 8 && !module->symtab.later_row_wins &&
           (module->machine == MACHINE_UNKNOWN || module->machine == MACHINE_POWERPC);
}

static inline const struct symbol *code_at(const struct catalog *catalog, uint32_t address, struct source **source)
{
    vec_each (entry, &catalog->sources) {
        const struct symbol *symbol =
            source_may_be_guest(*entry) ? module_code_at((*entry)->module, address - (*entry)->bias) : nullptr;
        if (symbol) {
            *source = *entry;
            return symbol;
        }
    }
    return nullptr;
}

const struct symbol *guest_function_at(const struct catalog *catalog, uint32_t address, struct source **source)
{
    const struct symbol *symbol = code_at(catalog, address, source);
    return symbol || address >= PHYSICAL_END ? symbol : code_at(catalog, address | GUEST_VIRTUAL_BIT, source);
}

const struct symbol *guest_function(const struct catalog *catalog, struct str name, struct source **source)
{
    struct guest_block block;
    uint64_t address;
    if (str_strip_prefix(&name, GUEST_PREFIX))
        return guest_block_parse(name, &block) ? guest_function_at(catalog, block.address, source) : nullptr;
    // What Dolphin told VTune and OProfile before it knew perf.
    if ((str_strip_prefix(&name, "EmuCode_") || str_strip_prefix(&name, "EmuCode")) && parse_hex(name, &address) &&
        address <= UINT32_MAX)
        return guest_function_at(catalog, address, source);
    return nullptr;
}
