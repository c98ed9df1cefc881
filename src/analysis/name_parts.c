#include "analysis/name_parts.h"

#include "base/scan.h"

// Whether the angle bracket at `offset` is part of an operator's name or of an arrow.
static bool is_in_operator(struct str name, size_t offset)
{
    struct str before = str_take(name, offset);
    char bracket = name.at[offset];
    return str_ends(before, "operator") || str_ends(before, bracket == '<' ? "operator<" : "operator>") ||
           (bracket == '>' && (str_ends(before, "operator<=") || str_ends(before, "-")));
}

int name_angle_step(struct str name, size_t offset)
{
    char byte = name.at[offset];
    return (byte != '<' && byte != '>') || is_in_operator(name, offset) ? 0 : byte == '<' ? 1 : -1;
}

struct str name_scope(struct str name)
{
    size_t end = 0;
    int depth = 0;
    for (size_t i = 0; i + 1 < name.size; i++) {
        char byte = name.at[i];
        depth += name_angle_step(name, i) + (byte == '(' || byte == '{' || byte == '[') -
                 (byte == ')' || byte == '}' || byte == ']');
        if (depth <= 0 && byte == ':' && name.at[i + 1] == ':')
            end = i;
        if (depth <= 0 && byte == ' ' && str_ends(str_take(name, i), "operator")) // a conversion names a type
            break;
    }
    return str_take(name, end);
}

struct str name_without_arguments(struct arena *arena, struct str name)
{
    if (str_find_byte(str_drop(name, 1), '<') == NOT_FOUND)
        return name;
    char *bare = arena_alloc(arena, name.size);
    size_t size = 0;
    for (size_t i = 0, depth = 0; i < name.size; i++) {
        int step = i ? name_angle_step(name, i) : 0; // Rust's <T as Trait> is no list of arguments
        depth -= step < 0 && depth;
        if (!depth)
            bare[size++] = name.at[i];
        depth += step > 0;
    }
    return (struct str){bare, size};
}

struct str name_without_clone_suffix(struct str name)
{
    static const char *const kinds[] = {"isra",  "constprop",  "part",        "cold",   "lto_priv", "llvm",
                                        "clone", "localalias", "specialized", "__uniq", "__part"};
    if (str_find_byte(name, '.') == NOT_FOUND)
        return name;
    name = str_take(name, str_find(name, " [clone ."));
    for (size_t dot = 0, next; (next = str_find_byte(str_drop(name, dot + 1), '.')) != NOT_FOUND;) {
        dot += next + 1;
        struct str rest = str_drop(name, dot + 1), word = scan_until(&rest, '.');
        uint64_t number;
        // A compiler numbers a static variable of a function, and the numbers change from build to build.
        if (parse_decimal(word, &number) && !rest.size && is_identifier(name.at[dot - 1]) &&
            str_find_byte(name, '.') == dot)
            return str_take(name, dot);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (str_is(word, kinds[i]) && (!rest.size || is_digit(rest.at[0])))
                return str_take(name, dot);
    }
    return name;
}
