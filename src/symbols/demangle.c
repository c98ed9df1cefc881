// Tells the schemes apart, and takes off what compilers and linkers wrap around a mangled name.
#include "symbols/demangle.h"

#include "base/scan.h"
#include "symbols/demangle/schemes.h"

// Windows marks a calling convention with the bytes of the arguments: _f@8, @f@8, f@@8, and in MinGW's maps f@8.
static bool strip_decoration(struct str *name)
{
    size_t end = name->size;
    while (end && is_digit(name->at[end - 1]))
        end--;
    if (end < 2 || end == name->size || name->at[end - 1] != '@')
        return false;
    struct str bare = str_take(*name, end - 1);
    if (!str_strip_suffix(&bare, "@") && !str_strip_prefix(&bare, "@"))
        str_strip_prefix(&bare, "_");
    for (size_t i = 0; i < bare.size; i++)
        if (!is_identifier(bare.at[i]) && bare.at[i] != '$')
            return false;
    if (!bare.size || is_digit(bare.at[0]))
        return false;
    *name = bare;
    return true;
}

// The schemes whose names start with _Z, _R or _D. Mach-O and 32-bit Windows put another underscore before that.
static struct str demangle_prefixed(struct arena *arena, struct str name, enum name_form form)
{
    if (name.size > 3 && name.at[1] == '_' && name.at[2] != '_')
        name = str_drop(name, 1);
    switch (name.size > 2 ? name.at[1] : 0) {
    case 'Z':
    case '_':
        return itanium_demangle(arena, name, form);
    case 'R':
        return rust_demangle_name(arena, name);
    case 'D':
        return d_demangle(arena, name, form);
    default:
        return STR("");
    }
}

static struct str demangle_bare(struct arena *arena, struct str name, enum name_form form)
{
    if (str_starts(name, "?"))
        return msvc_demangle(arena, name, form);
    if (!str_starts(name, "_"))
        return STR("");
    size_t version = str_find_byte(name, '@'); // @plt, @@GLIBC_2.34
    struct str text = demangle_prefixed(arena, str_take(name, version), form);
    return text.size && version != NOT_FOUND ? JOIN(arena, text, str_drop(name, version)) : text;
}

// The size of what marks an import slot, unwind data or a PowerPC entry point as belonging to the name that follows.
static size_t wrapper_size(struct str name)
{
    if (str_starts(name, "$"))
        return str_find(name, "$?") + 1; // $unwind$?f@@YAXXZ, $chain$0$?f@@YAXXZ
    if (str_starts(name, "__imp_"))
        return strlen("__imp_");
    return str_starts(name, ".");
}

static struct str demangle_wrapped(struct arena *arena, struct str name, enum name_form form)
{
    if (str_starts(name, ".?A")) // a type, as MSVC's type_info and exceptions name it
        return msvc_demangle(arena, name, form);
    size_t wrapper = wrapper_size(name);
    struct str text = demangle_bare(arena, str_drop(name, wrapper), form);
    if (!text.size)
        return codewarrior_demangle(arena, name, form);
    return wrapper ? JOIN(arena, str_take(name, wrapper), text) : text;
}

// lld demangles Rust's legacy names as C++, which leaves their hash and escapes. Mangling them again mends that.
static struct str demangle_rust_path(struct arena *arena, struct str path)
{
    SCOPED(out_free) struct out mangled = {};
    out_cstr(&mangled, "_ZN");
    for (struct str rest = path; rest.size;) {
        struct str part = str_take(rest, str_find(rest, "::"));
        out_unsigned(&mangled, part.size);
        out_str(&mangled, part);
        rest = str_drop(rest, part.size + 2);
    }
    out_byte(&mangled, 'E');
    struct str text = rust_demangle_name(arena, out_text(&mangled));
    return text.size ? text : str_take(path, str_find_last(path, "::"));
}

// Every function that MSVC's demangler prints has a calling convention.
static bool is_msvc_signature(struct str text)
{
    return str_contains(text, "__cdecl ") || str_contains(text, "call ");
}

static struct str shorten_demangled(struct arena *arena, struct str name, enum name_form form)
{
    if (rust_has_hash(name, "::h", ""))
        return demangle_rust_path(arena, name);
    struct str text = signature_shorten(arena, name, form);
    bool is_cpp = text.size != name.size || str_ends(name, ")") || str_ends(name, ") const") ||
                  str_starts(name, "vtable for ") || str_starts(name, "typeinfo ");
    if (!is_cpp || is_msvc_signature(name))
        return text;
    bool has_quotes = str_find_byte(text, '\'') != NOT_FOUND; // they can mislead the shortening
    return has_quotes ? signature_shorten(arena, respell_as_gnu(arena, name), form) : respell_as_gnu(arena, text);
}

// COFF has no weak definitions, so compilers give the body of f a name of its own: .weak.f.main, .weak.f.default.main
static struct str without_weak_marks(struct str symbol)
{
    struct str rest = symbol;
    struct str name = str_strip_prefix(&rest, ".weak.") ? scan_until(&rest, '.') : STR("");
    return name.size ? name : symbol;
}

struct str demangle(struct arena *arena, struct str symbol, unsigned naming, enum name_form form)
{
    if (symbol.size > LIMIT_DEMANGLED_BYTES)
        return symbol;
    struct str name = without_weak_marks(symbol);
    bool is_decorated = !str_starts(name, "?") && strip_decoration(&name);
    struct str text = name.size <= LIMIT_MANGLED_BYTES ? demangle_wrapped(arena, name, form) : STR("");
    if (text.size)
        return text;
    if (naming & NAMING_DEMANGLED && form != NAME_FULL) {
        text = shorten_demangled(arena, name, form);
        if (!str_equal(text, name))
            return text;
    }
    if (naming & NAMING_UNDERSCORE && !is_decorated && name.size > 1 && !str_starts(name, "__imp_"))
        str_strip_prefix(&name, "_");
    return name;
}
