#include "cli/evidence.h"

#include <stdio.h>

#include "cli/remote.h"
#include "cli/saved.h"
#include "compliance/receipts/envelope.h"

bool evidence_read_keys(const struct arguments *args, struct keyring *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);
    const char *path = args_value(args, "key");

    return saved_text_read(path, &text, err) &&
           (keyring_add_pem(out, buffer_slice(&text), err) || fail_within(err, "%s", path));
}

bool evidence_read_json(const char *path, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);

    return saved_text_read(path, &text, err) &&
           (json_parse(buffer_slice(&text), out, err) || fail_within(err, "%s", path));
}

bool evidence_read_checkpoint(const char *path, const struct keyring *ring, struct checkpoint *out,
                              struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);
    AUTO_JSON json_t *receipt = NULL;
    struct error not_json;

    if (!saved_text_read(path, &text, err))
        return false;
    struct slice note = json_parse(buffer_slice(&text), &receipt, &not_json)
                            ? slice_text(json_get_text(receipt, "proof"))
                            : buffer_slice(&text);

    if (slice_starts_with(note, SLICE(PROOF_HEADER)))
        note = slice_skip(note, slice_find(note, SLICE("\n\n")) + 2);
    return checkpoint_open(note, ring, out, err) ||
           fail_as(err, ERROR_INVALID, "%s: %s", path, err->text);
}

bool evidence_refuse(const struct arguments *args, json_t *more, enum exit_code *code,
                     struct error *err)
{
    AUTO_JSON json_t *result = more ? more : json_object();

    if (err->kind != ERROR_CONFLICT ||
        !json_put(result, "problem", json_visible(slice_text(err->text), sizeof err->text), err))
        return false;
    *code = EXIT_FAIL;
    if (args_has(args, "json"))
        return json_put(result, "verified", json_false(), err) && print_json(result, err);
    printf("NOT VERIFIED: %s.\n", json_get_text(result, "problem"));
    return true;
}

bool evidence_fetch(const struct arguments *args, const char *path, struct error *err)
{
    static const int output = STDOUT_FILENO;
    AUTO_JSON json_t *problem = NULL;

    return remote_call(args, &(struct api_call){"GET", path, .sink = &output}, &problem, err);
}
