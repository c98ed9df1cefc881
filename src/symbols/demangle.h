// From a symbol as its source spells it to a name for people. Thread-safe.
#pragma once

#include "base/arena.h"
#include "base/out.h"

// A name past either limit is shown as it is.
constexpr int LIMIT_MANGLED_BYTES = 16 << 10;
constexpr int LIMIT_DEMANGLED_BYTES = 64 << 10;

enum name_form {
    NAME_SHORT,      // gfx::Mesh::draw; no return type, parameters or C decoration. A clone keeps its suffix.
    NAME_PARAMETERS, // gfx::Mesh::draw(int) const; to tell overloads apart
    NAME_FULL,       // all that the scheme's own demangler prints
};

// What the source of a name does to names.
enum naming {
    NAMING_UNDERSCORE = 1 << 0, // the target puts _ before C names: Mach-O, 32-bit x86 Windows, TI COFF
    NAMING_DEMANGLED = 1 << 1,  // a linker or nm may have demangled it, so shorten it by the same rule
};

// A name that does not parse comes back as it is. The result is part of `symbol`, or lives in the arena.
struct str demangle(struct arena *arena, struct str symbol, unsigned naming, enum name_form form);

// Copies text, with the mangled names in it demangled.
void demangle_text(struct out *out, struct str text, enum name_form form);
