#include "state/audit/audit.h"

#include "common/base/clock.h"
#include "common/base/names.h"
#include "common/crypto/random.h"
#include "state/audit/tree.h"

#define OPENING_MAX_BYTES (8 * MIB)

static bool is_searched_for(const char *text)
{
    struct digest digest;

    return digest_parse(text, &digest) ||
           (name_is_valid(text) && slice_starts_with(slice_text(text), SLICE("in_")));
}

/* A job's events are found through the job, so only the others need this. */
static bool index_mentions(struct db *db, const char *log, int64_t position, json_t *value,
                           struct error *err)
{
    const char *key;
    json_t *child;

    json_object_foreach (value, key, child)
        if (!index_mentions(db, log, position, child, err))
            return false;
    return !is_searched_for(json_string_value(value)) ||
           db_run(db, err,
                  "INSERT INTO audit_mentions (log, name, position) VALUES ($1, $2, $3)"
                  " ON CONFLICT DO NOTHING",
                  log, json_string_value(value), position);
}

static bool write_opening(const struct audit_event *event, json_t *details, struct buffer *out,
                          struct error *err)
{
    struct secret salt;

    if (!secret_new("salt", &salt, err))
        return false;
    AUTO_JSON json_t *opening =
        json_pack("{ss ss sO}", "salt", salt.text, "actor", event->actor, "details", details);

    return json_write(opening, out, err);
}

bool audit_record_decision(struct db *db, const struct audit_event *event, json_t *details,
                           const char *statement_digest, uint64_t *position, struct error *err)
{
    AUTO_JSON json_t *owned = details;
    AUTO_BUFFER struct buffer opening = buffer_new(OPENING_MAX_BYTES);
    AUTO_BUFFER struct buffer text = buffer_new(4 * KIB);
    int64_t now = clock_now();
    struct digest commitment;

    if (!write_opening(event, owned, &opening, err) ||
        !digest_bytes(buffer_slice(&opening), &commitment, err) ||
        !tree_size(db, event->tenant, position, err))
        return false;
    AUTO_JSON json_t *leaf = json_pack(
        "{si ss sI ss ss ss* ss ss*}", "format", AUDIT_LEAF_FORMAT, "log", event->tenant,
        "position", (json_int_t)*position, "at", clock_format(now).text, "type", event->type, "job",
        event->job, "commitment", digest_format(&commitment).text, "statement", statement_digest);

    return json_write(leaf, &text, err) &&
           tree_append(db, event->tenant, *position, buffer_text(&text), err) &&
           db_run(db, err,
                  "INSERT INTO audit_details (log, position, type, actor, job, at, opening_json)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  event->tenant, (int64_t)*position, event->type, event->actor, event->job, now,
                  buffer_text(&opening)) &&
           (event->job || index_mentions(db, event->tenant, (int64_t)*position, owned, err));
}

bool audit_record(struct db *db, const struct audit_event *event, json_t *details,
                  struct error *err)
{
    uint64_t position;

    return audit_record_decision(db, event, details, NULL, &position, err);
}

bool audit_record_everywhere(struct db *db, const char *type, const char *actor, json_t *details,
                             struct error *err)
{
    AUTO_JSON json_t *owned = details;
    AUTO_JSON json_t *tenants = NULL;
    json_t *tenant;
    size_t i;

    if (!db_all(db, &tenants, err, "SELECT name FROM tenants"))
        return false;
    json_array_foreach (tenants, i, tenant) {
        struct audit_event event = {json_get_text(tenant, "name"), type, actor, NULL};

        if (!audit_record(db, &event, json_incref(owned), err))
            return false;
    }
    return true;
}
