// An output file that appears whole or not at all: a run that fails or is killed leaves the old file as it was.
#pragma once

#include "base/out.h"

struct out_file {
    struct out out;
    char *path;
    char *temporary_path; // null while the file has no name
    bool is_direct;       // a device, pipe or descriptor, which cannot be replaced
};

struct error *out_file_open(struct out_file *file, const char *path);

// Puts the file in its place.
struct error *out_file_commit(struct out_file *file);

// Discards it unless it was committed. Safe on all zeros.
void out_file_close(struct out_file *file);
