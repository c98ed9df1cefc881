// The chain of references that pulled a symbol in.
#pragma once

#include "analysis/why.h"
#include "base/messages.h"
#include "writers/table.h"

void chain_write(const struct module *module, const struct chain *chain, enum format format,
                 const struct messages *messages, struct out *out);
