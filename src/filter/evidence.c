#include "filter/evidence.h"

#include "filter/calls.h"
#include "filter/text.h"

void evidence_refute(struct target *target, const struct source *source, const char *format, ...)
{
    struct standing *standing = target_standing(target, source);
    if (standing->is_refuted)
        return;
    standing->is_refuted = true;
    free(standing->refutation);
    FORMAT_INTO(standing->refutation, format);
    messages_warn(target->messages, "%s is another build than the log's: %s; %s", source->module->path,
                  standing->refutation,
                  target->catalog->search.force ? "its names may be wrong"
                                                : "pass the build that ran, or --force to use this one anyway");
}

void evidence_accept(struct target *target, const struct source *source)
{
    target_standing(target, source)->is_refuted = false;
}

// Undoes a sanitizer's step back into the call. 0 where that step is not known.
static uint64_t return_address_of(const struct spot *spot)
{
    enum machine machine = spot->source->module->machine;
    if (spot->role != ROLE_ADJUSTED)
        return spot->address;
    if (machine == MACHINE_X86 || machine == MACHINE_X86_64)
        return spot->address + 1;
    return machine == MACHINE_AARCH64 ? (spot->address | 3) + 1 : 0;
}

enum call_claim evidence_claim_after(const struct spot *callee)
{
    const struct module *module = callee->source->module;
    enum match call = path_is_library(module->name) ? call_ends_at(module, return_address_of(callee)) : MATCH_YES;
    return call == MATCH_YES ? CALL_CERTAIN : call == MATCH_MAYBE ? CALL_LIKELY : CALL_DOUBTFUL;
}

// A signal or a coroutine "returns" to the start of a trampoline, which has no symbol in a stripped library.
static bool may_start_trampoline(const struct module *module, uint64_t address)
{
    const struct symbol *next = module_code_at(module, address);
    return next ? address - next->address < 2 : path_is_library(module->name) && module_holds_code(module, address);
}

bool evidence_weigh_call(struct target *target, const struct spot *spot, enum call_claim claim)
{
    const struct module *module = spot->source->module;
    struct call_tally *tally = &target_standing(target, spot->source)->calls;
    uint64_t address = return_address_of(spot);
    bool is_outside = module->segments.count && module->sections.count && !module_holds_code(module, address - 1);
    // Without frame pointers, a sanitizer takes any pointer on the stack for a frame.
    if (!address || (is_outside && spot->role == ROLE_ADJUSTED))
        return false;
    enum match call = is_outside ? MATCH_NO : call_ends_at(module, address);
    tally->found += call == MATCH_YES;
    if (call != MATCH_NO)
        return false;
    tally->missing++;
    tally->is_contradicted |=
        claim >= (is_outside ? CALL_LIKELY : CALL_CERTAIN) && !may_start_trampoline(module, address);
    return true;
}

// A program that was built again has its calls in other places, but for those before the first change. One odd frame
// among several sound ones may come from hand-written assembly instead.
void evidence_judge_calls(struct target *target, const struct source *source)
{
    const struct standing *standing = target_standing(target, source);
    struct call_tally tally = standing->calls;
    if (tally.is_contradicted && 3 * tally.missing > tally.found + 1)
        evidence_refute(target, source, "it has no calls where the log's frames return");
    else if (!standing->is_refuted && (tally.is_contradicted || tally.missing > MAX(tally.found, 1)))
        messages_warn(target->messages,
                      "%s is probably another build than the log's, for it has no call where a frame returns; its "
                      "names may be wrong, so pass the build that ran with -e",
                      source->module->path);
}

// Either side may have the Thumb bit.
static bool starts_at(const struct symbol *symbol, uint64_t address)
{
    return symbol && symbol->address + 1 - address <= 2;
}

void evidence_check_function(struct target *target, const struct source *source, uint64_t link_address,
                             struct function_claim claim)
{
    uint64_t start = link_address - claim.offset;
    const struct symbol *holder = module_code_at(source->module, start), *namesake = nullptr;
    bool is_start = starts_at(holder, start) || starts_at(module_code_at(source->module, start + 1), start);
    bool is_contradicted = holder && !is_start && !(holder->flags & (SYMBOL_MAY_HIDE | SYMBOL_SIZE_INFERRED));
    // Demanglers differ, so only a plain name can be compared.
    while (is_plain_symbol(claim.name) && (namesake = target_next_named(target, source, claim.name, namesake))) {
        if (starts_at(namesake, start))
            return;
        is_contradicted |= namesake->kind == SYMBOL_CODE;
    }
    if (is_contradicted)
        evidence_refute(target, source, "its %.*s does not start at 0x%" PRIx64, STR_ARG(claim.name), start);
}
