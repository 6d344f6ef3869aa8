/* withhold.h: what someone who may not read an input is told in place of its rows.
 *
 * A worker's finding may quote any cell, so none is searched or trimmed: it is replaced whole by
 * words of the gateway's own, which say whom to ask. */
#pragma once

#include "flow/tasks/task.h"

/* Fails with `kind`, and a message that begins with `what`. */
MUST_USE bool fail_withheld(const struct task *task, const struct principal *user,
                            enum error_kind kind, const char *what, struct error *err);

/* Of each finding about an export that `user` may not read, keeps the rule, the input, the count,
 * and the column if the policy names it. */
MUST_USE bool withhold_input_findings(const struct task *task, const struct principal *user,
                                      json_t *findings, struct error *err);

/* Replaces those of `notices` that came from reading such an export with one that counts them. */
MUST_USE bool withhold_input_notices(const struct task *task, const struct principal *user,
                                     json_t *notices, struct error *err);

/* What was skipped or assumed in each input, for a recipient, who must know it to trust the report.
 * Staging's notices, unlike findings, have a file's text only inside double quotes, and that part
 * is cut for anyone who is no reader. */
json_t *input_notices_for(const struct task *task, const struct principal *user);

/* Adds to a job's findings, which hold only a rule, its output in the policy and whom to ask. A job
 * chooses how many rows it gets wrong, so there is no count. */
MUST_USE bool explain_withheld_findings(const struct task *task, const struct principal *user,
                                        json_t *findings, struct error *err);
