// The mappings of a process against a model that keeps every byte.
#include "readers/mappings.h"

#include "support.h"

// Most changes are short, so that there come to be several blocks; now and then a long one empties some.
enum { BYTES = 4000, SHORT = 12, LONG = 2000, CHANGES = 4000, LONG_EVERY = 499 };

struct byte {
    uint32_t image; // 0 if nothing is mapped
    uint64_t offset;
};

static void assert_agree(const struct mappings *mappings, const struct byte *model)
{
    uint64_t end = 0;
    for (uint64_t address = 0; address < BYTES; address++) {
        const struct mapping *found = mappings_find(mappings, address);
        assert_int_equal(found ? found->image : 0, model[address].image);
        if (found) {
            assert_int_equal(found->offset + address - found->start, model[address].offset);
            end = address + 1;
        }
    }
    assert_int_equal(mappings_end(mappings), end);
}

static void later_mappings_replace_what_they_overlap(void **)
{
    uint64_t seed = 1;
    struct byte model[BYTES] = {};
    struct mappings mappings = {};
    for (uint32_t change = 1; change <= CHANGES; change++) {
        uint64_t size = change % LONG_EVERY ? random_next(&seed) % SHORT : LONG;
        uint64_t start = random_next(&seed) % (BYTES - size), offset = random_next(&seed) % 1000;
        struct mapping mapping = {start, start + size, offset, change % 5 ? change : 0};
        if (mapping.image)
            mappings_add(&mappings, mapping);
        else
            mappings_remove(&mappings, mapping.start, mapping.end);
        for (uint64_t address = start; address < mapping.end; address++)
            model[address] = (struct byte){mapping.image, offset + address - start};
        if (change % 97 == 0) {
            struct mappings copy = mappings_copy(&mappings);
            mappings_free(&mappings);
            mappings = copy;
        }
        assert_agree(&mappings, model);
    }
    mappings_free(&mappings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(later_mappings_replace_what_they_overlap)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
