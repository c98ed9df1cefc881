// The functions of a unit that have code, and the calls that were inlined into each. A unit's list is read on first
// need, and so is each function's body and each name.
#pragma once

#include "base/intern.h"
#include "base/once.h"
#include "objects/dwarf/origin.h"
#include "objects/dwarf/spans.h"

// A function, or a call that was inlined into it.
struct scope {
    uint64_t entry : 56, entry_kind : 8; // a reference to what names it
    const struct origin *_Atomic origin;
    uint32_t parent; // among its function's calls; NONE if that is the function itself
    uint32_t call_line;
    uint64_t call_file : 22, call_column : 16, discriminator : 26;
};

struct body {
    struct scope *calls; // a call comes before those inside it
    vec_span spans;      // of the calls
};

struct dwarf_function {
    struct scope scope;
    const struct body *_Atomic body;
};

struct function_list {
    struct once read;
    VEC(struct dwarf_function) functions;
    vec_span spans;   // those that start in code; see span_is_live
    bool has_skipped; // something that could hold a function
};

struct unit_functions {
    struct function_list quick, thorough;
    pthread_mutex_t lock; // for the rest
    struct arena arena;
    struct numbering references;
    VEC(const struct origin *) origins; // beside the references
};

void unit_functions_deinit(struct unit_functions *functions);

// A quick list leaves out what is inside types and other functions: nested functions, and methods of local classes.
struct function_list *unit_function_list(struct dwarf_unit *unit, bool thorough);

// False for a span that was left by a function that the linker dropped.
bool span_is_live(struct dwarf_unit *unit, struct function_list *list, const struct span *span);

const struct body *function_body(struct dwarf_unit *unit, struct dwarf_function *function);

// The innermost inlined call at an address; or null.
struct scope *body_call_at(const struct body *body, uint64_t address);

const struct origin *scope_origin(struct dwarf_unit *unit, struct scope *scope);
