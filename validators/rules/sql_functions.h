/* sql_functions.h: what queries get beyond SQLite's own functions, for text and documents.
 *
 *     minor(value, scale)   '12.50' at scale 2 is 1250
 *     parent(path)          '/items/0/total' gives '/items/0'
 *     regexp(pattern, text), regexp_extract(text, pattern) */
#pragma once

#include <sqlite3.h>

#include "common/base/error.h"
#include "common/base/slice.h"

#define SQL_BAD_SCALE "minor() takes a scale from 0 to 12"

/* Both return a SQLite result code. The first includes the second. */
int sql_functions_add(sqlite3 *handle);
int sql_patterns_add(sqlite3 *handle);

/* Compiles each pattern that the query writes out. A bad one is ERROR_INVALID. */
MUST_USE bool sql_patterns_lint(struct slice query, struct error *err);

/* False for NULL, and when memory runs out: the call then has its result. */
MUST_USE bool sql_text_argument(sqlite3_context *call, sqlite3_value *value, struct slice *out);

/* Reads a number as JSON or XML writes it, exponent and all. False unless it is a whole count of
 * the smallest unit that fits in 64 bits. */
MUST_USE bool sql_minor(struct slice text, unsigned scale, int64_t *minor);
