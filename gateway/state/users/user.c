#include "state/users/user.h"

#include "common/base/clock.h"
#include "state/audit/audit.h"

enum { EMAIL_MAX_BYTES = 254 };

static bool check_choice(const char *what, const char *typed, const char *const *known,
                         struct error *err)
{
    return names_find(known, typed) >= 0 ||
           fail_as(err, ERROR_INVALID, "there is no %s \"%s\". The choices are: %s", what,
                   typed ? typed : "", names_join(known).text);
}

bool email_is_valid(const char *text)
{
    const char *at = text ? strchr(text, '@') : NULL;

    for (const char *c = text; at && *c; c++)
        if (*c <= ' ' || *c >= 0x7F || strchr("<>(),;:\\\"[]", *c) || (*c == '@' && c != at))
            return false;
    return at && at != text && at[1] && strlen(text) <= EMAIL_MAX_BYTES;
}

static bool check_change(const struct user_change *change, struct error *err)
{
    json_t *item;
    size_t i;

    json_array_foreach (change->roles, i, item)
        if (!check_choice("role", json_string_value(item), role_names, err))
            return false;
    json_array_foreach (change->groups, i, item)
        if (!name_is_valid(json_string_value(item)))
            return fail_as(err, ERROR_INVALID, "a group's name must be " NAME_RULE);
    if (change->email && !email_is_valid(change->email))
        return fail_as(err, ERROR_INVALID, "an e-mail address looks like name@example.com");
    return !change->clearance ||
           check_choice("clearance", change->clearance, classification_names, err);
}

static bool apply(struct db *db, const struct user_change *change, const char *type,
                  struct error *err)
{
    struct audit_event event = {change->tenant, type, change->actor, NULL};
    AUTO_JSON json_t *row = NULL;

    if (!check_change(change, err) ||
        !db_one(db, &row, err,
                "UPDATE users SET roles_json = COALESCE($3, roles_json),"
                " groups_json = COALESCE($4, groups_json), clearance = COALESCE($5, clearance),"
                " email = COALESCE($6, email) WHERE tenant = $1 AND name = $2"
                " RETURNING name AS \"user\", email, roles_json, groups_json, clearance",
                change->tenant, change->name, change->roles, change->groups, change->clearance,
                change->email))
        return false;
    if (!row)
        return fail_as(err, ERROR_NOT_FOUND, "the tenant %s has no user %s", change->tenant,
                       change->name);
    return audit_record(db, &event, TAKE(row), err);
}

bool user_add(struct db *db, const struct user_change *change, struct error *err)
{
    AUTO_JSON json_t *added = NULL;
    struct id id;

    if (!name_is_valid(change->name))
        return fail_as(err, ERROR_INVALID, "a user's name must be " NAME_RULE);
    if (!id_new("usr", &id, err) ||
        !db_one(
            db, &added, err,
            "INSERT INTO users (id, tenant, name, roles_json, groups_json, clearance, created_at)"
            " VALUES ($1, $2, $3, '[]', '[]', 'internal', $4)"
            " ON CONFLICT (tenant, name) DO NOTHING RETURNING id",
            id.text, change->tenant, change->name, clock_now()))
        return false;
    if (!added)
        return fail_as(err, ERROR_CONFLICT, "the tenant %s already has a user %s", change->tenant,
                       change->name);
    return apply(db, change, "user-added", err);
}

bool user_update(struct db *db, const struct user_change *change, struct error *err)
{
    return apply(db, change, "user-changed", err);
}

bool user_set_disabled(struct db *db, const struct principal *user, bool disabled,
                       const char *actor, struct error *err)
{
    struct audit_event event = {user->tenant, disabled ? "user-disabled" : "user-enabled", actor,
                                NULL};
    bool changed = disabled ? db_run(db, err, "UPDATE users SET disabled_at = $2 WHERE id = $1",
                                     user->user.text, clock_now())
                            : db_run(db, err, "UPDATE users SET disabled_at = NULL WHERE id = $1",
                                     user->user.text);

    if (disabled) /* so that enabling the user again brings no session back */
        changed =
            changed && db_run(db, err, "DELETE FROM sessions WHERE holder = $1", user->user.text);
    return changed && audit_record(db, &event, json_pack("{ss}", "user", user->name), err);
}

bool user_list(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT name, email, roles_json, groups_json, clearance, created_at, disabled_at"
                  " FROM users WHERE tenant = $1 ORDER BY name",
                  tenant);
}

bool user_list_reviewers(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT id FROM users WHERE tenant = $1 AND roles_json LIKE '%\"reviewer\"%'"
                  " ORDER BY name",
                  tenant);
}
