// Which side of `diff` or `check` each file on the command line belongs to.
#pragma once

#include "cli/command.h"

extern const struct option_spec side_options[]; // --old, --new

enum seat { SEAT_OLD, SEAT_NEW, SEAT_SHARED };

struct seated_file {
    const char *text;
    enum seat seat;
    bool is_symbols; // it came with -e
};

typedef VEC(struct seated_file) vec_seated_file;

// `files` must be empty, and needs freeing even after an error.
struct error *run_seat_files(const struct run *run, vec_seated_file *files);

// For a file that both sides read: fails if it can be read only once.
struct error *seated_file_check_shared(const struct seated_file *file);
