// Most Itanium names hold no template, operator or substitution. Those can be copied out several times faster than
// libiberty parses and prints them.
#include "base/scan.h"
#include "symbols/demangle/schemes.h"

enum { MOST_GROWTH = 24 }; // bytes of text for one of the name: "unsigned long long, "

static char *put(char *at, struct str text)
{
    return mempcpy(at, text.at, text.size);
}

// Empty if there is none, or if it stands for an anonymous namespace.
static struct str take_identifier(struct str *name)
{
    uint64_t size;
    struct str rest = *name;
    if (!scan_decimal(&rest, &size) || size > rest.size || str_starts(rest, "_GLOBAL_"))
        return STR("");
    *name = str_drop(rest, size);
    return str_take(rest, size);
}

// Takes what follows N, up to its E. Like the others, it gives the end of the text, or null if the name is not plain.
static char *put_nested(char *at, struct str *name, bool may_be_structor)
{
    struct str last = {};
    while (name->size && is_digit(name->at[0])) {
        at = last.size ? put(at, STR("::")) : at;
        last = take_identifier(name);
        if (!last.size)
            return nullptr;
        at = put(at, last);
    }
    if (!last.size)
        return nullptr;
    if (may_be_structor && (str_strip_prefix(name, "C1") || str_strip_prefix(name, "C2")))
        at = put(put(at, STR("::")), last);
    else if (may_be_structor &&
             (str_strip_prefix(name, "D0") || str_strip_prefix(name, "D1") || str_strip_prefix(name, "D2")))
        at = put(put(at, STR("::~")), last);
    return str_strip_prefix(name, "E") ? at : nullptr;
}

static char *put_name(char *at, struct str *name, bool is_nested, bool may_be_structor)
{
    if (is_nested)
        return put_nested(at, name, may_be_structor);
    struct str identifier = take_identifier(name);
    return identifier.size && !str_starts(*name, "I") && !str_starts(*name, "B") ? put(at, identifier) : nullptr;
}

static char *put_type(char *at, struct str *name)
{
    static const char *const builtins[256] = {
        ['a'] = "signed char",   ['b'] = "bool",         ['c'] = "char",
        ['d'] = "double",        ['f'] = "float",        ['h'] = "unsigned char",
        ['i'] = "int",           ['j'] = "unsigned int", ['l'] = "long",
        ['m'] = "unsigned long", ['s'] = "short",        ['t'] = "unsigned short",
        ['v'] = "void",          ['x'] = "long long",    ['y'] = "unsigned long long",
        ['z'] = "...",
    };
    bool is_reference = str_strip_prefix(name, "R");
    size_t pointers = 0;
    while (str_strip_prefix(name, "P"))
        pointers++;
    bool is_const = str_strip_prefix(name, "K");
    const char *builtin = name->size ? builtins[(uint8_t)name->at[0]] : nullptr;
    if (builtin)
        *name = str_drop(*name, 1);
    at = builtin ? stpcpy(at, builtin) : put_name(at, name, str_strip_prefix(name, "N"), false);
    if (!at)
        return nullptr;
    at = is_const ? put(at, STR(" const")) : at;
    at = (char *)memset(at, '*', pointers) + pointers;
    return is_reference ? put(at, STR("&")) : at;
}

static char *put_parameters(char *at, struct str name)
{
    *at++ = '(';
    for (name.size *= !str_is(name, "v"); name.size;) {
        at = put_type(at, &name);
        if (!at)
            return nullptr;
        at = name.size ? put(at, STR(", ")) : at;
    }
    return put(at, STR(")"));
}

struct str itanium_plain(struct str name, enum name_form form, char *buffer, size_t size)
{
    if (name.size > size / MOST_GROWTH || !str_strip_prefix(&name, "_Z"))
        return STR("");
    bool is_nested = str_strip_prefix(&name, "N"), is_const = is_nested && str_strip_prefix(&name, "K");
    if (!is_nested)
        str_strip_prefix(&name, "L");
    char *end = put_name(buffer, &name, is_nested, true);
    if (end && form != NAME_SHORT) {
        end = name.size ? put_parameters(end, name) : end;
        end = end && is_const ? put(end, STR(" const")) : end;
    }
    return end ? str_between(buffer, end) : STR("");
}
