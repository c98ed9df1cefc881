// Exporting a profile and reading it again keeps every figure.
#include "random_stacks.h"

#include "writers/export/export.h"

enum { ROUNDS = 300 };

static void export_scene(struct scene *scene, const char *file, struct out *out)
{
    const struct export_format *format = export_format_of_path(str_of(file));
    assert_ok(scene_view(scene, format->selection));
    assert_ok(export_prepare(format, &scene->view));
    assert_ok(format->write(&(struct export_job){&scene->view, &scene->messages}, out));
}

static void check_round_trips(const char *file, const char *format)
{
    uint64_t seed = 5;
    for (int round = 0; round < ROUNDS; round++) {
        struct stacks stacks = stacks_random(&seed);
        SCOPED(out_free) struct out text = {}, exported = {};
        SCOPED(scene_deinit) struct scene first, second;
        scene_init(&first);
        scene_init(&second);
        stacks_write(&stacks, &text);
        assert_ok(scene_add(&first, "stacks", out_text(&text)));
        export_scene(&first, file, &exported);
        assert_ok(scene_add(&second, file, out_text(&exported)));
        assert_ok(scene_view(&second, (struct selection){.wants_edges = true}));
        assert_string_equal(second.profile.format, format);
        assert_int_equal(second.messages.list.count, 0);
        assert_view_of_stacks(&second.view, &stacks);
    }
}

static void folded_keeps_every_figure(void **)
{
    check_round_trips("out.folded", "folded");
}

static void pprof_keeps_every_figure(void **)
{
    check_round_trips("out.pb.gz", "pprof");
}

static void callgrind_keeps_every_figure(void **)
{
    check_round_trips("callgrind.out.1", "callgrind");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_keeps_every_figure),
        cmocka_unit_test(pprof_keeps_every_figure),
        cmocka_unit_test(callgrind_keeps_every_figure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
