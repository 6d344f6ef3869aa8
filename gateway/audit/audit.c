#include "audit/audit.h"

#include "base/clock.h"
#include "crypto/digest.h"
#include "crypto/random.h"

enum { LEAF_FORMAT = 1 };

bool audit_record(struct db *db, const struct audit_event *event, json_t *details,
                  struct error *err)
{
    AUTO_JSON json_t *owned = details;
    AUTO_JSON json_t *last = NULL;
    int64_t now = clock_now();
    struct digest commitment;
    struct secret salt;

    if (!secret_new("salt", &salt, err) ||
        !db_one(db, &last, err,
                "SELECT position FROM audit_events WHERE log = $1 ORDER BY position DESC LIMIT 1",
                event->tenant))
        return false;
    int64_t position = last ? json_get_int(last, "position") + 1 : 0;
    AUTO_JSON json_t *opening =
        json_pack("{ss ss sO}", "salt", salt.text, "actor", event->actor, "details", owned);

    if (!digest_json(opening, &commitment, err))
        return false;
    AUTO_JSON json_t *leaf =
        json_pack("{si ss sI ss ss ss* ss}", "format", LEAF_FORMAT, "log", event->tenant,
                  "position", (json_int_t)position, "at", clock_format(now).text, "type",
                  event->type, "job", event->job, "commitment", digest_format(&commitment).text);

    return db_run(db, err, "INSERT INTO audit_events (log, position, leaf) VALUES ($1, $2, $3)",
                  event->tenant, position, leaf) &&
           db_run(db, err,
                  "INSERT INTO audit_details (log, position, type, actor, job, at, opening_json)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  event->tenant, position, event->type, event->actor, event->job, now, opening);
}
