// The bare-metal recorder against a model, on random programs with interrupts and task switches.
#include "readers/recording/records.h"

#define HOTSYM_MAX_DEPTH 6
#include "hotsym_recorder.c" // NOLINT(bugprone-suspicious-include)

#include <setjmp.h>

#include <cmocka.h>

enum { FUNCTION_COUNT = 5, CLOCK_COST = 2, CLOCK_BITS = 12, GUARD = 0xa5, BUFFER_BYTES = 4 << 20 };

struct figures {
    uint64_t calls, self, total_min, total_max;
};

static struct model {
    unsigned short seed[3];
    uint32_t now;
    uintptr_t interrupt;
    unsigned deepest;
    struct figures functions[FUNCTION_COUNT];
} model;

uint32_t hotsym_clock(void)
{
    return (model.now += CLOCK_COST) % (1U << CLOCK_BITS);
}

uintptr_t hotsym_mask(void)
{
    return 0;
}

void hotsym_unmask(uintptr_t)
{
}

uintptr_t hotsym_interrupt(void)
{
    return model.interrupt;
}

static unsigned below(unsigned limit)
{
    return nrand48(model.seed) % limit;
}

static void add_duration(struct figures *figures, uint64_t min, uint64_t max)
{
    figures->total_min = figures->calls ? MIN(figures->total_min, min) : min;
    figures->total_max = MAX(figures->total_max, max);
}

// One call of a random function, which may call others and be interrupted. Gives its total time.
__attribute__((noinline)) static uint64_t simulate_call(unsigned depth)
{
    uintptr_t function = below(FUNCTION_COUNT);
    void *address = (void *)((function + 1) * 16); // NOLINT(performance-no-int-to-ptr)
    __cyg_profile_func_enter(address, __builtin_return_address(0));
    uint64_t self = 0, below_it = 0;
    for (unsigned steps = below(5); steps--;) {
        unsigned ticks = below(1000);
        model.now += ticks;
        self += ticks;
        if (model.interrupt < 3 && !below(16)) {
            model.interrupt++;
            simulate_call(model.interrupt > 1 ? model.deepest - 1 : 1);
            model.interrupt--;
        } else if (depth < model.deepest) {
            below_it += simulate_call(depth + 1);
        }
    }
    __cyg_profile_func_exit(address, __builtin_return_address(0));
    struct figures *figures = &model.functions[function];
    add_duration(figures, self + below_it, self + below_it);
    figures->calls++;
    figures->self += self;
    return self + below_it;
}

// Checks that nothing past `size` was touched, and gives the recorded figures.
static struct hotsym_header simulate(unsigned seed, size_t size, unsigned deepest, struct figures *got)
{
    AUTO_FREE char *buffer = NEW(char, size + 256);
    memset(buffer, GUARD, size + 256);
    model = (struct model){.seed = {seed}, .deepest = deepest};
    assert_true(hotsym_start(buffer, size, 0, CLOCK_BITS));
    for (int i = 0; i < 12; i++) {
        hotsym_switch(below(3), "task");
        simulate_call(1);
    }
    struct str used = {buffer, hotsym_stop()};
    for (size_t i = used.size; i < size + 256; i++)
        assert_int_equal((uint8_t)buffer[i], GUARD);
    assert_true(used.size <= size);

    SCOPED(recording_deinit) struct recording recording = {};
    assert_null(recording_parse(used, &recording));
    vec_each (record, &recording.paths) {
        if (!record->depth)
            continue;
        struct path_figures path = recording_figures(&recording, record);
        struct figures *figures = &got[path.function / 16 - 1];
        add_duration(figures, path.total_min, path.total_max);
        figures->calls += path.calls;
        figures->self += path.self;
    }
    return recording.header;
}

static void figures_equal_the_model(void **)
{
    for (unsigned seed = 0; seed < 40; seed++) {
        struct figures got[FUNCTION_COUNT] = {};
        struct hotsym_header header = simulate(seed, BUFFER_BYTES, 4, got);
        assert_int_equal(header.enter_cost, CLOCK_COST << HOTSYM_COST_SHIFT);
        assert_memory_equal(header.losses, (uint64_t[HOTSYM_LOSS_KINDS]){}, sizeof header.losses);
        assert_memory_equal(got, model.functions, sizeof got);
    }
}

static void every_call_is_recorded_or_counted_as_lost(void **)
{
    uint64_t no_room = 0, too_deep = 0;
    for (unsigned seed = 0; seed < 80; seed++) {
        struct figures got[FUNCTION_COUNT] = {};
        struct hotsym_header header = simulate(seed, LEAST_BUFFER_BYTES + seed * seed * 3, HOTSYM_MAX_DEPTH + 1, got);
        uint64_t missing = 0;
        for (size_t i = 0; i < FUNCTION_COUNT; i++) {
            assert_true(got[i].calls <= model.functions[i].calls);
            missing += model.functions[i].calls - got[i].calls;
        }
        assert_int_equal(missing, header.losses[HOTSYM_NO_ROOM] + header.losses[HOTSYM_TOO_DEEP]);
        assert_int_equal(header.losses[HOTSYM_STRAY], 0);
        no_room += header.losses[HOTSYM_NO_ROOM];
        too_deep += header.losses[HOTSYM_TOO_DEEP];
    }
    assert_true(no_room && too_deep);
}

static void bad_arguments_are_refused(void **)
{
    static uint64_t buffer[128];
    assert_false(hotsym_start((char *)buffer + 4, 600, 0, 32));
    assert_false(hotsym_start(buffer, LEAST_BUFFER_BYTES - 1, 0, 32));
    assert_false(hotsym_start(buffer, sizeof buffer, 0, 0));
    assert_false(hotsym_start(buffer, sizeof buffer, 0, 33));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_equal_the_model),
        cmocka_unit_test(every_call_is_recorded_or_counted_as_lost),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
