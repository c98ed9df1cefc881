// The text formats that hold symbols: linker maps and listings. Each is one file here, and shared/ has what several
// use.
#pragma once

#include "objects/formats.h"

// In the order in which they are tried; null past the last.
const struct symbol_format *map_dialect_at(size_t index);
