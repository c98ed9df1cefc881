// How far the back references of an MSVC name would expand it. LLVM's demangler has no limits and cannot be stopped,
// and 300 bytes can stand for gigabytes. This follows the grammar only as far as it takes to know what a digit refers
// to.
#include "base/scan.h"
#include "symbols/demangle/schemes.h"

enum {
    MOST_MSVC_BYTES = 4096 /* the compiler hashes a longer name */,
    MOST_WEIGHT = 1 << 20,
    MOST_DEPTH = 128,
    SLOTS = 10
};

// What digits can refer to. Each list of template arguments starts afresh.
struct memory {
    uint32_t names[SLOTS + 1], types[SLOTS]; // weights; the last name stands for all the later ones
    struct str stems[SLOTS];                 // the names without template arguments
    unsigned name_count, type_count;
    unsigned doubt; // how many of the names may repeat an earlier one, and then take no slot
};

struct gauge {
    struct str rest;
    uint64_t weight; // the bytes taken so far, with references expanded
    struct memory memory;
    unsigned depth;
    bool is_lost;
};

static void take_type(struct gauge *g);
static void take_symbol(struct gauge *g);

static char peek(const struct gauge *g)
{
    return g->rest.size && !g->is_lost ? g->rest.at[0] : '\0';
}

static void skip(struct gauge *g, size_t size)
{
    g->is_lost |= size > g->rest.size || g->weight > MOST_WEIGHT;
    if (!g->is_lost) {
        g->rest = str_drop(g->rest, size);
        g->weight += size;
    }
}

static bool take(struct gauge *g, const char *text)
{
    if (peek(g) != text[0] || !str_starts(g->rest, text))
        return false;
    skip(g, strlen(text));
    return !g->is_lost;
}

static bool take_one_of(struct gauge *g, const char *letters)
{
    if (!peek(g) || !strchr(letters, peek(g)))
        return false;
    skip(g, 1);
    return !g->is_lost;
}

static bool take_reference(struct gauge *g, const uint32_t *weights, unsigned doubt)
{
    if (!is_digit(peek(g)))
        return false;
    uint32_t heaviest = 0;
    for (unsigned first = peek(g) - '0', i = first; i <= MIN(first + doubt, SLOTS); i++)
        heaviest = MAX(heaviest, weights[i]);
    g->weight += heaviest;
    skip(g, 1);
    return true;
}

// A digit stands for one more than itself; larger numbers are hexadecimal, from A to P.
static uint64_t take_number(struct gauge *g)
{
    take(g, "?");
    char first = peek(g);
    if (take_one_of(g, "0123456789"))
        return first - '0' + 1;
    uint64_t value = 0;
    for (char digit = first; take_one_of(g, "ABCDEFGHIJKLMNOP"); digit = peek(g))
        value = value * 16 + (digit - 'A');
    g->is_lost |= !take(g, "@");
    return value;
}

static void take_numbers(struct gauge *g, uint64_t count)
{
    for (; count && !g->is_lost; count--)
        take_number(g);
}

static void remember_name(struct gauge *g, struct str text, uint64_t weight)
{
    struct memory *memory = &g->memory;
    struct str stem = str_take(text, str_find_byte(text, '@'));
    stem = str_take(stem, str_find_byte(stem, '<'));
    bool may_repeat = str_starts(stem, "?");
    for (unsigned i = 0; i < memory->name_count && !may_repeat; i++)
        may_repeat = str_equal(stem, memory->stems[i]) || str_starts(memory->stems[i], "?");
    memory->doubt += may_repeat;
    memory->names[memory->name_count] = MAX(memory->names[memory->name_count], weight);
    if (memory->name_count < SLOTS)
        memory->stems[memory->name_count++] = stem;
}

static void take_identifier(struct gauge *g)
{
    struct str name = str_take(g->rest, str_find_byte(g->rest, '@'));
    skip(g, name.size + 1);
    remember_name(g, name, name.size);
}

// Runs a rule that can contain itself.
static void descend(struct gauge *g, void (*rule)(struct gauge *g))
{
    g->is_lost |= ++g->depth > MOST_DEPTH;
    if (!g->is_lost)
        rule(g);
    g->depth--;
}

static void take_name(struct gauge *g);

// Gives whether it is a constructor, a destructor or a conversion, whose text repeats another part of the symbol.
static bool take_operator_or_identifier(struct gauge *g)
{
    if (!take(g, "?") || take(g, "__K")) // the second is a literal operator
        take_identifier(g);
    else if (take_one_of(g, "01B"))
        return true;
    else
        skip(g, str_starts(g->rest, "__") ? 3 : peek(g) == '_' ? 2 : 1);
    return false;
}

static void take_template_argument(struct gauge *g)
{
    char kind = g->rest.size > 1 && peek(g) == '$' ? g->rest.at[1] : '\0';
    if (take(g, "$S") || take(g, "$$V") || take(g, "$$$V") || take(g, "$$Z"))
        return;
    if (take(g, "$$Y")) {
        take_name(g);
    } else if (kind && strchr("01EFGHIJ", kind)) {
        skip(g, 2);
        uint64_t start = g->weight;
        if (strchr("1EHIJ", kind) && peek(g) == '?') {
            descend(g, take_symbol);
            remember_name(g, STR("?"), g->weight - start);
        }
        take_numbers(g, strchr("0H", kind) ? 1 : strchr("FI", kind) ? 2 : strchr("GJ", kind) ? 3 : 0);
    } else {
        if (!take(g, "$$B") && take(g, "$$C"))
            skip(g, 1);
        descend(g, take_type);
    }
}

static void take_template(struct gauge *g)
{
    struct memory outer = g->memory;
    g->memory = (struct memory){};
    g->is_lost |= str_starts(g->rest, "?$");
    take_operator_or_identifier(g);
    while (!g->is_lost && !take(g, "@"))
        take_template_argument(g);
    g->memory = outer;
}

static void take_class_template(struct gauge *g)
{
    struct str text = g->rest;
    uint64_t start = g->weight;
    descend(g, take_template);
    remember_name(g, text, g->weight - start);
}

// A function as a scope: ?1??f@@YAXXZ
static bool starts_local_scope(const struct gauge *g)
{
    struct gauge ahead = {str_drop(g->rest, 1)};
    if (peek(g) != '?' || peek(&ahead) == '?' || peek(&ahead) == 'A')
        return false;
    take_number(&ahead);
    return peek(&ahead) == '?';
}

static void take_scopes(struct gauge *g)
{
    while (!g->is_lost && !take(g, "@")) {
        if (take(g, "?$")) {
            take_class_template(g);
        } else if (peek(g) == '?' && starts_local_scope(g)) {
            take_number(g);
            skip(g, 1);
            descend(g, take_symbol);
        } else if (!take_reference(g, g->memory.names, g->memory.doubt)) {
            take_identifier(g);
        }
    }
}

static void take_name(struct gauge *g)
{
    if (take(g, "?$"))
        take_class_template(g);
    else if (!take_reference(g, g->memory.names, g->memory.doubt))
        take_identifier(g);
    take_scopes(g);
}

// Those of a pointer to a member are followed by the class.
static void take_qualifiers(struct gauge *g)
{
    take(g, "E");
    take(g, "I");
    take(g, "F");
    take_one_of(g, "GH");
    if (take_one_of(g, "QRST"))
        take_name(g);
    else
        g->is_lost |= !take_one_of(g, "ABCD");
}

static void take_function_type(struct gauge *g, bool has_this)
{
    if (has_this)
        take_qualifiers(g);
    skip(g, 1); // the calling convention
    if (!take(g, "@")) {
        skip(g, peek(g) == '?' ? 2 : 0);
        descend(g, take_type);
    }
    for (bool is_void = take(g, "X"); !is_void && !g->is_lost && !take_one_of(g, "@Z");) {
        uint64_t start = g->weight;
        if (take_reference(g, g->memory.types, 0))
            continue;
        descend(g, take_type);
        if (g->weight - start > 1 && g->memory.type_count < SLOTS)
            g->memory.types[g->memory.type_count++] = g->weight - start;
    }
    g->is_lost |= !take(g, "_E") && !take(g, "Z");
}

static void take_pointee(struct gauge *g)
{
    if (take(g, "6")) {
        take_function_type(g, false);
    } else if (take(g, "8")) {
        take_name(g);
        take_function_type(g, true);
    } else {
        take_qualifiers(g);
        descend(g, take_type);
    }
}

static void take_type(struct gauge *g)
{
    if (take_one_of(g, "TUV?") || take(g, "W4")) {
        take_name(g);
    } else if (take_one_of(g, "APQRS") || take(g, "$$Q")) {
        take_pointee(g);
    } else if (take(g, "Y")) {
        take_numbers(g, take_number(g));
        skip(g, take(g, "$$C"));
        descend(g, take_type);
    } else if (take(g, "$$A6")) {
        take_function_type(g, false);
    } else if (take(g, "$$A8@@")) {
        take_function_type(g, true);
    } else if (take(g, "_")) {
        skip(g, 1);
    } else {
        g->is_lost |= !take(g, "$$T") && !take_one_of(g, "CDEFGHIJKMNOX");
    }
}

// What a symbol is: a variable, a table, a thunk or a function.
static void take_encoding(struct gauge *g)
{
    take(g, "$$J0");
    if (take_one_of(g, "01234")) {
        take_type(g);
        take_qualifiers(g);
    } else if (take_one_of(g, "67")) {
        take_qualifiers(g);
        if (!take(g, "@"))
            take_name(g);
    } else if (take_one_of(g, "GHOPWX")) {
        take_number(g);
        take_function_type(g, true);
    } else if (take_one_of(g, "CDKLSTYZ")) {
        take_function_type(g, false);
    } else if (take_one_of(g, "ABEFIJMNQRUV")) {
        take_function_type(g, true);
    } else if (take(g, "$")) {
        unsigned adjustments = take(g, "R") ? 4 : 2;
        g->is_lost |= !take_one_of(g, "012345");
        take_numbers(g, adjustments);
        take_function_type(g, true);
    } else {
        g->is_lost |= !take_one_of(g, "89");
    }
}

static void take_symbol(struct gauge *g)
{
    uint64_t start = g->weight;
    bool repeats = false;
    g->is_lost |= !take(g, "?") || str_starts(g->rest, "?_C");
    if (take(g, "?@")) { // the hash of a longer name
        skip(g, str_take(g->rest, str_find_byte(g->rest, '@')).size + 1);
        return;
    }
    if (take(g, "?_R0")) { // run-time type information
        skip(g, peek(g) == '?' ? 2 : 0);
        take_type(g);
        return;
    }
    if ((take(g, "?__E") || take(g, "?__F")) && peek(g) == '?' && !str_starts(g->rest, "?$")) {
        descend(g, take_symbol); // the initializer of a static member
        take(g, "@");
    } else if (take(g, "?_R")) {
        skip(g, 1);
        take_numbers(g, !g->is_lost && g->rest.at[-1] == '1' ? 4 : 0);
    } else if (take(g, "?$")) {
        repeats = peek(g) == '?';
        descend(g, take_template);
    } else if (!take_reference(g, g->memory.names, g->memory.doubt)) {
        repeats = take_operator_or_identifier(g);
    }
    take_scopes(g);
    take_encoding(g);
    g->weight += repeats ? g->weight - start : 0;
}

// Whatever the grammar, a digit or a conversion operator at most doubles a name.
static bool is_light(uint64_t weight, struct str rest)
{
    size_t doublings = 0;
    for (size_t i = 0; i < rest.size; i++)
        doublings += is_digit(rest.at[i]) || rest.at[i] == 'B';
    return doublings < 32 && weight + rest.size <= (uint64_t)MOST_WEIGHT >> doublings;
}

bool msvc_is_tame(struct str name)
{
    if (name.size > MOST_MSVC_BYTES)
        return false;
    if (is_light(0, name) || str_starts(name, "??_C@")) // a string literal
        return true;
    struct gauge gauge = {name};
    if (take(&gauge, ".?A"))
        take_type(&gauge);
    else
        take_symbol(&gauge);
    return is_light(gauge.weight, gauge.rest);
}
