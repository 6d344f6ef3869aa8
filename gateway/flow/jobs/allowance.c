#include "flow/jobs/allowance.h"

#include <sys/param.h>

#define SMALLEST_GRANT_MS ((uint64_t)SECOND_MS)

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

/* What was measured counts only on a host that let the job use more than its vCPUs. */
static uint64_t charge(const struct profile *profile, const struct viewer *viewer,
                       const json_t *row, const struct visible_job *visible)
{
    uint64_t grant = (uint64_t)json_get_int(row, "cpu_budget_ms");
    uint64_t unit = profile->cpus * (uint64_t)viewer->step;

    if (!visible->stopped_at)
        return grant;
    if (!visible->started_at)
        return 0;
    uint64_t held =
        profile->cpus * less((uint64_t)visible->stopped_at, (uint64_t)visible->started_at) + unit;
    uint64_t measured = ((uint64_t)json_get_int(row, "cpu_ms") + unit - 1) / unit * unit;

    return MIN(grant, MAX(held, measured));
}

static bool read_jobs(struct db *db, const struct task *task, struct allowance *out,
                      struct error *err)
{
    struct viewer viewer = viewer_agent(task);
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;
    uint64_t charged = out->closed_cpu_ms = (uint64_t)json_get_int(task->row, "closed_cpu_ms");

    out->closed_jobs = (uint64_t)json_get_int(task->row, "closed_jobs");
    if (!db_all(db, &rows, err,
                "SELECT id, state, cpu_ms, cpu_budget_ms FROM jobs WHERE task = $1 AND attempt > $2"
                " ORDER BY attempt",
                task->id, (int64_t)out->closed_jobs))
        return false;
    out->attempts_left = less(task->profile.attempts, out->closed_jobs + json_array_size(rows));
    json_array_foreach (rows, i, row) {
        if (!visible_job_read(db, &viewer, json_get_text(row, "id"), &visible, err))
            return false;
        charged += charge(&task->profile, &viewer, row, &visible);
        out->jobs_under_way += !visible.stopped_at;
        out->jobs_seem_queued += visible.state == JOB_ADMITTED &&
                                 job_state_of(json_get_text(row, "state")) != JOB_ADMITTED;
        if (!out->jobs_under_way) {
            out->closed_jobs++;
            out->closed_cpu_ms = charged;
        }
    }
    out->cpu_left_ms = less(task->profile.cpu_total_ms, charged);
    return true;
}

bool allowance_read(struct db *db, const struct task *task, struct allowance *out,
                    struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    *out = (struct allowance){0};
    if (!db_one(db, &row, err,
                "SELECT COUNT(*) AS used, MAX(ends_at) AS ends_at FROM rehearsals WHERE task = $1",
                task->id))
        return false;
    out->rehearsals_left = less(task->profile.rehearsals, (uint64_t)json_get_int(row, "used"));
    out->is_rehearsing = json_get_int(row, "ends_at") > clock_now();
    return read_jobs(db, task, out, err);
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
