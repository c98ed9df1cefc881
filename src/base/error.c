#include "base/error.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    struct error *error = NEW(struct error, 1);
    error->kind = kind;
    FORMAT_INTO(error->message, format);
    return error;
}

struct error *error_from_errno(const char *action)
{
    char text[128];
    return error_new(ERROR_IO, "%s: %s", action, strerror_r(errno, text, sizeof text));
}

struct error *error_context(struct error *error, const char *format, ...)
{
    if (!error)
        return nullptr;
    AUTO_FREE char *context = nullptr;
    FORMAT_INTO(context, format);
    AUTO_FREE char *cause = error->message;
    error->message = memory_printf("%s: %s", context, cause);
    return error;
}

struct error *error_hint(struct error *error, const char *format, ...)
{
    if (error && !error->hint)
        FORMAT_INTO(error->hint, format);
    return error;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error->hint);
    free(error);
}
