/* close.h: ending a task before it expires, and giving its agent another token. */
#pragma once

#include "flow/tasks/task.h"

/* task_shut, for its requester and the tenant's owners. `*out` is {id, state, closed_at}. */
MUST_USE bool task_close(struct db *db, const struct principal *caller, const char *id,
                         json_t **out, struct error *err);

/* For its requester. Earlier tokens stop, and the new one expires when the task does. `*out` is
 * {id, agent_token, agent_token_expires_at}. */
MUST_USE bool task_replace_token(struct db *db, const struct principal *caller, const char *id,
                                 json_t **out, struct error *err);

/* Issues a token for the task's agent, and adds those last two members to `out`. */
MUST_USE bool task_issue_token(struct db *db, const struct task *task, json_t *out,
                               struct error *err);
