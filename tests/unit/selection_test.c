// --focus, --ignore, --hide and --show, in every combination, against pprof's rules applied one stack at a time.
#include "random_stacks.h"

enum { FOCUS, IGNORE, HIDE, SHOW, FILTER_COUNT };

// A pattern for some of f1 to f5, and the bits of the functions that it matches; or none.
struct filter {
    char pattern[16];
    unsigned functions;
};

static struct filter random_filter(uint64_t *seed)
{
    struct filter filter = {"^f[0", random_next(seed) % 2 ? random_next(seed) & 0x3e : 0};
    char *end = filter.pattern + strlen(filter.pattern);
    for (unsigned i = 1; i <= 5; i++)
        if (filter.functions >> i & 1)
            *end++ = (char)('0' + i);
    *end = ']';
    return filter;
}

static const char *pattern_of(const struct filter *filter)
{
    return filter->functions ? filter->pattern : nullptr;
}

// Stacks are chosen before frames are dropped, so a hidden frame can still be the focus.
static void apply(const struct filter *filters, struct stack *stack)
{
    unsigned present = 0, kept = 0;
    unsigned visible = (filters[SHOW].functions ? filters[SHOW].functions : ~0U) & ~filters[HIDE].functions;
    for (unsigned i = 0; i < stack->depth; i++) {
        present |= 1U << stack->frames[i];
        if (visible >> stack->frames[i] & 1)
            stack->frames[kept++] = stack->frames[i];
    }
    bool is_focused = !filters[FOCUS].functions || present & filters[FOCUS].functions;
    stack->depth = is_focused && !(present & filters[IGNORE].functions) ? kept : 0;
}

static void filters_follow_the_rules_of_pprof(void **)
{
    uint64_t seed = 11;
    for (int round = 0; round < 1000; round++) {
        struct stacks stacks = stacks_random(&seed);
        SCOPED(out_free) struct out text = {};
        stacks_write(&stacks, &text);
        struct filter filters[FILTER_COUNT];
        for (size_t i = 0; i < FILTER_COUNT; i++)
            filters[i] = random_filter(&seed);
        for (size_t i = 0; i < stacks.count; i++)
            apply(filters, &stacks.at[i]);
        SCOPED(scene_deinit) struct scene scene;
        scene_init(&scene);
        assert_ok(scene_add(&scene, "stacks", out_text(&text)));
        assert_ok(scene_view(&scene, (struct selection){.focus = pattern_of(&filters[FOCUS]),
                                                        .ignore = pattern_of(&filters[IGNORE]),
                                                        .hide = pattern_of(&filters[HIDE]),
                                                        .show = pattern_of(&filters[SHOW]),
                                                        .wants_tree = round % 2,
                                                        .wants_edges = true}));
        assert_view_of_stacks(&scene.view, &stacks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(filters_follow_the_rules_of_pprof)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
