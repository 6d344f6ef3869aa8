/* calendar.h: dates, times and durations from untrusted text, and their canonical spellings. */
#pragma once

#include <time.h>

#include "common/policy/schema.h"

struct moment {
    int year, month, day, hour, minute, second;
    struct slice fraction; /* of a second: digits, borrowed */
    bool zoned;
    int offset; /* seconds east of UTC */
};

/* Takes HH:MM[:SS[.DIGITS]] and a zone, if there is one. */
MUST_USE bool moment_scan_time(struct slice *text, struct moment *moment);
bool moment_is_real(const struct moment *moment);
bool moment_is_midnight(const struct moment *moment);
struct moment moment_from_tm(const struct tm *tm);

/* ISO 8601, as much of it as `type` holds. A moment with a zone is written in UTC. */
void moment_write(struct moment moment, enum field_type type, struct buffer *out);

/* Reads a date, time, datetime, year or yearmonth: by the strptime pattern `format`, or as
 * ISO 8601 if that is NULL. Appends the canonical spelling. */
MUST_USE bool calendar_read(struct slice text, enum field_type type, const char *format,
                            struct buffer *out);
/* The common case alone: a real date that is in its canonical spelling already. */
bool calendar_is_plain_date(struct slice text);
/* Whether the pattern has only known directives, and gives all that `type` needs. */
bool calendar_format_is_valid(const char *format, enum field_type type);

/* An ISO 8601 duration. `seconds` takes a month at its mean length; `out` may be NULL. */
MUST_USE bool duration_read(struct slice text, struct buffer *out, double *seconds);
