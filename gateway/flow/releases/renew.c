#include "flow/releases/renew.h"

#include <sys/param.h>

#include "flow/releases/link.h"
#include "flow/releases/rescan.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

static bool authorize(struct db *db, const struct principal *caller, const char *id,
                      struct link *link, struct error *err)
{
    if (link_authorize(db, caller, id, link, err))
        return true;
    return link->is_expired &&
           (link->task.policy.release.renewable ||
            fail_as(err, ERROR_FORBIDDEN,
                    "the policy %s does not let a link be renewed. Ask for a new report",
                    link->task.policy.name));
}

/* Outside any transaction, since it reads every byte. */
static bool check_files(struct gateway *gateway, const struct principal *caller, const char *id,
                        struct error *err)
{
    struct store *store = gateway->store;
    AUTO_LINK struct link link = {0};
    AUTO_JSON json_t *files = NULL;
    AUTO_DB struct db *db = NULL;
    json_t *file;
    size_t i;

    if (!db_connect(store, &db, err) || !authorize(db, caller, id, &link, err) ||
        (link.is_expired && !link_files(db, &link, &files, err)))
        return false;
    db_release(&db);
    json_array_foreach (files, i, file) {
        AUTO_CLOSE int fd = -1;

        if (!blob_open(store, json_get_text(file, "digest"), &fd, err))
            return false;
    }
    return !link.is_expired || rescan_release(gateway, link.release, err);
}

static bool extend(struct db *db, const struct principal *caller, const struct limits *limits,
                   struct link *link, struct error *err)
{
    struct audit_event event = {caller->tenant, "link-renewed", caller->name, link->job};
    uint64_t lifetime = MIN(link->task.policy.release.link_lifetime_ms, limits->link_lifetime);

    return link_set_expiry(db, link, clock_now() + (int64_t)lifetime, err) &&
           audit_record(db, &event,
                        json_pack("{ss ss}", "release", link->release, "until",
                                  clock_format(link->expires_at).text),
                        err) &&
           db_commit(db, err);
}

bool link_renew(struct gateway *gateway, const struct principal *caller, const char *link,
                json_t **out, struct error *err)
{
    AUTO_LINK struct link found = {0};
    AUTO_DB struct db *db = NULL;

    if (!check_files(gateway, caller, link, err) || !db_begin(gateway->store, &db, err) ||
        !authorize(db, caller, link, &found, err) ||
        (found.is_expired && !extend(db, caller, &gateway->config.limits, &found, err)))
        return false;
    *out = json_pack("{ss ss sI}", "id", found.release, "link", found.id, "expires_at",
                     (json_int_t)found.expires_at);
    return *out || fail_memory(err);
}
