// How an object file is named to people.
#pragma once

#include "symbols/module.h"

// "x.o" or "lib.a(x.o)", without folders, and not yet escaped.
static inline void unit_write(const struct unit *unit, struct out *out)
{
    out_str(out, path_base_name(unit->library));
    out_cstr(out, unit->library.size ? "(" : "");
    out_str(out, path_base_name(unit->object));
    out_cstr(out, unit->library.size ? ")" : "");
}
