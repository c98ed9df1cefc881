// The sizes of a binary as tables.
#pragma once

#include "analysis/size.h"
#include "writers/sheet.h"

// Adds the heading, the totals and the notes.
void sizes_describe(const struct sizes *sizes, struct sheet *sheet);

// People see the rows nested, with `most_rows` (0: all) at the top and a few under each. Machines get the innermost
// rows, with a column for each level, so that they add up to the total.
void sizes_write(const struct sizes *sizes, size_t most_rows, enum format format, const struct messages *messages,
                 struct out *out);
