// CodeWarrior's C++ names, which descend from cfront's: base "__" [scope] ["C"] ["F" type+ ["_" type]].
// There is no prefix, so a name counts as mangled only if all of it parses.
#include "base/scan.h"
#include "symbols/demangle/schemes.h"

enum { MOST_DEPTH = 64, MOST_BYTES = 2048 };

struct parser {
    struct arena *scratch;
    struct str rest;
    unsigned depth;
    bool failed;
};

// A type as C writes it: around the place of a name.
struct type {
    struct str left, right;
    bool is_pointer, needs_parentheses;
};

struct scope {
    struct str path, last; // the last name without its template arguments
};

static struct type read_type(struct parser *parser);

static struct str fail(struct parser *parser)
{
    parser->failed = true;
    parser->rest.size = 0;
    return STR("");
}

static bool take(struct parser *parser, const char *code)
{
    return str_strip_prefix(&parser->rest, code);
}

static struct str take_digits(struct parser *parser)
{
    struct str start = parser->rest;
    uint64_t value;
    return scan_decimal(&parser->rest, &value) ? str_take(start, start.size - parser->rest.size) : fail(parser);
}

static struct str read_whole_type(struct parser *parser)
{
    struct type type = read_type(parser);
    return JOIN(parser->scratch, type.left, type.right);
}

// A number is a value if the argument ends with it, and otherwise the length of a name.
static struct str read_template_argument(struct parser *parser)
{
    struct str start = parser->rest, after = start;
    uint64_t value;
    str_strip_prefix(&after, "-");
    if (!scan_decimal(&after, &value) || (after.size && after.at[0] != ','))
        return read_whole_type(parser);
    parser->rest = after;
    return str_take(start, start.size - after.size);
}

// A name, whose template arguments are still mangled.
static struct str expand_name(struct parser *parser, struct str name)
{
    size_t open = str_find_byte(name, '<');
    if (open == NOT_FOUND)
        return name;
    struct parser inner = {parser->scratch, str_drop(name, open + 1), parser->depth};
    if (!str_strip_suffix(&inner.rest, ">"))
        return fail(parser);
    struct str text = JOIN(parser->scratch, str_take(name, open + 1), STR(""));
    for (struct str comma = {}; !comma.size || take(&inner, ","); comma = STR(", ")) {
        struct str argument = read_template_argument(&inner);
        text = JOIN(parser->scratch, text, comma, argument);
    }
    return inner.failed || inner.rest.size ? fail(parser) : JOIN(parser->scratch, text, STR(">"));
}

static struct scope read_scope(struct parser *parser)
{
    unsigned count = 1;
    if (take(parser, "Q")) {
        count = parser->rest.size && is_digit(parser->rest.at[0]) ? parser->rest.at[0] - '0' : 0;
        parser->rest = count ? str_drop(parser->rest, 1) : fail(parser);
    }
    struct scope scope = {};
    for (uint64_t size; count; count--) {
        if (!scan_decimal(&parser->rest, &size) || !size || size > parser->rest.size)
            return (struct scope){fail(parser)};
        struct str name = str_take(parser->rest, size);
        parser->rest = str_drop(parser->rest, size);
        scope.last = str_take(name, str_find_byte(name, '<'));
        name = expand_name(parser, name);
        scope.path = scope.path.size ? JOIN(parser->scratch, scope.path, STR("::"), name) : name;
    }
    return scope;
}

// Up to an underscore or the end.
static struct str read_parameters(struct parser *parser)
{
    struct str list = STR("");
    while (parser->rest.size && parser->rest.at[0] != '_') {
        struct str type = read_whole_type(parser);
        list = list.size ? JOIN(parser->scratch, list, STR(", "), type) : type;
    }
    return JOIN(parser->scratch, STR("("), str_is(list, "void") ? STR("") : list, STR(")"));
}

static struct type read_function_type(struct parser *parser, struct str qualifier)
{
    struct str parameters = read_parameters(parser);
    struct type result = take(parser, "_") ? read_type(parser) : (struct type){fail(parser)};
    return (struct type){JOIN(parser->scratch, result.left, STR(" ")),
                         JOIN(parser->scratch, parameters, qualifier, result.right), .needs_parentheses = true};
}

static struct type pointer_to(struct parser *parser, struct type target, struct str mark)
{
    if (!target.needs_parentheses)
        return (struct type){JOIN(parser->scratch, target.left, mark), target.right, .is_pointer = true};
    return (struct type){JOIN(parser->scratch, target.left, STR("("), mark),
                         JOIN(parser->scratch, STR(")"), target.right), .is_pointer = true};
}

// A member function has two hidden parameters, the second of which says whether it is const.
static struct type read_member_pointer(struct parser *parser)
{
    struct str owner = read_scope(parser).path;
    struct str mark = JOIN(parser->scratch, STR(" "), owner, STR("::*"));
    bool is_const = take(parser, "FPCvPCv");
    if (is_const || take(parser, "FPCvPv"))
        return pointer_to(parser, read_function_type(parser, is_const ? STR(" const") : STR("")), str_drop(mark, 1));
    return pointer_to(parser, read_type(parser), mark);
}

static struct type read_array(struct parser *parser)
{
    struct str count = take_digits(parser);
    struct type item = take(parser, "_") ? read_type(parser) : (struct type){fail(parser)};
    return (struct type){item.left, JOIN(parser->scratch, STR("["), count, STR("]"), item.right),
                         .needs_parentheses = true};
}

static struct type read_qualified(struct parser *parser, struct str word)
{
    struct type type = read_type(parser);
    type.left = type.is_pointer ? JOIN(parser->scratch, type.left, STR(" "), word)
                                : JOIN(parser->scratch, word, STR(" "), type.left);
    return type;
}

static struct type read_coded_type(struct parser *parser, char code)
{
    static const char *const words[128] = {
        ['v'] = "void",   ['b'] = "bool",     ['c'] = "char",        ['s'] = "short",
        ['i'] = "int",    ['l'] = "long",     ['x'] = "long long",   ['f'] = "float",
        ['d'] = "double", ['w'] = "wchar_t",  ['r'] = "long double", ['e'] = "...",
        ['C'] = "const",  ['V'] = "volatile", ['U'] = "unsigned",    ['S'] = "signed"};
    switch (code) {
    case 'P':
    case 'R':
        return pointer_to(parser, read_type(parser), code == 'P' ? STR("*") : STR("&"));
    case 'A':
        return read_array(parser);
    case 'F':
        return read_function_type(parser, STR(""));
    case 'M':
        return read_member_pointer(parser);
    default:
        if ((uint8_t)code >= COUNT_OF(words) || !words[(uint8_t)code])
            return (struct type){fail(parser)};
        struct str word = str_of(words[(uint8_t)code]);
        return code >= 'a' ? (struct type){word} : read_qualified(parser, word);
    }
}

static bool starts_scope(struct str text)
{
    return text.size && (text.at[0] == 'Q' || is_digit(text.at[0]));
}

static struct type read_type(struct parser *parser)
{
    if (!parser->rest.size || parser->depth == MOST_DEPTH)
        return (struct type){fail(parser)};
    parser->depth++;
    struct type type;
    if (starts_scope(parser->rest)) {
        type = (struct type){read_scope(parser).path};
    } else {
        parser->rest = str_drop(parser->rest, 1);
        type = read_coded_type(parser, parser->rest.at[-1]);
    }
    parser->depth--;
    return type;
}

static struct str operator_name(struct arena *arena, struct str base)
{
    static const char *const operators[][2] = {
        {"nw", " new"}, {"nwa", " new[]"}, {"dl", " delete"}, {"dla", " delete[]"}, {"pl", "+"},   {"mi", "-"},
        {"ml", "*"},    {"dv", "/"},       {"md", "%"},       {"apl", "+="},        {"ami", "-="}, {"amu", "*="},
        {"adv", "/="},  {"amd", "%="},     {"ad", "&"},       {"or", "|"},          {"er", "^"},   {"co", "~"},
        {"ls", "<<"},   {"rs", ">>"},      {"aad", "&="},     {"aor", "|="},        {"aer", "^="}, {"als", "<<="},
        {"ars", ">>="}, {"eq", "=="},      {"ne", "!="},      {"lt", "<"},          {"gt", ">"},   {"le", "<="},
        {"ge", ">="},   {"as", "="},       {"nt", "!"},       {"aa", "&&"},         {"oo", "||"},  {"pp", "++"},
        {"mm", "--"},   {"cl", "()"},      {"vc", "[]"},      {"rf", "->"},         {"rm", "->*"}, {"cm", ","}};
    for (size_t i = 0; str_starts(base, "__") && i < COUNT_OF(operators); i++)
        if (str_is(str_drop(base, 2), operators[i][0]))
            return JOIN(arena, STR("operator"), str_of(operators[i][1]));
    return base;
}

// The base, once its scope is known.
static struct str spell_base(struct parser *parser, struct str base, struct scope scope)
{
    struct parser conversion = {parser->scratch, base};
    if (take(&conversion, "__op")) {
        struct str type = read_whole_type(&conversion);
        if (!conversion.failed && !conversion.rest.size)
            return JOIN(parser->scratch, STR("operator "), type);
    }
    struct str whole = expand_name(parser, base), word = str_take(whole, str_find_byte(whole, '<'));
    struct str arguments = str_drop(whole, word.size);
    if (scope.last.size && (str_is(word, "__ct") || str_is(word, "__dt")))
        return JOIN(parser->scratch, str_is(word, "__dt") ? STR("~") : STR(""), scope.last, arguments);
    return JOIN(parser->scratch, str_is(word, "__vt") ? STR("__vtable") : operator_name(parser->scratch, word),
                arguments);
}

static struct str read_symbol(struct parser *parser, struct str base, enum name_form form)
{
    struct scope scope = starts_scope(parser->rest) ? read_scope(parser) : (struct scope){};
    bool is_const = take(parser, "CF"), is_function = is_const || take(parser, "F");
    if (is_function ? !parser->rest.size || parser->rest.at[0] == '_' : !scope.path.size)
        return fail(parser);
    struct str parameters = is_function ? read_parameters(parser) : STR("");
    struct type result = is_function && take(parser, "_") ? read_type(parser) : (struct type){};
    base = spell_base(parser, base, scope);
    if (parser->failed || parser->rest.size)
        return STR("");
    struct str text = scope.path.size ? JOIN(parser->scratch, scope.path, STR("::"), base) : base;
    if (form != NAME_SHORT)
        text = JOIN(parser->scratch, text, parameters, is_const ? STR(" const") : STR(""));
    return form == NAME_FULL && result.left.size ? JOIN(parser->scratch, result.left, STR(" "), text, result.right)
                                                 : text;
}

// The base ends at the first pair of underscores outside <...> that the rest of a symbol follows.
static struct str demangle_symbol(struct arena *scratch, struct str name, enum name_form form)
{
    size_t depth = 0, tries_left = 4;
    for (size_t i = 1; i + 3 < name.size && tries_left; i++) {
        depth += (name.at[i] == '<') - (name.at[i] == '>');
        struct parser parser = {scratch, str_drop(name, i + 2)};
        if (depth || name.at[i] != '_' || name.at[i + 1] != '_' ||
            !(starts_scope(parser.rest) || parser.rest.at[0] == 'F'))
            continue;
        struct str text = read_symbol(&parser, str_take(name, i), form);
        if (text.size)
            return text;
        tries_left--;
    }
    return STR("");
}

// A static variable of a function. As in the other schemes, the function keeps its parameters in every form.
static struct str local_static(struct arena *scratch, struct str function, struct str variable, bool is_guard)
{
    struct str owner = demangle_symbol(scratch, function, NAME_PARAMETERS);
    return JOIN(scratch, owner.size ? owner : function, STR("::"), variable, is_guard ? STR(" guard") : STR(""));
}

static struct str demangle_compiler_made(struct arena *scratch, struct str name, enum name_form form)
{
    struct str rest = name;
    uint64_t number;
    bool is_guard = str_strip_prefix(&rest, "@GUARD@");
    if (is_guard || str_strip_prefix(&rest, "@LOCAL@")) {
        size_t split = str_find_last_byte(rest, '@');
        if (split != NOT_FOUND && parse_decimal(str_drop(rest, split + 1), &number)) // the second of its name
            split = str_find_last_byte(str_take(rest, split), '@');
        return split == NOT_FOUND ? STR("")
                                  : local_static(scratch, str_take(rest, split), str_drop(rest, split + 1), is_guard);
    }
    if (str_strip_prefix(&rest, "@") && scan_decimal(&rest, &number) && str_strip_prefix(&rest, "@")) {
        struct str target = demangle_symbol(scratch, rest, form);
        return target.size ? JOIN(scratch, STR("non-virtual thunk to "), target) : target;
    }
    struct str variable = str_take(name, str_find(name, "$localstatic"));
    rest = str_drop(name, variable.size + strlen("$localstatic"));
    if (!scan_decimal(&rest, &number) || !str_strip_prefix(&rest, "$"))
        return demangle_symbol(scratch, name, form);
    is_guard = str_is(variable, "init");
    return local_static(scratch, rest, is_guard ? arena_printf(scratch, "localstatic%" PRIu64, number) : variable,
                        is_guard);
}

struct str codewarrior_demangle(struct arena *arena, struct str name, enum name_form form)
{
    if (name.size > MOST_BYTES || !str_contains(str_drop(name, 1), "__") || str_find_byte(name, ' ') != NOT_FOUND)
        return STR("");
    SCOPED(arena_free) struct arena scratch = {};
    struct str text = demangle_compiler_made(&scratch, name, form);
    return text.size ? arena_copy(arena, text) : STR("");
}
