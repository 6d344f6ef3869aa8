/* hold.h: legal holds. One on an input also holds every job that used it, and a job that is held
 * keeps all its inputs, so that it can be replayed. A hold opens no link and closes none. */
#pragma once

#include "state/users/principal.h"

/* SQL that is true of each row `h` of legal_holds that covers `subject`, an SQL expression. */
#define HOLD_COVERS(subject)                                                                       \
    " h.lifted_at IS NULL AND (h.subject = " subject                                               \
    " OR EXISTS (SELECT 1 FROM job_dependencies WHERE job = " subject " AND name = h.subject)"     \
    " OR EXISTS (SELECT 1 FROM job_dependencies used WHERE used.name = " subject                   \
    " AND (used.job = h.subject OR EXISTS (SELECT 1 FROM job_dependencies"                         \
    " WHERE job = used.job AND kind = 'input' AND name = h.subject))))"

/* What retention is about. */
struct subject {
    const char *tenant, *id; /* borrowed */
    bool is_job;             /* or else an input */
};

/* ERROR_NOT_FOUND unless the tenant has such an input or job. */
MUST_USE bool subject_find(struct db *db, const char *tenant, const char *id, struct subject *out,
                           struct error *err);
/* Puts a "label" into `out`: the file's name if `id` is an input's id or digest and the caller is
 * cleared for it, and otherwise `id`. */
MUST_USE bool subject_name(struct db *db, const struct principal *caller, const char *id,
                           json_t *out, struct error *err);
/* An event about the subject. Takes `details` over. */
MUST_USE bool subject_record(struct db *db, const struct subject *subject, const char *type,
                             const char *actor, json_t *details, struct error *err);

/* A hold is {id, subject, reason, created_by, created_at, lifted_at, warning}. The last is null,
 * or a sentence on what was already gone when it was placed. */
MUST_USE bool hold_place(struct db *db, const struct principal *caller, const char *subject,
                         const char *reason, json_t **out, struct error *err);
MUST_USE bool hold_lift(struct db *db, const struct principal *caller, const char *id,
                        const char *reason, json_t **out, struct error *err);
/* The tenant's, newest first. */
MUST_USE bool hold_list(struct db *db, const char *tenant, json_t **out, struct error *err);
MUST_USE bool holds_covering(struct db *db, const char *subject, json_t **out, struct error *err);
