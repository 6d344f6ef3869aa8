#include "flow/jobs/state.h"

#include "common/base/clock.h"
#include "common/base/names.h"
#include "flow/jobs/dependencies.h"
#include "flow/jobs/outbox.h"
#include "flow/jobs/statement.h"
#include "state/audit/audit.h"

const char *const job_state_names[] = {"admitted", "running",  "inspecting", "quarantined",
                                       "held",     "rejected", "released",   NULL};

#define FROM(state) (1U << JOB_##state)
enum { SAME = -1, REASON_MAX_BYTES = 2000 };

static const struct transition {
    const char *type;
    unsigned from;
    int to;
} transitions[] = {
    [EVENT_ADMITTED] = {"admitted", FROM(ADMITTED), SAME},
    [EVENT_STARTED] = {"started", FROM(ADMITTED), JOB_RUNNING},
    [EVENT_STOPPED] = {"stopped", FROM(RUNNING), JOB_INSPECTING},
    [EVENT_QUARANTINED] = {"quarantined", FROM(INSPECTING), JOB_QUARANTINED},
    [EVENT_RESUMED] = {"resumed", FROM(QUARANTINED), JOB_INSPECTING},
    [EVENT_INSPECTED] = {"inspected", FROM(INSPECTING), SAME},
    [EVENT_HELD] = {"held", FROM(INSPECTING), JOB_HELD},
    [EVENT_REJECTED] = {"rejected",
                        FROM(ADMITTED) | FROM(RUNNING) | FROM(INSPECTING) | FROM(QUARANTINED) |
                            FROM(HELD),
                        JOB_REJECTED},
    [EVENT_RELEASED] = {"released", FROM(INSPECTING) | FROM(HELD), JOB_RELEASED},
    [EVENT_DISPOSED] = {"disposed", FROM(HELD) | FROM(REJECTED) | FROM(RELEASED), SAME},
};

enum job_state job_state_of(const char *name)
{
    int position = names_find(job_state_names, name);

    return position < 0 ? JOB_REJECTED : (enum job_state)position;
}

/* The gateway's own reasons may quote the job's files, which an auditor must not see. */
static json_t *audit_details(const struct job_change *change, const char *state, json_t *reason)
{
    json_t *details = json_pack("{ss ss* sO*}", "state", state, "code", change->code, "reason",
                                change->actor ? reason : NULL);

    if (change->details && json_object_update_missing(details, change->details) != 0)
        json_release(&details);
    return details;
}

static bool record(struct db *db, enum job_event kind, const struct audit_event *event,
                   json_t *details, struct error *err)
{
    if (kind == EVENT_RELEASED || kind == EVENT_REJECTED)
        return statement_record(db, event, details, err);
    if (!audit_record(db, event, details, err))
        return false;
    if (kind == EVENT_ADMITTED)
        return dependencies_note(db, event->job, err) &&
               dependencies_check_recalls(db, event->job, err) &&
               dependencies_check_kept(db, event->job, err);
    return (kind != EVENT_STOPPED && kind != EVENT_INSPECTED) ||
           dependencies_note(db, event->job, err);
}

bool job_advance(struct db *db, const char *job, const struct job_change *change, struct error *err)
{
    const struct transition *transition = &transitions[change->event];
    AUTO_JSON json_t *reason =
        change->reason ? json_visible(slice_text(change->reason), REASON_MAX_BYTES) : NULL;
    AUTO_JSON json_t *row = NULL;

    if (change->reason && !reason)
        return fail_memory(err);
    if (!db_one(db, &row, err, "SELECT tenant, state FROM jobs WHERE id = $1", job))
        return false;
    enum job_state state = job_state_of(json_get_text(row, "state"));

    if (!row || !(transition->from & 1U << state))
        return fail_as(err, ERROR_CONFLICT, "a job that is %s cannot be %s", job_state_names[state],
                       transition->type);
    const char *next = job_state_names[transition->to == SAME ? (int)state : transition->to];
    struct audit_event event = {json_get_text(row, "tenant"), transition->type,
                                change->actor ? change->actor : ACTOR_GATEWAY, job};

    return (transition->to == SAME ||
            db_run(db, err, "UPDATE jobs SET state = $2, code = $3, reason = $4 WHERE id = $1", job,
                   next, change->code, json_string_value(reason))) &&
           db_run(db, err,
                  "INSERT INTO job_events (job, position, type, state, at)"
                  " SELECT $1, COUNT(*), $2, $3, $4 FROM job_events WHERE job = $1",
                  job, transition->type, next, clock_now()) &&
           (transition->to == SAME || outbox_note(db, job, job_state_of(next), err)) &&
           record(db, change->event, &event, audit_details(change, next, reason), err);
}
