/* An admin manages a tenant's users, but cannot issue tokens and so act as one of them. */
#include "server/api/handlers.h"
#include "state/users/safeguards.h"
#include "state/users/user.h"

bool users_me(struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_JSON json_t *roles = json_array();

    if (caller->roles & ROLE_AGENT)
        return respond_json(&exchange->response, 200,
                            json_pack("{s[s] ss}", "roles", "agent", "task", caller->task.text),
                            err);
    for (unsigned i = 0; role_names[i]; i++)
        if (caller->roles & 1U << i && !json_push(roles, json_string(role_names[i]), err))
            return false;
    return respond_json(&exchange->response, 200,
                        json_pack("{ss ss sO sO ss}", "tenant", caller->tenant, "name",
                                  caller->name, "roles", roles, "groups", caller->groups,
                                  "clearance", classification_names[caller->clearance]),
                        err);
}

bool users_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *users = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           user_list(db, exchange->caller.tenant, &users, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "users", users), err);
}

static bool read_change(const struct exchange *exchange, const char *name, struct user_change *out,
                        struct error *err)
{
    json_t *roles = NULL, *groups = NULL;
    int disabled;

    *out = (struct user_change){exchange->caller.tenant, name, .actor = exchange->caller.name};
    if (json_unpack(exchange->json, "{s?o s?o s?s s?s s?b}", "roles", &roles, "groups", &groups,
                    "clearance", &out->clearance, "email", &out->email, "disabled",
                    &disabled) != 0 ||
        (roles && !json_is_array(roles)) || (groups && !json_is_array(groups)))
        return fail_as(err, ERROR_INVALID,
                       "\"roles\" and \"groups\" are lists, \"clearance\" and \"email\" are text, "
                       "and \"disabled\" is true or false");
    out->roles = roles;
    out->groups = groups;
    return true;
}

bool users_add(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct user_change change;

    return read_change(exchange, json_get_text(exchange->json, "name"), &change, err) &&
           db_begin(exchange->gateway->store, &db, err) && user_add(db, &change, err) &&
           safeguards_check_admin(db, change.tenant, change.name, &(struct principal){0}, err) &&
           db_commit(db, err) &&
           respond_json(&exchange->response, 201, json_pack("{ss}", "name", change.name), err);
}

bool users_change(struct exchange *exchange, struct error *err)
{
    const json_t *disabled = json_object_get(exchange->json, "disabled");
    AUTO_PRINCIPAL struct principal user = {0};
    AUTO_DB struct db *db = NULL;
    struct user_change change;

    if (strcmp(exchange->params[0], exchange->caller.name) == 0)
        return fail_as(err, ERROR_FORBIDDEN, "an admin cannot change their own permissions");
    return read_change(exchange, exchange->params[0], &change, err) &&
           db_begin(exchange->gateway->store, &db, err) &&
           principal_by_name(db, change.tenant, change.name, &user, err) &&
           user_update(db, &change, err) &&
           (!disabled || user_set_disabled(db, &user, json_is_true(disabled), change.actor, err)) &&
           safeguards_check_admin(db, change.tenant, change.name, &user, err) &&
           db_commit(db, err) &&
           respond_json(&exchange->response, 200, json_pack("{ss}", "name", change.name), err);
}

bool tenant_show(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct safeguards safeguards;

    return db_connect(exchange->gateway->store, &db, err) &&
           safeguards_load(db, exchange->caller.tenant, &safeguards, err) &&
           respond_json(&exchange->response, 200, safeguards_describe(&safeguards), err);
}

bool tenant_tighten(struct exchange *exchange, struct error *err)
{
    struct safeguards_change change = {
        exchange->caller.tenant, exchange->caller.name, exchange->json,
        .has_provider = config_section(&exchange->gateway->config, "oidc").value != NULL};
    AUTO_DB struct db *db = NULL;
    struct safeguards safeguards;

    return db_begin(exchange->gateway->store, &db, err) &&
           safeguards_change(db, &change, &safeguards, err) && db_commit(db, err) &&
           respond_json(&exchange->response, 200, safeguards_describe(&safeguards), err);
}
