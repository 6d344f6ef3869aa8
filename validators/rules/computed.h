/* computed.h: the tables that Lazaret makes itself.
 *
 * They leave this worker as CSV, and the table worker then reads them as strictly as a job's. So a
 * query that takes this worker over gains no more than a job's code has. */
#pragma once

#include "common/confine/worker.h"
#include "validators/rules/database.h"

operation_fn rules_make_tables;

/* Compiles each table's query, with no data. A fault is a finding. */
MUST_USE bool computed_lint(const struct rule_check *check, struct error *err);

/* Gives the output's table its fields, if it awaits them, and writes its rows. With no `out`, the
 * query is only compiled. A fault in the query is an ERROR_INVALID; data that leaves it with no
 * answer, an ERROR_BAD_INPUT. */
MUST_USE bool sql_make(struct evidence *evidence, const struct output *output,
                       struct sql_budget *budget, struct writer *out, struct error *err);
