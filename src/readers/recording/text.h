// Recordings that came over a serial line, perhaps in the middle of a log: the checked lines of hotsym_dump, or plain
// hexadecimal bytes.
#pragma once

#include "base/messages.h"
#include "base/str.h"

typedef VEC(char) vec_char;

bool recording_text_probe(struct str text);

// Gives the bytes of the last whole dump, on the heap.
struct error *recording_text_decode(struct str text, const char *name, struct messages *messages, vec_char *bytes);
