/* hotsym: names for addresses, and profiles as rows and reports. The manual's library.md has examples.
 *
 * Threads  Any number of threads may use a handle at once, until one closes it.
 * Errors   A call that can fail returns a hotsym_error, which the caller frees, or NULL on success.
 *          Only exhausted memory ends the process. Nothing is printed.
 * Signals  No call may be made in a signal handler.
 * Text     Names are the bytes that the input holds, up to any NUL. Whatever is not known is NULL.
 * Growth   Later releases may add members at the end of the structures that the library returns.
 */
#ifndef HOTSYM_H
#define HOTSYM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* "1.0.0" */
const char *hotsym_version(void);

/* ---- Errors ---- */

typedef struct hotsym_error hotsym_error;

const char *hotsym_error_message(const hotsym_error *error); /* the file, the place and the cause */
const char *hotsym_error_hint(const hotsym_error *error);    /* what to try; or NULL */
void hotsym_error_free(hotsym_error *error);                 /* this, like every _free and _close, accepts NULL */

/* ---- Options ---- */

/* A member without a comment means what the command line's option of that name does. Zero is the default, and so is a
 * NULL for the whole. The library copies what it keeps. */
typedef struct hotsym_options {
    const char *symbol_path; /* folders, with colons between them; HOTSYM_SYMBOL_PATH follows them */
    const char *sysroot;
    bool force;

    /* Only for profiles: */
    bool with_files; /* read debug data for the source file of each row, which takes time */
    bool no_inlines;
    const char *from, *metric, *by;
    const char *focus, *ignore, *hide, *show, *thread;
    uint64_t rate;
    uintptr_t no_report; /* not 0: no report will be written, so a trace is summed by function, much faster */

    void *reserved[7]; /* leave these NULL */
} hotsym_options;

/* ---- Names ---- */

enum hotsym_flag {
    HOTSYM_FULL_NAMES = 1,      /* whole signatures, not short names such as gfx::Mesh::draw */
    HOTSYM_RETURN_ADDRESSES = 2 /* name the call before each address */
};

/* Demangles a C++ (Itanium, MSVC, CodeWarrior), Rust or D symbol; any other comes back as it is. Release the result
 * with free(). */
char *hotsym_demangle(const char *symbol, unsigned flags);

/* ---- Addresses ---- */

typedef struct hotsym_symbols hotsym_symbols;

/* Opens programs, libraries, PDB files and linker maps as one address space. Each is FILE, or FILE@BASE with the
 * hexadecimal address at which its image starts, as dladdr gives it. The files are mapped, and must not shrink while
 * they are open. */
hotsym_error *hotsym_symbols_open(const char *const *files, size_t count, const hotsym_options *options,
                                  hotsym_symbols **symbols);
void hotsym_symbols_close(hotsym_symbols *symbols);

/* Why answers may be lacking, such as debug data from another build. NULL past the last; resolving may add more. */
const char *hotsym_symbols_warning(const hotsym_symbols *symbols, size_t index);

typedef struct hotsym_frame {
    const char *function; /* demangled */
    const char *file;
    uint32_t line, column;            /* 0 if unknown */
    const struct hotsym_frame *outer; /* what this was inlined into; NULL in the real function */
} hotsym_frame;

/* What lies at one address. An address in no symbol is unknown: it never gets the name of a neighbour. */
typedef struct hotsym_place {
    const char *module;        /* NULL if the address is in none of the files */
    const char *symbol;        /* code or data, as its file spells it */
    uint64_t offset;           /* from the start of the symbol */
    const hotsym_frame *frame; /* the innermost; there is one whenever there is a symbol */
    bool is_uncertain;         /* the file omits static functions, and this may be in one that follows the symbol */
    const char *hint;          /* if it is unknown or uncertain: how to get a file with more names; or NULL */
} hotsym_place;

/* Answers own their places, frames and text, and may outlive the symbols. */
typedef struct hotsym_answers hotsym_answers;

/* Resolves one run-time address or many. A batch is much faster than its addresses one by one, and uses all cores. */
hotsym_answers *hotsym_resolve(const hotsym_symbols *symbols, const uint64_t *addresses, size_t count, unsigned flags);
const hotsym_place *hotsym_answer(const hotsym_answers *answers, size_t index); /* NULL past the last */
void hotsym_answers_free(hotsym_answers *answers);

/* ---- Profiles ---- */

typedef struct hotsym_profile hotsym_profile;

/* Reads profiles of any one format, and adds them up. Files with symbols may be among them, in any order. */
hotsym_error *hotsym_profile_open(const char *const *files, size_t count, const hotsym_options *options,
                                  hotsym_profile **profile);
void hotsym_profile_close(hotsym_profile *profile);

/* Why the figures may be wrong or incomplete. NULL past the last; a sound input has none. */
const char *hotsym_profile_warning(const hotsym_profile *profile, size_t index);

/* A figure that the source does not record. */
#define HOTSYM_ABSENT INT64_MIN

/* Costs are exact integers. Divide them by `divisor` to get the metric's unit. */
typedef struct hotsym_summary {
    const char *format, *metric, *unit;
    int64_t divisor;
    double seconds;         /* in one unit; 0 if it is no time, or the rate is unknown */
    int64_t total, unnamed; /* the sum of the rows' self costs, and the part of it in no known function */
    size_t row_count;
    bool self_is_estimated, total_is_estimated; /* in the rows: inferred from counts of calls, as gprof does */
} hotsym_summary;

/* A function, or whatever else hotsym_options.by asks for. */
typedef struct hotsym_row {
    const char *name; /* for people; never NULL, and no two rows share one */
    const char *symbol, *module, *file;
    uint32_t line;
    bool is_uncertain; /* as in hotsym_place */
    int64_t self, total, calls;
    int64_t self_min, self_max, total_min, total_max; /* of one call */
    const char *hint; /* in a row of unknown addresses: why they have no name, and what would give them one */
} hotsym_row;

/* Both last until the profile is closed. Rows come costliest first, as in `hotsym top`, and are NULL past the last. */
const hotsym_summary *hotsym_profile_summary(const hotsym_profile *profile);
const hotsym_row *hotsym_profile_row(const hotsym_profile *profile, size_t index);

/* Writes the page of `hotsym report`. The file appears whole or not at all, and never replaces an input. */
hotsym_error *hotsym_profile_write_report(hotsym_profile *profile, const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
