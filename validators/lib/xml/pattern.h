/* pattern.h: regular expressions in the syntax of XML Schema, which always match a whole value.
 *
 * The pattern is a data owner's. The text is untrusted. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

struct pattern;

/* Fails with ERROR_INVALID if `source` is no such expression. */
MUST_USE bool pattern_compile(const char *source, struct pattern **out, struct error *err);
void pattern_free(struct pattern **pattern);

/* False too where libxml2 gives up, as it does on too much backtracking. */
bool pattern_matches(const struct pattern *pattern, struct slice text);
