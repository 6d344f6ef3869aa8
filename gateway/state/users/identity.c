#include "state/users/identity.h"

#include <stdio.h>

#include "state/users/user.h"

static bool add_user(struct db *db, struct identity person, const char *tenant, const char *wanted,
                     struct error *err)
{
    AUTO_JSON json_t *namesake = NULL;
    char name[NAME_MAX_BYTES + 1];
    struct id random;

    if (!db_one(db, &namesake, err, "SELECT id FROM users WHERE tenant = $1 AND LOWER(name) = $2",
                tenant, wanted) ||
        !id_new("", &random, err))
        return false;
    if (namesake)
        snprintf(name, sizeof name, "%s-%.*s", wanted, IDENTITY_SUFFIX_BYTES, random.text + 1);
    else
        snprintf(name, sizeof name, "%s", wanted);
    return user_add(db, &(struct user_change){tenant, name, .actor = ACTOR_PROVIDER}, err) &&
           db_run(db, err,
                  "INSERT INTO identities (issuer, subject, tenant, holder, created_at)"
                  " SELECT $1, $2, tenant, id, created_at FROM users"
                  " WHERE tenant = $3 AND name = $4",
                  person.issuer, person.subject, tenant, name);
}

bool identity_enrol(struct db *db, struct identity person, const char *tenant, const char *name,
                    struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT holder FROM tenants LEFT JOIN identities"
                " ON tenant = name AND issuer = $1 AND subject = $2 WHERE name = $3",
                person.issuer, person.subject, tenant))
        return false;
    if (!row)
        return fail_as(err, ERROR_UNAVAILABLE, "oidc.grants names the tenant %s, which is not here",
                       tenant);
    return json_get_text(row, "holder") || add_user(db, person, tenant, name, err);
}

bool identity_list_users(struct db *db, struct identity person, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT id, users.tenant, name, email, roles_json, groups_json, clearance"
                  " FROM identities JOIN users ON id = holder WHERE issuer = $1 AND subject = $2",
                  person.issuer, person.subject);
}
