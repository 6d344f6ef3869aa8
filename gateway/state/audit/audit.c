#include "state/audit/audit.h"

#include "common/base/clock.h"
#include "common/base/names.h"
#include "common/base/path.h"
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

static bool add_digest(json_t *leaf, const char *key, const char *text, struct error *err)
{
    struct digest digest;

    return !text || (digest_bytes(slice_text(text), &digest, err) &&
                     json_put(leaf, key, json_string(digest_format(&digest).text), err));
}

static bool append(struct db *db, const json_t *item, struct frontier *end, struct error *err)
{
    const char *log = json_get_text(item, "log"), *type = json_get_text(item, "type");
    const char *job = json_get_text(item, "job"), *opening = json_get_text(item, "opening");
    const char *statement = json_get_text(item, "statement");
    int64_t now = clock_now(), position = (int64_t)end->size;
    AUTO_BUFFER struct buffer text = buffer_new(4 * KIB);
    AUTO_JSON json_t *leaf =
        json_pack("{si ss sI ss ss ss*}", "format", AUDIT_LEAF_FORMAT, "log", log, "position",
                  (json_int_t)position, "at", clock_format(now).text, "type", type, "job", job);

    /* The leaf, which commits to the rest. */
    if (!add_digest(leaf, "commitment", opening, err) ||
        !add_digest(leaf, "statement", statement, err) || !json_write(leaf, &text, err) ||
        !tree_append(db, log, end, buffer_text(&text), err))
        return false;

    /* The rest. */
    return db_run(db, err,
                  "INSERT INTO audit_details (log, position, type, actor, job, at, opening_json)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  log, position, type, json_get_text(item, "actor"), job, now,
                  db_packed(db_text(opening))) &&
           (job || index_mentions(db, log, position, json_object_get(item, "details"), err)) &&
           (!statement || db_run(db, err,
                                 "INSERT INTO receipts (job, log, position, statement, created_at)"
                                 " VALUES ($1, $2, $3, $4, $5)",
                                 job, log, position, db_packed(db_text(statement)), now));
}

/* Only a batch has events for several logs, and no two batches run at once. */
static bool append_all(struct db *db, const json_t *items, struct error *err)
{
    struct frontier end = {0};
    const char *log = "";

    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);

        if (!json_text_is(json_object_get(item, "log"), log)) {
            log = json_get_text(item, "log");
            end = (struct frontier){0};
            if (!db_lock(db, path_format("log of %s", log).text, err) ||
                !tree_end(db, log, &end, err))
                return false;
        }
        if (!append(db, item, &end, err))
            return false;
    }
    return true;
}

bool audit_record_decision(struct db *db, const struct audit_event *event, json_t *details,
                           const char *statement, struct error *err)
{
    AUTO_JSON json_t *owned = details;
    AUTO_BUFFER struct buffer opening = buffer_new(OPENING_MAX_BYTES);

    return write_opening(event, owned, &opening, err) &&
           db_write_last(db, append_all,
                         json_pack("{ss ss ss ss* ss sO ss*}", "log", event->tenant, "type",
                                   event->type, "actor", event->actor, "job", event->job, "opening",
                                   buffer_text(&opening), "details", owned, "statement", statement),
                         err);
}

bool audit_record(struct db *db, const struct audit_event *event, json_t *details,
                  struct error *err)
{
    return audit_record_decision(db, event, details, NULL, err);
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
