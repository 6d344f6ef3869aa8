#include "server/api/handover.h"

#include <stdio.h>

#include "backends/pull.h"
#include "backends/upload.h"
#include "compliance/retention/dispose.h"
#include "flow/access.h"
#include "flow/inputs/files.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/admit.h"
#include "flow/jobs/allowance.h"
#include "server/http/attachment.h"
#include "state/audit/audit.h"
#include "state/node/log.h"

static bool load_own(struct db *db, const struct exchange *exchange, struct task *task,
                     struct error *err)
{
    return task_load(db, exchange->params[0], task, err) &&
           (owns_task(task, &exchange->caller) ||
            fail_as(err, ERROR_NOT_FOUND, "there is no such task"));
}

/* [{name, input, digest, size, url}], if the caller may read every one of them now. */
static bool list_staged(struct db *db, const struct exchange *exchange, json_t **files,
                        struct error *err)
{
    AUTO_TASK struct task task = {0};
    json_t *file;
    size_t i;

    if (!load_own(db, exchange, &task, err) || !may_use_task(&task, &exchange->caller, err))
        return false;
    if (!may_read_rows(&task, &exchange->caller))
        return fail_withheld(&task, &exchange->caller, ERROR_FORBIDDEN, "the staged copies", err);
    if (!files_list_staged(db, &task, files, err))
        return false;
    json_array_foreach (*files, i, file)
        if (!json_put(file, "url",
                      json_sprintf("%s/v1/tasks/%s/inputs/%s", exchange->gateway->url, task.id,
                                   json_get_text(file, "name")),
                      err))
            return false;
    return true;
}

static bool staged_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *files = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           list_staged(db, exchange, &files, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "files", files), err);
}

static bool find_staged(struct db *db, const struct exchange *exchange, json_t **out,
                        struct error *err)
{
    AUTO_JSON json_t *files = NULL;
    json_t *file;
    size_t i;

    if (!list_staged(db, exchange, &files, err))
        return false;
    json_array_foreach (files, i, file)
        if (json_text_is(json_object_get(file, "name"), exchange->params[1]))
            return (*out = json_incref(file));
    return fail_as(err, ERROR_NOT_FOUND, "the task has no such input. Ask for NAME" STAGED_SUFFIX);
}

/* Access is checked again in the transaction that records the download. */
static bool record_download(struct exchange *exchange, const struct range *range, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    struct audit_event event = {caller->tenant, "input-downloaded", caller->name, NULL};
    AUTO_JSON json_t *file = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin_on(exchange->gateway->store, NULL, &db, err) &&
           find_staged(db, exchange, &file, err) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss ss sI sI}", "task", exchange->params[0], "input",
                                  json_get_text(file, "input"), "name", json_get_text(file, "name"),
                                  "digest", json_get_text(file, "digest"), "offset",
                                  (json_int_t)range->offset, "length", (json_int_t)range->len),
                        err) &&
           db_commit(db, err);
}

static bool staged_download(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *file = NULL;
    AUTO_DB struct db *db = NULL;
    struct range range;

    if (!db_connect(exchange->gateway->store, &db, err) || !find_staged(db, exchange, &file, err))
        return false;
    db_release(&db);
    if (!attachment_prepare(exchange, json_get_text(file, "name"), json_get_text(file, "digest"),
                            &range, err))
        return false;
    return exchange->is_head || range.kind == RANGE_UNSATISFIABLE ||
           record_download(exchange, &range, err);
}

/* An archive is kept only if its job stands a chance, so an agent cannot fill the store. */
static bool is_worth_keeping(const struct exchange *exchange, bool *out, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    struct allowance allowance;

    if (!db_connect(exchange->gateway->store, &db, err) || !load_own(db, exchange, &task, err) ||
        !allowance_read(db, &task, &allowance, err))
        return false;
    *out = names_find(task.profile.backends, UPLOAD_BACKEND) >= 0 && allowance.attempts_left;
    return true;
}

static bool keep_upload(struct exchange *exchange, const char *ref, struct error *err)
{
    const struct blob *blob = &exchange->upload.blob;
    AUTO_DB struct db *db = NULL;

    return blob_draft_finish(&exchange->upload, err) &&
           db_begin_on(exchange->gateway->store, NULL, &db, err) && blob_record(db, blob, err) &&
           upload_add(db, ref, exchange->params[0], blob, err) && db_commit(db, err);
}

/* Gives the upload to its job, or with none lets go of it. */
static bool assign_upload(const struct exchange *exchange, const char *ref, const char *job,
                          struct error *err)
{
    struct store *store = exchange->gateway->store;
    AUTO_DB struct db *db = NULL;

    return (job ? db_begin_on(store, NULL, &db, err) && upload_assign(db, ref, job, err)
                : db_begin(store, &db, err) && dispose_of_upload(db, ref, err)) &&
           db_commit(db, err);
}

/* Admission has the last word, and gives the reason for any refusal. */
static bool upload_job(struct exchange *exchange, struct error *err)
{
    struct admission admission;
    struct error later;
    struct id upload;
    char ref[2 * sizeof upload.text];
    bool keeps;

    if (!is_worth_keeping(exchange, &keeps, err) || !id_new("upload", &upload, err))
        return false;
    snprintf(ref, sizeof ref, "%s-%s", exchange->params[0], upload.text);
    AUTO_JSON json_t *order =
        json_pack("{s{ss ss}}", "pull", "backend", UPLOAD_BACKEND, "ref", ref);
    struct submission submission = {exchange->params[0], order, NULL};

    if (keeps && !keep_upload(exchange, ref, err))
        return false;
    bool is_admitted =
        job_admit(exchange->gateway, &exchange->caller, &submission, &admission, err);

    if (keeps && !assign_upload(exchange, ref, is_admitted ? admission.job.text : NULL, &later))
        log_error("upload-not-assigned", &later, NULL);
    if (!is_admitted)
        return false;
    response_header(&exchange->response, "Location", "%s/v1/jobs/%s", exchange->gateway->url,
                    admission.job.text);
    return respond_json(
        &exchange->response, 202,
        json_pack("{ss ss}", "id", admission.job.text, "state", job_state_names[JOB_ADMITTED]),
        err);
}

/* clang-format off */
const struct route handover_routes[] = {
    {"GET",  "/v1/tasks/{id}/inputs",        ROLE_REQUESTER, staged_list,     BODY_NONE,   NULL, NULL},
    {"GET",  "/v1/tasks/{id}/inputs/{file}", ROLE_REQUESTER, staged_download, BODY_NONE,   NULL, NULL},
    {"POST", "/v1/tasks/{id}/uploads",       ROLE_AGENT,     upload_job,      BODY_UPLOAD, NULL, NULL},
    {0},
};
/* clang-format on */
