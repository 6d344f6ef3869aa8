/* error.h: the one way to fail.
 *
 * A function returns false and fills its `err`. The text may reach a log or an HTTP reply, so it
 * never holds artifact bytes: those travel in findings. A rejected file is a verdict, not an
 * error. */
#pragma once

#include "common/base/attributes.h"

/* Whose fault it is. The HTTP status and the exit code follow from this. */
enum error_kind {
    ERROR_INTERNAL,
    ERROR_INVALID, /* the call, a policy or a configuration */
    ERROR_BAD_INPUT,
    ERROR_UNAUTHENTICATED,
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_CONFLICT,
    ERROR_GONE,
    ERROR_TOO_LARGE,
    ERROR_BUSY,
    ERROR_UNAVAILABLE, /* worth trying again */
    ERROR_WRONG_METHOD,
};

struct error {
    enum error_kind kind;
    char text[1024];
};

PRINTF(3, 4) void error_set(struct error *err, enum error_kind kind, const char *format, ...);
PRINTF(2, 3) void error_set_errno(struct error *err, const char *format, ...);
PRINTF(2, 3) void error_prefix(struct error *err, const char *format, ...);

static inline bool failed(void)
{
    return false;
}

/* Each of these is false. They are macros so that a static analyzer can see that too. */
#define fail(err, ...) (error_set(err, ERROR_INTERNAL, __VA_ARGS__), failed())
#define fail_as(err, kind, ...) (error_set(err, kind, __VA_ARGS__), failed())
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), failed())
#define fail_memory(err) fail(err, "out of memory")
/* Puts "CONTEXT: " before the error that `err` already holds. */
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), failed())
