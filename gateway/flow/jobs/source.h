/* source.h: what an agent sends for a job or a rehearsal: {plan, code, pull, files}.
 *
 * It has a plan if the policy takes one, and code or a pull if some output is the job's to write.
 * A rehearsal cannot pull, since that sandbox may have had the real inputs: it takes `files`.
 * Every error is fit for the agent to read. */
#pragma once

#include "flow/tasks/task.h"
#include "state/node/gateway.h"

/* The source of `order`, as it is stored. It runs workers, so it opens no transaction. */
MUST_USE bool source_accept(const struct gateway *gateway, const char *task, json_t *order,
                            json_t **source, struct error *err);

/* Gives `task` the policy that a job with this source is held to. */
MUST_USE bool source_apply(const json_t *source, struct task *task, struct error *err);
MUST_USE bool source_apply_of_job(struct db *db, const char *job, struct task *task,
                                  struct error *err);

/* `*plan` is NULL if the job has none, or its details were erased. */
MUST_USE bool source_plan_of_job(struct db *db, const char *job, json_t **plan, struct error *err);
