#include "flow/approvals/vote.h"

#include "flow/access.h"
#include "flow/jobs/state.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"

#define CODE_APPROVAL_REFUSED "approval_refused"
enum { REASON_MAX_BYTES = 2000 };

static bool approves(const struct ballot *ballot)
{
    return slice_is(slice_text(ballot->decision), "approve");
}

static bool check_ballot(const struct approval_case *found, const struct ballot *ballot,
                         struct error *err)
{
    struct slice reason = slice_text(ballot->reason);

    if (!approves(ballot) && !slice_is(slice_text(ballot->decision), "reject"))
        return fail_as(err, ERROR_INVALID, "\"decision\" must be approve or reject");
    if (slice_trim(reason).len == 0 || reason.len > REASON_MAX_BYTES)
        return fail_as(err, ERROR_INVALID, "\"reason\" must say why, in at most %d bytes",
                       REASON_MAX_BYTES);
    if (!ballot->verdict)
        return fail_as(err, ERROR_INVALID,
                       "\"verdict\" must be the verdict_digest of the job as you saw it");
    if (found->has_voted || !found->is_held)
        return fail_as(err, ERROR_CONFLICT, "you have voted on this job already");
    return slice_is(slice_text(found->verdict_digest), ballot->verdict) ||
           fail_as(err, ERROR_CONFLICT,
                   "that is not this job's verdict. Look at the job again before you vote");
}

static bool record(struct db *db, const struct principal *caller, const char *job,
                   const struct ballot *ballot, struct error *err)
{
    struct audit_event event = {caller->tenant, "voted", caller->name, job};

    return db_run(db, err,
                  "INSERT INTO votes (job, approver, decision, reason, verdict_digest, created_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6)",
                  job, caller->user.text, ballot->decision, ballot->reason, ballot->verdict,
                  clock_now()) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss}", "decision", ballot->decision, "reason",
                                  ballot->reason, "verdict", ballot->verdict),
                        err);
}

/* The vote is gone for good, so that its approver can vote afresh if their permissions come back.
 */
static bool lapse(struct db *db, const struct approval_case *found,
                  const struct principal *approver, const char *problem, struct error *err)
{
    struct audit_event event = {found->task.tenant, "vote-lapsed", ACTOR_GATEWAY, found->job};

    return db_run(db, err, "DELETE FROM votes WHERE job = $1 AND approver = $2", found->job,
                  approver->user.text) &&
           audit_record(db, &event,
                        json_pack("{ss ss}", "approver", approver->name, "problem", problem), err);
}

static bool count_vote(struct db *db, const struct approval_case *found, const json_t *vote,
                       json_t *approvals, struct error *err)
{
    AUTO_PRINCIPAL struct principal approver = {0};

    if (!principal_by_id(db, json_get_text(vote, "approver"), &approver, err))
        return false;
    const char *problem = json_text_is(json_object_get(vote, "verdict"), found->verdict_digest)
                              ? approver_problem(&found->task, &approver)
                              : "voted on another verdict";

    if (problem)
        return lapse(db, found, &approver, problem, err);
    json_t *approval =
        json_pack("{ss ss ss}", "approver", approver.name, "verdict", found->verdict_digest, "at",
                  clock_format(json_get_int(vote, "created_at")).text);

    return json_push(approvals, approval, err);
}

static bool tally(struct db *db, const struct approval_case *found, enum job_state *state,
                  struct error *err)
{
    AUTO_JSON json_t *approvals = json_array();
    AUTO_JSON json_t *votes = NULL;
    AUTO_JSON json_t *job = NULL;
    json_t *vote;
    size_t i;

    if (!db_all(db, &votes, err,
                "SELECT approver, verdict_digest AS verdict, created_at FROM votes"
                " WHERE job = $1 AND decision = 'approve' ORDER BY created_at, approver",
                found->job))
        return false;
    json_array_foreach (votes, i, vote)
        if (!count_vote(db, found, vote, approvals, err))
            return false;
    if ((int64_t)json_array_size(approvals) < json_get_int(found->verdict, "approvals_needed"))
        return true;
    /* A release may still be refused, if it rests on something that was recalled. */
    if (!release_create(db, &found->task, found->job, approvals, err) ||
        !db_one(db, &job, err, "SELECT state FROM jobs WHERE id = $1", found->job))
        return false;
    *state = job_state_of(json_get_text(job, "state"));
    return true;
}

static bool refuse(struct db *db, const struct principal *caller, const char *job,
                   const struct ballot *ballot, enum job_state *state, struct error *err)
{
    AUTO_JSON json_t *reason = json_sprintf("%s refused it: %s", caller->name, ballot->reason);
    struct job_change change = {EVENT_REJECTED, caller->name, CODE_APPROVAL_REFUSED,
                                json_string_value(reason), NULL};

    *state = JOB_REJECTED;
    return job_advance(db, job, &change, err);
}

bool approval_vote(struct gateway *gateway, const struct principal *caller, const char *job,
                   const struct ballot *ballot, json_t **out, struct error *err)
{
    AUTO_CASE struct approval_case found = {0};
    AUTO_DB struct db *db = NULL;
    enum job_state state = JOB_HELD;

    if (!db_begin(gateway->store, &db, err) || !case_open(db, caller, job, &found, err) ||
        !check_ballot(&found, ballot, err) || !record(db, caller, job, ballot, err))
        return false;
    bool is_counted = approves(ballot) ? tally(db, &found, &state, err)
                                       : refuse(db, caller, job, ballot, &state, err);

    if (!is_counted || !db_commit(db, err))
        return false;
    wakeup_signal(&gateway->jobs_changed);
    *out = json_pack("{ss ss ss}", "id", job, "state", job_state_names[state], "decision",
                     ballot->decision);
    return *out || fail_memory(err);
}
