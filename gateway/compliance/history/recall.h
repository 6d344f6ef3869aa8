/* recall.h: withdrawing something that jobs rest on.
 *
 * One transaction revokes every release that rests on it and stops every undecided job.
 * flow/lifecycle/dependencies.h keeps later jobs from it. A data owner's recall covers one tenant
 * and the operator's covers all, but each caller is told only of their own tenant's jobs. */
#pragma once

#include "state/users/principal.h"

#define RECALL_KINDS "input", "policy", "environment", "validator"

/* A recall is {id, tenant, kind, name, reason, created_by, created_at, lifted_at}. */

/* `order` has "reason" and one of RECALL_KINDS. `*out` is as from recall_show, with "stopped": how
 * many jobs it revoked or stopped. If a recall of the same thing stands, nothing changes: `*out` is
 * that one, with "repeated". */
MUST_USE bool recall_create(struct db *db, const struct principal *caller, const json_t *order,
                            json_t **out, struct error *err);

/* What recall_create would reach, with no id unless it is "repeated". It needs no reason, and
 * writes nothing. */
MUST_USE bool recall_foresee(struct db *db, const struct principal *caller, const json_t *order,
                             json_t **out, struct error *err);

/* The recall, with "jobs": [{job, state, status, classification, release, revoked_at, downloads}].
 * That of an input also has "uploads": [{id, uploader, downloads}], one for each upload of its
 * bytes. copies.h describes `downloads`, and their summary in "people". */
MUST_USE bool recall_show(struct db *db, const struct principal *caller, const char *id,
                          json_t **out, struct error *err);
MUST_USE bool recall_list(struct db *db, const struct principal *caller, json_t **out,
                          struct error *err);

/* Lets new jobs rest on it again. What was revoked stays revoked. */
MUST_USE bool recall_lift(struct db *db, const struct principal *caller, const char *id,
                          const char *reason, json_t **out, struct error *err);
