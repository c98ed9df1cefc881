// A pprof profile as its file has it, with ids not yet resolved.
// Samples come before what they refer to, so they are summed in a tree of location ids as they are read.
#pragma once

#include "base/input.h"
#include "profile/pprof_fields.h"
#include "profile/profile.h"

// The messages of one kind, found by their ids.
struct pprof_table {
    struct numbering ids;
    VEC(struct str) messages; // beside the ids
};

struct pprof_message {
    VEC(struct str) strings, sample_types;
    struct str period_type;
    uint64_t numbers[PPROF_FIELDS]; // the profile's own, by field
    struct pprof_table mappings, locations, functions;

    // Under the root, a node's `site` is an index into the label sets; below that, it stands for a location.
    // Each value of a sample has a metric.
    struct profile tree;
    struct interner label_sets; // the label fields of a sample, as they are stored
    struct numbering large_ids;
    struct arena arena;
};

// `message` needs pprof_message_deinit even after an error.
struct error *pprof_message_read(struct pprof_message *message, struct input *input);
void pprof_message_deinit(struct pprof_message *message);

// The index among the locations of the one that a node has; or NONE.
uint32_t pprof_node_location(const struct pprof_message *message, const struct node *node);

// Whether the bytes start as such a message does.
enum match pprof_message_probe(struct str head);
