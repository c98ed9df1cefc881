#include "filter/sieve.h"

#include "base/cursor.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { BLOCK = 64, PREFETCH_BYTES = 2048 };

// A bit for each byte of a block.
struct classes {
    uint64_t digits, pairs;
};

// Reads one byte past the last block.
typedef void classifier(const struct sieve *sieve, const char *blocks, size_t count, struct classes *classes);

// Moving a range to the top of the signed bytes leaves one comparison.
#define HEX_DIGITS(bytes) (((bytes) + (127 - '9') > 127 - 10) | (((bytes) | 0x20) + (127 - 'f') > 127 - 6))

bool sieve_add_pair(struct sieve *sieve, const char *pair)
{
    size_t slot = pair[1] % SIEVE_SLOTS;
    if (sieve->firsts[slot])
        return false;
    sieve->firsts[slot] = pair[0];
    sieve->seconds[slot] = pair[1];
    return true;
}

typedef int8_t narrow __attribute__((vector_size(16)));

static inline uint64_t top_bits(narrow bytes)
{
    struct cursor in = cursor_over((struct str){(const char *)&bytes, sizeof bytes}, false);
    const uint64_t tops = UINT64_C(0x8080808080808080), gather = UINT64_C(0x0002040810204081);
    uint64_t low = (cursor_u64(&in) & tops) * gather >> 56;
    return low | (cursor_u64(&in) & tops) * gather >> 56 << 8;
}

static void classify_narrow(const struct sieve *sieve, const char *blocks, size_t count, struct classes *classes)
{
    narrow firsts[SIEVE_SLOTS], seconds[SIEVE_SLOTS];
    size_t pair_count = 0;
    for (size_t slot = 0; slot < SIEVE_SLOTS; slot++) {
        firsts[pair_count] = (narrow){} + (int8_t)sieve->firsts[slot];
        seconds[pair_count] = (narrow){} + (int8_t)sieve->seconds[slot];
        pair_count += sieve->firsts[slot] != 0;
    }
    memset(classes, 0, count * sizeof *classes);
    for (size_t at = 0; at < count * BLOCK; at += sizeof(narrow)) {
        narrow here, next, pairs = {};
        memcpy(&here, blocks + at, sizeof here);
        memcpy(&next, blocks + at + 1, sizeof next);
        for (size_t i = 0; i < pair_count; i++)
            pairs |= (here == firsts[i]) & (next == seconds[i]);
        classes[at / BLOCK].digits |= top_bits(HEX_DIGITS(here)) << at % BLOCK;
        classes[at / BLOCK].pairs |= top_bits(pairs) << at % BLOCK;
    }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

typedef int8_t wide __attribute__((vector_size(32)));

// A shuffle looks up the slot of every byte at once.
AVX2 static inline struct classes classify_half(const char *bytes, __m256i firsts, __m256i seconds)
{
    wide here, next;
    memcpy(&here, bytes, sizeof here);
    memcpy(&next, bytes + 1, sizeof next);
    wide pairs = (here == (wide)_mm256_shuffle_epi8(firsts, (__m256i)next)) &
                 (next == (wide)_mm256_shuffle_epi8(seconds, (__m256i)next));
    return (struct classes){(uint32_t)_mm256_movemask_epi8((__m256i)HEX_DIGITS(here)),
                            (uint32_t)_mm256_movemask_epi8((__m256i)pairs)};
}

AVX2 static void classify_wide(const struct sieve *sieve, const char *blocks, size_t count, struct classes *classes)
{
    __m256i firsts = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)sieve->firsts));
    __m256i seconds = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)sieve->seconds));
    seconds |= _mm256_cmpeq_epi8(seconds, _mm256_setzero_si256()); // an empty slot must not match NULs
    for (size_t i = 0; i < count; i++, blocks += BLOCK) {
        __builtin_prefetch((const char *)((uintptr_t)blocks + PREFETCH_BYTES)); // NOLINT: may pass the text
        struct classes low = classify_half(blocks, firsts, seconds);
        struct classes high = classify_half(blocks + sizeof(wide), firsts, seconds);
        classes[i] = (struct classes){low.digits | high.digits << 32, low.pairs | high.pairs << 32};
    }
}
#endif

// The blocks that `size` reaches into, and one more. The end of the text always takes the portable way.
static void classify(const struct sieve *sieve, struct str text, size_t count, struct classes *classes)
{
    classifier *fastest = classify_narrow;
#ifdef __x86_64__
    fastest = __builtin_cpu_supports("avx2") ? classify_wide : fastest;
#endif
    size_t whole = MIN(count, (text.size - 1) / BLOCK);
    fastest(sieve, text.at, whole, classes);
    if (whole < count) {
        char padded[2 * BLOCK + 1] = {};
        memcpy(padded, text.at + whole * BLOCK, text.size - whole * BLOCK);
        classify_narrow(sieve, padded, count - whole, classes + whole);
    }
}

// The bits that start SIEVE_RUN set ones, which may go on in the next block.
static inline uint64_t long_runs(uint64_t bits, uint64_t next)
{
    uint64_t seam = bits >> 56 | next << 8;
    bits &= bits >> 1, seam &= seam >> 1;
    bits &= bits >> 2, seam &= seam >> 2;
    return (bits & bits >> 4) | (seam & seam >> 4) << 56;
}

size_t sieve_find(const struct sieve *sieve, struct str text, size_t size, uint32_t *offsets)
{
    struct classes classes[SIEVE_BYTES / BLOCK + 1];
    size_t blocks = (size + BLOCK - 1) / BLOCK, count = 0;
    if (!size)
        return 0;
    classify(sieve, text, blocks + 1, classes);
    // Where the places lie is hard to predict, so the blocks that have any, and their first two, take no branch.
    uint64_t follows_digit = 0, wanted_runs = sieve->wants_runs ? UINT64_MAX : 0, found[COUNT_OF(classes)];
    uint32_t starts[COUNT_OF(classes)];
    size_t busy = 0;
    for (size_t i = 0; i < blocks; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): classify fills them all
        uint64_t digits = classes[i].digits;
        uint64_t runs = long_runs(digits, classes[i + 1].digits) & ~(digits << 1 | follows_digit);
        starts[busy] = i * BLOCK;
        found[busy] = classes[i].pairs | (runs & wanted_runs);
        busy += found[busy] != 0;
        follows_digit = digits >> (BLOCK - 1);
    }
    for (size_t i = 0; i < busy; i++) {
        uint64_t second = found[i] & (found[i] - 1);
        offsets[count++] = starts[i] + __builtin_ctzll(found[i]);
        offsets[count] = starts[i] + __builtin_ctzll(second | UINT64_C(1) << (BLOCK - 1));
        count += second != 0;
        for (uint64_t rest = second & (second - 1); rest; rest &= rest - 1)
            offsets[count++] = starts[i] + __builtin_ctzll(rest);
    }
    while (count && offsets[count - 1] >= size)
        count--;
    return count;
}
