// Advice on an argument that is sound, but stands in the wrong place. Both pass a null error through.
#pragma once

#include "cli/command.h"

// For the failure to open `argument` as symbols: it may be a profile or an address, or have a faulty @BASE.
struct error *mistake_in_symbols(struct error *error, const char *argument);

// For the failure to read a command's operands: one may be the name of a function.
struct error *mistake_in_operands(struct error *error, const struct run *run);
