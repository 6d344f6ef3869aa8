/* sql_functions.h: what queries get beyond SQLite's own functions, for JSON and XML documents.
 *
 *     minor(value, scale)   '12.50' at scale 2 is 1250
 *     parent(path)          '/items/0/total' gives '/items/0' */
#pragma once

#include <sqlite3.h>

#include "common/base/slice.h"

#define SQL_BAD_SCALE "minor() takes a scale from 0 to 12"

/* Returns a SQLite result code. */
int sql_functions_add(sqlite3 *handle);

/* Reads a number as JSON or XML writes it, exponent and all. False unless it is a whole count of
 * the smallest unit that fits in 64 bits. */
MUST_USE bool sql_minor(struct slice text, unsigned scale, int64_t *minor);
