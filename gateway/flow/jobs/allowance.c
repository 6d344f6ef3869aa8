#include "flow/jobs/allowance.h"

#include <sys/param.h>

#define SMALLEST_GRANT_MS ((uint64_t)SECOND_MS)

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

/* What was measured counts only on a host that let the job use more than its vCPUs. */
static uint64_t charge(const struct profile *profile, const struct viewer *viewer,
                       const struct job *job, const struct visible_job *visible)
{
    uint64_t grant = (uint64_t)job->cpu_budget_ms;
    uint64_t unit = profile->cpus * (uint64_t)viewer->step;

    if (!visible->stopped_at)
        return grant;
    if (!visible->started_at)
        return 0;
    uint64_t held =
        profile->cpus * less((uint64_t)visible->stopped_at, (uint64_t)visible->started_at) + unit;
    uint64_t measured = ((uint64_t)job->cpu_ms + unit - 1) / unit * unit;

    return MIN(grant, MAX(held, measured));
}

struct tally {
    const json_t *events;
    const struct task *task;
    struct allowance *allowance;
    uint64_t jobs, charged_ms;
};

static bool add_job(void *context, const struct job *job, struct error *err)
{
    struct tally *tally = context;
    struct allowance *out = tally->allowance;
    struct viewer viewer = viewer_agent(tally->task);
    AUTO_VISIBLE_JOB struct visible_job visible = {0};

    if (!visible_job_of(&viewer, json_object_get(tally->events, job->id), &visible, err))
        return false;
    tally->jobs++;
    tally->charged_ms += charge(&tally->task->profile, &viewer, job, &visible);
    out->jobs_under_way += !visible.stopped_at;
    out->jobs_seem_queued += visible.state == JOB_ADMITTED && job->state != JOB_ADMITTED;
    if (!out->jobs_under_way) {
        out->closed_jobs = tally->jobs;
        out->closed_cpu_ms = tally->charged_ms;
    }
    return true;
}

/* How many times over the task has the profile's budgets. */
static bool count_budgets(struct db *db, const struct task *task, uint64_t *out, struct error *err)
{
    int64_t step = viewer_agent(task).step;
    uint64_t released = 0;

    if (task->profile.questions > 1 &&
        !jobs_count_released(db, task->id, clock_now() / step * step, &released, err))
        return false;
    *out = MIN(1 + released, task->profile.questions);
    return true;
}

static bool read_jobs(struct db *db, const struct task *task, uint64_t budgets,
                      struct allowance *out, struct error *err)
{
    out->closed_jobs = (uint64_t)json_get_int(task->row, "closed_jobs");
    out->closed_cpu_ms = (uint64_t)json_get_int(task->row, "closed_cpu_ms");
    AUTO_JSON json_t *events = json_object();
    struct tally tally = {events, task, out, out->closed_jobs, out->closed_cpu_ms};

    /* Jobs move on meanwhile. One that is seen to have stopped has its processor time by then. */
    if (!events_of_jobs(db, task->id, (int64_t)out->closed_jobs, events, err) ||
        !jobs_of_task(db, task->id, (int64_t)out->closed_jobs, add_job, &tally, err))
        return false;
    out->jobs = tally.jobs;
    out->attempts_left = less(budgets * task->profile.attempts, tally.jobs);
    out->cpu_left_ms = less(budgets * task->profile.cpu_total_ms, tally.charged_ms);
    return true;
}

bool allowance_read(struct db *db, const struct task *task, struct allowance *out,
                    struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    uint64_t budgets;

    *out = (struct allowance){0};
    if (!count_budgets(db, task, &budgets, err) ||
        !db_one(db, &row, err,
                "SELECT COUNT(*) AS used, MAX(ends_at) AS ends_at FROM rehearsals WHERE task = $1",
                task->id))
        return false;
    out->rehearsals_left =
        less(budgets * task->profile.rehearsals, (uint64_t)json_get_int(row, "used"));
    out->is_rehearsing = json_get_int(row, "ends_at") > clock_now();
    out->questions_left = task->profile.questions - budgets;
    return read_jobs(db, task, budgets, out, err);
}

bool allowance_keep(struct db *db, const struct task *task, const struct allowance *allowance,
                    struct error *err)
{
    return db_run(db, err, "UPDATE tasks SET closed_jobs = $2, closed_cpu_ms = $3 WHERE id = $1",
                  task->id, (int64_t)allowance->closed_jobs, (int64_t)allowance->closed_cpu_ms);
}

/* A part is granted only while nothing is held, so what is left can never grow past it again. */
bool allowance_grant(const struct allowance *allowance, const struct profile *profile,
                     uint64_t *cpu_ms, struct error *err)
{
    struct quantity total = units_format(UNIT_MILLISECONDS, profile->cpu_total_ms);
    uint64_t whole = MIN(profile->cpu_ms, profile->cpu_total_ms);

    *cpu_ms = MIN(whole, allowance->cpu_left_ms);
    if (*cpu_ms < whole && allowance->jobs_under_way)
        return fail_as(err, ERROR_CONFLICT,
                       "the task's %s of vCPU time (cpuTotal) is held by its jobs under way. "
                       "Submit again when they have stopped",
                       total.text);
    return *cpu_ms >= MIN(whole, SMALLEST_GRANT_MS) ||
           fail_as(err, ERROR_CONFLICT,
                   "the task's %s of vCPU time (cpuTotal) is used up. Its requester can make a new "
                   "task",
                   total.text);
}
