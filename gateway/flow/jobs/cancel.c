#include "flow/jobs/cancel.h"

#include "flow/access.h"
#include "flow/jobs/settle.h"
#include "flow/jobs/visibility.h"
#include "state/audit/audit.h"
#include "state/jobs/lease.h"

static bool has_ended(enum job_state state)
{
    return state == JOB_REJECTED || state == JOB_RELEASED;
}

static bool reject(struct db *db, const char *id, const struct job_change *rejection,
                   struct error *err)
{
    return job_advance(db, id, rejection, err) && lease_end(db, id, err);
}

/* Where a backend may have something to dispose of, that is a runner's work. */
bool job_call_off(struct db *db, const struct job *job, const struct job_change *rejection,
                  struct error *err)
{
    enum job_state state = job->state;
    const char *id = job->id;

    if (has_ended(state))
        return true;
    if (!job_set_cancelled(db, id, err))
        return false;
    if (state == JOB_HELD)
        return reject(db, id, rejection, err);
    if (job->claim)
        return true;
    if (state == JOB_ADMITTED && !json_object_get(job->source, "pull"))
        return reject(db, id, rejection, err) &&
               job_advance(db, id, &(struct job_change){.event = EVENT_DISPOSED}, err);
    return lease_make_due(db, id, err);
}

bool job_cancel(struct gateway *gateway, const struct principal *caller, const char *id,
                struct error *err)
{
    const char *actor = caller->roles & ROLE_AGENT ? ACTOR_AGENT : caller->name;
    struct audit_event event = {caller->tenant, "cancel-requested", actor, id};
    struct job_change rejection = {EVENT_REJECTED, actor, CODE_CANCELLED, CANCELLED_REASON, NULL};
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_TASK struct task task = {0};
    AUTO_JOB struct job job = {0};
    AUTO_DB struct db *db = NULL;
    struct viewer viewer;

    if (!db_begin(gateway->store, &db, err) ||
        !viewer_identify(db, caller, id, &task, &viewer, err) ||
        !visible_job_read(db, &viewer, id, &visible, err) || !job_load(db, id, &job, err))
        return false;
    if (!owns_task(&task, caller))
        return fail_as(err, ERROR_FORBIDDEN, "only the task's requester or agent can cancel a job");
    if (job.cancelled_at)
        return true;
    if (has_ended(visible.state))
        return fail_as(
            err, ERROR_CONFLICT, "the job is %s already%s", job_state_names[visible.state],
            visible.state == JOB_RELEASED ? ". Its requester can revoke the release" : "");
    if (!audit_record(db, &event, json_object(), err) || !job_call_off(db, &job, &rejection, err) ||
        !db_commit(db, err))
        return false;
    wakeup_signal(&gateway->jobs_changed);
    return true;
}
