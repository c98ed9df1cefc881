// Lists of addresses as profiles, and the inference of a base from them.
#include "support.h"

#include "objects/auto_base.h"

static const char listing[] = "08000100 00000100 T parse\n08000200 00000100 T draw\n08000300 00000100 T main\n";

static void lists_are_read_as_people_write_them(void **)
{
    static const struct {
        const char *why, *text;
        int64_t main_total; // each has 3 samples in parse and 1 in draw
    } cases[] = {
        {"one a line", "0x8000110\n0x8000210\n0x8000120\n0x8000110\n"},
        {"upper case, no prefix, CRLF, no last line end", "080001A0\r\n\r\n080002B0\r\n080001A0\r\n080001A0"},
        {"a title and comments",
         "PC samples of run 3\n# started\n0x8000110\n0x8000110 # again\n0x8000110\n0x8000210\n"},
        {"a count after", "0x8000110 3\n0x8000210 1\n"},
        {"a count before, as from uniq -c", "      3 8000110\n      1 8000210\n"},
        {"a colon", "0x8000110: 3\n0x8000210: 1\n"},
        {"a debugger's labels",
         "pc (/32): 0x08000110\nPC=0x08000110\n$3 = (void (*)()) 0x8000110 <parse+16>\npc: 8000210\n"},
        {"symbols and offsets", "parse+0x10 3\ndraw+0x4 1\n"},
        {"CSV", "Time,Count,PC\n0.1,3,0x8000110\n0.2,1,0x8000210\n"},
        {"a spreadsheet's CSV", "\"Address\";\"Samples\"\r\n\"0x8000110\";\"3\"\r\n\"0x8000210\";\"1\"\r\n"},
        {"a spreadsheet's error cells and fractions",
         "time,pc,count\n# run 1\n#N/A,0x8000110,3.0\n#REF!,0x8000210,1.0\n"},
        {"the caller's column first", "caller,pc,count\n0x8000310,0x8000110,3\n,0x8000210,1\n", 3},
        {"times", "0.001 0x8000110\n0.002 0x8000110\n0.003 0x8000110\n0.004 0x8000210\n"},
        {"stacks; a return address may be the end of its function", "0x8000110 0x8000400 3\n0x8000210 0x8000310 1\n",
         4},
        {"folded stacks start with the caller", "0x8000310;0x8000110 3\n0x8000310;0x8000210 1\n", 4},
        {"stacks in CSV", "stack,count\n0x8000110 0x8000310,3\n0x8000210,1\n", 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(scene_deinit) struct scene scene;
        scene_init(&scene);
        assert_ok(scene_add(&scene, "app.nm", str_of(listing)));
        assert_ok(scene_add(&scene, cases[i].why, str_of(cases[i].text)));
        assert_ok(scene_view(&scene, (struct selection){}));
        if (scene_row(&scene, "parse")->self != 3 || scene_row(&scene, "draw")->self != 1 || scene_warned(&scene, "") ||
            (cases[i].main_total && scene_row(&scene, "main")->total != cases[i].main_total))
            fail_msg("%s", cases[i].why);
    }
}

static void lines_that_are_no_sample_are_counted_in_a_warning(void **)
{
    SCOPED(scene_deinit) struct scene scene;
    scene_init(&scene);
    assert_ok(scene_add(&scene, "app.nm", str_of(listing)));
    assert_ok(scene_add(&scene, "pcs", STR("0x8000110\ntarget halted\n0x8000110\n")));
    assert_ok(scene_view(&scene, (struct selection){}));
    assert_int_equal(scene_row(&scene, "parse")->self, 2);
    assert_true(scene_warned(&scene, "skipped 1 line with no sample, starting at line 2"));
}

enum { FUNCTIONS = 3000, START = 0x10000 };

// Functions of 1 to `widest` bytes, with padding to 16 after each. Gives their starts and sizes.
static void make_program(uint64_t *seed, uint64_t widest, struct extent *functions, struct out *text)
{
    for (uint64_t i = 0, address = START; i < FUNCTIONS; i++) {
        uint64_t size = 1 + random_next(seed) % widest;
        functions[i] = (struct extent){address, address + size};
        out_printf(text, "%08" PRIx64 " %08" PRIx64 " T f%" PRIu64 "\n", address, size, i);
        address += (size + 15) / 16 * 16;
    }
}

static uint64_t address_in(uint64_t *seed, struct extent function)
{
    return function.start + random_next(seed) % (function.end - function.start);
}

// So many tiny functions that they crowd each other out of the table of recent ones.
static void no_sample_is_lost_among_many(void **)
{
    static struct extent functions[FUNCTIONS];
    static int64_t counts[FUNCTIONS];
    uint64_t seed = 1;
    SCOPED(out_free) struct out program = {}, samples = {};
    make_program(&seed, 40, functions, &program);
    for (int i = 0; i < 400000; i++) {
        size_t index = random_next(&seed) % FUNCTIONS;
        counts[index]++;
        out_address(&samples, address_in(&seed, functions[index]));
        out_byte(&samples, '\n');
    }
    for (int wants_addresses = 0; wants_addresses < 2; wants_addresses++) {
        SCOPED(scene_deinit) struct scene scene;
        scene_init(&scene);
        scene.options.wants_addresses = wants_addresses;
        assert_ok(scene_add(&scene, "app.nm", out_text(&program)));
        assert_ok(scene_add(&scene, "pcs", out_text(&samples)));
        assert_ok(scene_view(&scene, (struct selection){}));
        for (size_t i = 0; i < FUNCTIONS; i++) {
            AUTO_FREE char *name = memory_printf("f%zu", i);
            assert_int_equal(scene_row(&scene, name)->self, counts[i]);
        }
    }
}

// Whether a base was chosen. It must then be the right one.
static bool infers_base(uint64_t seed, size_t hot_count, size_t sample_count)
{
    static struct extent functions[FUNCTIONS];
    SCOPED(out_free) struct out program = {};
    SCOPED(scene_deinit) struct scene scene;
    SCOPED_VEC(uint64_t) addresses = {};
    make_program(&seed, 300, functions, &program);
    scene_init(&scene);
    assert_ok(scene_add(&scene, "app.nm", out_text(&program)));
    uint64_t bias = (1 + random_next(&seed) % 100000) << 12, first = random_next(&seed), stride = first % 2 ? 1 : 37;
    for (size_t i = 0; i < sample_count; i++)
        vec_push(&addresses,
                 bias + address_in(&seed, functions[(first % FUNCTIONS + i % hot_count * stride) % FUNCTIONS]));
    struct source *source = scene.catalog.sources.at[0];
    source->base_kind = BASE_AUTO;
    struct error *error = catalog_infer_bases(&scene.catalog, addresses.at, addresses.count);
    bool is_chosen = !error;
    if (is_chosen)
        assert_int_equal(source->bias, bias);
    else
        assert_fails(error, "bases, such as");
    return is_chosen;
}

static void an_inferred_base_is_never_wrong(void **)
{
    size_t chosen = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        assert_false(infers_base(seed, 2, 2));
        infers_base(seed, 8, 100);
        chosen += infers_base(seed, 60, 2000);
    }
    assert_true(chosen >= 18);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_read_as_people_write_them),
        cmocka_unit_test(lines_that_are_no_sample_are_counted_in_a_warning),
        cmocka_unit_test(no_sample_is_lost_among_many),
        cmocka_unit_test(an_inferred_base_is_never_wrong),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
