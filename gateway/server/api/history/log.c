/* The log as a tree: checkpoints, proofs, and the whole of it for checking offline. */
#include "compliance/history/access.h"
#include "server/api/history/feed.h"
#include "server/api/history/routes.h"
#include "state/audit/export.h"
#include "state/audit/seal.h"
#include "state/audit/tree.h"

#define TEXT_TYPE "text/plain; charset=utf-8"

static struct sealed_log log_of(const struct exchange *exchange)
{
    const struct gateway *gateway = exchange->gateway;

    return sealed_log_new(gateway->store, gateway->signer, exchange->caller.tenant);
}

static bool read_number(const struct exchange *exchange, const char *name, uint64_t *out,
                        struct error *err)
{
    return (slice_to_u64(slice_text(json_get_text(exchange->target.query, name)), out) &&
            *out < INT64_MAX) ||
           fail_as(err, ERROR_INVALID, "this call needs \"%s\", a whole number", name);
}

bool log_checkpoint(struct exchange *exchange, struct error *err)
{
    AUTO_SEALED_LOG struct sealed_log log = log_of(exchange);

    if (exchange->is_browser)
        response_header(&exchange->response, "Content-Disposition",
                        "attachment; filename=\"checkpoint.txt\"");
    return log_seal(&log, LOG_WHOLE, err) &&
           respond_bytes(&exchange->response, 200, TEXT_TYPE, buffer_slice(&log.note), err);
}

bool log_verifiers(struct exchange *exchange, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};
    struct origin origin;

    return keyring_load(exchange->gateway->signer, &ring, err) &&
           origin_of(&ring, exchange->caller.tenant, &origin, err) &&
           checkpoint_write_verifiers(&ring, &origin, &exchange->response.body, err) &&
           respond_bytes(&exchange->response, 200, TEXT_TYPE, SLICE(""), err);
}

bool log_inclusion(struct exchange *exchange, struct error *err)
{
    AUTO_SEALED_LOG struct sealed_log log = log_of(exchange);
    uint64_t position;

    return read_number(exchange, "position", &position, err) && log_seal(&log, position + 1, err) &&
           log_prove(&log, position, &exchange->response.body, err) &&
           respond_bytes(&exchange->response, 200, TEXT_TYPE, SLICE(""), err);
}

static json_t *list_hashes(const struct hashes *hashes)
{
    json_t *list = json_array();

    for (size_t i = 0; i < hashes->count; i++) {
        AUTO_BUFFER struct buffer text = buffer_new(KIB);

        hash_write(&hashes->at[i], &text);
        if (json_array_append_new(list, json_string(buffer_text(&text))) != 0)
            json_release(&list);
    }
    return list;
}

bool log_consistency(struct exchange *exchange, struct error *err)
{
    AUTO_SEALED_LOG struct sealed_log log = log_of(exchange);
    AUTO_DB struct db *db = NULL;
    struct hashes proof = {0};
    uint64_t earlier;

    return read_number(exchange, "size", &earlier, err) && log_seal(&log, LOG_WHOLE, err) &&
           db_connect(log.store, &db, err) &&
           tree_prove_consistency(db, log.name, earlier, log.checkpoint.head.size, &proof, err) &&
           respond_json(&exchange->response, 200,
                        json_pack("{ss so}", "checkpoint", buffer_text(&log.note), "proof",
                                  list_hashes(&proof)),
                        err);
}

struct log_feed {
    struct feed feed;
    struct id auditor;
    char name[NAME_MAX_BYTES + 1];
    struct log_export export;
};

/* An opening verifies only whole, so it is left out if any of it must be. */
static bool withhold(struct db *db, void *context, json_t *rows, struct error *err)
{
    const struct log_feed *source = context;
    AUTO_PRINCIPAL struct principal auditor = {0};
    json_t *row;
    size_t i;

    if (!principal_by_id(db, source->auditor.text, &auditor, err) ||
        !rows_add_access(db, &auditor, rows, err))
        return false;
    json_array_foreach (rows, i, row)
        if (!json_put(row, "withheld",
                      json_boolean(is_above_clearance(row) || detail_withheld(row)), err))
            return false;
    return true;
}

static bool fill(struct feed *feed, struct db *db, struct error *err)
{
    struct log_export *export = &((struct log_feed *)feed)->export;
    AUTO_JSON json_t *entries = NULL;

    if (!log_export_next(db, export, &entries, err))
        return false;
    feed->is_done = export->is_done;
    return feed_add_lines(feed, entries, err);
}

/* A log too damaged to seal is sent as it stands: the export is how the damage is located. */
static bool choose_size(const struct exchange *exchange, uint64_t *out, struct error *err)
{
    AUTO_SEALED_LOG struct sealed_log log = log_of(exchange);
    AUTO_DB struct db *db = NULL;

    if (!log_seal(&log, LOG_WHOLE, err))
        return err->kind == ERROR_CONFLICT && db_connect(log.store, &db, err) &&
               log_extent(db, log.name, out, err);
    *out = log.checkpoint.head.size;
    return true;
}

bool log_download(struct exchange *exchange, struct error *err)
{
    AUTO_FREE struct log_feed *source = calloc(1, sizeof *source);

    if (!source)
        return fail_memory(err);
    memcpy(source->name, exchange->caller.tenant, sizeof source->name);
    source->feed.fill = fill;
    source->export.log = source->name;
    source->auditor = exchange->caller.user;
    source->export.withhold = withhold;
    source->export.context = source;
    if (!choose_size(exchange, &source->export.size, err))
        return false;
    feed_respond(exchange, &TAKE(source)->feed, "application/jsonl", "audit-log.jsonl");
    return true;
}
