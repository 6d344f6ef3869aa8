#include "state/users/session.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "state/audit/audit.h"
#include "state/users/safeguards.h"

#define LINK_LIFETIME_MS DAY_MS
/* Use is noted this many times in an idle time, so that most requests write nothing. */
enum { NOTES_PER_IDLE_TIME = 24 };

static bool stored_name(struct slice secret, struct digest_text *out, struct error *err)
{
    struct digest digest;

    if (!digest_bytes(secret, &digest, err))
        return false;
    *out = digest_format(&digest);
    return true;
}

/* Drops this session, and all that are past their lifetime. */
static bool forget(struct db *db, const struct limits *limits, struct slice secret,
                   struct error *err)
{
    struct digest_text name;

    return stored_name(secret, &name, err) &&
           db_run(db, err, "DELETE FROM sessions WHERE digest = $1 OR created_at < $2", name.text,
                  clock_now() - (int64_t)limits->session_lifetime);
}

bool session_create(struct db *db, const struct limits *limits, const struct session_order *order,
                    struct slice old, struct secret *out, struct error *err)
{
    AUTO_PRINCIPAL struct principal user = {0};
    struct safeguards safeguards;
    struct digest_text name;

    if (!principal_by_id(db, order->user, &user, err) ||
        !safeguards_load(db, user.tenant, &safeguards, err))
        return false;
    if (!user.roles)
        return fail_as(err, ERROR_UNAUTHENTICATED, "this account is disabled");
    if (safeguards.tokens != TOKENS_ON && strcmp(order->method, "oidc") != 0)
        return fail_as(err, ERROR_UNAUTHENTICATED,
                       "your tenant allows only the company account for signing in");
    return forget(db, limits, old, err) && secret_new("lzsession", out, err) &&
           stored_name(slice_text(out->text), &name, err) &&
           db_run(db, err,
                  "INSERT INTO sessions (digest, holder, token, created_at, seen_at)"
                  " VALUES ($1, $2, $3, $4, $4)",
                  name.text, order->user, order->token, clock_now()) &&
           audit_record(db, &(struct audit_event){user.tenant, "signed-in", user.name, NULL},
                        json_pack("{ss ss*}", "method", order->method, "token", order->token), err);
}

bool session_delete(struct db *db, const struct limits *limits, struct slice secret,
                    const struct principal *user, struct error *err)
{
    return forget(db, limits, secret, err) &&
           audit_record(db, &(struct audit_event){user->tenant, "signed-out", user->name, NULL},
                        json_object(), err);
}

bool session_resume(struct store *store, const struct limits *limits, struct slice secret,
                    struct principal *out, struct error *err)
{
    int64_t now = clock_now(), idle_time = (int64_t)limits->session_idle_time;
    AUTO_JSON json_t *session = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest_text name;

    if (!stored_name(secret, &name, err) || !db_connect(store, &db, err) ||
        !db_one(db, &session, err,
                "SELECT sessions.holder, seen_at FROM sessions"
                " LEFT JOIN tokens ON tokens.id = token"
                " WHERE sessions.digest = $1 AND sessions.created_at > $2 AND seen_at > $3"
                " AND (token IS NULL OR (expires_at > $4 AND disabled_at IS NULL))",
                name.text, now - (int64_t)limits->session_lifetime, now - idle_time, now))
        return false;
    if (!session)
        return true;
    if (!principal_by_id(db, json_get_text(session, "holder"), out, err))
        return false;
    db_release(&db);
    return now - json_get_int(session, "seen_at") < idle_time / NOTES_PER_IDLE_TIME ||
           (db_begin(store, &db, err) &&
            db_run(db, err, "UPDATE sessions SET seen_at = $2 WHERE digest = $1", name.text, now) &&
            db_commit(db, err));
}

bool sign_in_link_issue(struct db *db, const char *site, const struct principal *user,
                        const char *actor, json_t **url, struct error *err)
{
    struct audit_event event = {user->tenant, "sign-in-link-issued", actor, NULL};
    int64_t now = clock_now();
    struct digest_text name;
    struct secret secret;

    return secret_new("lzlink", &secret, err) && stored_name(slice_text(secret.text), &name, err) &&
           db_run(db, err, "DELETE FROM sign_in_links WHERE expires_at < $1", now) &&
           db_run(db, err,
                  "INSERT INTO sign_in_links (digest, holder, expires_at) VALUES ($1, $2, $3)",
                  name.text, user->user.text, now + LINK_LIFETIME_MS) &&
           audit_record(db, &event, json_pack("{ss}", "user", user->name), err) &&
           ((*url = json_sprintf("%s/sign-in/%s", site, secret.text)) || fail_memory(err));
}

bool sign_in_link_spend(struct db *db, struct slice secret, struct id *user, struct error *err)
{
    AUTO_JSON json_t *link = NULL;
    struct digest_text name;

    if (!stored_name(secret, &name, err) ||
        !db_one(db, &link, err,
                "DELETE FROM sign_in_links WHERE digest = $1 AND expires_at > $2 RETURNING holder",
                name.text, clock_now()))
        return false;
    if (!link)
        return fail_as(err, ERROR_UNAUTHENTICATED,
                       "that link has been used, or has expired. Sign in another way");
    snprintf(user->text, sizeof user->text, "%s", json_get_text(link, "holder"));
    return true;
}
