#include "filter/calls.h"

#include "base/cursor.h"
#include "filter/target.h"

enum { LONGEST_CALL = 7, MOST_ANCHORS = 32, MOST_TESTED = 256 };

// The length of opcode FF with this ModRM byte and the byte after it.
static size_t x86_indirect_length(uint8_t mod_rm, uint8_t sib)
{
    unsigned mode = mod_rm >> 6, base = mod_rm & 7;
    bool has_sib = mode != 3 && base == 4;
    bool is_absolute = mode == 0 && (has_sib ? sib & 7 : base) == 5;
    return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static bool ends_with_x86_call(struct str code)
{
    const uint8_t *end = (const uint8_t *)str_end(code);
    for (size_t length = 2; length <= code.size; length++) {
        const uint8_t *start = end - length;
        if (start[0] == 0xe8 && length == 5)
            return true;
        if (start[0] == 0xff && (start[1] >> 3 & 7) == 2 &&
            x86_indirect_length(start[1], length > 2 ? start[2] : 0) == length)
            return true;
    }
    return false;
}

// `word` is the last four bytes. The encodings are BL, BLX and BLX with a register, in Thumb and then in Arm.
static bool is_arm_call(uint32_t word)
{
    return (word & 0xc000f800) == 0xc000f000 || (word >> 16 & 0xff87) == 0x4780 || (word & 0x0f000000) == 0x0b000000 ||
           (word & 0xfe000000) == 0xfa000000 || (word & 0x0ffffff0) == 0x012fff30;
}

// BL, and BLR with or without authentication.
static bool is_aarch64_call(uint32_t word)
{
    return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

// JAL and JALR that link, C.JAL and C.JALR.
static bool is_riscv_call(uint32_t word)
{
    return ((word & 0x77) == 0x67 && word & 0xf80) || (word >> 16 & 0xe003) == 0x2001 ||
           (word >> 16 & 0xf07f) == 0x9002;
}

enum match call_ends_at(const struct module *module, uint64_t address)
{
    const struct section *section = module_section_at(module, address - 1);
    if (!section || address - section->address > section->contents.size || module->big_endian)
        return MATCH_MAYBE;
    struct str code = str_take(section->contents, address - section->address);
    code = str_drop(code, code.size - MIN(code.size, LONGEST_CALL));
    struct cursor in = cursor_over(str_drop(code, code.size - MIN(code.size, sizeof(uint32_t))), false);
    uint32_t word = cursor_u32(&in);
    switch (in.failed ? MACHINE_UNKNOWN : module->machine) {
    case MACHINE_X86:
    case MACHINE_X86_64:
        return ends_with_x86_call(code) ? MATCH_YES : MATCH_NO;
    case MACHINE_ARM:
        return is_arm_call(word) ? MATCH_YES : MATCH_NO;
    case MACHINE_AARCH64:
        return is_aarch64_call(word) ? MATCH_YES : MATCH_NO;
    case MACHINE_RISCV:
        return is_riscv_call(word) ? MATCH_YES : MATCH_NO;
    default:
        return MATCH_MAYBE;
    }
}

// The top frame, and one that a signal interrupted, follow no call. Each frame that does is worth about five bits.
static bool explains(const struct module *module, const uint64_t *addresses, size_t count, uint64_t bias,
                     uint64_t pages)
{
    enum { BITS_PER_CALL = 5, BITS_TO_SPARE = 14 };
    size_t hits = 0, misses = 0;
    for (size_t i = 0; i < count; i++) {
        if (!module_holds_code(module, addresses[i] - bias - 1))
            continue;
        bool is_hit = call_ends_at(module, addresses[i] - bias) == MATCH_YES;
        hits += is_hit;
        misses += !is_hit;
    }
    return misses <= 1 + hits / 8 && BITS_PER_CALL * hits >= BITS_TO_SPARE + (size_t)(64 - __builtin_clzll(pages));
}

bool calls_infer_bias(const struct module *module, const uint64_t *addresses, size_t count, uint64_t *bias)
{
    const struct section *code = nullptr;
    vec_each (section, &module->sections)
        if (section->flags & SECTION_CODE && section->contents.size > (code ? code->contents.size : 0))
            code = section;
    bool found = false;
    count = MIN(count, MOST_TESTED);
    for (size_t i = 0; code && i < MIN(count, MOST_ANCHORS); i++) {
        for (uint64_t at = (addresses[i] - code->address) % PAGE_BYTES; at <= code->contents.size; at += PAGE_BYTES) {
            uint64_t candidate = addresses[i] - (code->address + at);
            if ((found && candidate == *bias) || call_ends_at(module, code->address + at) != MATCH_YES ||
                !explains(module, addresses, count, candidate, 1 + code->contents.size / PAGE_BYTES))
                continue;
            if (found)
                return false;
            found = true;
            *bias = candidate;
        }
    }
    return found;
}
