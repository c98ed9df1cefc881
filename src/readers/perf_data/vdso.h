// Symbols for the vdso, the code that the kernel maps into every process.
#pragma once

#include "readers/perf_data/tasks.h"

// If an image is the vdso and no file has it: settles it as this process's own, provided that is the same.
void vdso_settle(const struct tasks *tasks, uint32_t image);
