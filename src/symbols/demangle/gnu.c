// Itanium C++, Rust and D, by libiberty, whose text is that of nm -C and addr2line. LLVM takes the C++ that it
// refuses.
#include "base/memory.h"
#include "base/scan.h"
#include "symbols/demangle/llvm.h"
#include "symbols/demangle/schemes.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    RUST_HASH_DIGITS = 16,
    HARMLESS_SUBSTITUTIONS = 16, // each at most doubles a name
    MOST_COMPONENTS = 1 << 15,
    MOST_DEPTH = 512,
    MOST_D_STEPS = 1 << 22,
};

struct printed {
    jmp_buf too_long;
    size_t size;
    char text[LIMIT_DEMANGLED_BYTES];
};

// Back references let a short name stand for an endless text, and leaving the callback is the only way to stop it.
static void collect(const char *piece, size_t size, void *context)
{
    struct printed *printed = context;
    if (size > sizeof printed->text - printed->size)
        longjmp(printed->too_long, 1);
    if (size) // an empty piece may be null
        memcpy(printed->text + printed->size, piece, size);
    printed->size += size;
}

static struct str print(int (*demangler)(const char *, int, demangle_callbackref, void *), struct str name, int options,
                        struct printed *printed)
{
    char terminated[LIMIT_MANGLED_BYTES + 1];
    if (name.size >= sizeof terminated || str_find_byte(name, '\0') != NOT_FOUND)
        return STR("");
    *(char *)mempcpy(terminated, name.at, name.size) = '\0';
    printed->size = 0;
    if (setjmp(printed->too_long))
        return STR("");
    return demangler(terminated, options, collect, printed) ? (struct str){printed->text, printed->size} : STR("");
}

// A clone keeps its suffix, but for the hash that ThinLTO adds, which differs from build to build.
static struct str with_suffix(struct arena *arena, struct str text, struct str suffix)
{
    return text.size ? JOIN(arena, text, str_take(suffix, str_find(suffix, ".llvm."))) : STR("");
}

bool rust_has_hash(struct str name, const char *before, const char *after)
{
    uint64_t hash;
    if (!str_strip_suffix(&name, after) || name.size < RUST_HASH_DIGITS)
        return false;
    size_t start = name.size - RUST_HASH_DIGITS;
    return str_ends(str_take(name, start), before) && parse_hex(str_drop(name, start), &hash);
}

// Legacy names hold dots of their own, so their suffix starts after the closing E.
static size_t rust_suffix_start(struct str name)
{
    if (str_starts(name, "_R"))
        return str_find_byte(name, '.');
    size_t end = str_find_last(name, "E.");
    return end != NOT_FOUND && rust_has_hash(str_take(name, end), "17h", "") ? end + 1 : name.size;
}

struct str rust_demangle_name(struct arena *arena, struct str name)
{
    struct printed printed;
    size_t suffix = rust_suffix_start(name);
    return with_suffix(arena, print(rust_demangle_callback, str_take(name, suffix), 0, &printed),
                       str_drop(name, suffix));
}

// Whether walking a tree, in which substitutions are shared, visits no more than `*left` components.
static bool is_small(const struct demangle_component *node, const struct demangle_component *pool, size_t pool_size,
                     unsigned depth, size_t *left)
{
    if ((uintptr_t)node - (uintptr_t)pool >= pool_size * sizeof *pool)
        return true;
    if (!*left || depth > MOST_DEPTH)
        return false;
    --*left;
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
        return true;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return is_small(node->u.s_unary_num.sub, pool, pool_size, depth + 1, left);
    default:
        return is_small(node->u.s_binary.left, pool, pool_size, depth + 1, left) &&
               is_small(node->u.s_binary.right, pool, pool_size, depth + 1, left);
    }
}

static bool has_small_tree(struct str name)
{
    if (name.size > DEMANGLE_RECURSION_LIMIT / 2) // libiberty refuses it at once
        return true;
    AUTO_FREE char *terminated = memory_printf("%.*s", STR_ARG(name));
    AUTO_FREE void *pool = nullptr;
    const struct demangle_component *root = cplus_demangle_v3_components(terminated, DMGL_ANSI | DMGL_PARAMS, &pool);
    size_t left = MOST_COMPONENTS;
    return root && is_small(root, pool, 2 * strlen(terminated), 0, &left);
}

// To expand a parameter pack libiberty walks a type without printing, so `collect` cannot stop it.
static bool may_run_away(struct str name)
{
    size_t substitutions = 0;
    for (struct str rest = name; scan_until(&rest, 'S'), rest.size && substitutions <= HARMLESS_SUBSTITUTIONS;)
        substitutions += rest.at[0] < 'a' || rest.at[0] > 'z';
    return substitutions > HARMLESS_SUBSTITUTIONS &&
           (str_contains(name, "Dp") || str_contains(name, "sp") || str_contains(name, "sZ")) &&
           !has_small_tree(name) && !llvm_itanium_is_tame(name.at, name.size);
}

// libiberty writes > > except after an empty pack. A map from lld cannot show that difference, so reports do not.
static struct str evenly_spaced(struct arena *arena, struct str text, enum name_form form)
{
    return form != NAME_FULL && str_contains(text, ">>") ? respell_as_gnu(arena, text) : text;
}

static struct str itanium_signature(struct arena *arena, struct str name, enum name_form form, struct printed *printed)
{
    struct str text = print(cplus_demangle_v3_callback, name, DMGL_ANSI | DMGL_PARAMS, printed);
    if (text.size)
        return evenly_spaced(arena, signature_copy(arena, text, form), form);
    AUTO_FREE char *other = llvm_demangle_itanium(name.at, name.size, LIMIT_DEMANGLED_BYTES);
    return signature_copy(arena, form == NAME_FULL ? str_of(other) : respell_as_gnu(arena, str_of(other)), form);
}

struct str itanium_demangle(struct arena *arena, struct str name, enum name_form form)
{
    if (!str_starts(name, "_Z") && !str_starts(name, "___Z"))
        return STR("");
    size_t dot = str_find_byte(name, '.');
    if (rust_has_hash(dot == NOT_FOUND ? name : str_take(name, rust_suffix_start(name)), "17h", "E")) {
        struct str text = rust_demangle_name(arena, name);
        if (text.size)
            return text;
    }
    struct printed printed;
    struct str stem = str_take(name, dot), suffix = str_drop(name, dot);
    struct str text =
        form == NAME_SHORT || !suffix.size ? itanium_plain(stem, form, printed.text, sizeof printed.text) : STR("");
    if (!text.size && may_run_away(name))
        return text;
    // Even when told not to, libiberty prints the parameters in a special name, such as a thunk's.
    if (!text.size && form == NAME_SHORT && !str_starts(name, "_ZT") && !str_starts(name, "_ZG"))
        text = evenly_spaced(arena, print(cplus_demangle_v3_callback, stem, DMGL_ANSI, &printed), form);
    if (text.size)
        return with_suffix(arena, text, suffix);
    text = itanium_signature(arena, name, form, &printed);
    return text.size || !suffix.size ? text
                                     : with_suffix(arena, itanium_signature(arena, stem, form, &printed), suffix);
}

// libiberty's D demangler cannot be stopped. A reference to a type, Q and a distance in base 26, costs at most as much
// as all that lies within that distance.
static bool d_is_tame(struct str name)
{
    AUTO_FREE uint32_t *steps_before = NEW(uint32_t, name.size + 1);
    for (size_t i = 0; i < name.size && steps_before[i] <= MOST_D_STEPS; i++) {
        size_t distance = 0;
        for (size_t j = i + 1; name.at[i] == 'Q' && j < name.size && is_letter(name.at[j]) && distance <= i; j++) {
            distance = distance * 26 + (name.at[j] | 0x20) - 'a';
            if (name.at[j] >= 'a')
                break;
        }
        bool is_type = distance <= i && !is_digit(name.at[i - distance]);
        steps_before[i + 1] = steps_before[i] + 1 + (is_type ? steps_before[i] - steps_before[i - distance] : 0);
    }
    return steps_before[name.size] && steps_before[name.size] <= MOST_D_STEPS;
}

struct str d_demangle(struct arena *arena, struct str name, enum name_form form)
{
    size_t dot = str_find_byte(name, '.');
    struct str stem = str_take(name, dot);
    if ((!is_digit(name.at[2]) && !str_is(stem, "_Dmain")) || !d_is_tame(stem))
        return STR("");
    AUTO_FREE char *terminated = memory_printf("%.*s", STR_ARG(stem));
    AUTO_FREE char *whole = dlang_demangle(terminated, DMGL_DLANG);
    struct str text = str_of(whole);
    if (text.size > LIMIT_DEMANGLED_BYTES)
        return STR("");
    return with_suffix(arena, signature_shorten(arena, text, form), str_drop(name, dot));
}
