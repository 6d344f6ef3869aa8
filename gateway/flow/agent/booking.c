#include "flow/agent/booking.h"

#include "flow/jobs/allowance.h"
#include "state/audit/audit.h"
#include "state/node/log.h"

/* Beyond the code's own time. It matters only if the gateway dies during the rehearsal. */
#define CHECKING_MS MINUTE_MS

static bool check_allowance(const struct task *task, const struct allowance *allowance,
                            struct error *err)
{
    if (!allowance->rehearsals_left)
        return fail_as(err, ERROR_CONFLICT, "the task's %s rehearsals are used up",
                       units_format(UNIT_COUNT, task->profile.rehearsals).text);
    if (allowance->is_rehearsing)
        return fail_as(err, ERROR_CONFLICT, "a rehearsal is under way. Wait for it to return");
    return !allowance->jobs_under_way || viewer_agent(task).is_cleared ||
           fail_as(err, ERROR_CONFLICT,
                   "a job of this task is under way. Wait for it, or cancel it");
}

/* A tenant gets at most half of the places, so that it cannot shut the others out. */
static bool check_room(struct db *db, const struct assignment *rehearsal, struct error *err)
{
    uint64_t places = rehearsal->gateway->config.limits.rehearsals_at_once;
    AUTO_JSON json_t *row = NULL;

    if (!db_lock(db, "rehearsals", err) ||
        !db_one(db, &row, err,
                "SELECT COUNT(*) AS running, COUNT(CASE WHEN tenant = $2 THEN 1 END) AS own"
                " FROM rehearsals JOIN tasks ON tasks.id = task WHERE ends_at > $1",
                clock_now(), rehearsal->tenant))
        return false;
    return ((uint64_t)json_get_int(row, "running") < places &&
            (uint64_t)json_get_int(row, "own") < (places + 1) / 2) ||
           fail_as(err, ERROR_BUSY,
                   "too many rehearsals are running (the limit rehearsalsAtOnce). None of yours "
                   "was used: try again shortly");
}

bool booking_begin(struct db *db, const struct task *task, const struct assignment *rehearsal,
                   uint64_t *left, struct error *err)
{
    struct audit_event event = {task->tenant, "rehearsed", ACTOR_AGENT, NULL};
    struct allowance allowance;
    struct digest source;
    int64_t now = clock_now();

    if (!allowance_read(db, task, &allowance, err) || !check_allowance(task, &allowance, err) ||
        !check_room(db, rehearsal, err) || !digest_json(rehearsal->source, &source, err))
        return false;
    *left = allowance.rehearsals_left - 1;
    return db_run(db, err,
                  "INSERT INTO rehearsals (id, task, created_at, ends_at) VALUES ($1, $2, $3, $4)",
                  rehearsal->job, task->id, now,
                  now + (int64_t)task->profile.wall_ms + CHECKING_MS) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss}", "task", task->id, "rehearsal", rehearsal->job,
                                  "source", digest_format(&source).text),
                        err);
}

static bool release_place(const struct assignment *rehearsal, bool has_run, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin_on(rehearsal->gateway->store, rehearsal->task, &db, err) &&
           (has_run
                ? db_run(db, err, "UPDATE rehearsals SET ends_at = 0 WHERE id = $1", rehearsal->job)
                : db_run(db, err, "DELETE FROM rehearsals WHERE id = $1", rehearsal->job)) &&
           db_commit(db, err);
}

void booking_end(const struct assignment *rehearsal, bool has_run)
{
    struct error err;

    if (!release_place(rehearsal, has_run, &err))
        log_error("rehearsal-not-closed", &err, json_pack("{ss}", "rehearsal", rehearsal->job));
}
