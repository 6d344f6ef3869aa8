#include "state/catalog/tenant.h"

#include "common/base/clock.h"
#include "common/base/embed.h"
#include "state/audit/audit.h"
#include "state/catalog/catalog.h"

extern const struct embedded_file shipped_policies[], shipped_profiles[];

static bool insert_tenant(struct db *db, const char *name, bool *is_new, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "INSERT INTO tenants (name, input_defaults_json, created_at) VALUES ($1, '{}', $2)"
                " ON CONFLICT (name) DO NOTHING RETURNING name",
                name, clock_now()))
        return false;
    *is_new = row != NULL;
    return true;
}

/* A name that the operator has used is theirs. An upgrade adds no profile for any policy, which
 * would be a way round the stricter ones that they wrote. */
static bool publish_shipped_profiles(struct db *db, bool is_new, struct error *err)
{
    for (const struct embedded_file *file = shipped_profiles; file->name; file++) {
        AUTO_DOCUMENT struct document document = {0};
        AUTO_PROFILE struct profile profile = {0};
        AUTO_JSON json_t *row = NULL;

        if (!document_parse(file->bytes, file->name, &document, err) ||
            !profile_read(&document, &profile, err) ||
            !db_one(db, &row, err, "SELECT name FROM profiles WHERE name = $1 LIMIT 1",
                    profile.name) ||
            (!row && (is_new || profile.policy) &&
             !catalog_publish_profile(db, &profile, ACTOR_GATEWAY, &row, err)))
            return false;
    }
    return true;
}

bool installation_add_profile(struct db *db, const char *environment, json_t **out,
                              struct error *err)
{
    const struct embedded_file *file = embedded_find(shipped_profiles, STANDARD_PROFILE ".yaml");
    AUTO_DOCUMENT struct document document = {0};
    AUTO_PROFILE struct profile profile = {0};

    return document_parse(file->bytes, file->name, &document, err) &&
           json_put(document.root, "name", json_string(environment), err) &&
           json_put(json_object_get(document.root, "executor"), "environment",
                    json_string(environment), err) &&
           profile_read(&document, &profile, err) &&
           catalog_publish_profile(db, &profile, ACTOR_CONSOLE, out, err);
}

bool installation_prepare(struct db *db, struct error *err)
{
    bool is_new;

    return insert_tenant(db, OPERATOR_TENANT, &is_new, err) &&
           (!is_new || publish_shipped_profiles(db, true, err));
}

/* Terms that already list the name meant some other policy by it, so that tenant does not get this
 * one. */
static bool publish_where_missing(struct db *db, const struct embedded_file *file,
                                  struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *tenants = NULL;

    if (!policy_parse(file->bytes, file->name, &policy, err) ||
        !db_all(db, &tenants, err,
                "SELECT name FROM tenants t WHERE name <> $2"
                " AND NOT EXISTS (SELECT 1 FROM policies p WHERE tenant = t.name AND p.name = $1)"
                " AND input_defaults_json NOT LIKE '%\"' || $1 || '\"%'"
                " AND NOT EXISTS (SELECT 1 FROM inputs WHERE tenant = t.name"
                " AND terms_json LIKE '%\"' || $1 || '\"%') ORDER BY name",
                policy.name, OPERATOR_TENANT))
        return false;
    for (size_t i = 0; i < json_array_size(tenants); i++) {
        AUTO_JSON json_t *published = NULL;

        if (!catalog_publish_policy(db, json_get_text(json_array_get(tenants, i), "name"), &policy,
                                    ACTOR_GATEWAY, &published, err))
            return false;
    }
    return true;
}

bool installation_add_shipped(struct store *store, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_begin(store, &db, err))
        return false;
    for (const struct embedded_file *file = shipped_policies; file->name; file++)
        if (!publish_where_missing(db, file, err))
            return false;
    return publish_shipped_profiles(db, false, err) && db_commit(db, err);
}

static bool publish_shipped_policy(struct db *db, const char *tenant,
                                   const struct embedded_file *file, json_t *names,
                                   struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *published = NULL;

    return policy_parse(file->bytes, file->name, &policy, err) &&
           catalog_publish_policy(db, tenant, &policy, ACTOR_GATEWAY, &published, err) &&
           json_push(names, json_string(policy.name), err);
}

bool tenant_add(struct db *db, const char *name, const char *actor, struct error *err)
{
    struct audit_event event = {OPERATOR_TENANT, "tenant-added", actor, NULL};
    AUTO_JSON json_t *defaults =
        json_pack("{ss s[] s[] s[] s[] s[]}", "classification", "confidential", "users", "groups",
                  "readers", "reader_groups", "policies");
    bool is_new;

    if (!name_is_valid(name))
        return fail_as(err, ERROR_INVALID, "a tenant's name must be " NAME_RULE);
    if (!insert_tenant(db, name, &is_new, err))
        return false;
    if (!is_new)
        return fail_as(err, ERROR_CONFLICT, "there already is a tenant %s", name);
    for (const struct embedded_file *file = shipped_policies; file->name; file++)
        if (!publish_shipped_policy(db, name, file, json_object_get(defaults, "policies"), err))
            return false;
    return db_run(db, err, "UPDATE tenants SET input_defaults_json = $2 WHERE name = $1", name,
                  defaults) &&
           audit_record(db, &event, json_pack("{ss}", "tenant", name), err);
}

bool tenant_list(struct db *db, json_t **out, struct error *err)
{
    return db_all(db, out, err, "SELECT name, created_at FROM tenants ORDER BY name");
}
