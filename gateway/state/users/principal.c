#include "state/users/principal.h"

#include <stdio.h>

#include "state/audit/audit.h"

const char *const role_names[] = {"requester", "reviewer", "approver", "owner",
                                  "auditor",   "admin",    NULL};

void principal_free(struct principal *principal)
{
    json_release(&principal->groups);
    *principal = (struct principal){0};
}

enum classification classification_or(const char *name, enum classification unknown)
{
    int position = names_find(classification_names, name);

    return position < 0 ? unknown : (enum classification)position;
}

static unsigned roles_of(const json_t *row)
{
    unsigned roles = ROLE_PERSON;

    if (!json_is_null(json_object_get(row, "disabled_at")))
        return 0;
    for (unsigned i = 0; role_names[i]; i++)
        if (json_array_has_text(json_object_get(row, "roles"), role_names[i]))
            roles |= 1U << i;
    if (roles & ROLE_ADMIN && json_text_is(json_object_get(row, "tenant"), OPERATOR_TENANT))
        roles |= ROLE_OPERATOR;
    return roles;
}

static bool from_row(const json_t *row, struct principal *out, struct error *err)
{
    if (!row)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such user");
    *out = (struct principal){
        .roles = roles_of(row),
        .clearance = classification_or(json_get_text(row, "clearance"), CLASS_PUBLIC),
        .groups = json_incref(json_object_get(row, "groups")),
    };
    snprintf(out->user.text, sizeof out->user.text, "%s", json_get_text(row, "id"));
    snprintf(out->tenant, sizeof out->tenant, "%s", json_get_text(row, "tenant"));
    snprintf(out->name, sizeof out->name, "%s", json_get_text(row, "name"));
    return true;
}

#define SELECT_USER                                                                                \
    "SELECT id, tenant, name, roles_json, groups_json, clearance, disabled_at FROM users"

bool principal_by_id(struct db *db, const char *id, struct principal *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return db_one(db, &row, err, SELECT_USER " WHERE id = $1", id) && from_row(row, out, err);
}

bool principal_by_name(struct db *db, const char *tenant, const char *name, struct principal *out,
                       struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return db_one(db, &row, err, SELECT_USER " WHERE tenant = $1 AND name = $2", tenant, name) &&
           from_row(row, out, err);
}

bool principal_is_listed(const struct principal *principal, const json_t *users,
                         const json_t *groups)
{
    for (size_t i = 0; i < json_array_size(principal->groups); i++)
        if (json_array_has_text(groups, json_string_value(json_array_get(principal->groups, i))))
            return true;
    return json_array_has_text(users, principal->name);
}
