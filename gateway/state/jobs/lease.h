/* lease.h: the queue, which is the jobs table: taking a job, keeping it and giving it back.
 *
 * A lease only decides when another node may take a job. What keeps a late node from doing harm is
 * the claim, which each of its transactions checks (settle.h), so a wrong clock can cost a run but
 * never a second release. */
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

/* Claims the job whose turn it is. With none due, `*due` says when to look again. */
MUST_USE bool lease_take(struct store *store, const struct member *node, struct lease *out,
                         int64_t *due, struct error *err);

/* Brings it up to date, and extends it once a third is spent. If the job is no longer this node's,
 * the lease comes back expired. */
MUST_USE bool lease_keep(struct store *store, const struct member *node, struct lease *lease,
                         struct error *err);

/* Locks the job's row, so that nobody can take the claim over before the commit, and says how the
 * job is now. ERROR_CONFLICT if the claim is no longer this one. */
MUST_USE bool lease_fence(struct db *db, const char *job, const char *claim, enum job_state *state,
                          bool *is_cancelled, struct error *err);

/* In the caller's transaction: the job leaves the queue; waits for another try; or is due now. */
MUST_USE bool lease_end(struct db *db, const char *job, struct error *err);
MUST_USE bool lease_postpone(struct db *db, const char *job, int64_t due, bool stays_here,
                             struct error *err);
MUST_USE bool lease_make_due(struct db *db, const char *job, struct error *err);

/* For a job that could not be settled. It is due again at `due`. */
MUST_USE bool lease_give_back(struct store *store, const struct lease *lease, int64_t due,
                              struct error *err);

/* At start: makes whatever this node held before due at once. */
MUST_USE bool leases_abandon(struct store *store, const struct member *node, struct error *err);
