#include "backends/sandbox/broker/permit.h"

#include "state/audit/audit.h"
#include "state/jobs/job.h"
#include "state/node/log.h"

/* A refused call costs no quota, so this is what keeps a job from flooding the audit log. */
enum { MAX_REFUSALS = 100 };

/* Takes `details` over. With ERROR_GONE, the job has stopped or was cancelled. */
static bool record(const struct permits *permits, const char *type, json_t *details,
                   struct error *err)
{
    AUTO_JSON json_t *owned = details;
    AUTO_JOB struct job job = {0};
    AUTO_DB struct db *db = NULL;

    if (!permits->job)
        return true;
    if (!db_begin_on(permits->gateway->store, permits->job, &db, err) ||
        !job_peek(db, permits->job, &job, err))
        return false;
    if (job.state != JOB_RUNNING || job.cancelled_at)
        return fail_as(err, ERROR_GONE, "the job is no longer running");
    struct audit_event event = {job.tenant, type, ACTOR_AGENT, job.id};

    return audit_record(db, &event, TAKE(owned), err) && db_commit(db, err);
}

static bool record_or_log(const struct permits *permits, const char *type, json_t *details)
{
    struct error err;

    if (record(permits, type, details, &err))
        return true;
    if (err.kind != ERROR_GONE)
        log_error("broker-not-audited", &err, json_pack("{ss}", "job", permits->job));
    return false;
}

enum call_outcome permit_call(struct permits *permits, json_t *call)
{
    const struct broker_operation *operation;
    struct error ignored;

    if (permits->refusals >= MAX_REFUSALS)
        return CALL_REVOKED;
    if (!operations_check(&permits->operations, call, &operation, &ignored))
        return CALL_INVALID;
    uint64_t *used = &permits->used[operation - permits->operations.all];

    if (*used == operation->quota)
        return CALL_PAST_QUOTA;
    ++*used;
    return record_or_log(permits, "broker-called",
                         json_pack("{ss ss sO*}", "upstream", permits->operations.upstream,
                                   "operation", operation->name, "parameters",
                                   json_object_get(call, "parameters")))
               ? CALL_OK
               : CALL_REVOKED;
}

void permit_record_outcome(struct permits *permits, enum call_outcome outcome)
{
    if (outcome == CALL_OK || permits->refusals >= MAX_REFUSALS)
        return;
    permits->refusals++;
    record_or_log(permits, "broker-failed",
                  json_pack("{ss}", "outcome", call_outcome_names[outcome]));
}
