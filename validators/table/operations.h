/* operations.h: what the table worker can be asked to do. docs/contributors/workers.md has the
 * contract. */
#pragma once

#include "common/confine/worker.h"
#include "common/policy/policy.h"

operation_fn table_stage, table_parse, table_lint, table_describe;
operation_fn table_places, table_verify, table_csv, table_preview, table_parameters;

/* A finding for each parameter whose constraints or default make no sense. */
void parameters_lint(const struct policy *policy, struct reply *reply);
