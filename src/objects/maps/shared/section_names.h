// What the name of a section tells, since most maps give nothing else.
#pragma once

#include "symbols/module.h"

// Beside enum section_flag: the name says what the section holds. Alone, it means read-only data.
enum { NAME_IS_KNOWN = 1 << 15 };

// For an output or input section; 0 if the name tells nothing.
unsigned section_name_flags(struct str name);

// The kind of the symbols in a section with these name flags. Where nothing is known they count as code: a sample
// can only fall in code, so that never names one wrongly.
static inline enum symbol_kind kind_in_section(unsigned name_flags)
{
    return name_flags & SECTION_CODE || !name_flags ? SYMBOL_CODE : SYMBOL_DATA;
}

// The function or variable that an input section was made for, as in .text.unlikely.parse; or empty.
struct str section_name_symbol(struct str name);

// Whether a symbol only marks where a section ends or starts, as _etext and __bss_start do.
bool symbol_name_is_marker(struct str name);
