#include "jobs/admit.h"

#include "audit/audit.h"
#include "backends/backend.h"
#include "jobs/state.h"
#include "jobs/task.h"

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

static bool read_source(json_t *order, json_t **source, struct error *err)
{
    json_t *code = json_object_get(order, "code"), *pull = json_object_get(order, "pull");

    if (!code == !pull)
        return fail_as(err, ERROR_INVALID, "a job needs either \"code\" or \"pull\"");
    if (code && json_string_length(code) == 0)
        return fail_as(err, ERROR_INVALID, "\"code\" must be the text of a Python program");
    *source = json_pack("{sO* sO*}", "code", code, "pull", pull);
    return *source || fail_memory(err);
}

/* The agent learns that access has ended, and nothing of why. */
static bool check_access(struct db *db, const struct task *task, struct error *err)
{
    AUTO_PRINCIPAL struct principal requester = {0};

    if (!principal_by_id(db, task->requester, &requester, err))
        return false;
    if (requester.roles & ROLE_REQUESTER) {
        if (task_authorize(db, task, &requester, err))
            return true;
        if (err->kind != ERROR_FORBIDDEN)
            return false;
    }
    return fail_as(err, ERROR_FORBIDDEN,
                   "the task's requester may no longer use its inputs under its policy");
}

static bool next_attempt(struct db *db, const struct task *task, int64_t *attempt,
                         struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT COUNT(*) AS used FROM jobs WHERE task = $1", task->id))
        return false;
    *attempt = json_get_int(row, "used") + 1;
    return (uint64_t)*attempt <= task->profile.attempts ||
           fail_as(err, ERROR_CONFLICT,
                   "the task's %s attempts are used up. Its requester can make a new task",
                   units_format(UNIT_COUNT, task->profile.attempts).text);
}

static bool insert(struct db *db, const struct assignment *job, int64_t attempt, struct error *err)
{
    AUTO_JSON json_t *details =
        json_pack("{ss sI}", "task", job->task, "attempt", (json_int_t)attempt);
    int64_t now = clock_now();

    return db_run(db, err,
                  "INSERT INTO jobs (id, tenant, task, attempt, state, source_json, due_at,"
                  " created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $7)",
                  job->job, job->tenant, job->task, attempt, job_state_names[JOB_ADMITTED],
                  job->source, now) &&
           job_advance(db, job->job,
                       &(struct job_change){EVENT_ADMITTED, ACTOR_AGENT, .details = details}, err);
}

bool job_admit(struct gateway *gateway, const struct principal *agent, const char *task_id,
               json_t *order, struct id *job, struct error *err)
{
    AUTO_JSON json_t *source = NULL;
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    const struct backend *backend;
    int64_t attempt;

    if (!(agent->roles & ROLE_AGENT) || strcmp(agent->task.text, task_id) != 0)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!read_source(order, &source, err) || !id_new("job", job, err) ||
        !db_begin(gateway->store, &db, err) || !task_load(db, task_id, &task, err))
        return false;
    struct assignment assignment = {gateway,       task.tenant,  task.id, job->text,
                                    &task.profile, &task.policy, source,  .cancel = -1};

    if (!check_repeats(db, &task, order, err) || !check_access(db, &task, err) ||
        !backend_for(&assignment, &backend, err) || !next_attempt(db, &task, &attempt, err) ||
        !insert(db, &assignment, attempt, err) || !db_commit(db, err))
        return false;
    bell_ring(&gateway->jobs_changed);
    return true;
}
