// Finding the name in a demangled signature. One rule serves every demangler and every linker's map, so that they
// agree.
#include "base/scan.h"
#include "symbols/demangle/schemes.h"

struct signature {
    struct str prefix; // such as "non-virtual thunk to "
    const char *name, *parameters, *end;
    struct str tail; // what follows the parameters and their qualifiers
};

static bool strip_any(struct str *text, const char *const *prefixes)
{
    while (*prefixes && !str_strip_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

// Takes the word "operator" and its symbol, whose brackets open and close nothing.
static bool skip_operator(struct str *text, char before)
{
    static const char *const symbols[] = {"()", "[]",    "<=>",  "<<=", ">>=", "->*", "<<", ">>", "<=",   ">=",
                                          "->", "\"\" ", "\"\"", "&&",  "<",   ">",   "*",  "&",  nullptr};
    struct str rest = *text;
    if (is_identifier(before) || !str_strip_prefix(&rest, "operator") || (rest.size && is_identifier(rest.at[0])))
        return false;
    // Only GNU's demangler parts operator< from its template arguments by a space.
    bool has_arguments = str_starts(rest, "<<") && rest.size > 2 && is_identifier(rest.at[2]);
    if (has_arguments)
        rest = str_drop(rest, 1);
    else
        strip_any(&rest, symbols);
    str_strip_prefix(&rest, str_starts(rest, " <") ? " " : "");
    *text = rest;
    return true;
}

// Whether the < or > that starts the text belongs to an operator in a template argument: (1)<(2), N<<(1), 1 <= 2.
static bool is_comparison(struct str text, size_t angles)
{
    if (!angles)
        return false;
    if (str_starts(str_drop(text, 1), "="))
        return true;
    if (text.at[0] == '>')
        return false;
    return text.at[-1] == ')' || str_starts(text, "< ") || str_starts(text, "<<(") || str_starts(text, "<< ") ||
           (text.at[-1] == '<' && str_starts(text, "<("));
}

// Takes a bracketed group or one of MSVC's `quotes'. Inside other brackets < and > may be operators, and are not
// counted.
static bool skip_group(struct str *text)
{
    size_t brackets = 0, angles = 0, quotes = 0;
    char before = ' ';
    do {
        char c = text->at[0];
        if (c == 'o' && skip_operator(text, before))
            continue;
        if (c == '`' || (c == '\'' && quotes))
            quotes += c == '`' || before == ' ' ? 1 : -1; // `dynamic initializer for 'x''
        else if (c == '(' || c == '[' || c == '{')
            brackets++;
        else if (c == ')' || c == ']' || c == '}')
            brackets -= brackets > 0;
        else if (c == '<' && !brackets && !quotes && !is_comparison(*text, angles))
            angles++;
        else if (c == '>' && !brackets && !quotes && before != '-' && !is_comparison(*text, angles))
            angles -= angles > 0;
        before = c;
        *text = str_drop(*text, 1);
    } while (text->size && (brackets || angles || quotes));
    return !brackets && !angles && !quotes;
}

static void skip_qualifiers(struct str *text)
{
    static const char *const qualifiers[] = {" const",      " volatile",    " restrict", " &&",        " &",
                                             " __restrict", " __unaligned", " noexcept", " immutable", " shared",
                                             " inout",      "const",        nullptr};
    while (strip_any(text, qualifiers))
        continue;
}

// Whether a group holds the name itself, as in void (*f(int))(char) or int (__cdecl *handler)(void).
static bool is_declarator(struct str group, struct str after)
{
    return (str_starts(after, "(") || str_starts(after, "[") || str_starts(after, " [")) &&
           !str_starts(after, " [clone ") && (str_find_byte(group, '*') != NOT_FOUND || str_starts(group, "(&"));
}

// Takes a group in parentheses, and says whether they are the parameters. A declarator is entered instead.
static bool take_parentheses(struct str *rest, struct signature *found, char before)
{
    struct str group = *rest;
    bool is_closed = skip_group(rest);
    group.size -= rest->size;
    struct str name = str_between(found->name, group.at);
    bool is_d_template = before == '!' && !str_ends(name, "operator!");
    bool follows_name = name.size && before != ' ' && !is_d_template && !str_is(name, "decltype");
    if (is_closed && !follows_name && is_declarator(group, *rest)) {
        *rest = str_take(str_drop(group, 1), group.size - 2);
        found->name = rest->at;
        return false;
    }
    struct str after = *rest;
    skip_qualifiers(&after);
    if (str_starts(after, "::") || (after.size > 1 && after.at[0] == '.' && is_identifier(after.at[1]))) {
        *rest = after; // a function as the scope of a local name
        return false;
    }
    if (!is_closed || !follows_name)
        return false;
    *found = (struct signature){found->prefix, found->name, group.at, after.at, after};
    return true;
}

// The name starts after the last space, * or & outside brackets; but a conversion operator holds these itself.
static struct signature find_name(struct str prefix, struct str rest)
{
    struct signature found = {prefix, rest.at};
    bool in_operator = false;
    unsigned groups_left = 256; // declarators are scanned again for each level
    for (char before = ' '; rest.size && groups_left; before = rest.at[-1]) {
        char c = rest.at[0];
        if (c == 'o' && skip_operator(&rest, before)) {
            in_operator = true;
        } else if (c == '(') {
            groups_left--;
            if (take_parentheses(&rest, &found, before))
                return found;
        } else if (c == '<' || c == '[' || c == '{' || c == '`') {
            skip_group(&rest);
        } else {
            rest = str_drop(rest, 1);
            if ((c == ' ' || c == '*' || c == '&') && !in_operator && !str_starts(rest, "`RTTI Type"))
                found.name = rest.at;
        }
    }
    found.end = rest.at;
    return found;
}

static struct str take_prefix(struct str *text)
{
    static const char *const prefixes[] = {"non-virtual thunk to ",      "virtual thunk to ",
                                           "covariant return thunk to ", "transaction clone for ",
                                           "non-transaction clone for ", "invocation function for block in ",
                                           "hidden alias for ",          nullptr};
    struct str whole = *text;
    strip_any(text, prefixes);
    return str_take(whole, whole.size - text->size);
}

// Words about a type or a variable, such as "typeinfo for void (int)"; or a string literal.
static bool is_description(struct str text)
{
    static const char *const starts[] = {"vtable for ",
                                         "typeinfo ",
                                         "VTT for ",
                                         "construction vtable ",
                                         "guard variable ",
                                         "reference temporary ",
                                         "TLS ",
                                         "thread-local ",
                                         "template parameter object ",
                                         "literal string",
                                         "\"",
                                         "L\"",
                                         "u\"",
                                         "U\"",
                                         "-[",
                                         "+[",
                                         nullptr};
    return strip_any(&text, starts);
}

// MSVC's names for variables hold their type.
static bool is_declaration(struct str text)
{
    static const char *const starts[] = {
        "public: ", "protected: ", "private: ", "[thunk]: ", "extern \"C\" ", "class ",          "struct ",
        "union ",   "enum ",       "const ",    "volatile ", "unsigned ",     "signed ",         "void ",
        "bool ",    "char ",       "short ",    "int ",      "long ",         "float ",          "double ",
        "__int64 ", "wchar_t ",    "char8_t ",  "char16_t ", "char32_t ",     "std::nullptr_t ", nullptr};
    return strip_any(&text, starts);
}

// From GNU's " [clone .isra.0] [clone .cold]" or LLVM's " (.isra.0.cold)", and a version, to ".isra.0.cold". Fails on
// anything else.
static bool clone_suffix(struct arena *arena, struct str tail, struct str *suffix)
{
    *suffix = STR("");
    for (unsigned left = 16; left && (str_starts(tail, " [clone .") || str_starts(tail, " (.")); left--) {
        char closer = tail.at[1] == '[' ? ']' : ')';
        tail = str_drop(tail, str_find_byte(tail, '.'));
        struct str part = scan_until(&tail, closer);
        *suffix = JOIN(arena, *suffix, str_take(part, str_find(part, ".llvm.")));
    }
    if (str_starts(tail, "@"))
        *suffix = JOIN(arena, *suffix, tail);
    return !tail.size || tail.at[0] == '@';
}

struct str signature_shorten(struct arena *arena, struct str text, enum name_form form)
{
    bool is_one_word = str_find_byte(text, '(') == NOT_FOUND && str_find_byte(text, ' ') == NOT_FOUND;
    if (form == NAME_FULL || is_one_word || is_description(text))
        return text;
    struct str rest = text, prefix = take_prefix(&rest), suffix;
    struct signature found = find_name(prefix, rest);
    if (found.name == found.end || (!found.parameters && !is_declaration(text)) ||
        !clone_suffix(arena, found.tail, &suffix))
        return text;
    bool is_short = form == NAME_SHORT;
    struct str name = str_between(found.name, is_short && found.parameters ? found.parameters : found.end);
    return prefix.size || suffix.size ? JOIN(arena, prefix, name, is_short ? suffix : found.tail) : name;
}

struct str signature_copy(struct arena *arena, struct str text, enum name_form form)
{
    return arena_copy(arena, signature_shorten(arena, text, form));
}
