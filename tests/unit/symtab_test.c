#include "support.h"

static const char *const names[] = {"a", "b", "_a", "__b", "long_name", "c"};

// Crowded, so that rows share addresses, nest and overlap; and now and then far apart.
static struct symbol random_row(uint64_t *seed)
{
    uint64_t address = 4 * (random_next(seed) % 48) + (random_next(seed) % 16 ? 0 : 32 << 20);
    uint64_t size = random_next(seed) % 2 ? 0 : 1 + random_next(seed) % (random_next(seed) % 4 ? 12 : 80);
    enum symbol_kind kind = random_next(seed) % 8 ? random_next(seed) % 2 : SYMBOL_BOUNDARY;
    unsigned flags = random_next(seed) & (SYMBOL_LOCAL | SYMBOL_WEAK | SYMBOL_LABEL);
    return symbol_make(str_of(names[random_next(seed) % COUNT_OF(names)]), address, size, kind, flags, 0);
}

static void assert_same_answer(const struct symbol *got, const struct symbol *want)
{
    assert_int_equal(!got, !want);
    if (!got || !want)
        return;
    assert_int_equal(symbol_alias_count(got), symbol_alias_count(want));
    assert_memory_equal(got, want, (symbol_alias_count(want) + 1) * sizeof *want);
}

static void a_deferred_table_answers_as_a_sealed_one(void **)
{
    static const uint64_t limits[] = {50, 130};
    for (uint64_t round = 0, seed = 1; round < 4000; round++) {
        struct symtab sealed = {}, deferred = {};
        for (size_t left = random_next(&seed) % 40; left; left--)
            vec_push(&sealed.symbols, random_row(&seed));
        vec_append(&deferred.symbols, sealed.symbols.at, sealed.symbols.count);
        symtab_seal(&sealed, limits, COUNT_OF(limits));
        symtab_defer(&deferred, limits, COUNT_OF(limits));
        for (int i = 0; i < 12; i++) { // past the point where it seals it all
            uint64_t address = random_row(&seed).address + random_next(&seed) % 8;
            assert_same_answer(symtab_find(&deferred, address), symtab_find(&sealed, address));
        }
        assert_int_equal(symtab_whole(&deferred)->symbols.count, sealed.symbols.count);
        symtab_deinit(&sealed);
        symtab_deinit(&deferred);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_deferred_table_answers_as_a_sealed_one)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
