// What the library has to tell the user short of an error. It never prints; whoever owns the list does.
// Any thread may add. A text that is already in the list is not added again. All zeros is an empty list.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <pthread.h>

struct message {
    bool is_warning; // else a note
    char *text;
};

struct messages {
    VEC(struct message) list;
    pthread_mutex_t lock;
};

// The result may be wrong or incomplete. Say why, and what would mend it. A sound input gives no warning.
PRINTF_LIKE(2) void messages_warn(struct messages *messages, const char *format, ...);

// A choice that was made on the user's behalf, such as an inferred base.
PRINTF_LIKE(2) void messages_note(struct messages *messages, const char *format, ...);

void messages_copy(struct messages *messages, const struct messages *from);

// Turns an error that the work can survive into a warning, and frees it. Null is ignored.
void messages_demote(struct messages *messages, struct error *error);

void messages_deinit(struct messages *messages);
