/* Receipts, proofs, checkpoints and exported logs, under keys that the fuzzer does not have.
 *
 * The input is tried as each of them, as a statement that the gateway signed, and as a splice into
 * a genuine proof and envelope. Nothing verifies but what was signed. */
#include "common/base/utf8.h"
#include "compliance/receipts/envelope.h"
#include "compliance/receipts/explain.h"
#include "flow/lifecycle/statement.h"
#include "state/audit/check.h"
#include "tests/fuzz/support/fuzz.h"

#define LEAF "{\"type\":\"released\"}"
#define STATEMENT "{\"_type\":\"" STATEMENT_TYPE "\",\"predicateType\":\"" PREDICATE_RELEASE "\"}"

static struct keyring ring;
static struct checkpoint signed_head = {.head.size = 2};
static struct buffer proof = {.max = MIB}, envelope = {.max = MIB};

/* The linker puts this in place of the call to the signer. */
__typeof__(keys_sign) sign_here __asm__("__wrap_keys_sign");

bool sign_here(struct helper *signer, enum key_kind kind, struct slice text, struct buffer *out,
               struct error *err)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(RECEIPT_MAX_BYTES);

    (void)signer;
    return statement_encode(text, &encoded, err) &&
           key_sign(keyring_newest(&ring, kind), kind == KEY_P256 ? buffer_slice(&encoded) : text,
                    out, err);
}

static json_t *seal(struct slice statement)
{
    AUTO_JSON json_t *signatures = NULL;
    struct error err;

    SUCCEEDS(envelope_sign(statement, NULL, &signatures, &err), err);
    return envelope_new(statement, signatures);
}

static void make_genuine(void)
{
    AUTO_BUFFER struct buffer note = buffer_new(MIB);
    struct hashes path = {.count = 1};
    struct digest leaf;
    struct error err;

    ring.count = 2;
    SUCCEEDS(key_generate(KEY_P256, &ring.keys[0], &err) &&
                 key_generate(KEY_ED25519, &ring.keys[1], &err) &&
                 origin_of(&ring, "main", &signed_head.origin, &err) &&
                 merkle_leaf(SLICE(LEAF), &leaf, &err) &&
                 merkle_node(&leaf, &path.at[0], &signed_head.head.root, &err) &&
                 checkpoint_sign(&signed_head, NULL, &ring, &note, &err),
             err);
    proof_write(SLICE(LEAF), 0, &path, buffer_slice(&note), &proof);
    AUTO_JSON json_t *sealed = seal(SLICE(STATEMENT));

    SUCCEEDS(json_write(sealed, &envelope, &err), err);
}

static bool proves(struct slice text)
{
    struct inclusion found = {0};
    struct error err;
    bool opened = proof_open(text, &ring, &found, &err);

    HOLDS(!opened || (found.index == 0 && found.checkpoint.head.size == 2 &&
                      digest_equal(&found.checkpoint.head.root, &signed_head.head.root) &&
                      origin_is_of(&found.checkpoint.origin, "main") &&
                      json_text_is(json_object_get(found.leaf, "type"), "released")));
    json_decref(found.leaf);
    return opened;
}

static bool verifies(struct slice text)
{
    AUTO_PROVEN struct proven proven = {0};
    AUTO_JSON json_t *receipt = NULL;
    struct error err;

    if (!json_parse(text, &receipt, &err) || !receipt_verify(receipt, &ring, &proven, &err))
        return false;
    HOLDS(proven.is_release && json_object_size(proven.statement) == 2);
    return true;
}

/* Two bytes say where, one how much to cut, and the rest is put in. */
static void splice(struct slice genuine, struct slice input, bool (*accepts)(struct slice))
{
    AUTO_BUFFER struct buffer text = buffer_new(16 * MIB);
    uint64_t at, cut;

    if (!slice_take_le(&input, 2, &at) || !slice_take_le(&input, 1, &cut))
        return;
    at %= genuine.len + 1;
    buffer_add(&text, slice_head(genuine, at));
    buffer_add(&text, input);
    buffer_add(&text, slice_skip(genuine, at + cut));
    HOLDS(accepts(buffer_slice(&text)) || !slice_equal(buffer_slice(&text), genuine));
}

/* No statement can steer the terminal of whoever has it explained. */
static void explain(struct slice statement)
{
    AUTO_BUFFER struct buffer words = buffer_new(MIB);
    AUTO_PROVEN struct proven proven = {0};
    AUTO_JSON json_t *receipt = seal(statement);
    struct error err;
    uint32_t code;

    if (!receipt_verify(receipt, &ring, &proven, &err))
        return;
    receipt_explain(&proven, &words);
    for (struct slice rest = buffer_slice(&words); rest.len;)
        HOLDS(utf8_take(&rest, &code) && (code == '\n' || !unicode_is_control(code)));
}

static void check_log(struct slice lines)
{
    struct log_check check = {.ring = &ring};
    struct error err;

    while (lines.len) {
        AUTO_JSON json_t *entry = NULL;

        if (!json_parse(fuzz_line(&lines), &entry, &err) || !log_check_add(&check, entry, &err))
            return;
    }
    HOLDS(!log_check_finish(&check, &err) || check.frontier.size == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = slice_of(data, size);

    if (!ring.count)
        make_genuine();
    HOLDS(!proves(input) && !verifies(input));
    check_log(input);
    if (slice_starts_with(input, SLICE("{\"_type\"")))
        explain(input);
    if (slice_starts_with(input, SLICE("{")))
        return 0;
    splice(buffer_slice(&proof), input, proves);
    splice(buffer_slice(&envelope), input, verifies);
    return 0;
}
