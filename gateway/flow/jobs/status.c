#include "flow/jobs/status.h"

#include "backends/instance.h"
#include "common/base/clock.h"
#include "flow/access.h"
#include "flow/jobs/allowance.h"
#include "flow/jobs/settle.h"
#include "flow/lifecycle/call_off.h"
#include "flow/lifecycle/dependencies.h"
#include "state/store/row.h"

const struct job_status job_statuses[] = {
    {"queued", "admitted", "It waits for a slot."},
    {"running", "running", "It is running, or its files are being pulled."},
    {"checking", "inspecting", "Its files are being checked."},
    {"quarantined", "quarantined", "A check could not finish, and is tried again."},
    {"held", "held", "It waits for approval. Nothing has been released."},
    {"cancelling", NULL, "It was told to stop."},
    {"released", "released", "It was sent to its recipients."},
    {"revoked", "released", "It was released, and its links have since been stopped."},
    {"recalled", NULL, "Something that it rests on was recalled, so nobody can open it."},
    {"rejected", "rejected", "Its files broke the policy, so nothing was released."},
    {"refused", "rejected", "An approver said no, so nothing was released."},
    {"failed", "rejected", "It left nothing fit to check, so nothing was released."},
    {"cancelled", "rejected", "It was called off, so nothing was released."},
    {0},
};

const struct job_status *job_status_find(const char *name)
{
    for (const struct job_status *status = job_statuses; status->name; status++)
        if (slice_equal_nocase(slice_text(name), slice_text(status->name)))
            return status;
    return NULL;
}

static const char *const undecided[] = {
    [JOB_ADMITTED] = "queued",         [JOB_RUNNING] = "running", [JOB_INSPECTING] = "checking",
    [JOB_QUARANTINED] = "quarantined", [JOB_HELD] = "held",
};

/* With any other code, the job left nothing to check: it failed. */
static const struct {
    const char *code, *status;
} rejections[] = {
    {CODE_CHECKS_FAILED, "rejected"},
    {CODE_APPROVAL_REFUSED, "refused"},
    {CODE_CANCELLED, "cancelled"},
    {CODE_RECALLED, "recalled"},
};

/* It borrows from `row`. */
struct status_facts {
    enum job_state state;
    const char *code;
    bool is_called_off, was_asked_to_stop, is_revoked, is_recalled;
    json_t *row;
};

static void facts_free(struct status_facts *facts)
{
    json_release(&facts->row);
}

/* A recall puts its id at the end of the reason for each release that it stops. */
static bool read_facts(struct db *db, const char *job, struct status_facts *out, struct error *err)
{
    if (!db_one(db, &out->row, err,
                "SELECT state, code, cancelled_at, revoked_at, (SELECT COUNT(*) FROM audit_details"
                " WHERE job = $1 AND type = 'cancel-requested') AS requests, (SELECT COUNT(*)"
                " FROM recalls WHERE revoked_reason LIKE '%(' || recalls.id || ')') AS recalls"
                " FROM jobs LEFT JOIN releases ON job = jobs.id WHERE jobs.id = $1",
                job))
        return false;
    struct row_reader reader = {.row = out->row};

    out->state = job_state_of(row_text(&reader, "state"));
    out->code = row_text_or_null(&reader, "code");
    out->is_called_off = row_int_or_zero(&reader, "cancelled_at") != 0;
    out->was_asked_to_stop = row_int(&reader, "requests") > 0;
    out->is_revoked = row_int_or_zero(&reader, "revoked_at") != 0;
    out->is_recalled = row_int(&reader, "recalls") > 0;
    return row_finish(&reader, "a job", err);
}

static const char *status_of(const struct status_facts *job)
{
    if (job->state == JOB_RELEASED)
        return job->is_recalled ? "recalled" : job->is_revoked ? "revoked" : "released";
    if (job->state != JOB_REJECTED)
        return job->is_called_off ? "cancelling" : undecided[job->state];
    for (size_t i = 0; i < COUNT(rejections); i++)
        if (slice_is(slice_text(job->code), rejections[i].code))
            return rejections[i].status;
    return "failed";
}

bool job_add_status(struct db *db, const char *job, json_t *out, struct error *err)
{
    AUTO(facts_free) struct status_facts facts = {0};

    return read_facts(db, job, &facts, err) &&
           json_put(out, "status", json_string(status_of(&facts)), err);
}

bool job_add_visible_status(struct db *db, const char *job, const struct viewer *viewer,
                            const struct visible_job *visible, json_t *out, struct error *err)
{
    AUTO(facts_free) struct status_facts facts = {0};

    if (!read_facts(db, job, &facts, err))
        return false;
    facts.state = visible->state;

    /* Only a job that has not ended can be called off, so that would tell when it ended. */
    if (!viewer->is_cleared)
        facts.is_called_off = facts.was_asked_to_stop;
    return json_put(out, "status", json_string(status_of(&facts)), err);
}

/* ERROR_CONFLICT or ERROR_FORBIDDEN says what stands in the agent's way. */
static bool check_usable(struct db *db, const struct task *task, bool has_token, struct error *err)
{
    json_t *upload;
    size_t i;

    json_array_foreach (task->uploads, i, upload)
        if (!dependencies_check_input(db, json_get_text(upload, "input"), err))
            return false;
    return dependencies_check_policy(db, task->tenant, task->policy.name, task->policy_version,
                                     err) &&
           may_run_jobs(task, err) &&
           (has_token || fail_as(err, ERROR_CONFLICT, "the agent's token no longer works"));
}

bool task_add_status(struct db *db, const struct task *task, json_t *out, struct error *err)
{
    AUTO_JSON json_t *counts = NULL;
    struct allowance allowance;
    struct error cause;

    if (strcmp(task_state(task), "open") != 0)
        return json_put(out, "status", json_string(task_state(task)), err);
    if (!allowance_read(db, task, &allowance, err) ||
        !db_one(db, &counts, err,
                "SELECT COUNT(*) AS tokens FROM tokens"
                " WHERE task = $1 AND disabled_at IS NULL AND expires_at > $2",
                task->id, clock_now()))
        return false;
    if (!allowance.attempts_left)
        return json_put(out, "status", json_string("used up"), err);
    if (check_usable(db, task, json_get_int(counts, "tokens") > 0, &cause))
        return json_put(out, "status", json_string("open"), err);
    if (cause.kind != ERROR_CONFLICT && cause.kind != ERROR_FORBIDDEN) {
        *err = cause;
        return false;
    }
    return json_put(out, "status", json_string("blocked"), err) &&
           json_put(out, "blocked_by", json_string(cause.text), err);
}
