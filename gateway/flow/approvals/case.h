/* case.h: a job that was held for approval, as one approver may see it.
 *
 * While a job is held, nothing here shows whether anyone else has voted: one refusal ends the wait,
 * so to know of a vote would be to know that it was in favour. */
#pragma once

#include "flow/tasks/task.h"
#include "state/jobs/job.h"
#include "state/node/gateway.h"
#include "state/store/page.h"

/* It starts zeroed. The text and the verdict borrow from `record`. */
struct approval_case {
    const char *job, *verdict_digest;
    json_t *verdict;
    bool is_held, has_voted;
    struct task task;
    struct job record;
};

#define AUTO_CASE AUTO(case_free)
void case_free(struct approval_case *found);

/* Reads the caller's permissions again. A job that was never held, or is not the caller's to judge,
 * is ERROR_NOT_FOUND; their own is ERROR_FORBIDDEN; one that was decided without them, ERROR_GONE.
 */
MUST_USE bool case_open(struct db *db, const struct principal *caller, const char *job,
                        struct approval_case *out, struct error *err);

/* The verdict's entry for one of the job's files, borrowed. */
MUST_USE bool case_file(const struct approval_case *found, const char *name, json_t **out,
                        struct error *err);

/* The held jobs that the caller may judge, newest first: [{id, task, attempt, requester, policy,
 * classification, approvals_needed, file_count, finding_count, voted, created_at}]. `id` is the
 * job's, and `voted` is about the caller alone. */
MUST_USE bool approval_queue(struct db *db, const struct principal *caller, struct page *page,
                             json_t **out, struct error *err);

/* An entry of the queue, and {state, profile, recipients, source, producer, verdict,
 * verdict_digest, votes: [{approver, decision, reason, created_at}], files: [{name, size, digest,
 * type, released, preview}]}. `preview` is what preview_kind says. The viewing is audited. */
MUST_USE bool approval_show(struct gateway *gateway, const struct principal *caller,
                            const char *job, json_t **out, struct error *err);
