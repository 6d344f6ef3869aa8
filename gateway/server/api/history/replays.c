#include "compliance/history/trial.h"
#include "flow/authoring/lint.h"
#include "server/api/history/routes.h"
#include "server/api/paging.h"
#include "state/audit/audit.h"

bool replays_pinned(struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_JOB_RECORD struct job_record job_record = {0};
    AUTO_JSON json_t *result = NULL;
    AUTO_DB struct db *db = NULL;

    return job_record_open(exchange->gateway->store, caller, exchange->params[0],
                           ROLE_AUDITOR | ROLE_OWNER, &job_record, err) &&
           replay_pinned(exchange->gateway, &job_record, &result, err) &&
           db_begin(exchange->gateway->store, &db, err) &&
           audit_record(
               db, &(struct audit_event){caller->tenant, "replayed", caller->name, job_record.job},
               json_pack("{sb}", "confirmed", json_get_bool(result, "confirmed")), err) &&
           db_commit(db, err) && respond_json(&exchange->response, 200, TAKE(result), err);
}

bool replays_draft(struct exchange *exchange, struct error *err)
{
    const char *job = json_get_text(exchange->target.query, "job");
    AUTO_POLICY struct policy draft = {0};
    struct trial trial = {exchange->gateway, &exchange->caller, &draft};
    AUTO_JSON json_t *results = NULL;
    AUTO_JSON json_t *result = NULL;
    struct page page;

    if (!lint_text(&exchange->gateway->inspector, buffer_slice(&exchange->text), &draft, err) ||
        !paging_read(exchange, &page, err))
        return false;
    if (!json_get_text(exchange->target.query, "limit"))
        page.limit = TRIAL_JOBS;
    if (!(job ? trial_of_job(&trial, job, &result, err)
              : trial_of_page(&trial, &page, &results, err)))
        return false;
    if (job)
        results = json_pack("[O]", result);
    return paging_respond(exchange, &page, "jobs", results, err);
}
