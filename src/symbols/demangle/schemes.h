// The mangling schemes. Each takes a name without wrappers, of at most LIMIT_MANGLED_BYTES, and gives a text in the
// arena, or an empty one if the name is not its own.
#pragma once

#include "symbols/demangle.h"

struct str itanium_demangle(struct arena *arena, struct str name, enum name_form form);
struct str rust_demangle_name(struct arena *arena, struct str name);
struct str d_demangle(struct arena *arena, struct str name, enum name_form form);
struct str msvc_demangle(struct arena *arena, struct str name, enum name_form form);
struct str codewarrior_demangle(struct arena *arena, struct str name, enum name_form form);

// The same text as libiberty's for an Itanium name that is only identifiers and simple parameters, in `buffer`; else
// empty.
struct str itanium_plain(struct str name, enum name_form form, char *buffer, size_t size);

// Whether the name ends in the hash of Rust's legacy scheme, mangled or not.
bool rust_has_hash(struct str name, const char *before, const char *after);

// Whether LLVM can demangle an MSVC name in reasonable time and space.
bool msvc_is_tame(struct str name);

// Cuts a demangled name down to a form. Text that is no signature is kept whole. The result is part of `text`, unless
// a clone's suffix has to be joined on.
struct str signature_shorten(struct arena *arena, struct str text, enum name_form form);

// The same, always in the arena.
struct str signature_copy(struct arena *arena, struct str text, enum name_form form);

// A C++ name from LLVM's demangler, as GNU's would spell it. The result is `text`, or lives in the arena.
struct str respell_as_gnu(struct arena *arena, struct str text);
