#include "state/catalog/catalog.h"

#include <inttypes.h>

#include "inspection/inspect.h"
#include "state/audit/audit.h"

#define LISTED "name, version, digest, published_by, published_at"
/* Of a row `p` of policies. */
#define RECALLED_AT                                                                                \
    "(SELECT MIN(r.created_at) FROM recalls r WHERE r.tenant = p.tenant AND r.kind = 'policy'"     \
    " AND r.name = p.name || '@' || p.version AND r.lifted_at IS NULL) AS recalled_at"
#define STANDING LISTED ", " RECALLED_AT

static bool has_digest(const json_t *row, const struct digest *digest)
{
    return json_text_is(json_object_get(row, "digest"), digest_format(digest).text);
}

static bool announce(struct db *db, const struct audit_event *event, const json_t *row,
                     struct error *err)
{
    return audit_record(db, event,
                        json_pack("{ss sI ss}", "name", json_get_text(row, "name"), "version",
                                  (json_int_t)json_get_int(row, "version"), "digest",
                                  json_get_text(row, "digest")),
                        err);
}

bool catalog_publish_policy(struct db *db, const char *tenant, const struct policy *policy,
                            const char *actor, json_t **out, struct error *err)
{
    struct audit_event event = {tenant, "policy-published", actor, NULL};
    AUTO_JSON json_t *newest = NULL;
    struct digest digest;

    if (!policy_digest(policy, &digest, err) ||
        !db_one(db, &newest, err,
                "SELECT " LISTED " FROM policies WHERE tenant = $1 AND name = $2"
                " ORDER BY version DESC LIMIT 1",
                tenant, policy->name))
        return false;
    if (has_digest(newest, &digest)) {
        *out = TAKE(newest);
        return true;
    }
    return db_one(db, out, err,
                  "INSERT INTO policies (tenant, document_json, " LISTED ")"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING " LISTED,
                  tenant, policy->document, policy->name, json_get_int(newest, "version") + 1,
                  digest_format(&digest).text, actor, clock_now()) &&
           announce(db, &event, *out, err);
}

bool catalog_publish_profile(struct db *db, const struct profile *profile, const char *actor,
                             json_t **out, struct error *err)
{
    struct audit_event event = {OPERATOR_TENANT, "profile-published", actor, NULL};
    struct digest digest;

    if (!digest_json(profile->document, &digest, err) ||
        !db_one(db, out, err, "SELECT " LISTED " FROM profiles WHERE name = $1 AND version = $2",
                profile->name, (int64_t)profile->version))
        return false;
    if (*out)
        return has_digest(*out, &digest) ||
               fail_as(err, ERROR_CONFLICT,
                       "%s@%" PRIu64 " is published and cannot change. Raise its version",
                       profile->name, profile->version);
    return db_one(db, out, err,
                  "INSERT INTO profiles (document_json, " LISTED ")"
                  " VALUES ($1, $2, $3, $4, $5, $6) RETURNING " LISTED,
                  profile->document, profile->name, (int64_t)profile->version,
                  digest_format(&digest).text, actor, clock_now()) &&
           announce(db, &event, *out, err);
}

bool catalog_list_policies(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " STANDING " FROM policies p WHERE tenant = $1 ORDER BY name, version",
                  tenant);
}

bool catalog_list_newest_policies(struct db *db, const char *tenant, json_t **out,
                                  struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " STANDING ", document_json FROM policies p WHERE tenant = $1 AND"
                  " version = (SELECT MAX(version) FROM policies WHERE tenant = $1"
                  " AND name = p.name) ORDER BY name",
                  tenant);
}

bool catalog_list_versions(struct db *db, const char *tenant, const char *name, json_t **out,
                           struct error *err)
{
    return db_all(db, out, err,
                  "SELECT " STANDING " FROM policies p WHERE tenant = $1 AND name = $2"
                  " ORDER BY version DESC",
                  tenant, name);
}

bool catalog_list_profiles(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT " LISTED ", document_json FROM profiles ORDER BY name, version"))
        return false;
    for (size_t i = json_array_size(*out); strcmp(tenant, OPERATOR_TENANT) != 0 && i-- > 0;) {
        json_t *document = json_object_get(json_array_get(*out, i), "document");
        const json_t *tenants = json_object_get(document, "tenants");

        if (tenants && !json_text_is(tenants, tenant) && !json_array_has_text(tenants, tenant))
            json_array_remove(*out, i);
        else
            json_object_del(document, "tenants"); /* one tenant does not learn of another */
    }
    return true;
}
