// What `filter` shares with the tools that it stands in for.
#pragma once

#include "cli/command.h"
#include "filter/filter.h"

extern const struct option_spec dolphin_options[], clr_options[];

// Filters the logs, or else standard input, with the run's symbols and options, showing messages as they come.
// A null `output_path` is the run's usual output.
struct error *run_filter_logs(struct run *run, enum filter_scope scope, const char *const *paths, size_t count,
                              const char *output_path);
