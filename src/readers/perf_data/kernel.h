// Symbols for the kernel and its modules. Those of the running kernel serve only if it is the one recorded.
#pragma once

#include "readers/perf_data/kernel_listing.h"

// Gives every site of IMAGE_PENDING its image and its link address.
struct error *kernel_settle(struct kernel_listing *listing, const struct tasks *tasks);
