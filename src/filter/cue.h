// What a recogniser works with. The engine finds a cue, which is a hexadecimal number or a two-byte mark, and offers it
// to each row of the table that its neighbours fit. A row that takes it may learn from the text, name an address, and
// edit the log. Edits go forward only, and a row must pass over its own edits, so that a second run changes nothing.
#pragma once

#include "filter/evidence.h"
#include "filter/filter.h"
#include "filter/spot.h"
#include "filter/text.h"

// A recogniser sees this much on each side of a cue. On a longer line, or far into one that is crowded with cues, it
// sees only its close neighbourhood.
constexpr size_t LIMIT_CONTEXT_BYTES = (size_t)64 << 10;

enum number_form {
    PREFIXED = 1 << 0,   // 0x1a2b
    FULL_WIDTH = 1 << 1, // 8 or 16 digits, or 00007ff6`a1b21075
    LONG_RUN = 1 << 2,   // any other count from 9
    ANY_NUMBER = PREFIXED | FULL_WIDTH | LONG_RUN,
};

struct cue;

struct recogniser {
    bool (*read)(struct cue *cue); // whether it takes the cue
    unsigned forms;                // the numbers that it wants to see
    const char *before, *after;    // the bytes that may be next to them; null for any that is not part of a word
    const char *mark;              // or these two bytes
    enum origin origin;
    enum role top, caller;
    const char *replaces; // how the text starts that it may replace, which an unfinished line has to hold back
    // These two let a LONG_RUN be passed over unread.
    const char *earlier; // what the byte before `before` must be
    bool is_only_for_code;
    // Optional: a quick test that changes nothing, made before the cue's line is found.
    bool (*glance)(const struct cue *cue);
    // Optional, for a mark: the run-time address that it will probably look up, from the text that starts with it.
    bool (*foresee)(struct str text, uint64_t *address);
    bool needs_no_line;
    // It needs only the given symbols, and counts its failures under no binary, so any thread may run it.
    bool is_stateless;
};

// Null past the last. Earlier rows come first.
const struct recogniser *recogniser_at(size_t index);

// What recognisers remember from line to line.
struct memory {
    struct mapping last_listed; // the mappings of one file in a row, as one
    uint64_t maps_read_until;   // each `until` is an offset in the log, up to which that was looked for
    uint64_t apple_images_until, esp_hash_until;
    VEC(struct binary *) apple_images, markup_modules;
    struct numbering hopeless; // stretches of memory whose load address could not be inferred
    uint64_t program_counter;  // the last one in a register dump
    uint64_t kernel_fault;     // the link address of the last faulting line in an oops
    size_t glibc_depth;        // frames so far in this backtrace
    const struct source *esp_application;
    char esp_hash[65];
    bool has_esp_hash;
    enum { CLR_UNPLACED, CLR_PLACED, CLR_LOST } clr;
};

struct log {
    const struct filter_options *options;
    struct target target;
    struct spots spots;
    struct memory memory;
    const struct spot *last_spot; // of the latest log_name, with a name or without; or null
    struct out *out;
    struct error *error;      // to be returned once the whole log is copied
    struct numbering *strays; // if set, collects run-time addresses that are in no known code

    struct str text;    // what has arrived, from a little before the current line
    uint64_t offset;    // of `text` in the log
    const char *copied; // all before this is written
    const char *resume; // where to look for the next cue
    const char *horizon, *line_start, *line_end;
    size_t cues_in_line;
    const struct recogniser *only; // the log is of one format that other rows would spoil
    uint64_t waited_until;         // nothing more came after this offset, so no cue before it waits again
    size_t wanted;                 // if not 0, the cue is to be offered again when `text` has this size
    bool is_helper;                // of the one engine that reads the log in order
    bool is_scout;                 // see cue_check_build
    struct out scratch;
};

struct cue {
    struct log *log;
    const struct recogniser *recogniser;
    struct str token; // the number with its 0x, or the mark
    uint64_t value;
    unsigned form, digits;
    struct str before, after; // the rest of the line, without its line end
};

void cue_find_line(struct cue *cue);

static inline struct str cue_line(const struct cue *cue)
{
    return str_between(cue->before.at, cue->after.at + cue->after.size);
}

// The log before the cue's line, as far as it is kept; and the last line of that.
struct str cue_history(const struct cue *cue);
struct str cue_previous_line(const struct cue *cue);

// Up to `size` bytes from the start of the cue's line, for a format that explains its addresses later. It waits only
// briefly for a live log. If it fails, take the cue without doing anything: it will be offered again.
bool cue_look_ahead(struct cue *cue, size_t size, struct str *text);

static inline uint64_t log_offset_of(const struct log *log, const char *at)
{
    return log->offset + (uint64_t)(at - log->text.at);
}

// For a helper that meets a cue which depends on earlier lines, or bears on later ones. Gives true.
static inline bool cue_leave_to_leader(struct cue *cue)
{
    cue->log->wanted = SIZE_MAX;
    return true;
}

// Copies the log up to `replaced`, drops that, and gives the place for what comes instead.
static inline struct out *log_replace(struct log *log, struct str replaced)
{
    const char *end = replaced.at + replaced.size;
    if (replaced.at > log->copied)
        out_str(log->out, str_between(log->copied, replaced.at));
    log->copied = MAX(log->copied, end);
    log->resume = MAX(log->resume, end);
    return log->out;
}

// Both give true, as a recogniser's last word.
static inline bool cue_skip_to(struct cue *cue, const char *at)
{
    cue->log->resume = MAX(cue->log->resume, at);
    return true;
}

static inline bool cue_skip_line(struct cue *cue)
{
    return cue_skip_to(cue, cue->after.at + cue->after.size);
}

// An address that a recogniser has read.
struct mention {
    struct position position;
    enum role role;
    enum {
        NEEDS_NAME,
        NEEDS_LINES,      // the log has a name for it
        NEEDS_EVERY_LINE, // the same, in a format whose frames we write without a line if one is lacking
        MAY_BE_DATA,      // it is no loss if it is not in code
    } need;
    bool has_run_address; // besides `position`, which tells where the binary was loaded
    uint64_t run_address;
    enum call_claim call;
    struct function_claim function;
};

// With the origin and the role that the recogniser's row states. `binary` may be null for FROM_PROCESS.
static inline struct mention cue_mention(const struct cue *cue, struct binary *binary, uint64_t address, bool is_caller)
{
    const struct recogniser *row = cue->recogniser;
    return (struct mention){{binary, row->origin, address}, is_caller ? row->caller : row->top};
}

// Call this before the first frame of a binary, since the frames that show another build may come after it. It has a
// scout read on a little, once for each source. If it fails, as cue_look_ahead.
bool cue_check_build(struct cue *cue, struct binary *binary);

// What to write for it; or null, and then the summary accounts for it. Valid until the next call.
const struct spot *log_name(struct log *log, struct mention mention);

// Puts " [function+0x1c at file:line]" at a place in the line, unless such a note is there. Gives true.
bool cue_note(struct cue *cue, const char *at, struct mention mention);

// A symbol as its file spells it, in whatever encoding, unless it holds a control code.
void symbol_write(const struct symbol *symbol, struct out *out);

// The length of the note that `text` starts with, or 0.
size_t note_length(struct str text);

// "file:line:column", with as much as is known.
void frame_write_source(const struct frame *frame, bool with_column, struct out *out);

// Has `write` replace part of the line, in one copy of the line for each frame. Gives true.
typedef void frame_writer(const struct cue *cue, const struct spot *spot, const struct frame *frame, struct out *out);
bool cue_write_frames(struct cue *cue, struct str replaced, const struct spot *spot, frame_writer *write);

// As the cue's line ends.
const char *cue_line_end(const struct cue *cue);
