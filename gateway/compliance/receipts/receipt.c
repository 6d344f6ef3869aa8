#include "compliance/receipts/receipt.h"

#include "compliance/receipts/envelope.h"
#include "state/audit/seal.h"

enum { BATCH = 200 };
#define SELECT_RECEIPTS "SELECT job, log, position, statement, signatures_json FROM receipts"

static bool find(struct store *store, const char *job, json_t **row, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, row, err, SELECT_RECEIPTS " WHERE job = $1", job))
        return false;
    if (!*row)
        return fail_as(err, ERROR_NOT_FOUND,
                       "a job has no receipt until it is released or rejected");
    return json_get_text(*row, "statement") ||
           fail_as(err, ERROR_GONE, "this receipt was erased. A copy that was kept still verifies");
}

/* `fresh` is {job: signatures}. */
static bool keep_signatures(struct store *store, json_t *fresh, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    json_t *signatures;
    const char *job;

    if (json_object_size(fresh) == 0)
        return true;
    if (!db_begin_on(store, "receipts", &db, err))
        return false;
    json_object_foreach (fresh, job, signatures)
        if (!db_run(db, err,
                    "UPDATE receipts SET signatures_json = $2"
                    " WHERE job = $1 AND signatures_json IS NULL",
                    job, signatures))
            return false;
    return db_commit(db, err);
}

static bool fail_altered(const char *job, struct error *err)
{
    return fail_as(err, ERROR_CONFLICT,
                   "the stored receipt of %s is not the one that the audit log records: the "
                   "database was altered",
                   job);
}

/* A rotation may have come between the reading of the keys and the signature. */
static bool verifies(struct sealed_log *log, const json_t *receipt, struct proven *proven,
                     struct error *err)
{
    if (receipt_verify(receipt, &log->ring, proven, err))
        return true;
    proven_free(proven);
    *proven = (struct proven){0};
    return log_load_keys(log, err) && receipt_verify(receipt, &log->ring, proven, err);
}

/* Signs the row's statement unless it is signed, and once that verifies adds it to `fresh`. */
static bool issue(struct sealed_log *log, const json_t *row, json_t *fresh, json_t **out,
                  struct proven *proven, struct error *err)
{
    struct slice statement = slice_text(json_get_text(row, "statement"));
    AUTO_BUFFER struct buffer proof = buffer_new(2 * CHECKPOINT_MAX_BYTES);
    json_t *stored = json_object_get(row, "signatures");
    const char *job = json_get_text(row, "job");
    AUTO_JSON json_t *made = NULL;

    if (!log_prove(log, (uint64_t)json_get_int(row, "position"), &proof, err))
        return false;
    if (json_is_null(stored) && !envelope_sign(statement, log->signer, &made, err))
        return err->kind == ERROR_CONFLICT && fail_altered(job, err);
    *out = json_pack("{so ss}", "envelope", envelope_new(statement, made ? made : stored), "proof",
                     buffer_text(&proof));
    if (!*out)
        return fail_memory(err);
    if (!verifies(log, *out, proven, err))
        return err->kind != ERROR_UNAVAILABLE && fail_altered(job, err);
    if (!json_text_is(json_object_get(proven->predicate, "job"), job))
        return fail_altered(job, err);
    return !made || json_put(fresh, job, TAKE(made), err);
}

bool receipt_fetch(const struct gateway *gateway, const char *job, json_t **out,
                   struct proven *proven, struct error *err)
{
    AUTO_JSON json_t *fresh = json_object();
    AUTO_JSON json_t *receipt = NULL;
    AUTO_JSON json_t *row = NULL;

    if (!find(gateway->store, job, &row, err))
        return false;
    AUTO_SEALED_LOG struct sealed_log log =
        sealed_log_new(gateway->store, gateway->signer, json_get_text(row, "log"));

    if (!log_seal(&log, (uint64_t)json_get_int(row, "position") + 1, err) ||
        !issue(&log, row, fresh, &receipt, proven, err) ||
        !keep_signatures(gateway->store, fresh, err))
        return false;
    *out = TAKE(receipt);
    return true;
}

/* One reading of the keys, one checkpoint and one commit serve all. A damaged receipt fails this,
 * and holds up no other. */
static bool sign_batch(const struct gateway *gateway, const char *name, size_t *count,
                       struct error *err)
{
    AUTO_SEALED_LOG struct sealed_log log = sealed_log_new(gateway->store, gateway->signer, name);
    AUTO_JSON json_t *fresh = json_object();
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    bool all_signed = true;

    if (!db_connect(gateway->store, &db, err) ||
        !db_all(db, &rows, err,
                SELECT_RECEIPTS " WHERE signatures_json IS NULL AND log = $1"
                                " ORDER BY created_at DESC LIMIT $2",
                name, BATCH))
        return false;
    db_release(&db);
    *count = json_array_size(rows);
    if (!log_seal(&log, LOG_WHOLE, err))
        return false;
    for (size_t i = 0; i < *count; i++) {
        AUTO_PROVEN struct proven proven = {0};
        AUTO_JSON json_t *receipt = NULL;

        all_signed &= issue(&log, json_array_get(rows, i), fresh, &receipt, &proven, err);
    }
    return keep_signatures(gateway->store, fresh, err) && all_signed;
}

static bool sign_log(const struct gateway *gateway, const char *name, struct error *err)
{
    for (size_t count = BATCH; count == BATCH;)
        if (!sign_batch(gateway, name, &count, err))
            return false;
    return true;
}

bool receipts_sign_waiting(const struct gateway *gateway, struct error *err)
{
    AUTO_JSON json_t *logs = NULL;
    AUTO_DB struct db *db = NULL;
    bool all_signed = true;

    if (!db_connect(gateway->store, &db, err) ||
        !db_all(db, &logs, err, "SELECT DISTINCT log FROM receipts WHERE signatures_json IS NULL"))
        return false;
    db_release(&db);
    for (size_t i = 0; i < json_array_size(logs); i++)
        all_signed &= sign_log(gateway, json_get_text(json_array_get(logs, i), "log"), err);
    return all_signed;
}
