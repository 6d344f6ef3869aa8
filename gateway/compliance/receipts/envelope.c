#include "compliance/receipts/envelope.h"

#include "common/crypto/encoding.h"

enum { MAX_SIGNATURES = 16 };

static json_t *base64_value(struct slice bytes)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);

    base64_encode(bytes, &text);
    return text.failed ? NULL : json_string(buffer_text(&text));
}

/* The key id stays empty: it is only a hint, and verifiers that spell theirs another way would pass
 * the signature over. */
bool envelope_sign(struct slice statement, struct helper *signer, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);

    if (!keys_sign(signer, KEY_P256, statement, &signature, err))
        return false;
    *out = json_pack("[{ss so}]", "keyid", "", "sig", base64_value(buffer_slice(&signature)));
    return *out || fail_memory(err);
}

json_t *envelope_new(struct slice statement, json_t *signatures)
{
    return json_pack("{ss so sO}", "payloadType", PAYLOAD_TYPE, "payload", base64_value(statement),
                     "signatures", signatures);
}

static const struct key *find_signer(const json_t *signatures, const struct keyring *ring,
                                     struct slice message)
{
    for (size_t i = 0; i < json_array_size(signatures) && i < MAX_SIGNATURES; i++) {
        AUTO_BUFFER struct buffer signature = buffer_new(KIB);

        if (!base64_decode(slice_text(json_get_text(json_array_get(signatures, i), "sig")),
                           &signature))
            continue;
        for (const struct key *key = ring->keys; key < ring->keys + ring->count; key++)
            if (key->kind == KEY_P256 && key_verify(key, message, buffer_slice(&signature)))
                return key;
    }
    return NULL;
}

bool envelope_open(const json_t *envelope, const struct keyring *ring, struct buffer *statement,
                   struct digest *signer, struct error *err)
{
    AUTO_BUFFER struct buffer payload = buffer_new(RECEIPT_MAX_BYTES);
    AUTO_BUFFER struct buffer message = buffer_new(RECEIPT_MAX_BYTES);

    if (!json_text_is(json_object_get(envelope, "payloadType"), PAYLOAD_TYPE) ||
        !base64_decode(slice_text(json_get_text(envelope, "payload")), &payload))
        return fail_as(err, ERROR_CONFLICT, "the receipt's envelope holds no in-toto statement");
    if (!statement_encode(buffer_slice(&payload), &message, err))
        return false;
    const struct key *key =
        find_signer(json_object_get(envelope, "signatures"), ring, buffer_slice(&message));

    if (!key)
        return fail_as(err, ERROR_CONFLICT,
                       "none of the keys signed this receipt. It was altered, or it is another "
                       "gateway's, or the keys were saved before a rotation");
    buffer_add(statement, buffer_slice(&payload));
    return buffer_ok(statement, err) && key_fingerprint(key, signer, err);
}
