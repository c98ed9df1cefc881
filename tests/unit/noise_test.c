// The verdicts of `diff` and `check` on simulated profiles, whose truth is known.
#include "analysis/gate.h"
#include "analysis/noise.h"
#include "base/out.h"
#include "support.h"

#include <math.h>

enum { FUNCTIONS = 60, SAMPLES = 5000, PAIRS = 100, MOST_RUNS = 6 };

static double uniform(uint64_t *random)
{
    return (double)((random_next(random) >> 11) + 1) / 0x1p53;
}

static unsigned poisson(double mean, uint64_t *random)
{
    unsigned count = 0;
    for (double time = -log(uniform(random)); time < mean; count++)
        time -= log(uniform(random));
    return count;
}

struct experiment {
    size_t runs;     // on each side
    double slowdown; // of f0, which has a fifth of the time
    double drift;    // the machine's speed differs from run to run by up to this much
};

static void write_run(struct out *out, double slowdown, double speed, uint64_t *random)
{
    double harmonic = 0;
    for (int i = 1; i < FUNCTIONS; i++)
        harmonic += 1.0 / (i + 2);
    for (int i = 0; i < FUNCTIONS; i++) {
        double share = i ? 0.8 / (i + 2) / harmonic : 0.2 * (1 + slowdown);
        out_printf(out, "main;phase%d;f%d %u\n", i % 4, i, poisson(SAMPLES * share * speed, random));
    }
}

// Whether a pair gets any verdict or, with a slowdown, whether the gate names f0.
static bool raises_alarm(struct experiment experiment, uint64_t *random)
{
    struct scene scenes[2 * MOST_RUNS];
    struct out texts[2 * MOST_RUNS] = {};
    const struct view *views[2 * MOST_RUNS];
    for (size_t i = 0; i < 2 * experiment.runs; i++) {
        double speed = 1 + experiment.drift * (2 * uniform(random) - 1);
        write_run(&texts[i], i < experiment.runs ? 0 : experiment.slowdown, speed, random);
        scene_init(&scenes[i]);
        assert_ok(scene_add(&scenes[i], "run", out_text(&texts[i])));
        assert_ok(scene_view(&scenes[i], (struct selection){}));
        views[i] = &scenes[i].view;
    }
    struct diff diff;
    assert_ok(diff_profiles(views, experiment.runs, experiment.runs, &diff));
    struct findings findings = {};
    assert_ok(gate_slowdown(&diff, &(struct limit){.amount = 0.1, .is_share = true}, nullptr, &findings));
    bool any = diff.whole.verdict != VERDICT_SAME, caught = false;
    vec_each (row, &diff.rows)
        any |= row->self.verdict != VERDICT_SAME || row->total.verdict != VERDICT_SAME;
    vec_each (finding, &findings.list)
        caught |= finding->is_over && str_is(finding->name, "f0");
    vec_free(&findings.list);
    diff_deinit(&diff);
    for (size_t i = 0; i < 2 * experiment.runs; i++) {
        scene_deinit(&scenes[i]);
        out_free(&texts[i]);
    }
    return experiment.slowdown > 0 ? caught : any;
}

static void alarms_are_rare_and_slowdowns_are_caught(void **)
{
    static const struct {
        const char *why;
        struct experiment experiment;
        unsigned least, most;
    } cases[] = {
        {"the same program", {1, 0, 0}, 0, 2},
        {"the same program, three runs a side", {3, 0, 0}, 0, 2},
        {"the same program on a noisy machine", {5, 0, 0.15}, 0, 2},
        {"40% slower", {1, 0.4, 0}, 95, 100},
        {"40% slower, three runs a side", {3, 0.4, 0}, 95, 100},
    };
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned alarms = 0;
        for (int pair = 0; pair < PAIRS; pair++)
            alarms += raises_alarm(cases[i].experiment, &random);
        print_message("%s: %u alarms in %d pairs\n", cases[i].why, alarms, PAIRS);
        assert_in_range(alarms, cases[i].least, cases[i].most);
    }
}

// Student's tables: with 4 degrees of freedom, t = 2.776 has 5% in its two tails and t = 4.604 has 1%.
static void chances_are_those_of_the_tables(void **)
{
    static const double cases[][2] = {{2.776, 0.05}, {4.604, 0.01}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct runs old = {3}, new = {3};
        for (int run = -1; run <= 1; run++) { // a variance of 1
            runs_add(&old, run, 0);
            runs_add(&new, run + cases[i][0] * sqrt(2.0 / 3), 0);
        }
        assert_true(fabs(noise_chance(&old, &new, 0) / cases[i][1] - 1) < 0.002);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alarms_are_rare_and_slowdowns_are_caught),
        cmocka_unit_test(chances_are_those_of_the_tables),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
