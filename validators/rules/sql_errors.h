/* sql_errors.h: why a query does not compile, in words that tell its author what to change. */
#pragma once

#include "validators/rules/database.h"

#define SQL_ONE_SELECT "the query must be one SELECT statement, which only reads"

/* Turns the last error of `handle` into an ERROR_INVALID. Always false. */
bool sql_fail_compiling(const struct evidence *evidence, const struct rule *rule, sqlite3 *handle,
                        struct error *err);
