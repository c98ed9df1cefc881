// The scanners that take several bytes at a time, against the C library.
#include "support.h"

#include "base/scan.h"

enum { ROUNDS = 20000, LONGEST = 70 };

// On the heap and without a NUL after it, so that a sanitizer sees any read past the end.
static char *random_text(uint64_t *seed, const char *usual, char *terminated, struct str *text)
{
    static const char unusual[] = " \t/:@G`g\x01\x19\x7f\xb0\xc1\xa0";
    size_t size = random_next(seed) % LONGEST;
    for (size_t i = 0; i < size; i++) {
        const char *bytes = random_next(seed) % 12 ? usual : unusual;
        terminated[i] = bytes[random_next(seed) % strlen(bytes)];
    }
    terminated[size] = '\0';
    char *copy = memcpy(memory_resize(nullptr, size, 1), terminated, size);
    *text = (struct str){copy, size};
    return copy;
}

static void runs_end_where_strspn_says(void **)
{
    uint64_t seed = 1, value = 0;
    char plain[LONGEST];
    struct str text;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_FREE char *block = random_text(&seed, round % 2 ? "0009afAF" : "    x", plain, &text);
        size_t blanks = strspn(plain, " \t"), digits = strspn(plain, "0123456789abcdefABCDEF");
        assert_int_equal(scan_blanks(&(struct str){block, text.size}), blanks);
        assert_int_equal(scan_word(&(struct str){block, text.size}).size, strcspn(plain + blanks, " \t"));
        bool fits = digits && digits - strspn(plain, "0") <= 16;
        assert_int_equal(scan_hex_digits(&text, &value), fits);
        assert_ptr_equal(text.at, block + (fits ? digits : 0));
        if (fits)
            assert_int_equal(value, strtoull(plain, nullptr, 16));
    }
}

static void searches_agree_with_strstr(void **)
{
    static const char *const needles[] = {"b", "ab", "bba", "abbab", "aab baab"};
    uint64_t seed = 2;
    char plain[LONGEST];
    struct str text;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_FREE char *block = random_text(&seed, "aaab", plain, &text);
        const char *needle = needles[round % COUNT_OF(needles)], *found = strstr(plain, needle);
        assert_int_equal(str_find((struct str){block, text.size}, needle), found ? (size_t)(found - plain) : NOT_FOUND);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_end_where_strspn_says),
        cmocka_unit_test(searches_agree_with_strstr),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
