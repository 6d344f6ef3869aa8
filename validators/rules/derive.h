/* derive.h: the fields of an input that have `compute`.
 *
 * An expression runs in the rules' own SQL, over a table that has only the fields which it names
 * and only the present row. */
#pragma once

#include "common/confine/worker.h"
#include "validators/rules/rule_check.h"

/* A step of staging: see common/policy/staged.h. */
operation_fn rules_derive;

/* A finding for each expression that is wrong. */
MUST_USE bool derive_lint(const struct rule_check *check, struct error *err);
