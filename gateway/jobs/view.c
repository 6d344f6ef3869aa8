#include "jobs/view.h"

#include "jobs/state.h"
#include "jobs/task.h"

struct viewer {
    bool is_cleared;
    int64_t step; /* of the clock that it sees */
};

struct glance {
    json_t *events;
    enum job_state state;
    int64_t next_change; /* when a hidden event comes into view, or zero if there is none */
};

static bool identify(struct db *db, const struct principal *caller, const char *id,
                     struct viewer *out, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT task FROM jobs WHERE id = $1 AND tenant = $2", id,
                caller->tenant) ||
        (row && !task_load(db, json_get_text(row, "task"), &task, err)))
        return false;
    if (!row || !task_belongs_to(&task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such job");
    if (caller->roles & ROLE_AGENT)
        out->is_cleared = task.profile.agent_clearance >= task.classification;
    else if (!(out->is_cleared = task_authorize(db, &task, caller, err)) &&
             err->kind != ERROR_FORBIDDEN)
        return false;
    out->step = out->is_cleared ? 1 : (int64_t)task.profile.clock_ms;
    return true;
}

static bool look(struct db *db, const struct viewer *viewer, const char *id, struct glance *out,
                 struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    json_release(&out->events);
    *out = (struct glance){.events = json_array()};
    if (!db_all(db, &rows, err,
                "SELECT type, state, at FROM job_events WHERE job = $1 ORDER BY position", id))
        return false;
    int64_t now = clock_now();

    json_array_foreach (rows, i, row) {
        /* The first event is the caller's own doing, and shows at once. */
        int64_t at =
            (json_get_int(row, "at") + (i ? viewer->step - 1 : 0)) / viewer->step * viewer->step;

        if (at > now && i && !viewer->is_cleared) {
            out->next_change = at;
            break;
        }
        out->state = job_state_of(json_get_text(row, "state"));
        if (!json_push(
                out->events,
                json_pack("{ss sI}", "type", json_get_text(row, "type"), "at", (json_int_t)at),
                err))
            return false;
    }
    return true;
}

/* The checks that stand in the way, in the order of their names, which the job cannot choose. */
static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *failed_rules(const json_t *verdict)
{
    const char *names[2 * POLICY_MAX_RULES];
    json_t *findings = json_array(), *check;
    size_t count = 0, i;

    json_array_foreach (json_object_get(verdict, "checks"), i, check) {
        const json_t *action = json_object_get(check, "action");

        if (action && !json_text_is(action, action_names[ACTION_WARN]) && count < COUNT(names))
            names[count++] = json_get_text(check, "name");
    }
    qsort(names, count, sizeof *names, compare_names);
    for (i = 0; i < count; i++)
        if (json_array_append_new(findings, json_pack("{ss}", "rule", names[i])) != 0)
            json_release(&findings);
    return findings;
}

static bool add_classified(const json_t *row, json_t *view, struct error *err)
{
    static const char *const columns[] = {"reason", "producer", "cpu_ms", "verdict", "release"};
    json_t *findings = json_object_get(json_object_get(row, "verdict"), "findings");

    for (size_t i = 0; i < COUNT(columns); i++)
        if (!json_put(view, columns[i], json_incref(json_object_get(row, columns[i])), err))
            return false;
    return !findings || json_put(view, "findings", json_incref(findings), err);
}

static bool describe(struct db *db, const struct viewer *viewer, const char *id,
                     const struct glance *glance, json_t **out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT task, attempt, state, code, reason, producer_json, cpu_ms, verdict_json,"
                " (SELECT id FROM releases WHERE job = $1) AS \"release\" FROM jobs WHERE id = $1",
                id))
        return false;
    bool is_current = job_state_of(json_get_text(row, "state")) == glance->state &&
                      !job_state_is_busy(glance->state);

    *out = json_pack("{ss ss sI ss ss? sO so}", "id", id, "task", json_get_text(row, "task"),
                     "attempt", (json_int_t)json_get_int(row, "attempt"), "state",
                     job_state_names[glance->state], "code",
                     is_current ? json_get_text(row, "code") : NULL, "events", glance->events,
                     "findings", failed_rules(is_current ? json_object_get(row, "verdict") : NULL));
    return (*out || fail_memory(err)) && (!viewer->is_cleared || add_classified(row, *out, err));
}

static void glance_free(struct glance *glance)
{
    json_release(&glance->events);
}

bool job_view(struct gateway *gateway, const struct principal *caller, const char *id,
              int64_t wait_ms, json_t **out, struct error *err)
{
    AUTO(glance_free) struct glance glance = {0};
    int64_t deadline = clock_monotonic() + wait_ms;
    struct viewer viewer = {0};

    for (bool is_open = true;;) {
        uint64_t seen = bell_count(&gateway->jobs_changed);
        AUTO_DB struct db *db = NULL;

        if (!db_connect(gateway->store, &db, err) ||
            (!viewer.step && !identify(db, caller, id, &viewer, err)) ||
            !look(db, &viewer, id, &glance, err))
            return false;
        if (!job_state_is_busy(glance.state) || clock_until(deadline) == 0 || !is_open)
            return describe(db, &viewer, id, &glance, out, err);
        db_release(&db);
        int64_t wake = clock_monotonic() + glance.next_change - clock_now();

        is_open = bell_wait(&gateway->jobs_changed, seen,
                            glance.next_change && wake < deadline ? wake : deadline);
    }
}
