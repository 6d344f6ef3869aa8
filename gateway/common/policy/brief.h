/* brief.h: what a requester says of one task: its title, its question, and a value for each of the
 * `parameters` that the policy declares.
 *
 * As JSON, a brief is {title, question, parameters: {NAME: TEXT}}, with each member optional and
 * each value in its one standard spelling. It travels to workers inside the policy's document,
 * under a key that neither an owner nor a plan may write. All of it is a person's text. */
#pragma once

#include "common/policy/node.h"
#include "common/policy/schema.h"

#define BRIEF_KEY "brief"
#define PARAMETERS_TABLE "parameters" /* one row, in SQL and for code */

enum { BRIEF_TITLE_CHARACTERS = 200, BRIEF_QUESTION_CHARACTERS = 4000 };
enum { BRIEF_MAX_PARAMETERS = 32, BRIEF_VALUE_CHARACTERS = 200 };

struct policy;

struct brief {
    const char *title, *question; /* or NULL */
    struct schema parameters;     /* with no field, if the policy declares none */
    const struct cell *values;    /* one for each; NULL until a brief is applied */
    json_t *written;              /* borrowed: the same as JSON, or NULL */
};

/* The brief that `order` holds among its members, with defaults filled in; NULL if it is empty. Its
 * values are still as they were typed: see inspection/brief.h. A fault is ERROR_INVALID. */
MUST_USE bool brief_gather(const struct policy *policy, const json_t *order, json_t **out,
                           struct error *err);

/* Replaces `*policy` by one that holds `brief`, and no other. That may be NULL. */
MUST_USE bool brief_apply(struct policy *policy, json_t *brief, struct error *err);

/* The field as its owner wrote it, and its default as text or NULL. */
json_t *parameter_written(const struct policy *policy, size_t at);
MUST_USE bool parameter_default(const struct policy *policy, size_t at, struct arena *arena,
                                const char **out, struct error *err);

/* Whether a table or a rule may use a parameter to pick among an input's rows. */
bool parameters_select_rows(const struct policy *policy);

/* For the rest of the policy. `node` is any node of it. `*value` is NULL until a brief is applied.
 */
MUST_USE bool parameter_find(struct node node, const char *name, const json_t **written,
                             const char **value, struct error *err);
/* The value of the parameter that `node` names, which must have the type of `field`. */
MUST_USE bool parameter_cell(struct node node, const struct field *field, struct cell *out,
                             struct error *err);
