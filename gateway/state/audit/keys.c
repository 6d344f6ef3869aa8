#include "state/audit/keys.h"

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/crypto/encoding.h"
#include "common/wire/frame.h"
#include "common/wire/signing.h"
#include "state/audit/audit.h"

#define KEYS_CREATED "keys-created"
#define KEYS_ROTATED "keys-rotated"
#define SIGNER_PATIENCE_MS (30 * SECOND_MS)
#define ADVICE "Copy that folder from another node, or from a backup"

static const char *const purposes[] = {[KEY_P256] = "receipt_key", [KEY_ED25519] = "log_key"};

static bool send_to(const struct helper *signer, const json_t *message, struct error *err)
{
    return signer->process.control >= 0 && frame_send(signer->process.control, message, NULL, 0,
                                                      clock_monotonic() + SIGNER_PATIENCE_MS, err);
}

/* A signer is kept only while it has keys and all goes well. Its confinement names the folder as it
 * was at its start, so only a new one can read a folder that an operator has put back. */
static bool exchange(struct helper *signer, const json_t *message, struct frame *answer,
                     struct error *err)
{
    pthread_mutex_lock(&signer->lock);
    bool is_answered =
        (send_to(signer, message, err) ||
         (helper_start(signer, err) && send_to(signer, message, err))) &&
        frame_receive(signer->process.control, clock_monotonic() + SIGNER_PATIENCE_MS, answer, err);

    if (!is_answered || !json_string_length(json_object_get(answer->body, "text")))
        process_end(&signer->process, true);
    pthread_mutex_unlock(&signer->lock);
    return is_answered || fail_as(err, ERROR_UNAVAILABLE, "the signer: %s", err->text);
}

/* `*out` borrows from `answer`. */
static bool ask(struct helper *signer, const char *name, struct slice text, struct frame *answer,
                struct slice *out, struct error *err)
{
    AUTO_JSON json_t *message =
        json_pack("{ss so}", "message", name, "text",
                  json_stringn(text.len ? (const char *)text.ptr : "", text.len));

    if (!(message || fail_memory(err)) || !exchange(signer, message, answer, err))
        return false;
    const char *problem = json_get_text(answer->body, "problem");

    *out = slice_text(json_get_text(answer->body, "text"));
    return !problem ||
           fail_as(err, (enum error_kind)json_get_int(answer->body, "kind"), "%s", problem);
}

/* For the messages that are answered with the public keys. There may be none. */
static bool ask_for_keys(struct helper *signer, const char *name, struct keyring *out,
                         struct error *err)
{
    AUTO_FRAME struct frame answer = {0};
    struct slice pem;

    return ask(signer, name, SLICE(""), &answer, &pem, err) &&
           (!pem.len || keyring_add_pem(out, pem, err));
}

static bool check_whole(const struct helper *signer, const struct keyring *ring, struct error *err)
{
    return (keyring_newest(ring, KEY_P256) && keyring_newest(ring, KEY_ED25519)) ||
           fail(err, "the signing keys in %s are missing. " ADVICE, signer->setup.keys);
}

bool keyring_load(struct helper *signer, struct keyring *out, struct error *err)
{
    return ask_for_keys(signer, "public-keys", out, err) && check_whole(signer, out, err);
}

bool keys_sign(struct helper *signer, enum key_kind kind, struct slice text, struct buffer *out,
               struct error *err)
{
    AUTO_FRAME struct frame answer = {0};
    struct slice signature;

    return ask(signer, kind == KEY_P256 ? "sign-receipt" : "sign-checkpoint", text, &answer,
               &signature, err) &&
           (base64_decode(signature, out) || fail_memory(err));
}

bool keys_try(struct helper *signer, struct error *err)
{
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);
    AUTO_KEYRING struct keyring ring = {0};

    return ask_for_keys(signer, "create", &ring, err) &&
           keys_sign(signer, KEY_P256,
                     SLICE("{\"_type\": \"" STATEMENT_TYPE
                           "\", \"predicateType\": \"" PREDICATE_REJECTION "\"}"),
                     &signature, err);
}

static bool add_generation(struct db *db, struct helper *signer, bool is_first, const char *actor,
                           json_t **out, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};
    struct digest fingerprint;

    if (!ask_for_keys(signer, is_first ? "create" : "rotate", &ring, err) ||
        !check_whole(signer, &ring, err))
        return false;
    *out = json_pack("{si}", "generation", (int)(ring.count / COUNT(purposes)));
    for (enum key_kind kind = 0; kind < COUNT(purposes); kind++)
        if (!key_fingerprint(keyring_newest(&ring, kind), &fingerprint, err) ||
            !json_put(*out, purposes[kind], json_string(digest_format(&fingerprint).text), err))
            return false;
    return audit_record_everywhere(db, is_first ? KEYS_CREATED : KEYS_ROTATED, actor,
                                   json_incref(*out), err);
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

bool keys_prepare(struct db *db, struct helper *signer, struct error *err)
{
    AUTO_JSON json_t *description = NULL;
    AUTO_JSON json_t *newest = NULL;
    AUTO_KEYRING struct keyring ring = {0};

    if (!db_one(db, &newest, err,
                "SELECT opening_json FROM audit_details WHERE log = $1 AND type IN ($2, $3)"
                " ORDER BY position DESC LIMIT 1",
                OPERATOR_TENANT, KEYS_CREATED, KEYS_ROTATED) ||
        !ask_for_keys(signer, "public-keys", &ring, err))
        return false;
    if (!newest && !ring.count)
        return io_make_folder(signer->setup.keys, err) &&
               add_generation(db, signer, true, ACTOR_GATEWAY, &description, err);
    const json_t *details = json_object_get(json_object_get(newest, "opening"), "details");

    return check_whole(signer, &ring, err) &&
           (!newest || has_key(&ring, json_object_get(details, purposes[KEY_ED25519])) ||
            fail_as(err, ERROR_INVALID,
                    "%s lacks the newest keys that this database knows. " ADVICE,
                    signer->setup.keys));
}

bool keys_rotate(struct db *db, struct helper *signer, const char *actor, json_t **out,
                 struct error *err)
{
    signer->setup.may_rotate = true;
    return keys_prepare(db, signer, err) && add_generation(db, signer, false, actor, out, err);
}
