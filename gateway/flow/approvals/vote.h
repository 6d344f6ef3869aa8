/* vote.h: deciding a held job.
 *
 * One refusal rejects the job at once. Approvals release it once there are enough of them, each for
 * the present verdict and from someone who could still give it. */
#pragma once

#include "flow/approvals/case.h"

/* As the caller sent it: any member may be NULL. */
struct ballot {
    const char *decision; /* "approve" or "reject" */
    const char *reason;
    const char *verdict; /* the digest of the verdict that the approver saw */
};

/* `*out` is {id, state, decision}: the job, its state after the vote, and the caller's vote. */
MUST_USE bool approval_vote(struct gateway *gateway, const struct principal *caller,
                            const char *job, const struct ballot *ballot, json_t **out,
                            struct error *err);

/* [{name}] of those who approved the job. Show it only once the job is decided. */
MUST_USE bool approvers_of(struct db *db, const char *job, json_t **out, struct error *err);
