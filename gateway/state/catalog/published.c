/* Reading a published policy or profile. Every job and download needs both, so each is parsed and
 * hashed once, and then lent from the store's cache. */
#include "state/catalog/catalog.h"

#include <stdio.h>

#include "common/crypto/digest.h"
#include "state/store/cache.h"

/* What to read, and where to. */
struct wanted {
    const char *kind, *name;
    const char *tenant; /* NULL for a profile */
    bool (*read)(const char *name, json_t *document, void *out, struct error *err);
    void (*release)(void *kept);
    void *out;
    size_t size;
    json_t **document; /* this and the next are members of `*out` */
    struct arena *arena;
};

struct cache_key {
    char text[sizeof "profile " + sizeof(struct digest_text)];
};

static struct cache_key key_of(const char *kind, const char *digest)
{
    struct cache_key key;

    snprintf(key.text, sizeof key.text, "%s %s", kind, digest);
    return key;
}

static bool fail_unpublished(const char *kind, const char *name, struct error *err)
{
    return fail_as(
        err, ERROR_NOT_FOUND,
        "the %s %s is not published, or not in that version. `lazaret %s list` shows what is", kind,
        name, kind);
}

static bool check_pinned(const json_t *stored, const char *pinned, const char *kind,
                         const char *name, struct error *err)
{
    const json_t *document = json_object_get(stored, "document");
    struct digest digest;

    if (document && !digest_json(document, &digest, err))
        return false;
    return (document && strcmp(digest_format(&digest).text, pinned) == 0) ||
           fail(err, "the stored %s %s no longer matches its digest. Restore a backup", kind, name);
}

static bool read_policy(const char *name, json_t *document, void *out, struct error *err)
{
    (void)name;
    return policy_from_json(document, out, err);
}

static bool read_profile(const char *name, json_t *document, void *out, struct error *err)
{
    return profile_read(&(struct document){.file = name, .root = document}, out, err);
}

static void release_policy(void *policy)
{
    policy_free(policy);
    free(policy);
}

static void release_profile(void *profile)
{
    profile_free(profile);
    free(profile);
}

/* Turns a copy of a kept struct into one that is safe to free: it owns only a root of its own. */
static bool disown(json_t **document, struct arena *arena, struct error *err)
{
    *arena = (struct arena){0};
    *document = json_copy(*document);
    return *document || fail_memory(err);
}

/* Offers a copy of the struct at `item.value`. If this is true, the cache owns its parts. */
static bool keep_copy(struct db *db, struct cache_item item, size_t size)
{
    void *copy = malloc(size);

    if (!copy)
        return false;
    item.value = memcpy(copy, item.value, size);
    if (cache_keep(db, &item))
        return true;
    free(copy);
    return false;
}

static bool load_stored(struct db *db, const struct wanted *wanted, int64_t version, json_t **out,
                        struct error *err)
{
    if (wanted->tenant)
        return db_one(db, out, err,
                      "SELECT document_json, LENGTH(document_json) AS bytes FROM policies"
                      " WHERE tenant = $1 AND name = $2 AND version = $3",
                      wanted->tenant, wanted->name, version);
    return db_one(db, out, err,
                  "SELECT document_json, LENGTH(document_json) AS bytes FROM profiles"
                  " WHERE name = $1 AND version = $2",
                  wanted->name, version);
}

/* `row` has the version and its digest, and is NULL if there is none. */
static bool lend(struct db *db, const struct wanted *wanted, const json_t *row, struct error *err)
{
    AUTO_JSON json_t *stored = NULL;

    if (!row)
        return fail_unpublished(wanted->kind, wanted->name, err);
    const char *digest = json_get_text(row, "digest");
    int64_t version = json_get_int(row, "version");
    struct cache_key key = key_of(wanted->kind, digest);
    const void *kept = cache_find(db, key.text);

    if (kept) {
        memcpy(wanted->out, kept, wanted->size);
        return disown(wanted->document, wanted->arena, err);
    }
    if (!load_stored(db, wanted, version, &stored, err) ||
        !check_pinned(stored, digest, wanted->kind, wanted->name, err) ||
        !wanted->read(wanted->name, json_object_get(stored, "document"), wanted->out, err))
        return false;
    struct cache_item item = {key.text, wanted->out, wanted->release,
                              (size_t)json_get_int(stored, "bytes")};

    return !keep_copy(db, item, wanted->size) || disown(wanted->document, wanted->arena, err);
}

bool catalog_policy(struct db *db, const char *tenant, const char *name, uint64_t *version,
                    struct policy *out, struct error *err)
{
    struct wanted wanted = {"policy", name,        tenant,         read_policy, release_policy,
                            out,      sizeof *out, &out->document, &out->arena};
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT version, digest FROM policies WHERE tenant = $1 AND name = $2"
                " AND (version = $3 OR $3 = 0) ORDER BY version DESC LIMIT 1",
                tenant, name, (int64_t)*version))
        return false;
    if (row)
        *version = (uint64_t)json_get_int(row, "version");
    return lend(db, &wanted, row, err);
}

bool catalog_profile(struct db *db, const char *name, uint64_t version, struct profile *out,
                     struct error *err)
{
    struct wanted wanted = {"profile", name,        NULL,           read_profile, release_profile,
                            out,       sizeof *out, &out->document, &out->arena};
    AUTO_JSON json_t *row = NULL;

    return db_one(db, &row, err,
                  "SELECT version, digest FROM profiles"
                  " WHERE name = $1 AND (version = $2 OR $2 = 0) ORDER BY version DESC LIMIT 1",
                  name, (int64_t)version) &&
           lend(db, &wanted, row, err);
}
