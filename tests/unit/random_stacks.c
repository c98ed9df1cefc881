#include "random_stacks.h"

const char *const stack_function_names[STACK_FUNCTIONS] = {
    "main",          "f1",  "f2", "f3", "f4", "f5", "ns::map<int, char const*>::at", "operator new", "(7) x=1", "größe",
    "</script>\"\\", "+12",
};

struct stacks stacks_random(uint64_t *seed)
{
    struct stacks stacks = {.count = 1 + random_next(seed) % MOST_STACKS};
    unsigned functions = 2 + random_next(seed) % (STACK_FUNCTIONS - 1);
    bool has_cycles = random_next(seed) % 2;
    for (struct stack *stack = stacks.at; stack < stacks.at + stacks.count; stack++) {
        unsigned shared = stack == stacks.at ? 0 : random_next(seed) % (stack[-1].depth + 1);
        stack->depth = 1 + random_next(seed) % MOST_FRAMES;
        for (unsigned i = 0; i < stack->depth; i++)
            stack->frames[i] = i < shared ? stack[-1].frames[i] : random_next(seed) % functions;
        for (unsigned i = 1; i < stack->depth && !has_cycles; i++)
            stack->frames[i] = MAX(stack->frames[i], stack->frames[i - 1]);
        unsigned unused_bits = 8 + random_next(seed) % 56;
        stack->count = 1 + (int64_t)(random_next(seed) >> unused_bits);
    }
    return stacks;
}

void stacks_write(const struct stacks *stacks, struct out *out)
{
    for (const struct stack *stack = stacks->at; stack < stacks->at + stacks->count; stack++) {
        for (unsigned i = 0; i < stack->depth; i++)
            out_printf(out, "%s%s", i ? ";" : "", stack_function_names[stack->frames[i]]);
        out_printf(out, " %" PRId64 "\n", stack->count);
    }
}

struct figures {
    int64_t whole, self[STACK_FUNCTIONS], total[STACK_FUNCTIONS], edges[STACK_FUNCTIONS][STACK_FUNCTIONS];
};

static void add_stack(struct figures *figures, const struct stack *stack)
{
    bool has_function[STACK_FUNCTIONS] = {}, has_edge[STACK_FUNCTIONS][STACK_FUNCTIONS] = {};
    for (unsigned i = 0; i < stack->depth; i++) {
        has_function[stack->frames[i]] = true;
        if (i)
            has_edge[stack->frames[i - 1]][stack->frames[i]] = true;
    }
    for (size_t caller = 0; caller < STACK_FUNCTIONS; caller++) {
        figures->total[caller] += has_function[caller] * stack->count;
        for (size_t callee = 0; callee < STACK_FUNCTIONS; callee++)
            figures->edges[caller][callee] += has_edge[caller][callee] * stack->count;
    }
    figures->self[stack->frames[stack->depth - 1]] += stack->count;
    figures->whole += stack->count;
}

// NONE for "(root)", the caller that a callgrind file needs for what starts a stack.
static uint32_t function_of(const struct row *row)
{
    for (uint32_t i = 0; i < STACK_FUNCTIONS; i++)
        if (str_is(row->name, stack_function_names[i]))
            return i;
    assert_text(row->name, "(root)");
    assert_int_equal(row->self, 0);
    return NONE;
}

void assert_view_of_stacks(const struct view *view, const struct stacks *stacks)
{
    struct figures want = {}, got = {view->total};
    for (size_t i = 0; i < stacks->count; i++)
        if (stacks->at[i].depth)
            add_stack(&want, &stacks->at[i]);
    vec_each (row, &view->rows) {
        uint32_t function = function_of(row);
        if (function != NONE) {
            got.self[function] = row->self;
            // Arcs only bound the total of a function in a cycle, and the view must say so.
            bool is_upper_bound = row->cycle && view->estimated & SHOWS_TOTAL && row->total >= want.total[function] &&
                                  row->total <= view->total;
            got.total[function] = is_upper_bound              ? want.total[function]
                                  : view->shows & SHOWS_TOTAL ? row->total
                                                              : row->self;
        }
    }
    vec_each (edge, &view->edges) {
        uint32_t caller = function_of(&view->rows.at[edge->caller]), callee = function_of(&view->rows.at[edge->callee]);
        if (caller != NONE && callee != NONE)
            got.edges[caller][callee] = edge->total;
    }
    assert_int_equal(got.whole, want.whole);
    for (size_t i = 0; i < STACK_FUNCTIONS; i++) {
        assert_int_equal(got.self[i], want.self[i]);
        assert_int_equal(got.total[i], want.total[i]);
        for (size_t callee = 0; callee < STACK_FUNCTIONS; callee++)
            assert_int_equal(got.edges[i][callee], want.edges[i][callee]);
    }
}
