#include "flow/jobs/view.h"

#include "backends/backend.h"
#include "flow/access.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/advice.h"
#include "flow/jobs/record.h"
#include "flow/jobs/status.h"
#include "flow/releases/release.h"

#define PLAN_RULES "plan-rules"

/* What the job waits for in each state. The code is that state's only one, so it can still be
 * given when the job has moved on unseen. */
static const struct wait {
    const char *what, *reason, *code;
} waits[JOB_RELEASED + 1] = {
    [JOB_ADMITTED] = {"slot", "It is in the queue, and starts when a slot is free for its tenant."},
    [JOB_RUNNING] = {"stop", "It is running, or its backend has not yet shown that it stopped."},
    [JOB_INSPECTING] = {"checks", "Its files are being checked against the policy."},
    [JOB_QUARANTINED] = {"retry", "A check could not finish. It is tried again by itself.",
                         CODE_INSPECTION_UNFINISHED},
    [JOB_HELD] = {"approval", "Its files passed every check, and need approval.",
                  CODE_APPROVAL_NEEDED},
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The checks that stand in the way, in the order of their names, which the job cannot choose. A
 * plan's rules count as one, since its agent could write a rule for each bit that it wants. */
static json_t *failed_rules(const json_t *verdict)
{
    const char *names[2 * POLICY_MAX_RULES + 1] = {0};
    json_t *findings = json_array(), *check;
    size_t count = 0, i;

    json_array_foreach (json_object_get(verdict, "checks"), i, check) {
        const json_t *action = json_object_get(check, "action");
        const char *name = json_get_text(check, "name");

        if (json_object_get(verdict, "plan") && names_find(built_in_checks, name) < 0)
            name = PLAN_RULES;
        if (action && !json_text_is(action, action_names[ACTION_WARN]) &&
            count + 1 < COUNT(names) && names_find(names, name) < 0)
            names[count++] = name;
    }
    qsort(names, count, sizeof *names, compare_names);
    for (i = 0; i < count; i++)
        if (json_array_append_new(findings, json_pack("{ss}", "rule", names[i])) != 0)
            json_release(&findings);
    return findings;
}

static json_t *describe_wait(const struct wait *wait)
{
    return wait->what ? json_pack("{ss ss}", "for", wait->what, "reason", wait->reason)
                      : json_null();
}

static bool add_classified(const struct job *job, const char *release, json_t *view,
                           struct error *err)
{
    json_t *findings = json_object_get(job->verdict, "findings");
    json_t *more =
        json_pack("{ss? sO? sI sO? ss? s[ssss]}", "reason", job->reason, "producer", job->producer,
                  "cpu_ms", (json_int_t)job->cpu_ms, "verdict", job->verdict, "release", release,
                  "untrusted", "findings", "producer", "reason", "verdict");

    return (json_object_update_new(view, more) == 0 || fail_memory(err)) &&
           (!findings || json_put(view, "findings", json_incref(findings), err));
}

/* A person who may not read the rows can still ask someone who may, and revoke the release. */
static bool add_help(const struct task *task, const struct principal *user, const char *release,
                     json_t *view, struct error *err)
{
    bool is_released = json_text_is(json_object_get(view, "state"), job_state_names[JOB_RELEASED]);

    return json_put(view, "release", is_released && release ? json_string(release) : json_null(),
                    err) &&
           explain_withheld_findings(task, user, json_object_get(view, "findings"), err);
}

/* For its author, and for whoever may read the job's code. */
static bool add_plan(const struct task *task, const struct principal *caller, const struct job *job,
                     json_t *view, struct error *err)
{
    json_t *plan = json_object_get(job->source, "plan");

    return !plan || !(is_agent_of(caller, task->id) || may_read_code(task, caller)) ||
           json_put(view, "plan", json_incref(plan), err);
}

static bool describe(struct db *db, const struct task *task, const struct principal *caller,
                     const struct viewer *viewer, const char *id, const struct visible_job *visible,
                     json_t **out, struct error *err)
{
    const struct wait *wait = &waits[visible->state];
    AUTO_JSON json_t *release = NULL;
    AUTO_JOB struct job job = {0};

    if (!job_load(db, id, &job, err) || !release_of_job(db, id, &release, err))
        return false;
    const char *code = wait->what ? wait->code : job.code;
    /* In quarantine, the verdict changes with each try, and off the clock. */
    const json_t *verdict = visible->state >= JOB_HELD ? job.verdict : NULL;

    *out = json_pack("{ss ss sI ss ss? ss? so sO so s[]}", "id", id, "task", job.task, "attempt",
                     (json_int_t)job.attempt, "state", job_state_names[visible->state], "code",
                     code, "advice", advice_for(code), "waiting", describe_wait(wait), "events",
                     visible->events, "findings", failed_rules(verdict), "untrusted");
    if (!*out)
        return fail_memory(err);
    if (!job_add_visible_status(db, id, viewer, visible, *out, err) ||
        !add_plan(task, caller, &job, *out, err))
        return false;
    if (viewer->is_cleared)
        return add_classified(&job, json_get_text(release, "id"), *out, err);
    return caller->roles & ROLE_AGENT ||
           add_help(task, caller, json_get_text(release, "id"), *out, err);
}

bool job_view(struct gateway *gateway, const struct principal *caller, const char *id,
              int64_t *look_again_at, json_t **out, struct error *err)
{
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *view = NULL;
    AUTO_DB struct db *db = NULL;
    struct viewer viewer;

    if (!db_connect(gateway->store, &db, err) ||
        !viewer_identify(db, caller, id, &task, &viewer, err) ||
        !visible_job_read(db, &viewer, id, &visible, err))
        return false;
    if (look_again_at && job_state_is_busy(visible.state)) {
        *look_again_at =
            visible.next_change ? clock_monotonic() + visible.next_change - clock_now() : INT64_MAX;
        *out = NULL;
        return true;
    }
    if (!describe(db, &task, caller, &viewer, id, &visible, &view, err) ||
        (visible.state == JOB_RELEASED &&
         !json_put(view, "report_url", json_sprintf("%s/jobs/%s/report", gateway->url, id), err)))
        return false;
    db_release(&db);
    if (viewer.is_cleared && json_array_size(json_object_get(view, "findings")) &&
        !job_audit_reading(gateway, caller, id, "findings-read", err))
        return false;
    *out = TAKE(view);
    return true;
}
