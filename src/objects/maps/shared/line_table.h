// The source lines that some maps list.
#pragma once

#include "symbols/module.h"

// The first row makes the table the module's source of lines. A row reaches to the next, but not past its function.
void line_table_add(struct module *module, uint64_t address, struct str file, uint32_t line);
void line_table_append(struct module *module, const struct module *part);
void line_table_seal(struct module *module);
