#include "flow/approvals/vote.h"

#include "backends/instance.h"
#include "flow/access.h"
#include "flow/lifecycle/state.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"
#include "state/store/row.h"

/* An approval, as it was stored. It borrows from its row. */
struct vote {
    const char *approver; /* a user's id */
    const char *verdict;  /* the digest of the one that they saw */
    int64_t cast_at;
};

static bool read_vote(const json_t *row, struct vote *out, struct error *err)
{
    struct row_reader reader = {.row = row};

    out->approver = row_text(&reader, "approver");
    out->verdict = row_text(&reader, "verdict_digest");
    out->cast_at = row_int(&reader, "created_at");
    return row_finish(&reader, "a vote", err);
}

static bool approves(const struct ballot *ballot)
{
    return slice_is(slice_text(ballot->decision), "approve");
}

static bool check_ballot(const struct approval_case *found, const struct ballot *ballot,
                         struct error *err)
{
    if (!approves(ballot) && !slice_is(slice_text(ballot->decision), "reject"))
        return fail_as(err, ERROR_INVALID, "\"decision\" must be approve or reject");
    if (!reason_check(ballot->reason, err))
        return false;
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

/* A vote counts if it is for this verdict, and its approver could still cast it now. */
static bool count_vote(struct db *db, const struct approval_case *found, const json_t *row,
                       json_t *approvals, struct error *err)
{
    AUTO_PRINCIPAL struct principal approver = {0};
    struct vote vote;

    if (!read_vote(row, &vote, err) || !principal_by_id(db, vote.approver, &approver, err))
        return false;
    const char *problem = slice_is(slice_text(found->verdict_digest), vote.verdict)
                              ? approver_problem(&found->task, &approver)
                              : "voted on another verdict";

    if (problem)
        return lapse(db, found, &approver, problem, err);
    return json_push(approvals,
                     json_pack("{ss ss ss}", "approver", approver.name, "verdict", vote.verdict,
                               "at", clock_format(vote.cast_at).text),
                     err);
}

static bool tally(struct db *db, const struct approval_case *found, enum job_state *state,
                  struct error *err)
{
    AUTO_JSON json_t *approvals = json_array();
    AUTO_JSON json_t *votes = NULL;
    AUTO_JOB struct job job = {0};
    struct stored_verdict verdict;
    json_t *vote;
    size_t i;

    if (!db_all(db, &votes, err,
                "SELECT approver, verdict_digest, created_at FROM votes"
                " WHERE job = $1 AND decision = 'approve' ORDER BY created_at, approver",
                found->job))
        return false;
    json_array_foreach (votes, i, vote)
        if (!count_vote(db, found, vote, approvals, err))
            return false;
    if (!job_load(db, found->job, &job, err) || !job_verdict(&job, &verdict, err))
        return false;
    if (json_array_size(approvals) < verdict.approvals_needed)
        return true;
    /* A release may still be refused, if it rests on something that was recalled. */
    AUTO_JOB struct job after = {0};

    if (!release_create(db, &found->task, found->job, approvals, err) ||
        !job_peek(db, found->job, &after, err))
        return false;
    *state = after.state;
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

    /* The caller may judge this job, by their permissions in this transaction. */
    if (!db_begin(gateway->store, &db, err) || !case_open(db, caller, job, &found, err))
        return false;

    /* It is their first vote, and on the verdict that the job has. */
    if (!check_ballot(&found, ballot, err) || !record(db, caller, job, ballot, err))
        return false;

    /* One refusal rejects the job. An approval releases it only with enough others. */
    bool is_counted = approves(ballot) ? tally(db, &found, &state, err)
                                       : refuse(db, caller, job, ballot, &state, err);

    if (!is_counted || !db_commit(db, err))
        return false;
    *out = json_pack("{ss ss ss}", "id", job, "state", job_state_names[state], "decision",
                     ballot->decision);
    return *out || fail_memory(err);
}

bool approvers_of(struct db *db, const char *job, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT name FROM votes JOIN users ON users.id = approver WHERE job = $1"
                  " AND decision = 'approve' ORDER BY name",
                  job);
}
