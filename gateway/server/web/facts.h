/* facts.h: what several pages say about a task and a verdict. Callers settle who may see it. */
#pragma once

#include "flow/tasks/task.h"

/* The title of its report, or else its name as words: "General review". */
json_t *facts_title(const struct policy *policy);
/* The same for a field. */
json_t *facts_label(const struct field *field);

/* {id, title, classification, requester, policy, profile, inputs: [{name, file}]}, for
 * origin.html. Adds it to `values` as `origin`. */
MUST_USE bool facts_add_origin(const struct task *task, json_t *values, struct error *err);
/* With `job`, the title is that of its plan, if it has one. */
MUST_USE bool facts_add_origin_of(struct db *db, const char *task_id, const char *job,
                                  json_t *values, struct error *err);

/* For plan.html. It adds nothing for NULL. */
MUST_USE bool facts_add_plan(const json_t *plan, json_t *values, struct error *err);

/* {list: [{name, outcome, word, reason}], observed, count, passed, is_clean, has_test_signatures},
 * for checks.html. Adds it to `values` as `checks`, unless there is no verdict. */
MUST_USE bool facts_add_checks(const json_t *verdict, json_t *values, struct error *err);

/* Each row's `member` is a check's name. That of a built-in check is replaced by plain words. */
MUST_USE bool facts_label_checks(json_t *rows, const char *member, struct error *err);
