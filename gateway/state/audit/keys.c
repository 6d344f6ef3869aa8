#include "state/audit/keys.h"

#include "common/base/io.h"
#include "common/base/path.h"
#include "state/audit/audit.h"

#define PEM_MAX_BYTES MIB
#define KEYS_CREATED "keys-created"
#define KEYS_ROTATED "keys-rotated"

static const char *const purposes[] = {[KEY_P256] = "receipt_key", [KEY_ED25519] = "log_key"};

static struct path path_of(const char *state, unsigned generation)
{
    return path_format("%s/keys/%u.pem", state, generation);
}

static unsigned count_generations(const char *state)
{
    unsigned count = 0;

    while (access(path_of(state, count + 1).text, F_OK) == 0)
        count++;
    return count;
}

void keyring_free(struct keyring *ring)
{
    while (ring->count)
        key_free(&ring->keys[--ring->count]);
}

bool keyring_add_pem(struct keyring *ring, struct slice pem, struct error *err)
{
    for (size_t before = ring->count; ring->count < KEYRING_MAX; ring->count++) {
        if (!key_take_pem(&pem, &ring->keys[ring->count], err))
            return false;
        if (!ring->keys[ring->count].handle)
            return ring->count > before ||
                   fail_as(
                       err, ERROR_INVALID,
                       "it holds no key in PEM. The gateway serves its keys at /v1/keys/all.pem");
    }
    return fail_as(err, ERROR_INVALID, "there must be fewer than %d keys", KEYRING_MAX);
}

static bool keyring_read_path(const char *path, struct keyring *out, struct error *err)
{
    AUTO(buffer_wipe) struct buffer text = buffer_new(PEM_MAX_BYTES);

    return (io_read_path(path, &text, err) && keyring_add_pem(out, buffer_slice(&text), err)) ||
           fail(err, "the keys in %s: %s", path, err->text);
}

const struct key *keyring_newest(const struct keyring *ring, enum key_kind kind)
{
    for (size_t i = ring->count; i-- > 0;)
        if (ring->keys[i].kind == kind)
            return &ring->keys[i];
    return NULL;
}

bool keyring_load(const char *state, struct keyring *out, struct error *err)
{
    unsigned count = count_generations(state);

    for (unsigned generation = 1; generation <= count; generation++)
        if (!keyring_read_path(path_of(state, generation).text, out, err))
            return false;
    return (keyring_newest(out, KEY_P256) && keyring_newest(out, KEY_ED25519)) ||
           fail(err,
                "the signing keys in %s/keys are missing. Copy that folder from another node, or "
                "from a backup",
                state);
}

bool keyring_write_public(const struct keyring *ring, struct buffer *out, struct error *err)
{
    for (size_t i = 0; i < ring->count; i++)
        if (!key_write_public(&ring->keys[i], out, err))
            return false;
    return true;
}

static bool add_key(enum key_kind kind, struct buffer *pem, json_t *description, struct error *err)
{
    AUTO_KEY struct key key = {0};
    struct digest fingerprint;

    return key_generate(kind, &key, err) && key_write_private(&key, pem, err) &&
           key_fingerprint(&key, &fingerprint, err) &&
           json_put(description, purposes[kind], json_string(digest_format(&fingerprint).text),
                    err);
}

static bool add_generation(struct db *db, const char *state, unsigned generation, const char *actor,
                           json_t **out, struct error *err)
{
    AUTO(buffer_wipe) struct buffer pem = buffer_new(PEM_MAX_BYTES);

    *out = json_pack("{si}", "generation", (int)generation);
    return add_key(KEY_P256, &pem, *out, err) && add_key(KEY_ED25519, &pem, *out, err) &&
           audit_record_everywhere(db, generation == 1 ? KEYS_CREATED : KEYS_ROTATED, actor,
                                   json_incref(*out), err) &&
           io_make_folder(path_join(state, "keys").text, err) &&
           io_write_path(path_of(state, generation).text, buffer_slice(&pem), err);
}

static bool has_key(const struct keyring *ring, const json_t *fingerprint)
{
    struct error ignored;
    struct digest digest;

    for (size_t i = 0; i < ring->count; i++)
        if (key_fingerprint(&ring->keys[i], &digest, &ignored) &&
            json_text_is(fingerprint, digest_format(&digest).text))
            return true;
    return false;
}

bool keys_prepare(struct db *db, const char *state, struct error *err)
{
    AUTO_JSON json_t *description = NULL;
    AUTO_JSON json_t *newest = NULL;
    AUTO_KEYRING struct keyring ring = {0};

    if (!db_one(db, &newest, err,
                "SELECT opening_json FROM audit_details WHERE log = $1 AND type IN ($2, $3)"
                " ORDER BY position DESC LIMIT 1",
                OPERATOR_TENANT, KEYS_CREATED, KEYS_ROTATED))
        return false;
    if (!newest && count_generations(state) == 0)
        return add_generation(db, state, 1, ACTOR_GATEWAY, &description, err);
    const json_t *details = json_object_get(json_object_get(newest, "opening"), "details");

    return keyring_load(state, &ring, err) &&
           (!newest || has_key(&ring, json_object_get(details, purposes[KEY_ED25519])) ||
            fail_as(err, ERROR_INVALID,
                    "%s/keys lacks the newest keys that this database knows. Copy that folder "
                    "from another node, or from a backup",
                    state));
}

static bool retire(const char *state, unsigned generation, struct error *err)
{
    AUTO_BUFFER struct buffer pem = buffer_new(PEM_MAX_BYTES);
    AUTO_KEYRING struct keyring ring = {0};
    struct path path = path_of(state, generation);

    return keyring_read_path(path.text, &ring, err) && keyring_write_public(&ring, &pem, err) &&
           io_write_path(path.text, buffer_slice(&pem), err);
}

bool keys_rotate(struct db *db, const char *state, const char *actor, json_t **out,
                 struct error *err)
{
    if (!keys_prepare(db, state, err))
        return false;
    unsigned count = count_generations(state);

    if ((size_t)(count + 1) * COUNT(purposes) >= KEYRING_MAX)
        return fail_as(err, ERROR_CONFLICT, "%u generations of keys are the most there can be",
                       count);
    if (!add_generation(db, state, count + 1, actor, out, err))
        return false;
    for (; count; count--) /* all of them, since an earlier rotation may have been cut off */
        if (!retire(state, count, err))
            return false;
    return true;
}
