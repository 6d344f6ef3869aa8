/* Replays. A draft's rules can ask anything of the data, and a pass or a fail is an answer, so only
 * a data owner may try one, on jobs that they are cleared for. */
#include "compliance/history/replay.h"
#include "inspection/inspect.h"
#include "server/api/handlers.h"
#include "server/api/history/routes.h"
#include "server/api/paging.h"
#include "state/audit/audit.h"
#include "state/jobs/job.h"

enum { DRAFT_PAGE_DEFAULT = 10 };

/* Takes `details` over. */
static bool record(const struct exchange *exchange, const char *job, json_t *details,
                   struct error *err)
{
    struct audit_event event = {exchange->caller.tenant, "replayed", exchange->caller.name, job};
    AUTO_JSON json_t *owned = details;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           audit_record(db, &event, TAKE(owned), err) && db_commit(db, err);
}

bool replays_pinned(struct exchange *exchange, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};
    AUTO_JSON json_t *result = NULL;

    return job_record_open(exchange->gateway->store, &exchange->caller, exchange->params[0],
                           ROLE_AUDITOR | ROLE_OWNER, &job_record, err) &&
           replay_pinned(exchange->gateway, &job_record, &result, err) &&
           record(exchange, job_record.job,
                  json_pack("{sb}", "confirmed", json_get_bool(result, "confirmed")), err) &&
           respond_json(&exchange->response, 200, TAKE(result), err);
}

static bool try_draft(const struct exchange *exchange, const struct policy *draft, const char *job,
                      json_t **out, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};
    struct digest digest;

    return job_record_open(exchange->gateway->store, &exchange->caller, job, ROLE_OWNER,
                           &job_record, err) &&
           replay_draft(exchange->gateway, &job_record, draft, out, err) &&
           policy_digest(draft, &digest, err) &&
           record(exchange, job_record.job,
                  json_pack("{ss sb}", "draft", digest_format(&digest).text, "changed",
                            json_get_bool(*out, "changed")),
                  err);
}

static bool add_result(const struct exchange *exchange, const struct policy *draft, const char *job,
                       json_t *results, struct error *err)
{
    AUTO_JSON json_t *result = NULL;

    if (try_draft(exchange, draft, job, &result, err))
        return json_push(results, TAKE(result), err);
    return !json_get_text(exchange->target.query, "job") &&
           (err->kind == ERROR_GONE || err->kind == ERROR_NOT_FOUND) &&
           json_push(results, json_pack("{ss ss}", "job", job, "skipped", err->text), err);
}

/* The job that was named, or a page of those decided under any version of the draft's policy. */
static bool choose_jobs(const struct exchange *exchange, const struct policy *draft,
                        struct page *page, json_t **out, struct error *err)
{
    const char *job = json_get_text(exchange->target.query, "job");
    AUTO_DB struct db *db = NULL;

    if (!paging_read(exchange, page, err))
        return false;
    if (job)
        return (*out = json_pack("[{ss}]", "id", job)) || fail_memory(err);
    if (!json_get_text(exchange->target.query, "limit"))
        page->limit = DRAFT_PAGE_DEFAULT;
    return db_connect(exchange->gateway->store, &db, err) &&
           jobs_list_decided(db, exchange->caller.tenant, draft->name, page, out, err);
}

bool replays_draft(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *results = json_array();
    AUTO_POLICY struct policy draft = {0};
    AUTO_JSON json_t *jobs = NULL;
    struct page page;

    if (!policies_read_body(exchange, &draft, err) ||
        !inspect_policy(&exchange->gateway->inspector, &draft, err) ||
        !choose_jobs(exchange, &draft, &page, &jobs, err))
        return false;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_result(exchange, &draft, json_get_text(json_array_get(jobs, i), "id"), results,
                        err))
            return false;
    return paging_respond(exchange, &page, "jobs", results, err);
}
