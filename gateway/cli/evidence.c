#include "cli/evidence.h"

#include <stdio.h>

#include "base/io.h"
#include "base/utf8.h"
#include "cli/remote.h"
#include "receipts/envelope.h"

static bool read_text(const char *path, struct buffer *out, struct error *err)
{
    AUTO_BUFFER struct buffer raw = buffer_new(out->max);
    uint64_t unit;

    if (!io_read_path(path, &raw, err))
        return false;
    struct slice rest = buffer_slice(&raw);
    bool is_wide = slice_strip_prefix(&rest, SLICE("\xFF\xFE"));

    slice_strip_prefix(&rest, SLICE("\xEF\xBB\xBF"));
    while (slice_take_le(&rest, is_wide ? 2 : 1, &unit)) {
        if (unit == '\r')
            continue;
        if (is_wide)
            utf8_add(out, (uint32_t)unit);
        else
            buffer_add_byte(out, (uint8_t)unit);
    }
    return buffer_ok(out, err);
}

bool evidence_read_keys(const struct arguments *args, struct keyring *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);
    const char *path = args_value(args, "key");

    return read_text(path, &text, err) &&
           (keyring_add_pem(out, buffer_slice(&text), err) || fail_within(err, "%s", path));
}

bool evidence_read_json(const char *path, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);

    return read_text(path, &text, err) &&
           (json_parse(buffer_slice(&text), out, err) || fail_within(err, "%s", path));
}

bool evidence_read_checkpoint(const char *path, const struct keyring *ring, struct checkpoint *out,
                              struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(RECEIPT_MAX_BYTES);
    AUTO_JSON json_t *receipt = NULL;
    struct error not_json;

    if (!read_text(path, &text, err))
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
