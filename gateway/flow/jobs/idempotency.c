#include "flow/jobs/idempotency.h"

enum { KEY_MAX_BYTES = 255 };

static bool is_printable(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] < ' ' || text.ptr[i] > '~')
            return false;
    return true;
}

bool idempotency_read(const char *header, const json_t *source, struct idempotency *out,
                      struct error *err)
{
    struct slice key = slice_trim(slice_text(header)), inner = key;
    struct digest of_key, of_source;

    *out = (struct idempotency){0};
    if (!header)
        return true;
    if (slice_strip_prefix(&inner, SLICE("\"")) && slice_strip_suffix(&inner, SLICE("\"")))
        key = inner;
    if (key.len == 0 || key.len > KEY_MAX_BYTES || !is_printable(key))
        return fail_as(err, ERROR_INVALID,
                       "an Idempotency-Key is 1 to %d printable ASCII characters, such as a UUID",
                       KEY_MAX_BYTES);
    if (!digest_bytes(key, &of_key, err) || !digest_json(source, &of_source, err))
        return false;
    *out = (struct idempotency){digest_format(&of_key), digest_format(&of_source)};
    return true;
}

bool idempotency_find(struct db *db, const char *task, const struct idempotency *key,
                      struct id *job, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (key->key.text[0] && !db_one(db, &row, err,
                                    "SELECT source_digest, job FROM idempotency_keys"
                                    " WHERE task = $1 AND key_digest = $2",
                                    task, key->key.text))
        return false;
    if (row && !json_text_is(json_object_get(row, "source_digest"), key->source.text))
        return fail_as(
            err, ERROR_BAD_INPUT,
            "this Idempotency-Key came with another job. Give each job a key of its own");
    return slice_to_text(slice_text(json_get_text(row, "job")), job->text, sizeof job->text) ||
           fail(err, "a job's id is malformed");
}

bool idempotency_record(struct db *db, const char *task, const struct idempotency *key,
                        const char *job, struct error *err)
{
    return !key->key.text[0] ||
           db_run(db, err,
                  "INSERT INTO idempotency_keys (task, key_digest, source_digest, job)"
                  " VALUES ($1, $2, $3, $4)",
                  task, key->key.text, key->source.text, job);
}
