/* sql_memory.h: how much memory a query may take, and where it comes from.
 *
 * A query is not trusted, so its share follows the tables that it could read. SQLite's large blocks
 * hold its sorts and temporary tables, and can lie on disk: see base/bulk.h. */
#pragma once

#include "validators/rules/evidence.h"

/* Only before SQLite is first used. */
MUST_USE bool sql_memory_prepare(void);

/* For SQLite. A query's result may take half as much again. */
uint64_t sql_memory_allowed(const struct evidence *evidence);

/* Says that the query passed that, as ERROR_BAD_INPUT. */
MUST_USE bool sql_memory_refuse(const struct evidence *evidence, struct error *err);
