/* sql_tolerance.h: `sql.equals` where a job's amounts may be a little off.
 *
 * What a job wrote within the tolerance could carry a message, so it never reaches a report: the
 * query's own value, rounded half up, takes its place. */
#pragma once

#include "validators/rules/sql_result.h"

/* `columns` has one for each of the rule's. Steps the query to its end, and corrects the output's
 * table if it matches. Data that leaves the rule with no answer is an ERROR_BAD_INPUT. */
MUST_USE bool tolerance_check(const struct rule_check *check, const struct rule *rule,
                              struct database *database, struct result_column *columns,
                              struct error *err);
