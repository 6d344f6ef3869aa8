#include "compliance/history/uses.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "compliance/history/access.h"
#include "flow/jobs/status.h"
#include "state/catalog/catalog.h"

static bool add_outcome(struct db *db, json_t *job, struct error *err)
{
    const char *id = json_get_text(job, "id");
    AUTO_JSON json_t *recipients = NULL;

    return job_add_status(db, id, job, err) &&
           db_all(db, &recipients, err,
                  "SELECT DISTINCT users.name FROM links JOIN releases ON releases.id = release_id"
                  " JOIN users ON users.id = recipient WHERE job = $1 ORDER BY 1",
                  id) &&
           json_put(job, "recipients", TAKE(recipients), err);
}

bool uses_of_input(struct db *db, const struct principal *caller, const char *input,
                   struct page *page, json_t **out, struct error *err)
{
    json_t *job;
    size_t i;

    if (!db_all(db, out, err,
                "SELECT jobs.id, jobs.created_at, task, users.name AS requester, policy_name,"
                " policy_version, $2 AS input, state NOT IN ('released', 'rejected')"
                " AND cancelled_at IS NULL AS is_open FROM jobs JOIN tasks ON tasks.id = task"
                " JOIN users ON users.id = requester WHERE jobs.tenant = $1"
                " AND task IN (SELECT task FROM task_inputs WHERE input = $2)"
                " AND (jobs.created_at, jobs.id) < ($3, $4)"
                " ORDER BY jobs.created_at DESC, jobs.id DESC LIMIT $5",
                caller->tenant, input, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    if (!rows_add_access(db, caller, *out, err))
        return false;
    json_array_foreach (*out, i, job) {
        if (is_above_clearance(job))
            json_object_del(job, "is_open");
        else if (!add_outcome(db, job, err))
            return false;
    }
    return true;
}

/* As NAME@VERSION. NULL if memory is short. */
static json_t *profiles_naming(const json_t *profiles, const json_t *version)
{
    AUTO_JSON json_t *reference = json_sprintf("%s@%" PRId64, json_get_text(version, "name"),
                                               json_get_int(version, "version"));
    AUTO_JSON json_t *names = json_array();
    const json_t *profile;
    size_t i;

    json_array_foreach (profiles, i, profile)
        if (json_equal(json_object_get(json_object_get(profile, "document"), "policy"),
                       reference) &&
            json_array_append_new(names, json_sprintf("%s@%" PRId64, json_get_text(profile, "name"),
                                                      json_get_int(profile, "version"))) != 0)
            return NULL;
    return TAKE(names);
}

static bool add_force(json_t *version, bool is_newest, const json_t *profiles, const json_t *counts,
                      struct error *err)
{
    AUTO_JSON json_t *named = profiles_naming(profiles, version);
    int64_t open = 0;
    const json_t *row;
    size_t i;

    json_array_foreach (counts, i, row)
        if (json_get_int(row, "policy_version") == json_get_int(version, "version"))
            open = json_get_int(row, "count");
    bool is_used = is_newest || open || json_array_size(named);

    return json_put(version, "is_newest", json_boolean(is_newest), err) &&
           json_put(version, "open_tasks", json_integer(open), err) &&
           json_put(version, "profiles", TAKE(named), err) &&
           json_put(version, "is_in_force",
                    json_boolean(is_used && !json_get_int(version, "recalled_at")), err);
}

bool uses_of_policy(struct db *db, const char *tenant, const char *name, json_t **out,
                    struct error *err)
{
    AUTO_JSON json_t *profiles = NULL;
    AUTO_JSON json_t *counts = NULL;

    if (!catalog_list_versions(db, tenant, name, out, err) ||
        !catalog_list_profiles(db, tenant, &profiles, err) ||
        !db_all(db, &counts, err,
                "SELECT policy_version, COUNT(*) AS count FROM tasks WHERE tenant = $1"
                " AND policy_name = $2 AND closed_at IS NULL AND expires_at > $3 GROUP BY 1",
                tenant, name, clock_now()))
        return false;
    for (size_t i = 0; i < json_array_size(*out); i++)
        if (!add_force(json_array_get(*out, i), i == 0, profiles, counts, err))
            return false;
    return true;
}
