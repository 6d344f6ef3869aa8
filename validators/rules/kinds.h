/* kinds.h: one function for each kind of rule. operations.c has the table of them. */
#pragma once

#include "validators/rules/rule_check.h"

/* A broken rule is a finding and a true result. False means that the rule could not be tried. */
typedef bool rule_fn(const struct rule_check *check, const struct rule *rule, struct error *err);

rule_fn reconcile_check, copy_check, totals_check, control_total_check, sql_check;

/* A fault in the query is an ERROR_INVALID. */
rule_fn sql_lint;

/* Writes the groups that may be shown. Data that gives no answer is an ERROR_BAD_INPUT. */
MUST_USE bool totals_make(const struct rule_check *check, const struct output *output,
                          struct rows_writer *out, struct error *err);

MUST_USE bool foreign_keys_check(const struct rule_check *check, struct error *err);

/* Every key of `listed` is one of `source`'s. */
MUST_USE bool membership_check(const struct rule_check *check, struct keyed_table listed,
                               struct keyed_table source, bool allows_empty_keys,
                               struct error *err);
