#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    char text[sizeof err->text]; /* an argument may be err->text itself */
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    memcpy(err->text, text, sizeof text);
    err->kind = kind;
}

void error_set_errno(struct error *err, const char *format, ...)
{
    int cause = errno;
    bool passing = cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE;
    char what[sizeof err->text];
    char reason[128];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    error_set(err, passing ? ERROR_UNAVAILABLE : ERROR_INTERNAL, "%s: %s", what,
              cause == EFBIG ? "the file is too large (for a worker, the limit workerFileBytes)"
                             : strerror_r(cause, reason, sizeof reason));
    errno = cause;
}

void error_prefix(struct error *err, const char *format, ...)
{
    char context[sizeof err->text];
    va_list args;

    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(err, err->kind, "%s: %s", context, err->text);
}
