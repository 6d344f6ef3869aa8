#include "flow/jobs/admit.h"

#include "backends/backend.h"
#include "flow/access.h"
#include "flow/jobs/allowance.h"
#include "flow/jobs/idempotency.h"
#include "flow/jobs/source.h"
#include "state/audit/audit.h"

static bool check_repeats(struct db *db, const struct task *task, const json_t *order,
                          struct error *err)
{
    static const char *const fields[] = {"profile", "inputs"};
    AUTO_JSON json_t *fixed = NULL;

    for (size_t i = 0; i < COUNT(fields); i++) {
        const json_t *repeated = json_object_get(order, fields[i]);

        if (repeated && !fixed && !task_describe(db, task, &fixed, err))
            return false;
        if (repeated && !json_equal(repeated, json_object_get(fixed, fields[i])))
            return fail_as(err, ERROR_INVALID,
                           "\"%s\" differs from the task's, and a job cannot change it", fields[i]);
    }
    return true;
}

/* With the job in it. All admissions take turns from here to their commit, so it comes last. */
static bool check_queue(struct db *db, const struct assignment *job,
                        const struct allowance *allowance, struct error *err)
{
    const struct limits *limits = &job->gateway->config.limits;
    uint64_t queued, own;

    if (!jobs_count_queued(db, job->tenant, &queued, &own, err))
        return false;
    if (own + allowance->jobs_seem_queued > limits->queued_jobs_per_tenant)
        return fail_as(err, ERROR_BUSY,
                       "the tenant's queue is full (the limit queuedJobsPerTenant). No attempt was "
                       "used: submit again later");
    return queued + allowance->jobs_seem_queued <= limits->queued_jobs ||
           fail_as(err, ERROR_BUSY,
                   "the queue is full (the limit queuedJobs). No attempt was used: submit again "
                   "later");
}

static bool check_allowance(const struct task *task, const struct allowance *allowance,
                            struct error *err)
{
    if (!allowance->attempts_left)
        return fail_as(err, ERROR_CONFLICT,
                       "the task's %s attempts are used up. Its requester can make a new task",
                       units_format(UNIT_COUNT, task->profile.attempts).text);
    /* See agent/rehearse.h. */
    return !allowance->is_rehearsing || viewer_agent(task).is_cleared ||
           fail_as(err, ERROR_CONFLICT, "a rehearsal is under way. Submit when it has returned");
}

static bool insert(struct db *db, const struct assignment *job, int64_t attempt, uint64_t cpu_ms,
                   struct error *err)
{
    AUTO_JSON json_t *details =
        json_pack("{ss sI}", "task", job->task, "attempt", (json_int_t)attempt);
    struct job record = {job->job,
                         job->tenant,
                         job->task,
                         attempt,
                         .source = (json_t *)job->source,
                         .cpu_budget_ms = (int64_t)cpu_ms};

    return job_insert(db, &record, err) &&
           job_advance(db, job->job,
                       &(struct job_change){EVENT_ADMITTED, ACTOR_AGENT, .details = details}, err);
}

/* A pulled job runs on someone else's processors, and is granted none of ours. */
static bool add_job(struct db *db, const struct task *task, const struct assignment *job,
                    struct error *err)
{
    const struct backend *backend;
    struct allowance allowance;
    uint64_t cpu_ms = 0;

    return backend_for(job, &backend, err) && allowance_read(db, task, &allowance, err) &&
           check_allowance(task, &allowance, err) &&
           (!json_object_get(job->source, "code") ||
            allowance_grant(&allowance, &task->profile, &cpu_ms, err)) &&
           allowance_keep(db, task, &allowance, err) &&
           insert(db, job, (int64_t)allowance.jobs + 1, cpu_ms, err) &&
           check_queue(db, job, &allowance, err);
}

bool job_admit(struct gateway *gateway, const struct principal *agent,
               const struct submission *submission, struct admission *out, struct error *err)
{
    AUTO_JSON json_t *source = NULL;
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    struct idempotency key;

    if (!is_agent_of(agent, submission->task))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!source_accept(gateway, submission->task, submission->order, &source, err) ||
        !idempotency_read(submission->idempotency_key, source, &key, err) ||
        !db_begin_on(gateway->store, submission->task, &db, err) ||
        !task_load(db, submission->task, &task, err) ||
        !check_repeats(db, &task, submission->order, err) || !may_run_jobs(&task, err) ||
        !idempotency_find(db, task.id, &key, &out->job, err))
        return false;
    if ((out->is_replay = out->job.text[0]))
        return true;
    struct assignment assignment = {
        gateway,       task.tenant,  task.id, out->job.text,
        &task.profile, &task.policy, source,  .inspector = &gateway->inspector,
        .cancel = -1};

    return id_new("job", &out->job, err) && add_job(db, &task, &assignment, err) &&
           idempotency_record(db, task.id, &key, out->job.text, err) && db_commit(db, err);
}
