#include "compliance/history/recall.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "compliance/history/access.h"
#include "flow/jobs/dependencies.h"
#include "flow/jobs/state.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"

#define COLUMNS "id, tenant, kind, name, reason, created_by, created_at, lifted_at"
#define DEPENDENT_JOBS                                                                             \
    " FROM job_dependencies d JOIN jobs ON jobs.id = d.job"                                        \
    " LEFT JOIN releases ON releases.job = jobs.id WHERE d.name = $1 AND d.kind = $2"

#define SELECT_USED(kind)                                                                          \
    "SELECT job FROM job_dependencies JOIN jobs ON id = job WHERE name = $1 AND kind = '" kind "'" \
    " AND $2 IN (tenant, '" OPERATOR_TENANT "') LIMIT 1"

/* A slip in a name must not pass for a recall that found nothing to stop. */
static const struct kind {
    const char *name;
    const char *exists; /* for the name $1, in the tenant $2 */
    const char *form;
} kinds[] = {
    {DEPENDENCY_INPUT, "SELECT id FROM inputs WHERE (id = $1 OR digest = $1) AND tenant = $2",
     "its id, or by its digest to take in every upload of those bytes"},
    {DEPENDENCY_POLICY,
     "SELECT name FROM policies WHERE name || '@' || version = $1 AND tenant = $2", "NAME@VERSION"},
    {DEPENDENCY_ENVIRONMENT, SELECT_USED(DEPENDENCY_ENVIRONMENT), "the digest in a job's receipt"},
    {DEPENDENCY_VALIDATOR, SELECT_USED(DEPENDENCY_VALIDATOR),
     "CHECK@VERSION, as in a job's receipt"},
};

static bool check_authority(const struct principal *caller, struct error *err)
{
    return strcmp(caller->tenant, OPERATOR_TENANT) != 0 || caller->roles & ROLE_OPERATOR ||
           fail_as(err, ERROR_FORBIDDEN, "a recall in every tenant takes an admin of the operator");
}

static bool choose_kind(struct db *db, const char *tenant, const json_t *order,
                        const struct kind **out, struct error *err)
{
    AUTO_JSON json_t *found = NULL;
    size_t given = 0;

    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (json_object_get(order, kind->name) && given++ == 0)
            *out = kind;
    if (given != 1)
        return fail_as(err, ERROR_INVALID, "a recall names exactly one of: %s",
                       names_join(NAMES(RECALL_KINDS)).text);
    const struct db_value args[] = {db_text(json_get_text(order, (*out)->name)), db_text(tenant)};

    return db_query_one(db, &found, err, (*out)->exists, args, COUNT(args)) &&
           (found || fail_as(err, ERROR_NOT_FOUND, "no such %s is known here. Name it by %s",
                             (*out)->name, (*out)->form));
}

static bool stop_dependents(struct db *db, const json_t *recall, int64_t *stopped,
                            struct error *err)
{
    const char *tenant = json_get_text(recall, "tenant");
    const char *actor = strcmp(tenant, OPERATOR_TENANT) ? json_get_text(recall, "created_by")
                                                        : "(" OPERATOR_TENANT ")";
    AUTO_JSON json_t *jobs = NULL;
    char reason[128];
    json_t *row;
    size_t i;

    snprintf(reason, sizeof reason, "its %s was recalled (%s)", json_get_text(recall, "kind"),
             json_get_text(recall, "id"));
    if (!db_all(db, &jobs, err,
                "SELECT d.job, state" DEPENDENT_JOBS " AND $3 IN (jobs.tenant, $4)"
                " AND state IN ('held', 'released') AND revoked_at IS NULL",
                json_get_text(recall, "name"), json_get_text(recall, "kind"), tenant,
                OPERATOR_TENANT))
        return false;
    json_array_foreach (jobs, i, row) {
        struct job_change rejection = {EVENT_REJECTED, actor, CODE_RECALLED, reason, NULL};
        const char *job = json_get_text(row, "job");

        if (!(job_state_of(json_get_text(row, "state")) == JOB_HELD
                  ? job_advance(db, job, &rejection, err)
                  : release_stop(db, job, actor, reason, err)))
            return false;
    }
    *stopped = (int64_t)json_array_size(jobs);
    return true;
}

static bool record(struct db *db, const struct principal *caller, const char *type,
                   const json_t *recall, const char *reason, struct error *err)
{
    return audit_record(db, &(struct audit_event){caller->tenant, type, caller->name, NULL},
                        json_pack("{ss ss ss}", "recall", json_get_text(recall, "id"),
                                  json_get_text(recall, "kind"), json_get_text(recall, "name"),
                                  "reason", reason),
                        err);
}

bool recall_create(struct db *db, const struct principal *caller, const json_t *order, json_t **out,
                   struct error *err)
{
    const char *reason = json_get_text(order, "reason");
    AUTO_JSON json_t *recall = NULL;
    const struct kind *kind = NULL;
    int64_t stopped;
    struct id id;

    return check_authority(caller, err) && choose_kind(db, caller->tenant, order, &kind, err) &&
           reason_check(reason, err) && id_new("recall", &id, err) &&
           db_one(db, &recall, err,
                  "INSERT INTO recalls (id, tenant, kind, name, reason, created_by, created_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING " COLUMNS,
                  id.text, caller->tenant, kind->name, json_get_text(order, kind->name), reason,
                  caller->name, clock_now()) &&
           record(db, caller, "recalled", recall, reason, err) &&
           stop_dependents(db, recall, &stopped, err) &&
           recall_show(db, caller, id.text, out, err) &&
           json_put(*out, "stopped", json_integer(stopped), err);
}

/* `seen` finds the entry of `downloads` for one person, way and file. */
static bool count_download(const json_t *event, bool with_names, json_t *seen, json_t *downloads,
                           struct error *err)
{
    const json_t *details = json_object_get(json_object_get(event, "opening"), "details");
    AUTO_JSON json_t *fresh = json_pack("{ss ss ss?}", "person", json_get_text(event, "actor"),
                                        "how", json_get_text(event, "type"), "file",
                                        with_names ? json_get_text(details, "name") : NULL);
    AUTO_BUFFER struct buffer key = buffer_new(64 * KIB);
    json_t *at = json_object_get(event, "at");

    if (!json_write(fresh, &key, err))
        return false;
    if (!json_object_get(seen, buffer_text(&key)) &&
        !(json_put(fresh, "first_at", json_incref(at), err) &&
          json_put(seen, buffer_text(&key), json_incref(fresh), err) &&
          json_push(downloads, json_incref(fresh), err)))
        return false;
    json_t *entry = json_object_get(seen, buffer_text(&key));

    return json_put(entry, "last_at", json_incref(at), err) &&
           json_put(entry, "times", json_integer(json_get_int(entry, "times") + 1), err);
}

static bool add_downloads(struct db *db, json_t *job, struct error *err)
{
    bool is_cleared = !is_above_clearance(job);
    AUTO_JSON json_t *downloads = json_array();
    AUTO_JSON json_t *seen = json_object();
    AUTO_JSON json_t *events = NULL;

    if (!db_all(db, &events, err,
                "SELECT actor, type, at, opening_json FROM audit_details WHERE job = $1"
                " AND (type = 'downloaded' OR type LIKE '%viewed') ORDER BY position",
                json_get_text(job, "job")))
        return false;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!count_download(json_array_get(events, i), is_cleared, seen, downloads, err))
            return false;
    if (!json_put(job, "classification",
                  json_incref(json_object_get(json_object_get(job, "access"), "classification")),
                  err))
        return false;
    json_object_del(job, "access");
    return json_put(job, "downloads", TAKE(downloads), err);
}

bool recall_show(struct db *db, const struct principal *caller, const char *id, json_t **out,
                 struct error *err)
{
    AUTO_JSON json_t *jobs = NULL;

    if (!db_one(db, out, err,
                "SELECT " COLUMNS " FROM recalls WHERE id = $1 AND tenant IN ($2, $3)", id,
                caller->tenant, OPERATOR_TENANT))
        return false;
    if (!*out)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such recall");
    int64_t lifted = json_get_int(*out, "lifted_at");

    if (!db_all(db, &jobs, err,
                "SELECT d.job, state, task, releases.id AS \"release\","
                " revoked_at" DEPENDENT_JOBS " AND jobs.tenant = $3 AND jobs.created_at <= $5"
                " AND (state = 'released' OR code = $4) ORDER BY jobs.created_at",
                json_get_text(*out, "name"), json_get_text(*out, "kind"), caller->tenant,
                CODE_RECALLED, lifted ? lifted : INT64_MAX) ||
        !rows_add_access(db, caller, jobs, err))
        return false;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_downloads(db, json_array_get(jobs, i), err))
            return false;
    return json_put(*out, "jobs", TAKE(jobs), err);
}

bool recall_list(struct db *db, const struct principal *caller, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " COLUMNS
                  " FROM recalls WHERE tenant IN ($1, $2) ORDER BY created_at DESC",
                  caller->tenant, OPERATOR_TENANT);
}

bool recall_lift(struct db *db, const struct principal *caller, const char *id, const char *reason,
                 json_t **out, struct error *err)
{
    return check_authority(caller, err) && reason_check(reason, err) &&
           db_one(db, out, err,
                  "UPDATE recalls SET lifted_at = $3"
                  " WHERE id = $1 AND tenant = $2 AND lifted_at IS NULL RETURNING " COLUMNS,
                  id, caller->tenant, clock_now()) &&
           (*out || fail_as(err, ERROR_NOT_FOUND, "no such recall of this tenant's stands")) &&
           record(db, caller, "recall-lifted", *out, reason, err);
}
