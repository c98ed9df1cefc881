// Microsoft's C++ names, by LLVM, and those of Bartok, Singularity's C# compiler, which are mangled the same way.
#include "base/memory.h"
#include "base/scan.h"
#include "symbols/demangle/llvm.h"
#include "symbols/demangle/schemes.h"

enum { MOST_PLAIN_PARTS = 8 };

// The parts of ?draw@Mesh@gfx@@..., innermost first; none if one is an operator, a template or a back reference.
static size_t plain_parts(struct str name, struct str *parts, struct str *type)
{
    size_t count = 0;
    for (*type = str_drop(name, 1); !str_strip_prefix(type, "@"); count++) {
        if (!type->size || count == MOST_PLAIN_PARTS || type->at[0] == '?' || is_digit(type->at[0]))
            return 0;
        parts[count] = scan_until(type, '@');
    }
    return count;
}

// Whether the type is that of a function and no thunk, whose adjustment belongs in its name.
static bool is_plain_function(struct str type)
{
    return type.size > 4 && type.at[0] && strchr("ACEIKMQSUY", type.at[0]) &&
           (str_ends(type, "XZ") || str_ends(type, "@Z"));
}

static struct str plain_path(struct arena *arena, const struct str *parts, size_t count)
{
    struct str pieces[2 * MOST_PLAIN_PARTS];
    for (size_t i = 0; i < count; i++) {
        pieces[2 * i] = parts[count - 1 - i];
        pieces[2 * i + 1] = STR("::");
    }
    return arena_join(arena, pieces, 2 * count - 1);
}

static bool strip_bartok_type(struct str *text)
{
    return str_strip_prefix(text, "Class_") || str_strip_prefix(text, "Struct_");
}

// An underscore stands for a dot, and $_ for an underscore.
static void put_managed(struct out *out, struct str name)
{
    for (size_t i = 0; i < name.size; i++) {
        bool is_escape = str_starts(str_drop(name, i), "$_");
        out_byte(out, is_escape ? '_' : name.at[i] == '_' ? '.' : name.at[i]);
        i += is_escape;
    }
}

// From "(struct Class_System_String *, int)" to "(System.String, int)".
static void put_managed_parameters(struct out *out, struct str text)
{
    str_strip_suffix(&text, ")");
    out_byte(out, '(');
    for (text = str_drop(text, 1); text.size && !str_is(text, "void");) {
        struct str type = str_trim(scan_until(&text, ','));
        str_strip_prefix(&type, "struct ");
        bool is_array = str_strip_prefix(&type, "ClassVector_");
        if (is_array || str_starts(type, "Class_"))
            str_strip_suffix(&type, " *");
        if (strip_bartok_type(&type) || is_array)
            put_managed(out, type);
        else
            out_str(out, type);
        out_cstr(out, is_array ? "[]" : "");
        out_cstr(out, text.size ? ", " : "");
    }
    out_byte(out, ')');
}

// ?<kind>_<member>@<Class|Struct>_<type>@@<signature>, where the kind is m (method), g (static) or c (static field).
static struct str bartok_name(struct arena *arena, struct str member, struct str type, struct str signature)
{
    if (!(str_starts(member, "m_") || str_starts(member, "g_") || str_starts(member, "c_")) ||
        !strip_bartok_type(&type))
        return STR("");
    SCOPED(out_free) struct out text = {};
    put_managed(&text, type);
    out_byte(&text, '.');
    put_managed(&text, str_drop(member, 2));
    if (str_ends(signature, ")"))
        put_managed_parameters(&text, str_drop(signature, str_find_byte(signature, '(')));
    return arena_copy(arena, out_text(&text));
}

struct str msvc_demangle(struct arena *arena, struct str name, enum name_form form)
{
    struct str parts[MOST_PLAIN_PARTS], type;
    size_t count = plain_parts(name, parts, &type);
    // Bartok makes every member static, which tells its names from a C++ member such as Class_A::m_size.
    bool may_be_bartok = count == 2 && (str_starts(type, "S") || str_starts(type, "2"));
    if (form == NAME_SHORT && count && !may_be_bartok && is_plain_function(type))
        return plain_path(arena, parts, count);
    size_t used = 0;
    AUTO_FREE char *whole = msvc_is_tame(name) ? llvm_demangle_msvc(name.at, name.size, &used) : nullptr;
    struct str text = str_of(whole), suffix = str_drop(name, used);
    if (str_starts(name, "??_7") || str_starts(name, "??_8") || str_starts(name, "??_R4") || str_starts(name, "??@"))
        suffix.size = 0; // LLVM reads only the first base of a table, and only the hash of a hashed name
    if (!text.size || text.size > LIMIT_DEMANGLED_BYTES || (suffix.size && !strchr(".$", suffix.at[0])))
        return STR("");
    struct str managed =
        may_be_bartok ? bartok_name(arena, parts[0], parts[1], form == NAME_SHORT ? STR("") : text) : STR("");
    return JOIN(arena, managed.size ? managed : signature_shorten(arena, text, form), suffix);
}
