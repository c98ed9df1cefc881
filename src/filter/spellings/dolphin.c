// JIT_PPC_80003230 and JIT_PPC_MtxConcat_00003230. The guest's symbol replaces the address, as the map spells it, so
// that the blocks of one function merge.
#include "filter/spellings/spellings.h"
#include "objects/guest.h"

#define PREFIX_FROM_MARK "_PPC_"

// A host's symbols would turn every block into [unknown], and its address would be lost.
static bool has_guest(const struct catalog *catalog)
{
    const uint64_t memory_start = 0x7e000000, memory_end = 0x94000000;
    vec_each (source, &catalog->sources) {
        const struct module *module = (*source)->module;
        struct extent first = symtab_extent(&module->symtab, memory_start - (*source)->bias);
        if (source_may_be_guest(*source) &&
            (module->machine == MACHINE_POWERPC || first.end < memory_end - (*source)->bias))
            return true;
    }
    return false;
}

static bool read_block(struct cue *cue)
{
    struct log *log = cue->log;
    size_t start = (size_t)(cue->token.at - log->text.at) + strlen(PREFIX_FROM_MARK);
    struct str text = str_take(str_drop(log->text, start), LIMIT_CONTEXT_BYTES);
    struct guest_block block;
    if (start > log->text.size || !str_ends(str_take(log->text, start), GUEST_PREFIX) ||
        !guest_block_parse(text, &block))
        return false;
    struct source *source;
    const struct symbol *symbol = guest_function_at(log->target.catalog, block.address, &source);
    if (!symbol) {
        bool has_map = log->only || has_guest(log->target.catalog);
        if (!block.name.size)
            log->target.nowhere.unnamed[has_map ? OBSTACLE_NO_GUEST_FUNCTION : OBSTACLE_NO_GUEST]++;
        if (!has_map)
            return cue_skip_to(cue, str_end(block.digits));
    }
    struct out *out = log_replace(log, str_between(text.at, str_end(block.digits)));
    if (symbol)
        symbol_write(symbol, out);
    else
        out_str(out, block.name.size ? block.name : STR("[unknown]"));
    if (log->options->keeps_block_address) {
        out_byte(out, '@');
        out_str(out, block.digits);
    }
    return true;
}

static bool foresee_block(struct str text, uint64_t *address)
{
    struct guest_block block;
    if (!guest_block_parse(str_take(str_drop(text, strlen(PREFIX_FROM_MARK)), 9), &block))
        return false;
    *address = block.address | GUEST_VIRTUAL_BIT;
    return true;
}

const struct recogniser dolphin_block = {
    read_block,
    .mark = "_P",
    .origin = FROM_PROCESS,
    .top = ROLE_EXACT,
    .replaces = GUEST_PREFIX,
    .foresee = foresee_block,
    .needs_no_line = true,
    .is_stateless = true,
};
