#include "flow/lifecycle/state.h"

#include "common/base/clock.h"
#include "common/base/names.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/lifecycle/statement.h"
#include "state/audit/audit.h"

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

/* Notes a state that people should hear of; flow/notify/ tells them. A job that comes back to a
 * state before anyone was told is noted once. */
static bool outbox_note(struct db *db, const char *job, enum job_state state, struct error *err)
{
    return job_state_is_busy(state) ||
           db_run(db, err,
                  "INSERT INTO outbox_events (job, state, created_at) VALUES ($1, $2, $3)"
                  " ON CONFLICT (job, state) DO NOTHING",
                  job, job_state_names[state], clock_now());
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
        return dependencies_note(db, event->job, AT_ADMISSION, err) &&
               dependencies_check_recalls(db, event->job, err) &&
               dependencies_check_kept(db, event->job, err);
    return (kind != EVENT_STOPPED && kind != EVENT_INSPECTED) ||
           dependencies_note(db, event->job, kind == EVENT_STOPPED ? AT_STOP : AT_VERDICT, err);
}

/* A person's has passed reason_check, and stays as typed. The gateway's may quote any bytes. */
static json_t *stored_reason(const struct job_change *change)
{
    return change->actor ? json_string(change->reason)
                         : json_visible(slice_text(change->reason), REASON_MAX_BYTES);
}

bool job_advance(struct db *db, const char *job, const struct job_change *change, struct error *err)
{
    const struct transition *transition = &transitions[change->event];
    AUTO_JSON json_t *reason = change->reason ? stored_reason(change) : NULL;
    AUTO_JOB struct job before = {0};

    if (change->reason && !reason)
        return fail_memory(err);
    if (!job_peek(db, job, &before, err))
        return false;
    if (!(transition->from & 1U << before.state))
        return fail_as(err, ERROR_CONFLICT, "a job that is %s cannot be %s",
                       job_state_names[before.state], transition->type);
    enum job_state state = transition->to == SAME ? before.state : (enum job_state)transition->to;
    const char *name = job_state_names[state];
    struct audit_event event = {before.tenant, transition->type,
                                change->actor ? change->actor : ACTOR_GATEWAY, job};

    /* The new state, and a note for those who should hear of it. */
    struct job after = {job, .state = state, .code = change->code,
                        .reason = json_string_value(reason)};

    if (transition->to != SAME &&
        !(job_set_state(db, &after, err) && outbox_note(db, job, state, err)))
        return false;

    /* The event, in the job's own list and in the audit log. */
    return db_run(db, err,
                  "INSERT INTO job_events (job, position, type, state, at)"
                  " SELECT $1, COUNT(*), $2, $3, $4 FROM job_events WHERE job = $1",
                  job, transition->type, name, clock_now()) &&
           record(db, change->event, &event, audit_details(change, name, reason), err);
}
