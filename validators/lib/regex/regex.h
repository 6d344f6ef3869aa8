/* regex.h: PCRE2, with bounded backtracking.
 *
 * Patterns come from a policy or from us; the text is hostile. There is no JIT, because a worker
 * cannot map executable memory once it is locked down. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

enum regex_dialect {
    REGEX_BYTES_AT,   /* any bytes, and a match must start exactly at `from` */
    REGEX_SEARCH,     /* UTF-8; ^ and $ match at each line, and an empty match is none */
    REGEX_ECMASCRIPT, /* UTF-8, as JSON Schema reads a pattern */
    REGEX_PLAIN,      /* UTF-8, in PCRE2's own syntax, with groups; $ is only the end */
};

enum regex_result { REGEX_GAVE_UP, REGEX_NO_MATCH, REGEX_MATCH }; /* zero is not "no match" */

struct span {
    size_t start, end;
};

struct regex;

/* A bad pattern is ERROR_INVALID, and the error gives the position. */
MUST_USE bool regex_compile(struct slice pattern, enum regex_dialect dialect, struct regex **out,
                            struct error *err);
void regex_free(struct regex *regex);

/* For a UTF-8 dialect, `text` must be well-formed and `from` between characters: PCRE2's own check
 * is off, since it would read the rest of the text again for each match. */
MUST_USE enum regex_result regex_find(struct regex *regex, struct slice text, size_t from,
                                      struct span *out);

/* After a match in REGEX_PLAIN. False if the pattern has no such group, or it took no part. */
MUST_USE bool regex_group(const struct regex *regex, size_t number, struct span *out);

#define REGEX_LIBRARY "PCRE2"
