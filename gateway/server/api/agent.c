#include "server/api/agent.h"

#include "flow/agent/contract.h"
#include "flow/agent/rehearse.h"
#include "flow/agent/sample_inputs.h"
#include "flow/jobs/cancel.h"
#include "flow/jobs/record.h"
#include "flow/jobs/view.h"

static bool show(struct exchange *exchange, job_reader *read, struct error *err)
{
    json_t *found;

    return read(exchange->gateway, &exchange->caller, exchange->params[0], &found, err) &&
           respond_json(&exchange->response, 200, found, err);
}

static bool show_contract(struct exchange *exchange, struct error *err)
{
    return show(exchange, contract_read, err);
}

static bool show_samples(struct exchange *exchange, struct error *err)
{
    return show(exchange, sample_inputs_read, err);
}

static bool show_code(struct exchange *exchange, struct error *err)
{
    return show(exchange, job_read_code, err);
}

static bool show_logs(struct exchange *exchange, struct error *err)
{
    return show(exchange, job_read_logs, err);
}

static bool show_findings(struct exchange *exchange, struct error *err)
{
    return show(exchange, job_read_findings, err);
}

static bool run_rehearsal(struct exchange *exchange, struct error *err)
{
    json_t *result;

    return rehearse(exchange->gateway, &exchange->caller, exchange->params[0], exchange->json,
                    &result, err) &&
           respond_json(&exchange->response, 200, result, err);
}

static bool cancel(struct exchange *exchange, struct error *err)
{
    const char *id = exchange->params[0];
    bool may_follow;
    json_t *view;

    if (!job_cancel(exchange->gateway, &exchange->caller, id, &may_follow, err))
        return false;
    if (!may_follow)
        return respond_json(&exchange->response, 202, json_pack("{ss}", "id", id), err);
    return job_view(exchange->gateway, &exchange->caller, id, NULL, &view, err) &&
           respond_json(&exchange->response, 202, view, err);
}

#define CANCELLERS (ROLE_AGENT | ROLE_REQUESTER | ROLE_OWNER | ROLE_ADMIN)

/* clang-format off */
const struct route agent_routes[] = {
    {"GET",  "/v1/tasks/{id}/contract",   ROLE_AGENT | ROLE_REQUESTER, show_contract, BODY_NONE, NULL, NULL},
    {"POST", "/v1/tasks/{id}/rehearsals", ROLE_AGENT,                  run_rehearsal, BODY_JSON, NAMES("plan", "code", "files"), NULL},
    {"GET",  "/v1/tasks/{id}/samples",    ROLE_AGENT | ROLE_REQUESTER, show_samples,  BODY_NONE, NULL, NULL},
    {"POST", "/v1/jobs/{id}/cancel",      CANCELLERS,                  cancel,        BODY_NONE, NULL, NULL},
    {"GET",  "/v1/jobs/{id}/code",        ROLE_AGENT | ROLE_PERSON,    show_code,     BODY_NONE, NULL, NULL},
    {"GET",  "/v1/jobs/{id}/logs",        ROLE_AGENT | ROLE_PERSON,    show_logs,     BODY_NONE, NULL, NULL},
    {"GET",  "/v1/jobs/{id}/findings",    ROLE_AGENT | ROLE_PERSON,    show_findings, BODY_NONE, NULL, NULL},
    {0},
};
/* clang-format on */
