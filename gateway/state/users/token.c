#include "state/users/token.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "state/audit/audit.h"
#include "state/users/safeguards.h"

bool token_issue(struct db *db, const struct token_order *order, struct token *out,
                 struct error *err)
{
    const struct principal *holder = order->holder;
    struct audit_event event = {holder->tenant, "token-issued", order->actor, NULL};
    int64_t now = clock_now();
    struct digest digest;

    out->expires_at = order->expires_at;
    return id_new("tok", &out->id, err) &&
           secret_new(order->task ? "lzagent" : "lzuser", &out->secret, err) &&
           digest_bytes(slice_text(out->secret.text), &digest, err) &&
           db_run(db, err,
                  "INSERT INTO tokens (id, digest, holder, task, created_at, expires_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6)",
                  out->id.text, digest_format(&digest).text, holder->user.text, order->task, now,
                  out->expires_at) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss* ss}", "token", out->id.text, "user", holder->name,
                                  "task", order->task, "expires_at",
                                  clock_format(out->expires_at).text),
                        err);
}

bool token_disable(struct db *db, const char *id, const char *actor, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT users.tenant FROM tokens JOIN users ON users.id = holder"
                " WHERE tokens.id = $1",
                id))
        return false;
    if (!row)
        return fail_as(err, ERROR_NOT_FOUND,
                       "there is no such token. `lazaret token list` gives ids");
    struct audit_event event = {json_get_text(row, "tenant"), "token-disabled", actor, NULL};

    return db_run(db, err,
                  "UPDATE tokens SET disabled_at = COALESCE(disabled_at, $2) WHERE id = $1", id,
                  clock_now()) &&
           audit_record(db, &event, json_pack("{ss}", "token", id), err);
}

bool token_disable_for_task(struct db *db, const char *task, const char *actor, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err, "SELECT id FROM tokens WHERE task = $1 AND disabled_at IS NULL",
                task))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!token_disable(db, json_get_text(json_array_get(rows, i), "id"), actor, err))
            return false;
    return true;
}

bool token_list(struct db *db, const struct principal *holder, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT id, created_at, expires_at, disabled_at FROM tokens"
                  " WHERE holder = $1 AND task IS NULL ORDER BY created_at",
                  holder->user.text);
}

static bool refuse(struct principal *out, struct error *err)
{
    principal_free(out);
    return fail_as(err, ERROR_UNAUTHENTICATED, "the token is unknown, expired or disabled");
}

static bool admit_person(struct db *db, struct principal *person, struct error *err)
{
    struct safeguards safeguards;

    if (safeguards_load(db, person->tenant, &safeguards, err) &&
        (safeguards.tokens != TOKENS_OFF ||
         fail_as(err, ERROR_UNAUTHENTICATED,
                 "your tenant has turned people's tokens off. Sign in with your company account")))
        return true;
    principal_free(person);
    return false;
}

bool token_identify(struct db *db, struct slice secret, struct principal *out, struct id *id,
                    struct error *err)
{
    AUTO_JSON json_t *token = NULL;
    struct digest digest;

    if (!digest_bytes(secret, &digest, err) ||
        !db_one(db, &token, err,
                "SELECT id, holder, task FROM tokens"
                " WHERE digest = $1 AND expires_at > $2 AND disabled_at IS NULL",
                digest_format(&digest).text, clock_now()))
        return false;
    if (!token)
        return refuse(out, err);
    if (!principal_by_id(db, json_get_text(token, "holder"), out, err))
        return false;
    if (!out->roles)
        return refuse(out, err);
    snprintf(id->text, sizeof id->text, "%s", json_get_text(token, "id"));
    if (json_get_text(token, "task")) { /* an agent has none of its requester's permissions */
        snprintf(out->task.text, sizeof out->task.text, "%s", json_get_text(token, "task"));
        snprintf(out->name, sizeof out->name, ACTOR_AGENT);
        out->roles = ROLE_AGENT;
        out->clearance = CLASS_PUBLIC;
        json_release(&out->groups);
        return true;
    }
    return admit_person(db, out, err);
}

bool token_authenticate(struct db *db, struct slice secret, struct principal *out,
                        struct error *err)
{
    struct id unused;

    return token_identify(db, secret, out, &unused, err);
}
