// lld writes its maps with LLVM's demangler. Where that spells a name differently from GNU's, this makes the two agree.
#include "base/scan.h"
#include "symbols/demangle/schemes.h"

enum { MOST_NESTED_LAMBDAS = 16 };

struct respelling {
    struct out out;
    size_t depth, lambda_count; // of parentheses; of lambdas whose parameters are open
    struct {
        size_t depth;
        uint64_t number;
    } lambdas[MOST_NESTED_LAMBDAS];
};

// 'lambda' is the first, and 'lambda0' the second.
static bool take_numbered(struct str *text, const char *start, uint64_t *number)
{
    struct str rest = *text;
    if (!str_strip_prefix(&rest, start))
        return false;
    *number = scan_decimal(&rest, number) ? *number + 2 : 1;
    if (!str_strip_prefix(&rest, "'"))
        return false;
    *text = rest;
    return true;
}

static void put_number(struct out *out, uint64_t number)
{
    out_byte(out, '#');
    out_unsigned(out, number);
    out_byte(out, '}');
}

static bool take_special(struct respelling *state, struct str *text)
{
    uint64_t number;
    if (state->lambda_count < MOST_NESTED_LAMBDAS && take_numbered(text, "'lambda", &number)) {
        out_cstr(&state->out, "{lambda");
        state->lambdas[state->lambda_count].depth = state->depth;
        state->lambdas[state->lambda_count++].number = number;
    } else if (take_numbered(text, "'unnamed", &number)) {
        out_cstr(&state->out, "{unnamed type");
        put_number(&state->out, number);
    } else if (str_strip_prefix(text, "operator>>")) {
        out_cstr(&state->out, "operator>>");
    } else if (str_strip_prefix(text, "operator<<<")) {
        out_cstr(&state->out, "operator<< <");
    } else if (str_starts(*text, "operator<<") && text->size > 10 && is_identifier(text->at[10])) {
        out_cstr(&state->out, "operator< <");
        *text = str_drop(*text, 10);
    } else if (str_strip_prefix(text, "std::nullptr_t")) {
        out_cstr(&state->out, "decltype(nullptr)");
    } else {
        return false;
    }
    return true;
}

struct str respell_as_gnu(struct arena *arena, struct str text)
{
    if (str_find_byte(text, '<') == NOT_FOUND && str_find_byte(text, '\'') == NOT_FOUND)
        return text;
    struct respelling state = {};
    for (struct str rest = text; rest.size;) {
        char c = rest.at[0];
        if ((c == '\'' || c == 'o' || c == 's') && take_special(&state, &rest))
            continue;
        rest = str_drop(rest, 1);
        out_byte(&state.out, c);
        state.depth += (c == '(') - (c == ')');
        if (c == ')' && state.lambda_count && state.lambdas[state.lambda_count - 1].depth == state.depth)
            put_number(&state.out, state.lambdas[--state.lambda_count].number);
        if (c == '>' && str_starts(rest, ">"))
            out_byte(&state.out, ' ');
    }
    text = str_equal(text, out_text(&state.out)) ? text : arena_copy(arena, out_text(&state.out));
    out_free(&state.out);
    return text;
}
