/* database.h: one query, in a private SQLite database of the tables that it may read.
 *
 * The query may come from a plan, so it is as hostile as the rows. It can only read, sees no clock
 * or source of chance, and runs within sqlSteps, sqlTime and what sql_memory.h allows. */
#pragma once

#include "validators/rules/rule_check.h"
#include "validators/rules/sql_rewrite.h"
#include "validators/rules/sql_source.h"

#define SQL_ONE_SELECT "the query must be one SELECT statement, which only reads"

/* What is left of sqlSteps and sqlTime, for the queries that share them. */
struct sql_budget {
    int64_t steps, deadline;
};

struct sql_budget sql_budget(const struct limits *limits);

/* Everything is borrowed for the database's life. */
struct sql_order {
    const struct evidence *evidence;
    const char *query;
    enum dialect dialect;
    /* The output that the query makes or checks. A table that it makes sees the tables above. */
    const struct output *output;
    enum { QUERY_MAKES, QUERY_EQUALS, QUERY_INSPECTS } purpose;
    struct sql_budget *budget;
};

/* It is told of each column that a statement reads, as that is compiled. */
struct read_watcher {
    void (*note)(void *context, const char *table, const char *column);
    void *context;
};

struct database {
    struct sql_order order;
    sqlite3 *handle;
    sqlite3_stmt *written;   /* as its author wrote it: it names the columns */
    sqlite3_stmt *statement; /* the one that runs */
    int code;                /* of the last step */
    struct source *sources;  /* one for each table of the evidence */
    struct long_numbers known;
    struct rewrite rewrite;
    struct read_watcher watcher;
    struct arena expression_text;
    sqlite3_vfs system; /* SQLite's own for files in memory, less its clock */
    bool has_read_clock;
};

#define AUTO_DATABASE AUTO(database_close)

/* Compiles the query. A fault in it is an ERROR_INVALID. `*out` must start zeroed, may not move,
 * and needs database_close whatever the result. */
MUST_USE bool database_open(const struct sql_order *order, struct database *out, struct error *err);
void database_close(struct database *database);

/* False at the end, and when the query fails. */
bool database_next(struct database *database);

/* After the last database_next. A failure or a spent limit would come again, so it is an
 * ERROR_BAD_INPUT, whose text is for a finding. */
MUST_USE bool database_finish(const struct database *database, struct error *err);

/* The position in the result of a field's column, or -1. `*is_minor` says that it is NAME_minor. */
int database_position(const struct database *database, const struct field *field, bool *is_minor);

static inline int database_width(const struct database *database)
{
    return sqlite3_column_count(database->written);
}

const char *database_column_name(const struct database *database, int position);
const char *database_version(void);
