/* dispose.h: destroying data, and recording that it was.
 *
 * An input has the one part "input"; a job has "snapshot", "logs" and "reports". Nothing under a
 * legal hold, or still in use, is disposed of: that is ERROR_CONFLICT. The bytes go with the
 * next blob_sweep. */
#pragma once

#include "compliance/retention/hold.h"

/* SQL that is true while a job is undecided, or an input has such a job. */
#define SUBJECT_IN_USE(subject)                                                                    \
    " EXISTS (SELECT 1 FROM jobs WHERE state NOT IN ('released', 'rejected') AND id IN"            \
    " (SELECT job FROM job_dependencies WHERE name = " subject " UNION ALL SELECT " subject "))"

struct disposal {
    struct subject subject;
    const char *part; /* NULL for all that the subject has */
    const char *actor, *reason;
};

/* A part that is gone already is passed over. */
MUST_USE bool dispose(struct db *db, const struct disposal *disposal, struct error *err);

/* Disposes of a job's data, and then of its code, its receipt and its events' details. Its leaves
 * stay, so the log still verifies. `*erased` is how many events lost their details. */
MUST_USE bool dispose_of_details(struct db *db, const struct disposal *disposal, int64_t *erased,
                                 struct error *err);

/* Lets go of an agent's archive, unless a job has it. */
MUST_USE bool dispose_of_upload(struct db *db, const char *id, struct error *err);

/* dispose, in a transaction of its own, and then the sweep. It finds out what the subject is. */
MUST_USE bool dispose_now(struct store *store, struct disposal disposal, struct error *err);

/* [{subject, part, due_at, is_held}] of the tenant's data that is due soonest. */
MUST_USE bool disposals_coming(struct db *db, const char *tenant, int64_t limit, json_t **out,
                               struct error *err);

/* [{part, due_at, disposed_at}]. A part with neither time is kept. */
MUST_USE bool disposals_of(struct db *db, const char *subject, json_t **out, struct error *err);
