// Every byte counts once, however the rows nest.
#include "support.h"

#include "analysis/size.h"

static const char *const files[] = {
    "maps/sensor.map",  "maps/french.map",   "maps/gold.map",    "maps/lld-thumb.map",  "maps/mold.map",
    "maps/lldmap.map",  "maps/msvc.map",     "maps/ld64.map",    "maps/iar.map",        "maps/iar-xlink.map",
    "maps/keil.map",    "maps/ti.map",       "maps/delphi.map",  "maps/watcom.map",     "maps/codewarrior.map",
    "maps/dolphin.map", "maps/kallsyms.txt", "maps/perf-41.map", "elf/seeds/armv7.elf",
};

static struct size_nesting random_nesting(uint64_t *seed)
{
    struct size_nesting nesting = {.depth = 1 + random_next(seed) % 5};
    for (unsigned i = 0; i < LEVEL_COUNT; i++) {
        unsigned other = random_next(seed) % (i + 1);
        nesting.levels[i] = nesting.levels[other];
        nesting.levels[other] = i;
    }
    return nesting;
}

static void check_sums(const struct sizes *sizes, const struct sizes *plain)
{
    size_t count = sizes->rows.count;
    AUTO_FREE struct size_row *sums = NEW(struct size_row, count + 1); // of each row's children; last, of the top
    vec_each (row, &sizes->rows) {
        assert_true(row->size >= 0 && row->file_size >= 0 && row->name.size);
        sums[MIN(row->parent, count)].size += row->size;
        sums[MIN(row->parent, count)].file_size += row->file_size;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_innermost = sizes->rows.at[i].depth + 1 == sizes->nesting.depth;
        assert_int_equal(sums[i].size, is_innermost ? 0 : sizes->rows.at[i].size);
        assert_int_equal(sums[i].file_size, is_innermost ? 0 : sizes->rows.at[i].file_size);
    }
    assert_int_equal(sums[count].size, plain->total);
    assert_int_equal(sums[count].file_size, plain->file_total);
    assert_int_equal(sizes->total, plain->total);
    assert_int_equal(sizes->unnamed, plain->unnamed);
}

static void check_file(const char *file, uint64_t *seed)
{
    SCOPED(scene_deinit) struct scene scene;
    SCOPED(sizes_deinit) struct sizes plain = {};
    AUTO_FREE char *path = memory_printf("tests/data/%s", file);
    scene_init(&scene);
    assert_ok(catalog_add(&scene.catalog, path));
    const struct source *source = scene.catalog.sources.at[0];
    assert_ok(sizes_build(source, &(struct size_nesting){{LEVEL_SYMBOL}, 1}, &plain));
    uint64_t in_sections = 0;
    for (size_t i = 0; i < source->module->loaded_section_count; i++)
        in_sections += source->module->sections.at[i].size;
    assert_true(plain.total > 0 && (!in_sections || (uint64_t)plain.total == in_sections));
    size_t built = 0;
    for (int round = 0; round < 200; round++) {
        SCOPED(sizes_deinit) struct sizes sizes = {};
        struct size_nesting nesting = random_nesting(seed);
        struct error *error = sizes_build(source, &nesting, &sizes);
        if (error) {
            assert_fails(error, "does not list");
        } else {
            check_sums(&sizes, &plain);
            built++;
        }
    }
    assert_true(built >= 20);
}

static void every_nesting_has_the_same_total(void **)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check_file(files[i], &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_nesting_has_the_same_total)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
