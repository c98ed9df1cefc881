// The steps that every command on a profile shares: from its options and operands to a view.
#pragma once

#include "analysis/view.h"
#include "cli/command.h"
#include "readers/load.h"
#include "writers/table.h"

extern const struct option_spec reading_options[];   // --from, --rate, --hook-cost
extern const struct option_spec selection_options[]; // --metric, --by, --focus and the like
extern const struct option_spec table_options[];     // --format, -n

// Start from all zeros, and set in `options` and `selection` what the command itself wants.
struct study {
    struct read_options options;
    struct selection selection;
    struct profile profile;
    struct names names;
    struct view view;
};

void study_deinit(struct study *study);

// Adds what the user's options say to `options` and `selection`.
struct error *study_take_options(struct run *run, struct study *study);

// Reads the files into the profile, adding those that hold symbols to the catalog.
struct error *study_read(struct study *study, struct catalog *catalog, const char *const *files, size_t count);

// The same for the next run among the profiles that wait in a loader.
struct error *study_read_run(struct study *study, struct loader *all);

// Names the profile and builds the view.
struct error *study_view(struct study *study, struct catalog *catalog);

// All of it: the options, -e, and the operands or else the profile in the current folder.
struct error *study_open(struct run *run, struct study *study);

struct table_style {
    enum format format; // --format, else what the suffix of -o suggests
    size_t most_rows;   // 0 for all
};

// Whether -o names a page, and no --format says otherwise.
bool run_wants_page(const struct run *run);

// Fails if -o names a page or a picture, and the command would write something else there.
struct error *run_check_output_name(const struct run *run);

// It makes that check too.
struct error *run_table_style(const struct run *run, size_t rows_for_people, struct table_style *style);
