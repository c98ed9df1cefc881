// Offers the cues in a stretch of a log to the recognisers.
#pragma once

#include "filter/patterns.h"
#include "filter/sieve.h"

enum { MOST_RECOGNISERS = 32 };

struct engine {
    struct log log;
    struct patterns patterns;
    const struct recogniser *rows[MOST_RECOGNISERS];
    // A bit for each row that wants a number of this form, or with this neighbour.
    uint32_t by_form[ANY_NUMBER], by_earlier[256], by_before[256], by_after[256];
    uint32_t only_for_code;
    const struct recogniser *by_mark[256]; // by its second byte
    struct sieve sieve;
    const struct recogniser *sieved_for; // the `only` that the sieve was made for
    uint64_t cues;                       // so far
    uint32_t offsets[SIEVE_BYTES + 1];
};

// Free it even if it fails.
struct error *engine_create(struct catalog *catalog, const struct filter_options *options, struct out *out,
                            struct engine **engine);
void engine_destroy_at(struct engine **engine);

// Takes the cues of `log.text` from `log.resume` up to `end`, and copies all that. If one wants to look further ahead
// than the text goes, it stops there, with `log.wanted` set.
void engine_run(struct engine *engine, const char *end);

// The same without the user's patterns, and without copying what follows the last edit.
void engine_take_cues(struct engine *engine, const char *end);

// For an engine whose output is dropped: takes all of `text` from `start` on, and waits for nothing after it.
void engine_try(struct engine *engine, struct str text, const char *start);

// Of an unfinished line, the start that no recogniser would change whatever follows.
struct str engine_settled_part(struct engine *engine, struct str line);
