// Reading a log's text, backwards as well as forwards, and past the colour codes in it.
#pragma once

#include "base/scan.h"
#include "symbols/identity.h"

// The offset of the first CR or LF; or NOT_FOUND.
size_t find_line_break(struct str text);

// What follows the last CR or LF. Consoles end lines with either.
struct str last_line(struct str text);

// A gap is blanks and colour codes.
size_t color_length(struct str text);
struct str without_end_colors(struct str text);
struct str without_end_gap(struct str text);
bool scan_gap(struct str *text); // whether it held a blank

// Removes a gap and then `word` from the end, if no letter or digit is joined to it.
bool strip_last_word(struct str *text, const char *word);

// The run of such bytes that `text` ends with.
struct str last_run(struct str text, bool (*fits)(char byte));

// The same, without the tail of a colour code that it is joined to.
struct str last_word(struct str text, bool (*fits)(char byte));

// Whether the text ends with a frame number, as "#12 ".
bool ends_with_frame_number(struct str text, uint64_t *number);

// Reads " (BuildId: 0a1b…)".
bool scan_build_id(struct str *text, struct identity *identity);

// A name as C and assembly have them.
bool is_symbol_byte(char byte);
bool is_plain_symbol(struct str text);
