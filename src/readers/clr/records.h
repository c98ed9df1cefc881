// The syntax of a CLR Profiler log: one record a line, the first byte giving its kind. Reading a piece of the log needs
// nothing from the others, so any thread may do it.
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "base/vec.h"

#define CLR_ADDRESS_MARK "Function_EIP_"

enum clr_record_kind {
    CLR_ALLOCATION,     // the id is that of its stack
    CLR_CALL,           // the same
    CLR_RAW_FUNCTION,   // its one number is a return address
    CLR_NAMED_FUNCTION, // its text is the name and the signature
    CLR_TYPE,           // its text is the name
    CLR_STACK,          // its numbers are the flags and all that follows them
    CLR_OLDER_STACK,
    CLR_HEADER, // the id is an address; see header.h
};

struct clr_record {
    uint64_t id;
    uint32_t offset;            // in the piece: of its text, if it has one, and in any case in its line
    uint32_t kind : 4;          // enum clr_record_kind
    uint32_t number_count : 28; // its numbers follow those of the record before
};

// Whole lines, and what they hold. All zeros is a piece without text.
struct clr_piece {
    struct str text;
    VEC(struct clr_record) records;
    vec_u64 numbers;
    size_t line_count;   // up to the end, or the line of the error
    struct error *error; // whoever takes it clears it
};

// Replaces the records by those of `piece->text`, up to the first that is malformed.
void clr_piece_read(struct clr_piece *piece);
void clr_piece_deinit(struct clr_piece *piece);

struct str clr_record_text(const struct clr_piece *piece, const struct clr_record *record);

// "the record lacks its `what`"
struct error *clr_record_lacks(const char *what);

enum match clr_probe(struct str head);
