// The replay against a slow model of it, on random traces with missing and stray exits.
#include "profile/callstack.h"

#include "support.h"

enum { FUNCTIONS = 7, EVENTS = 3000 };

struct figures {
    int64_t calls, self, total;
    struct durations finished;
};

// It charges each tick as it passes: to the top call, and to every function that is on the stack.
struct model {
    struct figures functions[FUNCTIONS];
    struct {
        uint32_t site;
        int64_t self, total;
    } calls[EVENTS];
    size_t depth;
    struct repairs repairs;
};

static void model_wait(struct model *model, int64_t ticks)
{
    unsigned charged = 0;
    for (size_t i = 0; i < model->depth; i++) {
        uint32_t site = model->calls[i].site;
        model->calls[i].total += ticks;
        model->functions[site].total += charged >> site & 1 ? 0 : ticks;
        charged |= 1U << site;
    }
    if (model->depth) {
        model->calls[model->depth - 1].self += ticks;
        model->functions[model->calls[model->depth - 1].site].self += ticks;
    }
}

static void model_enter(struct model *model, uint32_t site)
{
    model->functions[site].calls++;
    model->calls[model->depth].site = site;
    model->calls[model->depth].self = model->calls[model->depth].total = 0;
    model->depth++;
}

static void model_exit(struct model *model, uint32_t site)
{
    size_t found = model->depth;
    while (found && model->calls[found - 1].site != site)
        found--;
    if (!found) {
        ++*(model->depth ? &model->repairs.stray_exits : &model->repairs.early_exits);
        return;
    }
    model->repairs.missing_exits += model->depth - found;
    while (model->depth >= found) {
        model->depth--;
        int64_t self = model->calls[model->depth].self, total = model->calls[model->depth].total;
        durations_merge(&model->functions[model->calls[model->depth].site].finished,
                        &(struct durations){1, self, self, total, total});
    }
}

static void play(uint64_t seed, struct model *model, struct replay *replay)
{
    SCOPED(callstack_deinit) struct callstack stack;
    callstack_init(&stack, replay, ROOT);
    int64_t time = 0;
    for (size_t i = 0; i < EVENTS; i++) {
        int64_t ticks = (int64_t)(random_next(&seed) % 50);
        uint32_t site = random_next(&seed) % FUNCTIONS, kind = random_next(&seed) % 100;
        model_wait(model, ticks);
        time += ticks;
        if (kind < 52) {
            model_enter(model, site);
            assert_ok(callstack_enter(&stack, site, time));
            continue;
        }
        site = kind < 96 && model->depth ? model->calls[model->depth - 1].site : site;
        model_exit(model, site);
        callstack_exit(&stack, site, time);
    }
    model->repairs.unfinished = model->depth;
    callstack_close(&stack, time);
}

static void check_replay(uint64_t seed, bool is_flat)
{
    SCOPED(scene_deinit) struct scene scene;
    SCOPED(replay_deinit) struct replay replay;
    AUTO_FREE struct model *model = NEW(struct model, 1);
    scene_init(&scene);
    for (size_t i = 0; i < FUNCTIONS; i++)
        profile_site(&scene.profile,
                     (struct site){.name = profile_string(&scene.profile, (struct str){&"abcdefg"[i], 1})});
    replay_init(&replay, (struct span_filter){}, 1, is_flat);
    play(seed, model, &replay);
    assert_memory_equal(&replay.repairs, &model->repairs, sizeof replay.repairs);
    replay_store(&replay, &scene.profile, profile_metric(&scene.profile, (struct metric){STR("ticks")}));
    assert_ok(scene_view(&scene, (struct selection){}));
    assert_int_equal(scene.view.rows.count, FUNCTIONS);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        const struct row *row = &scene.view.rows.at[i];
        struct figures got = {row->calls, row->self, row->total, scene.view.durations.at[i]};
        assert_memory_equal(&got, &model->functions[row->name.at[0] - 'a'], sizeof got);
    }
}

static void paths_and_flat_sums_agree_with_the_model(void **)
{
    for (uint64_t seed = 0; seed < 100; seed++)
        check_replay(seed / 2, seed % 2);
}

static void spans_are_the_calls_that_pass_the_filter(void **)
{
    static const struct {
        int64_t start, end;
        bool is_kept;
    } calls[] = {{0, 90, false},   {95, 120, true},  {130, 139, false},
                 {140, 150, true}, {195, 300, true}, {301, 400, false}};
    SCOPED(replay_deinit) struct replay replay;
    SCOPED(callstack_deinit) struct callstack stack;
    replay_init(&replay, (struct span_filter){true, .from = 10, .to = 20, .least = 1}, 10, false);
    callstack_init(&stack, &replay, ROOT);
    for (size_t i = 0, kept = 0; i < COUNT_OF(calls); i++) {
        assert_ok(callstack_enter(&stack, 0, calls[i].start));
        callstack_exit(&stack, 0, calls[i].end);
        kept += calls[i].is_kept;
        assert_int_equal(replay.spans.count, kept);
    }
    assert_int_equal(replay.spans.at[0].start, 95);
    assert_int_equal(replay.spans.at[0].duration, 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_and_flat_sums_agree_with_the_model),
        cmocka_unit_test(spans_are_the_calls_that_pass_the_filter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
