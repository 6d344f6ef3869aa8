/* lines.h: text as people count and compare it. A line ends with LF or CRLF. */
#pragma once

#include "common/base/json.h"

/* The characters of well-formed UTF-8. A line's end is one, as a form counts it. */
size_t text_characters(struct slice text);

/* What leads from `before` to `after`: [{change, text}], where `change` is "removed", "added",
 * "same" for the lines around those, or "skipped" for a run of others. Empty if the two have the
 * same lines, and NULL if memory is short. Texts that differ over thousands of lines are given as
 * one removal and one addition. */
json_t *lines_compare(const char *before, const char *after);
