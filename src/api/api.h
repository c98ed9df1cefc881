// What the public handles share.
#pragma once

#include "hotsym.h"
#include "objects/catalog.h"

#include <locale.h>

// The files behind one handle.
struct files {
    struct catalog catalog;
    struct messages messages;
    struct arena arena;
};

// `files` must be all zeros, and must not move afterwards.
void files_init(struct files *files, const hotsym_options *options);
void files_deinit(struct files *files);
const char *files_warning(const struct files *files, size_t index);

// A copy that ends in a NUL; or null for an empty text.
static inline const char *public_text(struct arena *arena, struct str text)
{
    return text.size ? arena_copy(arena, text).at : nullptr;
}

static inline hotsym_error *public_error(struct error *error)
{
    return (hotsym_error *)error;
}

// To the end of the scope, this thread has the "C" locale, so that the host's cannot change numbers and patterns.
#define IN_PLAIN_LOCALE [[maybe_unused]] SCOPED(plain_locale_end) locale_t host_locale_ = plain_locale_begin()
locale_t plain_locale_begin(void);
void plain_locale_end(locale_t *previous);
