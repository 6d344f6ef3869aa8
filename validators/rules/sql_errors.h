/* sql_errors.h: why a query does not compile or run, in words that tell its author what to change.
 */
#pragma once

#include "validators/rules/database.h"

/* Why the query may not read the evidence's table at `position`, or NULL if it may. */
const char *sql_why_withheld(const struct sql_order *order, size_t position);

/* Both turn the database's last error into `err`, and are always false. */
bool sql_fail_compiling(const struct database *database, bool is_as_written, struct error *err);
bool sql_fail_running(const struct database *database, struct error *err);
