// What the formats of `hotsym addr` write an answer with. Each function escapes its text for the format.
#pragma once

#include "cli/addr/answer.h"

// One thread's work on a run of queries.
struct writer {
    const struct answering *answering;
    struct answer answer;
    struct out *out, scratch;
    struct arena kept, passing; // for the cache of names, and for this run alone
};

// Each name is demangled and escaped once, by whichever thread meets it first.
struct name_cache *name_cache_create(void);
void name_cache_destroy(struct name_cache *cache);

// Asks the memory for the names of these symbols.
void name_cache_fetch(struct name_cache *cache, const struct extent *extents, size_t count);

void writer_deinit(struct writer *writer);

void write_text(struct writer *writer, struct str text);
void write_name(struct writer *writer, struct str symbol);
void write_other_names(struct writer *writer); // " (also f, g and 2 more)", or nothing
void write_object(struct writer *writer);
void write_reason(struct writer *writer);
void write_steps(struct writer *writer, const char *first, const char *between);

// The formats.
void write_for_people(struct writer *writer);
void write_json(struct writer *writer);
void write_csv(struct writer *writer);

#define CSV_HEADER "address,symbol,offset,function,file,line,uncertain\n"
