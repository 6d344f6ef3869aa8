#include "state/users/safeguards.h"

#include "state/audit/audit.h"
#include "state/store/row.h"

const char *const token_use_names[] = {"on", "api", "off", NULL};

bool safeguards_load(struct db *db, const char *tenant, struct safeguards *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT second_owner, token_sign_in FROM tenants WHERE name = $1",
                tenant))
        return false;
    struct row_reader reader = {.row = row};

    out->second_owner = row_int(&reader, "second_owner");
    out->tokens = row_choice(&reader, "token_sign_in", token_use_names);
    return row_finish(&reader, "a tenant", err);
}

json_t *safeguards_describe(const struct safeguards *safeguards)
{
    return json_pack("{sb ss}", "second_owner", safeguards->second_owner, "token_sign_in",
                     token_use_names[safeguards->tokens]);
}

static bool read_change(json_t *members, struct safeguards *out, struct error *err)
{
    const char *tokens = token_use_names[out->tokens];
    int second_owner = out->second_owner;

    if (json_unpack(members, "{s?b s?s}", "second_owner", &second_owner, "token_sign_in",
                    &tokens) != 0 ||
        names_find(token_use_names, tokens) < 0)
        return fail_as(err, ERROR_INVALID,
                       "\"second_owner\" is true or false, and \"token_sign_in\" is one of: %s",
                       names_join(token_use_names).text);
    *out = (struct safeguards){second_owner, (enum token_use)names_find(token_use_names, tokens)};
    return true;
}

static bool check_two_owners(struct db *db, const char *tenant, struct error *err)
{
    AUTO_JSON json_t *owners = NULL;

    return db_all(db, &owners, err,
                  "SELECT id FROM users WHERE tenant = $1 AND disabled_at IS NULL"
                  " AND roles_json LIKE '%\"owner\"%' LIMIT 2",
                  tenant) &&
           (json_array_size(owners) == 2 ||
            fail_as(err, ERROR_CONFLICT, "the tenant needs two active owners first"));
}

static bool check_company_sign_in(struct db *db, const struct safeguards_change *change,
                                  struct error *err)
{
    AUTO_JSON json_t *identity = NULL;

    return db_one(db, &identity, err, "SELECT holder FROM identities WHERE tenant = $1 LIMIT 1",
                  change->tenant) &&
           ((identity && change->has_provider) ||
            fail_as(err, ERROR_CONFLICT,
                    "nobody could sign in any more. Set up company sign-in, and have one of the "
                    "tenant's people use it first"));
}

/* A session does not record that a link opened it, so everyone signs in again. */
static bool end_sessions(struct db *db, const char *tenant, struct error *err)
{
    return db_run(db, err,
                  "DELETE FROM sessions WHERE holder IN (SELECT id FROM users WHERE tenant = $1)",
                  tenant);
}

bool safeguards_change(struct db *db, const struct safeguards_change *change,
                       struct safeguards *out, struct error *err)
{
    struct audit_event event = {change->tenant, "safeguards-changed", change->actor, NULL};
    struct safeguards before;

    if (!safeguards_load(db, change->tenant, &before, err))
        return false;
    *out = before;
    if (!read_change(change->members, out, err))
        return false;
    if (out->second_owner == before.second_owner && out->tokens == before.tokens)
        return true;
    if (!change->may_loosen &&
        (out->second_owner < before.second_owner || out->tokens < before.tokens))
        return fail_as(err, ERROR_FORBIDDEN,
                       "only the operator can loosen this, with `lazaret tenant set`");
    if (out->second_owner > before.second_owner && !check_two_owners(db, change->tenant, err))
        return false;
    if (out->tokens > before.tokens &&
        !(check_company_sign_in(db, change, err) && end_sessions(db, change->tenant, err)))
        return false;
    return db_run(db, err,
                  "UPDATE tenants SET second_owner = $2, token_sign_in = $3 WHERE name = $1",
                  change->tenant, (int64_t)out->second_owner, token_use_names[out->tokens]) &&
           audit_record(db, &event, safeguards_describe(out), err);
}

bool safeguards_check_admin(struct db *db, const char *tenant, const char *name,
                            const struct principal *before, struct error *err)
{
    AUTO_PRINCIPAL struct principal after = {0};
    struct safeguards safeguards;

    if (!safeguards_load(db, tenant, &safeguards, err) ||
        !principal_by_name(db, tenant, name, &after, err))
        return false;
    bool gains = after.roles & ~before->roles & ROLE_OWNER;

    for (size_t i = 0; i < json_array_size(after.groups); i++)
        gains |= !json_array_has_text(before->groups,
                                      json_string_value(json_array_get(after.groups, i)));
    return !gains || !safeguards.second_owner ||
           fail_as(err, ERROR_FORBIDDEN,
                   "this tenant requires a second owner's consent, so only the operator or company "
                   "sign-in can make an owner, or add someone to a group");
}
