/* settle.h: the transactions that end a piece of work. Each is fenced by the claim, and gives the
 * claim up. */
#pragma once

#include "flow/jobs/work.h"
#include "flow/releases/sent.h"

/* Whatever else became of it, a job whose cancelled_at is set is rejected with these. */

/* Whether to try again what failed with `err`, after a pause that this makes. An outage is sat out
 * for as long as the lease holds, so that a short one costs no finished run. */
MUST_USE bool work_sits_out(const struct work *work, const struct error *err);

/* The job was cancelled, its lease has run out, or the node is stopping. */
bool work_is_given_up(const struct work *work);

/* After a failed try: finds out whether the job's own data is at fault. */
void work_assign_fault(struct work *work);
/* Whether it is, and has been so often that settle_failed is due. */
bool work_has_failed_enough(const struct work *work);

/* Begins a transaction, or fails with ERROR_CONFLICT if the claim is no longer this work's. */
MUST_USE bool work_begin(struct work *work, struct db **db, struct error *err);

/* Rejects the job with no verdict. */
MUST_USE bool settle_rejected(struct work *work, const char *code, const char *reason,
                              struct error *err);
MUST_USE bool settle_failed(struct work *work, struct error *err);

/* Leaves the job in quarantine, to be tried again. `verdict` may be NULL. */
MUST_USE bool settle_quarantined(struct work *work, const char *reason, json_t *verdict,
                                 struct error *err);

/* Releases, holds, rejects or quarantines, as the verdict says. Unless `*is_settled`, nothing has
 * changed: `sent` is out of date, and the job needs another inspection. */
MUST_USE bool settle_inspected(struct work *work, const struct inspection *inspection,
                               const struct sent *sent, bool *is_settled, struct error *err);

/* Leaves the job as it is, for a later try. */
MUST_USE bool settle_postponed(struct work *work, struct error *err);
