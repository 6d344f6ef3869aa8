#include "flow/jobs/cancel.h"

#include "flow/access.h"
#include "flow/jobs/visibility.h"
#include "flow/lifecycle/call_off.h"
#include "state/audit/audit.h"

bool job_cancel(struct gateway *gateway, const struct principal *caller, const char *id,
                bool *may_follow, struct error *err)
{
    const char *actor = caller->roles & ROLE_AGENT ? ACTOR_AGENT : caller->name;
    struct audit_event event = {caller->tenant, "cancel-requested", actor, id};
    struct job_change rejection = {EVENT_REJECTED, actor, CODE_CANCELLED, CANCELLED_REASON, NULL};
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_TASK struct task task = {0};
    AUTO_JOB struct job job = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_begin(gateway->store, &db, err) || !job_load(db, id, &job, err) ||
        !task_load(db, job.task, &task, err))
        return false;
    *may_follow = strcmp(job.tenant, caller->tenant) == 0 && may_follow_job(&task, caller);
    if (!may_cancel(&task, caller))
        return *may_follow ? fail_as(err, ERROR_FORBIDDEN,
                                     "only the task's requester or agent, an owner or an admin can "
                                     "cancel a job")
                           : fail_as(err, ERROR_NOT_FOUND, "there is no such job");
    struct viewer viewer = viewer_of(&task, caller);

    if (!visible_job_read(db, &viewer, id, &visible, err))
        return false;
    if (job.cancelled_at)
        return true;
    if (job_has_ended(visible.state))
        return fail_as(
            err, ERROR_CONFLICT, "the job is %s already%s", job_state_names[visible.state],
            visible.state == JOB_RELEASED ? ". Its requester can revoke the release" : "");
    return audit_record(db, &event, json_object(), err) &&
           job_call_off(db, &job, &rejection, err) && db_commit(db, err);
}
