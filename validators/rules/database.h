/* database.h: the evidence as a private SQLite database in memory.
 *
 * A query is the data owner's, and the rows may be hostile. A query can only read, and runs within
 * the sqlTime limit and half of workerMemory. */
#pragma once

#include <sqlite3.h>

#include "validators/rules/rule_check.h"

#define AUTO_STATEMENT AUTO(statement_free)

static inline void statement_free(sqlite3_stmt **statement)
{
    sqlite3_finalize(*statement);
}

/* Loads the tables that the rule's query names, compiles it and starts its clock. A fault in the
 * query is an ERROR_INVALID. */
MUST_USE bool database_prepare(struct evidence *evidence, const struct rule *rule,
                               sqlite3_stmt **out, struct error *err);

/* Fails if the SQLite result `code` says that time or memory ran out. */
MUST_USE bool database_within_limits(const struct evidence *evidence, int code, struct error *err);

/* A column's name in SQL: NAME_minor for a number with a scale. */
struct phrase database_column_name(const struct field *field);

const char *database_version(void);
void database_free(struct database *database);
