/* task_brief.h: a task's title, question and parameters, in a form: templates/task-brief.html. */
#pragma once

#include "common/policy/policy.h"
#include "server/http/exchange.h"

/* Adds `brief`: what the form sent, or else what the policy holds, or else the defaults. */
MUST_USE bool task_brief_show(const struct exchange *exchange, const struct policy *policy,
                              json_t *values, struct error *err);

/* Adds what the form sent to an order. */
MUST_USE bool task_brief_read(const struct exchange *exchange, json_t *order, struct error *err);
