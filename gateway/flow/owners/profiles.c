#include "flow/owners/profiles.h"

#include "backends/type.h"
#include "state/catalog/catalog.h"
#include "state/catalog/tenant.h"

static bool fail_missing(const char *kind, const char *name, const char *advice, struct error *err)
{
    return fail_as(err, ERROR_INVALID, "the profile names the %s %.64s, which %s", kind, name,
                   advice);
}

/* Each tenant that it lists must have the policy. If it lists none, one that has it is enough. */
static bool check_tenants(struct db *db, const struct profile *profile, struct error *err)
{
    AUTO_JSON json_t *tenants = NULL;
    size_t holders = 0, i;
    json_t *row;

    for (const char *const *name = profile->tenants; name && *name; name++) {
        AUTO_JSON json_t *found = NULL;

        if (!db_one(db, &found, err, "SELECT name FROM tenants WHERE name = $1", *name))
            return false;
        if (!found)
            return fail_missing("tenant", *name,
                                "does not exist. `lazaret tenant list` shows those that do", err);
    }
    if (!profile->policy)
        return true;
    if (!tenant_list(db, &tenants, err))
        return false;
    json_array_foreach (tenants, i, row) {
        const char *tenant = json_get_text(row, "name");
        AUTO_POLICY struct policy policy = {0};
        uint64_t version = profile->policy_version;

        if (profile->tenants && names_find(profile->tenants, tenant) < 0)
            continue;
        if (catalog_policy(db, tenant, profile->policy, &version, &policy, err))
            holders++;
        else if (err->kind != ERROR_NOT_FOUND)
            return false;
        else if (profile->tenants)
            return fail_as(err, ERROR_INVALID,
                           "the profile names the policy %s, which the tenant %s has not "
                           "published, or not in that version",
                           profile->policy, tenant);
    }
    return holders || fail_missing("policy", profile->policy,
                                   "no tenant has published, or not in that version. Publish it "
                                   "first, or use anyPolicy: true",
                                   err);
}

static bool check_means(struct db *db, const struct config *config, const struct profile *profile,
                        struct error *err)
{
    const char *upstream = json_get_text(profile->broker, "upstream");
    AUTO_JSON json_t *environment = NULL;
    const struct pull_type *type;

    for (const char *const *name = profile->backends; *name; name++)
        if (!pull_type_of(config, *name, &type, err))
            return fail_missing("backend", *name, "is not under backends in " CONFIG_FILE, err);
    if (upstream && !node_get(config_section(config, "upstreams"), upstream).value)
        return fail_missing("upstream", upstream, "is not under upstreams in " CONFIG_FILE, err);
    if (!profile->environment)
        return true;
    return db_one(db, &environment, err, "SELECT name FROM environments WHERE name = $1",
                  profile->environment) &&
           (environment ||
            fail_missing("environment", profile->environment,
                         "is not approved. Add it with `lazaret env build` or `env import`", err));
}

bool profile_publish(struct db *db, const struct config *config, const struct profile *profile,
                     const char *actor, json_t **out, struct error *err)
{
    return check_tenants(db, profile, err) && check_means(db, config, profile, err) &&
           catalog_publish_profile(db, profile, actor, out, err);
}
