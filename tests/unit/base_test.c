#include "base/cursor.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/scan.h"
#include "base/sort.h"
#include "support.h"
#include "writers/table.h"

static void a_cursor_fails_once_and_stays_empty(void **)
{
    struct cursor in = cursor_over(STR("\x01\x02\xe5\x8e\x26\x7f\x09"), true);
    assert_int_equal(cursor_u16(&in), 0x0102);
    assert_int_equal(cursor_uleb(&in), 624485);
    assert_int_equal(cursor_sleb(&in), -1);
    assert_ok(cursor_check(&in, "record"));
    assert_int_equal(cursor_u32(&in), 0);
    assert_int_equal(cursor_u8(&in), 0);
    assert_fails(cursor_check(&in, "record"), "truncated record at byte 6");
}

static void numbers_parse_whole_or_not_at_all(void **)
{
    uint64_t value = 0;
    assert_true(parse_hex(STR("0XFFffFFffFFffFFff"), &value) && value == UINT64_MAX);
    assert_true(parse_hex(STR("00000000000000000001"), &value) && value == 1);
    assert_false(parse_hex(STR("10000000000000000"), &value));
    assert_false(parse_hex(STR("0x"), &value));
    assert_true(parse_decimal(STR("18446744073709551615"), &value) && value == UINT64_MAX);
    assert_false(parse_decimal(STR("18446744073709551616"), &value));
}

static int by_key_then_index(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

static void sorting_is_stable_and_agrees_with_qsort(void **)
{
    uint64_t random = 1;
    for (size_t count = 1; count < 300000; count = 3 * count + 1) {
        uint64_t mask = random_next(&random) >> count % 60, high = count % 2 ? UINT64_MAX << 31 : 0;
        AUTO_FREE struct keyed *ours = NEW(struct keyed, count), *theirs = NEW(struct keyed, count);
        for (unsigned common = 0; common < 10; common += 9) { // in ten keys, how many are the same one
            for (size_t i = 0; i < count; i++) {
                uint64_t key = (random_next(&random) & mask) | (i % 3 ? 0 : high);
                ours[i] = theirs[i] = (struct keyed){random_next(&random) % 10 < common ? mask / 2 : key, i};
            }
            sort_keyed(ours, count);
            qsort(theirs, count, sizeof *theirs, by_key_then_index);
            assert_memory_equal(ours, theirs, count * sizeof *ours);
        }
    }
}

static bool word_key(const void *words, uint32_t index, unsigned level, uint64_t *key)
{
    return text_key(((const struct str *)words)[index], level, key);
}

static void long_keys_are_ordered_level_by_level(void **)
{
    enum { COUNT = 60000 };
    SCOPED(arena_free) struct arena arena = {};
    struct str *words = ARENA_NEW(&arena, struct str, COUNT);
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++)
        words[i] = arena_printf(&arena, "a_shared_prefix%.*s%u", (int)(i % 7),
                                "\xc3\xa9\xc3\xa9::", (unsigned)(random_next(&random) % 5000));
    AUTO_FREE uint32_t *order = order_by_levels(COUNT, word_key, words);
    for (size_t i = 1; i < COUNT; i++) {
        int comparison = strcmp(words[order[i - 1]].at, words[order[i]].at);
        assert_true(comparison < 0 || (comparison == 0 && order[i - 1] < order[i]));
    }
}

static void keys_are_numbered_in_order_of_first_sight(void **)
{
    SCOPED(interner_free) struct interner texts = {};
    SCOPED(numbering_free) struct numbering numbers = {};
    for (uint64_t i = 0; i < 30000; i++) {
        uint64_t key = i % 10000 << 40;
        assert_int_equal(interner_add(&texts, KEY_OF(key)), i % 10000);
        assert_int_equal(numbering_add(&numbers, key), i % 10000);
    }
    assert_int_equal(interner_find(&texts, STR("absent")), NONE);
    assert_int_equal(numbering_find(&numbers, 1), NONE);
}

static void count_visit(void *visits, size_t index, unsigned worker)
{
    ((unsigned *)visits)[index] += worker < parallel_workers();
}

static void parallel_work_visits_each_index_once(void **)
{
    unsigned visits[1000] = {};
    parallel_for(COUNT_OF(visits), count_visit, visits);
    for (size_t i = 0; i < COUNT_OF(visits); i++)
        assert_int_equal(visits[i], 1);
}

static void text_from_an_input_stays_text(void **)
{
    static const struct {
        void (*write)(struct out *, struct str);
        const char *text, *want;
    } cases[] = {
        {out_safe, "a\033[1m\n", "a\\x1b[1m\\x0a"},
        {out_safe, "gr\xc3\xbcn \xff", "gr\xc3\xbcn \\xff"},
        {out_safe, "\xc2\x9b", "\\xc2\\x9b"}, // the one-character form of ESC [
        {json_string, "\"\\\001", "\"\\\"\\\\\\u0001\""},
        {json_string, "</script>", "\"\\u003c/script>\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(out_free) struct out out = {};
        cases[i].write(&out, str_of(cases[i].text));
        assert_text(out_text(&out), cases[i].want);
    }
}

static void figures_read_as_people_write_them(void **)
{
    const struct {
        struct cell cell;
        const char *for_people, *for_machines;
    } cases[] = {
        {cell_amount(1234567, 1), "1,234,567", "1234567"},
        {cell_amount(-20500, 1000), "-20.50", "-20.5"},
        {cell_amount(ABSENT, 1), "", "null"},
        {cell_unsigned(CELL_ADDRESS, 0x1a2b), "0x1a2b", "\"0x1a2b\""},
        {cell_real(CELL_SECONDS, 0.99999), "1.00 s", "0.999990000"},
        {cell_real(CELL_SECONDS, 0.0000123), "12.3 us", "0.000012300"},
        {cell_ratio(CELL_SHARE, 1, 10000), "<0.1%", "0.000100"},
        {cell_ratio(CELL_SHARE, 1, 0), "", "null"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(cell_words(cases[i].cell).text, cases[i].for_people);
        SCOPED(out_free) struct out out = {};
        cell_write_json(cases[i].cell, &out);
        assert_text(out_text(&out), cases[i].for_machines);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_fails_once_and_stays_empty),
        cmocka_unit_test(numbers_parse_whole_or_not_at_all),
        cmocka_unit_test(sorting_is_stable_and_agrees_with_qsort),
        cmocka_unit_test(long_keys_are_ordered_level_by_level),
        cmocka_unit_test(keys_are_numbered_in_order_of_first_sight),
        cmocka_unit_test(parallel_work_visits_each_index_once),
        cmocka_unit_test(text_from_an_input_stays_text),
        cmocka_unit_test(figures_read_as_people_write_them),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
