/* flatten.h: a JSON or XML document as rows of (path, value), which is how SQL rules see it. */
#pragma once

#include "common/wire/rows.h"
#include "validators/schema/value.h"

/* Each row repeats its path, so a long one would multiply the document's size. */
enum { FLATTEN_MAX_PATH = 1024 };

/* Both write a whole table, whatever the result. A fault in the document is ERROR_BAD_INPUT or
 * ERROR_TOO_LARGE, and may quote it. */
MUST_USE bool flatten_json(const struct value *root, struct writer *out, struct error *err);
MUST_USE bool flatten_xml(struct slice bytes, uint64_t max_depth, struct writer *out,
                          struct error *err);
