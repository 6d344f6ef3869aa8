#include "compliance/retention/hold.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "flow/access.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"

#define COLUMNS "id, subject, reason, created_by, created_at, lifted_at"

bool subject_find(struct db *db, const char *tenant, const char *id, struct subject *out,
                  struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!id)
        return fail_as(err, ERROR_INVALID, "\"subject\" must be the id of an input or a job");
    if (!db_one(db, &row, err,
                "SELECT 1 AS is_job FROM jobs WHERE id = $1 AND tenant = $2"
                " UNION ALL SELECT 0 FROM inputs WHERE id = $1 AND tenant = $2",
                id, tenant))
        return false;
    *out = (struct subject){tenant, id, json_get_int(row, "is_job") == 1};
    return row || fail_as(err, ERROR_NOT_FOUND, "there is no such input or job");
}

bool subject_name(struct db *db, const struct principal *caller, const char *id, json_t *out,
                  struct error *err)
{
    AUTO_JSON json_t *input = NULL;

    if (!db_one(db, &input, err,
                "SELECT name, terms_json FROM inputs WHERE $1 IN (id, digest) AND tenant = $2"
                " ORDER BY created_at LIMIT 1",
                id, caller->tenant))
        return false;
    return json_put(out, "label",
                    json_string(input && is_cleared_for_input(input, caller)
                                    ? json_get_text(input, "name")
                                    : id),
                    err);
}

bool subject_record(struct db *db, const struct subject *subject, const char *type,
                    const char *actor, json_t *details, struct error *err)
{
    struct audit_event event = {subject->tenant, type, actor, subject->is_job ? subject->id : NULL};
    AUTO_JSON json_t *owned = details;

    return (subject->is_job || json_put(owned, "input", json_string(subject->id), err)) &&
           audit_record(db, &event, TAKE(owned), err);
}

/* A hold brings nothing back, and whoever places one must not think that it has. */
static bool add_warning(struct db *db, json_t *hold, struct error *err)
{
    const char *subject = json_get_text(hold, "subject");
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    AUTO_JSON json_t *gone = NULL;
    const json_t *row;
    size_t i;

    if (!db_all(db, &gone, err,
                "SELECT part, CASE WHEN subject = $1 THEN 1 ELSE 0 END AS is_own, COUNT(*) AS count"
                " FROM disposals WHERE disposed_at IS NOT NULL AND disposed_at <= $2 AND subject IN"
                " (SELECT job FROM job_dependencies WHERE name = $1 AND kind = 'input' UNION"
                " SELECT name FROM job_dependencies WHERE job = $1 AND kind = 'input'"
                " UNION SELECT $1) GROUP BY 1, 2 ORDER BY 2 DESC, 1",
                subject, json_get_int(hold, "created_at")))
        return false;
    json_array_foreach (gone, i, row) {
        const char *part = json_get_text(row, "part");
        bool is_input = strcmp(part, "input") == 0;

        buffer_add_text(&text, i ? ", " : "Already gone, and not brought back by this hold: ");
        if (json_get_int(row, "is_own"))
            buffer_printf(&text, is_input ? "the %s itself" : "its %s", part);
        else if (is_input)
            buffer_printf(&text, "%" PRId64 " of its inputs", json_get_int(row, "count"));
        else
            buffer_printf(&text, "the %s of %" PRId64 " of its jobs", part,
                          json_get_int(row, "count"));
    }
    return buffer_ok(&text, err) &&
           json_put(hold, "warning",
                    text.len ? json_sprintf("%s.", buffer_text(&text)) : json_null(), err);
}

static bool add_warnings(struct db *db, json_t *holds, struct error *err)
{
    for (size_t i = 0; i < json_array_size(holds); i++)
        if (!add_warning(db, json_array_get(holds, i), err))
            return false;
    return true;
}

bool hold_place(struct db *db, const struct principal *caller, const char *subject,
                const char *reason, json_t **out, struct error *err)
{
    struct subject found;
    struct id id;

    return subject_find(db, caller->tenant, subject, &found, err) && reason_check(reason, err) &&
           id_new("hold", &id, err) &&
           db_one(db, out, err,
                  "INSERT INTO legal_holds (id, tenant, subject, reason, created_by, created_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6) RETURNING " COLUMNS,
                  id.text, caller->tenant, subject, reason, caller->name, clock_now()) &&
           add_warning(db, *out, err) &&
           subject_record(db, &found, "hold-placed", caller->name,
                          json_pack("{ss ss}", "hold", id.text, "reason", reason), err);
}

bool hold_lift(struct db *db, const struct principal *caller, const char *id, const char *reason,
               json_t **out, struct error *err)
{
    struct subject found;

    return reason_check(reason, err) &&
           db_one(db, out, err,
                  "UPDATE legal_holds SET lifted_at = $3"
                  " WHERE id = $1 AND tenant = $2 AND lifted_at IS NULL RETURNING " COLUMNS,
                  id, caller->tenant, clock_now()) &&
           (*out || fail_as(err, ERROR_NOT_FOUND, "no such hold stands")) &&
           subject_find(db, caller->tenant, json_get_text(*out, "subject"), &found, err) &&
           subject_record(db, &found, "hold-lifted", caller->name,
                          json_pack("{ss ss}", "hold", id, "reason", reason), err);
}

bool hold_list(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " COLUMNS " FROM legal_holds WHERE tenant = $1 ORDER BY created_at DESC",
                  tenant) &&
           add_warnings(db, *out, err);
}

bool holds_covering(struct db *db, const char *subject, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " COLUMNS
                  " FROM legal_holds h WHERE" HOLD_COVERS("$1") " ORDER BY created_at",
                  subject) &&
           add_warnings(db, *out, err);
}
