/* lease.h: the queue, which is the jobs table: taking a job, keeping it and giving it back.
 *
 * No node judges a lease by the time of day. Its holder renews it, and any node that has seen it go
 * unrenewed for its whole length frees it. That only decides when another may take the job. What
 * keeps a late node from doing harm is the claim, which each of its transactions checks (settle.h).
 */
#pragma once

#include "common/crypto/random.h"
#include "state/jobs/job.h"
#include "state/node/member.h"

struct lease {
    struct id job;   /* empty if there is none */
    struct id claim; /* empty for a job that is only kept on this node */
    int64_t expires; /* monotonic */
    bool is_cancelled, has_started;
};

/* Claims the job whose turn it is. With none, `*look_at` says when to look again, by the monotonic
 * clock, unless there is news of JOBS_DUE first. A node makes one such call at a time, and says
 * whether it is for its last free slot. */
MUST_USE bool lease_take(struct store *store, const struct member *node, bool is_last_slot,
                         struct lease *out, int64_t *look_at, struct error *err);

/* Brings a node's own leases up to date, and extends each once a third is spent. One that is no
 * longer the node's comes back expired. Then frees the other leases that have run out. `*seen`
 * starts as NULL, and is this function's memory of those. */
MUST_USE bool leases_keep(struct store *store, const struct member *node, struct lease *own,
                          size_t count, json_t **seen, struct error *err);

/* Locks the job's row, so that nobody can take the claim over before the commit, and says how the
 * job is now. ERROR_CONFLICT if the claim is no longer this one. */
MUST_USE bool lease_fence(struct db *db, const char *job, const char *claim, enum job_state *state,
                          bool *is_cancelled, struct error *err);

struct rest {
    int64_t ms;
    bool stays_here; /* no other node may take it */
    bool is_own_fault;
};

/* In the caller's transaction: the job leaves the queue; waits for another try; or is due now. */
MUST_USE bool lease_end(struct db *db, const char *job, struct error *err);
MUST_USE bool lease_postpone(struct db *db, const char *job, const struct rest *rest,
                             struct error *err);
MUST_USE bool lease_make_due(struct db *db, const char *job, struct error *err);

/* For a job that could not be settled. */
MUST_USE bool lease_give_back(struct store *store, const struct lease *lease, int64_t rest_ms,
                              struct error *err);

/* At start: makes whatever this node held before due at once. */
MUST_USE bool leases_abandon(struct store *store, const struct member *node, struct error *err);
