#include "compliance/retention/hold.h"

#include "common/base/clock.h"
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

bool subject_record(struct db *db, const struct subject *subject, const char *type,
                    const char *actor, json_t *details, struct error *err)
{
    struct audit_event event = {subject->tenant, type, actor, subject->is_job ? subject->id : NULL};
    AUTO_JSON json_t *owned = details;

    return (subject->is_job || json_put(owned, "input", json_string(subject->id), err)) &&
           audit_record(db, &event, TAKE(owned), err);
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
                  tenant);
}

bool holds_covering(struct db *db, const char *subject, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " COLUMNS
                  " FROM legal_holds h WHERE" HOLD_COVERS("$1") " ORDER BY created_at",
                  subject);
}
