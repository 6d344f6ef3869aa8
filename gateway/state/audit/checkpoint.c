#include "state/audit/checkpoint.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/crypto/encoding.h"

#define SIGNATURE_MARK "\xE2\x80\x94 " /* an em dash */
#define ED25519_TYPE "\x01"
enum { KEY_ID_BYTES = 4 };

void hash_write(const struct digest *hash, struct buffer *out)
{
    base64_encode(slice_of(hash->bytes, DIGEST_BYTES), out);
}

bool hash_read(struct slice text, struct digest *out)
{
    AUTO_BUFFER struct buffer bytes = buffer_new(KIB);

    if (!base64_decode(text, &bytes) || bytes.len != DIGEST_BYTES)
        return false;
    memcpy(out->bytes, bytes.ptr, DIGEST_BYTES);
    return true;
}

bool origin_of(const struct keyring *ring, const char *log, struct origin *out, struct error *err)
{
    struct origin_prefix prefix;

    if (!keyring_origin_prefix(ring, &prefix, err))
        return false;
    snprintf(out->text, sizeof out->text, "%s%s", prefix.text, log);
    return true;
}

bool origin_is_of(const struct origin *origin, const char *log)
{
    const char *slash = strrchr(origin->text, '/');

    return slash && log && strcmp(slash + 1, log) == 0;
}

/* The key's id is the first KEY_ID_BYTES of this. */
static bool key_id(const struct key *key, const struct origin *name, struct digest *out,
                   struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);

    buffer_printf(&text, "%s\n" ED25519_TYPE, name->text);
    return key_write_raw(key, &text, err) && digest_bytes(buffer_slice(&text), out, err);
}

bool checkpoint_sign(const struct checkpoint *checkpoint, struct helper *signer,
                     const struct keyring *ring, struct buffer *out, struct error *err)
{
    const struct key *key = keyring_newest(ring, KEY_ED25519);
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);
    struct digest id;

    buffer_clear(out);
    buffer_printf(out, "%s\n%" PRIu64 "\n", checkpoint->origin.text, checkpoint->head.size);
    hash_write(&checkpoint->head.root, out);
    buffer_add_byte(out, '\n');
    if (!buffer_ok(out, err) || !key_id(key, &checkpoint->origin, &id, err))
        return false;
    buffer_add(&signature, slice_of(id.bytes, KEY_ID_BYTES));
    if (!keys_sign(signer, KEY_ED25519, buffer_slice(out), &signature, err))
        return false;
    buffer_printf(out, "\n" SIGNATURE_MARK "%s ", checkpoint->origin.text);
    base64_encode(buffer_slice(&signature), out);
    buffer_add_byte(out, '\n');
    return buffer_ok(out, err);
}

static bool line_signs(struct slice line, struct slice body, const struct origin *origin,
                       const struct keyring *ring)
{
    AUTO_BUFFER struct buffer decoded = buffer_new(KIB);
    struct error ignored;
    struct slice name;
    struct digest id;

    if (!slice_strip_prefix(&line, SLICE(SIGNATURE_MARK)) || !slice_split(&line, ' ', &name) ||
        !slice_is(name, origin->text) || !base64_decode(line, &decoded))
        return false;
    for (const struct key *key = ring->keys; key < ring->keys + ring->count; key++) {
        struct slice signature = buffer_slice(&decoded);

        if (key->kind == KEY_ED25519 && key_id(key, origin, &id, &ignored) &&
            slice_strip_prefix(&signature, slice_of(id.bytes, KEY_ID_BYTES)) &&
            key_verify(key, body, signature))
            return true;
    }
    return false;
}

static bool read_body(struct slice body, struct checkpoint *out)
{
    struct slice origin, size, root;

    return slice_split(&body, '\n', &origin) && slice_split(&body, '\n', &size) &&
           slice_split(&body, '\n', &root) &&
           slice_to_text(origin, out->origin.text, sizeof out->origin.text) &&
           slice_to_u64(size, &out->head.size) && out->head.size <= INT64_MAX &&
           hash_read(root, &out->head.root);
}

bool checkpoint_open(struct slice note, const struct keyring *ring, struct checkpoint *out,
                     struct error *err)
{
    size_t end = slice_find(note, SLICE("\n\n"));
    struct slice body = slice_head(note, end + 1), line;

    if (end == SLICE_NOWHERE || note.len > CHECKPOINT_MAX_BYTES || !read_body(body, out))
        return fail_as(err, ERROR_CONFLICT, "the checkpoint is malformed");
    for (struct slice rest = slice_skip(note, end + 2); rest.len;) {
        slice_split(&rest, '\n', &line);
        if (line_signs(line, body, &out->origin, ring))
            return true;
    }
    return fail_as(err, ERROR_CONFLICT,
                   "none of the keys signed the checkpoint. It was altered, or it is another "
                   "gateway's, or the keys were saved before a rotation");
}

bool checkpoint_write_verifiers(const struct keyring *ring, const struct origin *origin,
                                struct buffer *out, struct error *err)
{
    struct digest id;

    for (const struct key *key = ring->keys; key < ring->keys + ring->count; key++) {
        AUTO_BUFFER struct buffer typed = buffer_new(KIB);

        if (key->kind != KEY_ED25519)
            continue;
        buffer_add_text(&typed, ED25519_TYPE);
        if (!key_id(key, origin, &id, err) || !key_write_raw(key, &typed, err))
            return false;
        buffer_printf(out, "%s+%.*s+", origin->text, 2 * KEY_ID_BYTES, digest_hex(&id).text);
        base64_encode(buffer_slice(&typed), out);
        buffer_add_byte(out, '\n');
    }
    return buffer_ok(out, err);
}

void proof_write(struct slice leaf, uint64_t index, const struct hashes *path, struct slice note,
                 struct buffer *out)
{
    buffer_add_text(out, PROOF_HEADER "\nextra ");
    base64_encode(leaf, out);
    buffer_printf(out, "\nindex %" PRIu64 "\n", index);
    for (size_t i = 0; i < path->count; i++) {
        hash_write(&path->at[i], out);
        buffer_add_byte(out, '\n');
    }
    buffer_add_byte(out, '\n');
    buffer_add(out, note);
}

/* Leaves the checkpoint in `*text`. */
static bool read_proof(struct slice *text, struct buffer *leaf, uint64_t *index,
                       struct hashes *path)
{
    struct slice line;

    if (!slice_strip_prefix(text, SLICE(PROOF_HEADER "\nextra ")) ||
        !slice_split(text, '\n', &line) || !base64_decode(line, leaf) ||
        !slice_strip_prefix(text, SLICE("index ")) || !slice_split(text, '\n', &line) ||
        !slice_to_u64(line, index))
        return false;
    while (slice_split(text, '\n', &line) && line.len)
        if (path->count == MERKLE_MAX_HEIGHT || !hash_read(line, &path->at[path->count++]))
            return false;
    return true;
}

bool proof_open(struct slice text, const struct keyring *ring, struct inclusion *out,
                struct error *err)
{
    AUTO_BUFFER struct buffer leaf = buffer_new(CHECKPOINT_MAX_BYTES);
    struct hashes path = {0};

    if (!read_proof(&text, &leaf, &out->index, &path))
        return fail_as(err, ERROR_CONFLICT, "the proof is malformed");
    if (!checkpoint_open(text, ring, &out->checkpoint, err))
        return false;
    if (!merkle_includes(&out->checkpoint.head, out->index, buffer_slice(&leaf), &path))
        return fail_as(err, ERROR_CONFLICT, "the proof does not lead to the checkpoint's root");
    return json_parse(buffer_slice(&leaf), &out->leaf, err);
}
