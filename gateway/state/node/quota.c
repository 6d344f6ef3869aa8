#include "state/node/quota.h"

#include "state/store/db.h"

/* A measure is kept for so many times as long as it took, and at least this long. */
enum { KEEP_FACTOR = 100, KEEP_MS = 1000 };

void quotas_free(struct quotas *quotas)
{
    json_release(&quotas->usage);
}

static bool quota_of(const struct config *config, const char *tenant, uint64_t *bytes,
                     struct error *err)
{
    *bytes = config->limits.tenant_bytes;
    return node_quantity(node_get(config_section(config, "quotas"), tenant), UNIT_BYTES, 1,
                         INT64_MAX, bytes, err);
}

bool quotas_check_config(const struct config *config, struct error *err)
{
    struct node section = config_section(config, "quotas");
    const char *tenant;
    uint64_t bytes;
    json_t *value;

    json_object_foreach (section.value, tenant, value)
        if (!quota_of(config, tenant, &bytes, err))
            return false;
    return node_mapping(section, NULL, err);
}

static bool measure(struct store *store, const char *tenant, json_t **out, struct error *err)
{
    int64_t began = clock_monotonic();
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(
            db, out, err,
            "WITH own AS (SELECT snapshot_blob, tables_blob, stdout_blob, stderr_blob FROM jobs"
            "  WHERE tenant = $1),"
            " staged AS (SELECT rows_blob, csv_blob FROM task_inputs"
            "  JOIN inputs ON inputs.id = input WHERE tenant = $1)"
            " SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) AS bytes FROM blobs WHERE digest IN ("
            "  SELECT digest FROM inputs WHERE tenant = $1"
            "  UNION SELECT rows_blob FROM staged UNION SELECT csv_blob FROM staged"
            "  UNION SELECT snapshot_blob FROM own UNION SELECT tables_blob FROM own"
            "  UNION SELECT stdout_blob FROM own UNION SELECT stderr_blob FROM own"
            "  UNION SELECT digest FROM release_files JOIN releases ON releases.id = release_id"
            "  WHERE tenant = $1)",
            tenant))
        return false;
    int64_t now = clock_monotonic();

    return json_put(*out, "stale_at", json_integer(now + KEEP_MS + (now - began) * KEEP_FACTOR),
                    err);
}

/* While one request measures, the others go by the last measure, if there is one. */
static bool refresh(struct quotas *quotas, struct store *store, const char *tenant,
                    struct error *err)
{
    json_t *usage = json_object_get(quotas->usage, tenant);
    AUTO_JSON json_t *fresh = NULL;

    if (json_get_int(usage, "stale_at") > clock_monotonic())
        return true;
    if (usage && !json_put(usage, "stale_at", json_integer(clock_monotonic() + KEEP_MS), err))
        return false;
    pthread_mutex_unlock(&quotas->lock);
    bool is_measured = measure(store, tenant, &fresh, err);

    pthread_mutex_lock(&quotas->lock);
    if (!quotas->usage)
        quotas->usage = json_object();
    return is_measured && json_put(quotas->usage, tenant, TAKE(fresh), err);
}

static bool admit(struct quotas *quotas, const struct quota_claim *claim, uint64_t quota,
                  struct error *err)
{
    json_t *usage = json_object_get(quotas->usage, claim->tenant);
    uint64_t used = (uint64_t)json_get_int(usage, "bytes");

    if (used >= quota || claim->bytes > quota - used)
        return fail_as(
            err, ERROR_TOO_LARGE,
            "the tenant has no room left in its storage quota of %s (the limit "
            "tenantBytes). Its operator can raise it, and a policy's retention frees space",
            units_format(UNIT_BYTES, quota).text);
    return !claim->is_final ||
           json_put(usage, "bytes", json_integer((json_int_t)used + (json_int_t)claim->bytes), err);
}

bool quotas_admit(struct quotas *quotas, const struct config *config, struct store *store,
                  const struct quota_claim *claim, struct error *err)
{
    uint64_t quota;

    if (!quota_of(config, claim->tenant, &quota, err))
        return false;
    pthread_mutex_lock(&quotas->lock);
    bool admitted = refresh(quotas, store, claim->tenant, err) && admit(quotas, claim, quota, err);

    pthread_mutex_unlock(&quotas->lock);
    return admitted;
}
