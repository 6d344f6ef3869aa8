#include "compliance/history/recall.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "compliance/history/access.h"
#include "compliance/history/copies.h"
#include "flow/jobs/cancel.h"
#include "flow/jobs/status.h"
#include "flow/lifecycle/call_off.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/lifecycle/state.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"

#define COLUMNS "id, tenant, kind, name, reason, created_by, created_at, lifted_at"
#define DEPENDENT_JOBS                                                                             \
    " FROM job_dependencies d JOIN jobs ON jobs.id = d.job"                                        \
    " LEFT JOIN releases ON releases.job = jobs.id"                                                \
    " WHERE d.kind = $2 AND d.name = " RECALLED_NAME("$1")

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
     "its id or its digest"},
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

static bool stop(struct db *db, const char *id, const char *actor, const char *reason,
                 struct error *err)
{
    struct job_change rejection = {EVENT_REJECTED, actor, CODE_RECALLED, reason, NULL};
    AUTO_JOB struct job job = {0};

    return job_load(db, id, &job, err) &&
           (job.state == JOB_RELEASED ? release_stop(db, id, actor, reason, err)
                                      : job_call_off(db, &job, &rejection, err));
}

/* [{job}] of those that are not stopped yet. */
static bool list_live(struct db *db, const json_t *recall, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT d.job" DEPENDENT_JOBS " AND $3 IN (jobs.tenant, $4)"
                  " AND state <> 'rejected' AND revoked_at IS NULL",
                  json_get_text(recall, "name"), json_get_text(recall, "kind"),
                  json_get_text(recall, "tenant"), OPERATOR_TENANT);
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
    if (!list_live(db, recall, &jobs, err))
        return false;
    json_array_foreach (jobs, i, row)
        if (!stop(db, json_get_text(row, "job"), actor, reason, err))
            return false;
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

/* `*out` is {tenant, kind, name}, with the "id" of the recall that has withdrawn it, if one
 * stands. */
static bool read_order(struct db *db, const struct principal *caller, const json_t *order,
                       json_t **out, struct error *err)
{
    AUTO_JSON json_t *standing = NULL;
    const struct kind *kind = NULL;

    if (!check_authority(caller, err) || !choose_kind(db, caller->tenant, order, &kind, err))
        return false;
    const char *name = json_get_text(order, kind->name);

    if (!db_one(db, &standing, err,
                "SELECT id FROM recalls WHERE tenant = $1 AND kind = $2 AND lifted_at IS NULL"
                " AND " RECALLED_NAME("recalls.name") " = " RECALLED_NAME(
                    "$3") " ORDER BY created_at LIMIT 1",
                caller->tenant, kind->name, name))
        return false;
    *out = json_pack("{ss ss ss ss*}", "tenant", caller->tenant, "kind", kind->name, "name", name,
                     "id", json_get_text(standing, "id"));
    return *out || fail_memory(err);
}

static bool show_repeated(struct db *db, const struct principal *caller, const json_t *asked,
                          json_t **out, struct error *err)
{
    return recall_show(db, caller, json_get_text(asked, "id"), out, err) &&
           json_put(*out, "stopped", json_integer(0), err) &&
           json_put(*out, "repeated", json_true(), err);
}

bool recall_create(struct db *db, const struct principal *caller, const json_t *order, json_t **out,
                   struct error *err)
{
    const char *reason = json_get_text(order, "reason");
    AUTO_JSON json_t *recall = NULL;
    AUTO_JSON json_t *asked = NULL;
    int64_t stopped;
    struct id id;

    if (!read_order(db, caller, order, &asked, err) || !reason_check(reason, err))
        return false;
    if (json_get_text(asked, "id"))
        return show_repeated(db, caller, asked, out, err);
    return id_new("recall", &id, err) &&
           db_one(db, &recall, err,
                  "INSERT INTO recalls (id, tenant, kind, name, reason, created_by, created_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING " COLUMNS,
                  id.text, caller->tenant, json_get_text(asked, "kind"),
                  json_get_text(asked, "name"), reason, caller->name, clock_now()) &&
           record(db, caller, "recalled", recall, reason, err) &&
           stop_dependents(db, recall, &stopped, err) &&
           recall_show(db, caller, id.text, out, err) &&
           json_put(*out, "stopped", json_integer(stopped), err);
}

static bool describe_job(struct db *db, json_t *job, struct error *err)
{
    json_t *class = json_object_get(json_object_get(job, "access"), "classification"), *downloads;

    if (!copies_of_job(db, json_get_text(job, "job"), !is_above_clearance(job), &downloads, err) ||
        !json_put(job, "downloads", downloads, err) ||
        !job_add_status(db, json_get_text(job, "job"), job, err) ||
        !json_put(job, "classification", json_incref(class), err))
        return false;
    json_object_del(job, "access");
    return true;
}

/* Those that it stopped, or is stopping. */
static bool add_jobs(struct db *db, const struct principal *caller, json_t *recall,
                     struct error *err)
{
    int64_t lifted = json_get_int(recall, "lifted_at");
    AUTO_JSON json_t *jobs = NULL;

    if (!db_all(db, &jobs, err,
                "SELECT d.job, state, task, releases.id AS \"release\","
                " revoked_at" DEPENDENT_JOBS " AND jobs.tenant = $3 AND jobs.created_at <= $5"
                " AND (state <> 'rejected' OR code = $4) ORDER BY jobs.created_at",
                json_get_text(recall, "name"), json_get_text(recall, "kind"), caller->tenant,
                CODE_RECALLED, lifted ? lifted : INT64_MAX) ||
        !rows_add_access(db, caller, jobs, err))
        return false;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!describe_job(db, json_array_get(jobs, i), err))
            return false;
    return json_put(recall, "jobs", TAKE(jobs), err);
}

static bool add_uploads(struct db *db, const char *tenant, json_t *recall, struct error *err)
{
    AUTO_JSON json_t *uploads = NULL;
    json_t *upload, *downloads;
    size_t i;

    if (!json_text_is(json_object_get(recall, "kind"), DEPENDENCY_INPUT))
        return true;
    if (!db_all(db, &uploads, err,
                "SELECT inputs.id, users.name AS uploader FROM inputs"
                " JOIN users ON users.id = uploader WHERE inputs.tenant = $2"
                " AND digest = " RECALLED_NAME("$1") " ORDER BY inputs.created_at",
                json_get_text(recall, "name"), tenant))
        return false;
    json_array_foreach (uploads, i, upload)
        if (!copies_of_input(db, tenant, json_get_text(upload, "id"), &downloads, err) ||
            !json_put(upload, "downloads", downloads, err))
            return false;
    return json_put(recall, "uploads", TAKE(uploads), err);
}

static bool add_reach(struct db *db, const struct principal *caller, json_t *recall,
                      struct error *err)
{
    json_t *people;

    return add_jobs(db, caller, recall, err) && add_uploads(db, caller->tenant, recall, err) &&
           copies_by_person(json_object_get(recall, "jobs"), json_object_get(recall, "uploads"),
                            &people, err) &&
           json_put(recall, "people", people, err);
}

bool recall_foresee(struct db *db, const struct principal *caller, const json_t *order,
                    json_t **out, struct error *err)
{
    AUTO_JSON json_t *asked = NULL;
    AUTO_JSON json_t *live = NULL;

    if (!read_order(db, caller, order, &asked, err))
        return false;
    if (json_get_text(asked, "id"))
        return show_repeated(db, caller, asked, out, err);
    *out = TAKE(asked);
    return add_reach(db, caller, *out, err) && list_live(db, *out, &live, err) &&
           json_put(*out, "stopped", json_integer((json_int_t)json_array_size(live)), err);
}

bool recall_show(struct db *db, const struct principal *caller, const char *id, json_t **out,
                 struct error *err)
{
    if (!db_one(db, out, err,
                "SELECT " COLUMNS " FROM recalls WHERE id = $1 AND tenant IN ($2, $3)", id,
                caller->tenant, OPERATOR_TENANT))
        return false;
    if (!*out)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such recall");
    return reason_withhold(db, caller, *out, "name", err) && add_reach(db, caller, *out, err);
}

bool recall_list(struct db *db, const struct principal *caller, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " COLUMNS
                  " FROM recalls WHERE tenant IN ($1, $2) ORDER BY created_at DESC",
                  caller->tenant, OPERATOR_TENANT) &&
           reasons_withhold(db, caller, *out, "name", err);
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
           record(db, caller, "recall-lifted", *out, reason, err) &&
           reason_withhold(db, caller, *out, "name", err);
}
