#include "helpers/signer/messages.h"

#include "common/base/names.h"
#include "common/crypto/encoding.h"
#include "common/wire/signing.h"

static bool give_public_keys(struct key_files *files, struct slice text, struct buffer *out,
                             struct error *err)
{
    (void)text;
    return keyring_write_public(&files->ring, out, err);
}

static bool add_generation(struct key_files *files, struct slice text, struct buffer *out,
                           struct error *err)
{
    return key_files_add(files, err) && give_public_keys(files, text, out, err);
}

static bool create_first(struct key_files *files, struct slice text, struct buffer *out,
                         struct error *err)
{
    return (!files->generations || fail_as(err, ERROR_CONFLICT, "there are keys already")) &&
           add_generation(files, text, out, err);
}

static bool sign(const struct key_files *files, enum key_kind kind, struct slice bytes,
                 struct buffer *out, struct error *err)
{
    const struct key *key = keyring_newest(&files->ring, kind);
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);

    if (!key)
        return fail(err, "the signing keys in %s are missing", files->folder);
    if (!key_sign(key, bytes, &signature, err))
        return false;
    base64_encode(buffer_slice(&signature), out);
    return buffer_ok(out, err);
}

static bool sign_receipt(struct key_files *files, struct slice text, struct buffer *out,
                         struct error *err)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(RECEIPT_MAX_BYTES);
    AUTO_JSON json_t *statement = NULL;

    if (!json_parse(text, &statement, err) || !statement_is_receipt(statement))
        return fail_as(err, ERROR_CONFLICT, "the signer was given no receipt to sign");
    return statement_encode(text, &encoded, err) &&
           sign(files, KEY_P256, buffer_slice(&encoded), out, err);
}

/* Three lines: lazaret/INSTALLATION/TENANT, a size and a root. */
static bool is_checkpoint(const struct keyring *ring, struct slice text)
{
    AUTO_BUFFER struct buffer hash = buffer_new(KIB);
    char tenant[NAME_MAX_BYTES + 1];
    struct slice log, size, root;
    struct origin_prefix prefix;
    struct error ignored;
    uint64_t number;

    if (!keyring_origin_prefix(ring, &prefix, &ignored) ||
        !slice_strip_prefix(&text, slice_text(prefix.text)))
        return false;
    if (!slice_split(&text, '\n', &log) || !slice_split(&text, '\n', &size) ||
        !slice_split(&text, '\n', &root) || text.len)
        return false;
    return slice_to_text(log, tenant, sizeof tenant) && name_is_valid(tenant) &&
           slice_to_u64(size, &number) && base64_decode(root, &hash) && hash.len == DIGEST_BYTES;
}

static bool sign_checkpoint(struct key_files *files, struct slice text, struct buffer *out,
                            struct error *err)
{
    if (!is_checkpoint(&files->ring, text))
        return fail_as(err, ERROR_CONFLICT,
                       "the signer was given no checkpoint of its own to sign");
    return sign(files, KEY_ED25519, text, out, err);
}

static const struct message {
    const char *name;
    bool (*answer)(struct key_files *files, struct slice text, struct buffer *out,
                   struct error *err);
    bool needs_may_rotate;
} messages[] = {
    {"public-keys", give_public_keys, false},
    {"sign-receipt", sign_receipt, false},
    {"sign-checkpoint", sign_checkpoint, false},
    {"create", create_first, false},
    {"rotate", add_generation, true},
};

bool message_answer(struct key_files *files, bool may_rotate, const json_t *message,
                    struct buffer *out, struct error *err)
{
    for (const struct message *known = messages; known < messages + COUNT(messages); known++)
        if (json_text_is(json_object_get(message, "message"), known->name) &&
            (may_rotate || !known->needs_may_rotate))
            return key_files_refresh(files, err) &&
                   known->answer(files, slice_text(json_get_text(message, "text")), out, err);
    return fail_as(err, ERROR_FORBIDDEN, "the signer answers no such message");
}
