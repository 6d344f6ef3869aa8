#include "flow/notify/deliver.h"

#include <stdio.h>
#include <sys/param.h>

#include "state/node/log.h"

#define LEASE_MS (3 * OUTBOUND_TIME_MS)
#define RETRY_FIRST_MS SECOND_MS
#define RETRY_MOST_MS (15 * MINUTE_MS)
#define KEEP_MS (31 * DAY_MS)

static bool find_due(struct db *db, const char *channel, json_t **row, struct error *err)
{
    return db_one(db, row, err,
                  "SELECT outbox.id, outbox.tenant, type, job, path, attempts, outbox.created_at,"
                  " name, email, disabled_at FROM outbox JOIN users ON users.id = recipient"
                  " WHERE channel = $1 AND due_at <= $2 ORDER BY due_at LIMIT 1",
                  channel, clock_now());
}

static bool lease(struct store *store, const char *channel, json_t **row, struct error *err)
{
    AUTO_JSON json_t *visible = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) || !find_due(db, channel, &visible, err))
        return false;
    if (!visible)
        return true;
    db_release(&db);
    return db_begin_on(store, channel, &db, err) && find_due(db, channel, row, err) &&
           db_run(db, err, "UPDATE outbox SET due_at = $2, attempts = attempts + 1 WHERE id = $1",
                  json_get_text(*row, "id"), clock_now() + LEASE_MS) &&
           db_commit(db, err);
}

/* ERROR_INVALID says that no later attempt could do better. */
static bool attempt(const struct gateway *gateway, const struct channel *channel, const json_t *row,
                    struct error *err)
{
    char url[sizeof gateway->url + 128];
    struct message message = {
        .id = json_get_text(row, "id"),
        .topic = topic_find(json_get_text(row, "type")),
        .tenant = json_get_text(row, "tenant"),
        .job = json_get_text(row, "job"),
        .url = url,
        .user = json_get_text(row, "name"),
        .email = json_get_text(row, "email"),
        .created_at = json_get_int(row, "created_at"),
    };

    if (!json_is_null(json_object_get(row, "disabled_at")))
        return fail_as(err, ERROR_INVALID, "the user was disabled");
    snprintf(url, sizeof url, "%s%s", gateway->url, json_get_text(row, "path"));
    return (message.topic || fail(err, "this version does not know the message's type")) &&
           channel->send(channel, &message, err);
}

static bool finish(struct db *db, const json_t *row, const char *state, const char *problem,
                   struct error *err)
{
    return db_run(db, err,
                  "UPDATE outbox SET state = $2, problem = $3, due_at = NULL"
                  " WHERE id = $1 AND state = 'pending'",
                  json_get_text(row, "id"), state, problem);
}

static bool record_failure(struct db *db, const json_t *row, const struct error *problem,
                           int64_t retry_for_ms, struct error *err)
{
    int64_t earlier = json_get_int(row, "attempts"), now = clock_now();
    int64_t delay = MIN(RETRY_FIRST_MS << MIN(earlier, 16), RETRY_MOST_MS);

    if (problem->kind == ERROR_INVALID || now - json_get_int(row, "created_at") >= retry_for_ms)
        return finish(db, row, "failed", problem->text, err);
    /* The count of attempts shows whether the lease is still this node's. */
    return db_run(db, err,
                  "UPDATE outbox SET problem = $2, due_at = $3"
                  " WHERE id = $1 AND attempts = $4 AND state = 'pending'",
                  json_get_text(row, "id"), problem->text, now + delay, earlier + 1);
}

bool deliver_next(const struct gateway *gateway, const struct channel *channel,
                  int64_t retry_for_ms, bool *found, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;
    struct error problem;

    if (!lease(gateway->store, channel->name, &row, err))
        return false;
    if (!(*found = row))
        return true;
    bool is_sent = attempt(gateway, channel, row, &problem);

    if (!is_sent)
        log_error("notification-failed", &problem,
                  json_pack("{ss ss}", "notification", json_get_text(row, "id"), "channel",
                            channel->name));
    return db_begin_on(gateway->store, channel->name, &db, err) &&
           (is_sent ? finish(db, row, "delivered", NULL, err)
                    : record_failure(db, row, &problem, retry_for_ms, err)) &&
           db_commit(db, err);
}

bool deliver_prune(struct store *store, bool has_channels, struct error *err)
{
    int64_t now = clock_now();
    AUTO_DB struct db *db = NULL;

    /* With no channel nobody takes the events, but another node may have one, and gets its turn. */
    return db_begin(store, &db, err) &&
           (has_channels || db_run(db, err, "DELETE FROM outbox_events WHERE created_at < $1",
                                   now - 10 * MINUTE_MS)) &&
           db_run(db, err, "DELETE FROM outbox WHERE created_at < $1", now - KEEP_MS) &&
           db_commit(db, err);
}

bool outbox_list(struct db *db, const char *tenant, struct page *page, json_t **out,
                 struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT outbox.id, type, channel, name AS \"user\", job, state, attempts, problem,"
                " due_at, outbox.created_at FROM outbox JOIN users ON users.id = recipient"
                " WHERE outbox.tenant = $1 AND (outbox.created_at, outbox.id) < ($2, $3)"
                " ORDER BY outbox.created_at DESC, outbox.id DESC LIMIT $4",
                tenant, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    return true;
}
