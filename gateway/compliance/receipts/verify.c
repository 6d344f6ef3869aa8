#include "compliance/receipts/verify.h"

#include "compliance/receipts/envelope.h"
#include "flow/lifecycle/statement.h"

void proven_free(struct proven *proven)
{
    json_release(&proven->statement);
    json_release(&proven->inclusion.leaf);
}

static bool read_statement(struct slice text, struct proven *out, struct error *err)
{
    if (!json_parse(text, &out->statement, err))
        return false;
    const json_t *type = json_object_get(out->statement, "predicateType");

    out->predicate = json_object_get(out->statement, "predicate");
    out->is_release = json_text_is(type, PREDICATE_RELEASE);
    return statement_is_receipt(out->statement) ||
           fail_as(err, ERROR_INVALID, "this kind of statement needs a newer Lazaret");
}

static bool check_logged(const char *proof, struct slice statement, const struct keyring *ring,
                         struct proven *out, struct error *err)
{
    struct inclusion *inclusion = &out->inclusion;
    struct digest digest;

    if (!keyring_newest(ring, KEY_ED25519))
        return fail_as(err, ERROR_INVALID,
                       "there is no log key to check the receipt's proof with. Use the keys from "
                       "/v1/keys/all.pem");
    if (!proof_open(slice_text(proof), ring, inclusion, err) ||
        !digest_bytes(statement, &digest, err))
        return false;
    return (json_text_is(json_object_get(inclusion->leaf, "statement"),
                         digest_format(&digest).text) &&
            origin_is_of(&inclusion->checkpoint.origin, json_get_text(out->predicate, "tenant"))) ||
           fail_as(err, ERROR_CONFLICT, "the proof is of another event than this receipt's");
}

bool receipt_verify(const json_t *receipt, const struct keyring *ring, struct proven *out,
                    struct error *err)
{
    const json_t *inner = json_object_get(receipt, "envelope"), *envelope = inner ? inner : receipt;
    AUTO_BUFFER struct buffer statement = buffer_new(RECEIPT_MAX_BYTES);

    if (!json_object_get(envelope, "payload"))
        return fail_as(err, ERROR_INVALID,
                       "this is no receipt. Save the reply of /v1/releases/ID/receipt, or the "
                       "output of `lazaret receipt get`");
    return envelope_open(envelope, ring, &statement, &out->signer, err) &&
           read_statement(buffer_slice(&statement), out, err) &&
           (!json_object_get(receipt, "proof") ||
            check_logged(json_get_text(receipt, "proof"), buffer_slice(&statement), ring, out,
                         err));
}

const char *proven_subject(const struct proven *proven, const struct digest *digest)
{
    json_t *subject;
    size_t i;

    json_array_foreach (json_object_get(proven->statement, "subject"), i, subject)
        if (proven->is_release &&
            json_text_is(json_object_get(json_object_get(subject, "digest"), "sha256"),
                         digest_hex(digest).text))
            return json_get_text(subject, "name");
    return NULL;
}
