#include "flow/jobs/visibility.h"

#include <sys/param.h>

#include "flow/access.h"

static struct viewer viewer_for(const struct task *task, bool is_cleared)
{
    return (struct viewer){is_cleared, is_cleared ? 1 : (int64_t)task->profile.clock_ms};
}

struct viewer viewer_agent(const struct task *task)
{
    return viewer_for(task, agent_may_read_rows(task));
}

struct viewer viewer_of(const struct task *task, const struct principal *caller)
{
    return viewer_for(task, may_read_rows(task, caller));
}

int64_t viewer_time(const struct viewer *viewer, int64_t at)
{
    return (at + viewer->step - 1) / viewer->step * viewer->step;
}

bool viewer_identify(struct db *db, const struct principal *caller, const char *job,
                     struct task *task, struct viewer *out, struct error *err)
{
    AUTO_JOB struct job found = {0};

    if (!job_peek(db, job, &found, err) || !task_load(db, found.task, task, err))
        return false;
    if (strcmp(found.tenant, caller->tenant) != 0 || !may_follow_job(task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such job");
    *out = viewer_of(task, caller);
    return true;
}

void visible_job_free(struct visible_job *visible)
{
    json_release(&visible->events);
}

static bool take_event(struct visible_job *visible, const json_t *row, int64_t at,
                       struct error *err)
{
    visible->state = job_state_of(json_get_text(row, "state"));
    if (visible->state == JOB_RUNNING && !visible->started_at)
        visible->started_at = at;
    if (visible->state > JOB_RUNNING && !visible->stopped_at)
        visible->stopped_at = at;
    return json_push(visible->events,
                     json_pack("{ss sI}", "type", json_get_text(row, "type"), "at", (json_int_t)at),
                     err);
}

/* An event is no later than the next one, though the clock may have been set back between them. */
static int64_t true_time(const json_t *rows, size_t index)
{
    int64_t at = INT64_MAX;

    for (size_t i = index; i < json_array_size(rows); i++)
        at = MIN(at, json_get_int(json_array_get(rows, i), "at"));
    return at;
}

bool visible_job_of(const struct viewer *viewer, const json_t *rows, struct visible_job *out,
                    struct error *err)
{
    int64_t now = clock_now();

    visible_job_free(out);
    *out = (struct visible_job){.events = json_array()};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        /* The first event is the agent's own doing, and shows at once. */
        int64_t at = i ? viewer_time(viewer, true_time(rows, i))
                       : true_time(rows, i) / viewer->step * viewer->step;

        if (at > now && i && !viewer->is_cleared) {
            out->next_change = at;
            break;
        }
        if (!take_event(out, json_array_get(rows, i), at, err))
            return false;
    }
    return true;
}

bool visible_job_read(struct db *db, const struct viewer *viewer, const char *job,
                      struct visible_job *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    return db_all(db, &rows, err,
                  "SELECT type, state, at FROM job_events WHERE job = $1 ORDER BY position", job) &&
           visible_job_of(viewer, rows, out, err);
}

bool events_of_jobs(struct db *db, const char *task, int64_t after, json_t *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    if (!db_all(db, &rows, err,
                "SELECT job, type, job_events.state, at FROM jobs JOIN job_events ON job = id"
                " WHERE task = $1 AND attempt > $2 ORDER BY attempt, position",
                task, after))
        return false;
    json_array_foreach (rows, i, row) {
        const char *job = json_get_text(row, "job");

        if ((!json_object_get(out, job) && !json_put(out, job, json_array(), err)) ||
            !json_push(json_object_get(out, job), json_incref(row), err))
            return false;
    }
    return true;
}
