#include "receipts/receipt.h"

#include "audit/seal.h"
#include "receipts/envelope.h"

enum { BATCH = 200 };

static bool find(struct store *store, const char *job, json_t **row, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, row, err,
                "SELECT log, position, statement, signatures_json FROM receipts WHERE job = $1",
                job))
        return false;
    if (!*row)
        return fail_as(err, ERROR_NOT_FOUND,
                       "a job has no receipt until it is released or rejected");
    return json_get_text(*row, "statement") ||
           fail_as(err, ERROR_GONE, "this receipt was erased. A copy that was kept still verifies");
}

static bool keep_signatures(struct store *store, const char *job, const json_t *signatures,
                            struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_run(db, err,
                  "UPDATE receipts SET signatures_json = $2"
                  " WHERE job = $1 AND signatures_json IS NULL",
                  job, signatures) &&
           db_commit(db, err);
}

static bool assemble(const struct sealed_log *log, const json_t *row, json_t **signatures,
                     json_t **out, struct error *err)
{
    struct slice statement = slice_text(json_get_text(row, "statement"));
    AUTO_BUFFER struct buffer proof = buffer_new(2 * CHECKPOINT_MAX_BYTES);
    json_t *stored = json_object_get(row, "signatures");

    if (!log_prove(log, (uint64_t)json_get_int(row, "position"), &proof, err) ||
        (json_is_null(stored) &&
         !envelope_sign(statement, keyring_newest(&log->ring, KEY_P256), signatures, err)))
        return false;
    *out = json_pack("{so ss}", "envelope",
                     envelope_new(statement, *signatures ? *signatures : stored), "proof",
                     buffer_text(&proof));
    return *out || fail_memory(err);
}

bool receipt_fetch(const struct gateway *gateway, const char *job, json_t **out,
                   struct proven *proven, struct error *err)
{
    AUTO_JSON json_t *fresh_signatures = NULL;
    AUTO_JSON json_t *receipt = NULL;
    AUTO_JSON json_t *row = NULL;

    if (!find(gateway->store, job, &row, err))
        return false;
    AUTO_SEALED_LOG struct sealed_log log =
        sealed_log_new(gateway->store, gateway->config.state, json_get_text(row, "log"));

    if (!log_seal(&log, (uint64_t)json_get_int(row, "position") + 1, err) ||
        !assemble(&log, row, &fresh_signatures, &receipt, err))
        return false;
    if (!receipt_verify(receipt, &log.ring, proven, err) ||
        !json_text_is(json_object_get(proven->predicate, "job"), job))
        return fail_as(err, ERROR_CONFLICT,
                       "the stored receipt of %s is not the one that the audit log records: the "
                       "database was altered",
                       job);
    if (fresh_signatures && !keep_signatures(gateway->store, job, fresh_signatures, err))
        return false;
    *out = TAKE(receipt);
    return true;
}

bool receipts_sign_waiting(const struct gateway *gateway, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    bool all_signed = true;
    json_t *row;
    size_t i;

    if (!db_connect(gateway->store, &db, err) ||
        !db_all(db, &rows, err,
                "SELECT job FROM receipts WHERE signatures_json IS NULL"
                " ORDER BY created_at DESC LIMIT $1",
                (int64_t)BATCH))
        return false;
    db_release(&db);
    json_array_foreach (rows, i, row) {
        AUTO_PROVEN struct proven proven = {0};
        AUTO_JSON json_t *receipt = NULL;

        all_signed &= receipt_fetch(gateway, json_get_text(row, "job"), &receipt, &proven, err);
    }
    return all_signed;
}
