#include "flow/owners/consent.h"
#include "server/api/handlers.h"

bool respond_or_propose(struct exchange *exchange, unsigned status, json_t *answer,
                        struct error *err)
{
    return respond_json(&exchange->response, is_proposal(answer) ? 202 : status,
                        json_incref(answer), err);
}

bool proposals_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *proposals = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           proposal_list(db, exchange->caller.tenant, &proposals, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "proposals", proposals), err);
}

bool proposals_show(struct exchange *exchange, struct error *err)
{
    AUTO_PROPOSAL struct proposal proposal = {0};
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           proposal_load(db, exchange->caller.tenant, exchange->params[0], &proposal, err) &&
           respond_json(&exchange->response, 200, TAKE(proposal.row), err);
}

bool proposals_decide(struct exchange *exchange, struct error *err)
{
    const char *decision = json_get_text(exchange->json, "decision"), *id = exchange->params[0];
    int choice = names_find(NAMES("consent", "decline"), decision);
    AUTO_PROPOSAL struct proposal proposal = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_begin(exchange->gateway->store, &db, err) ||
        !proposal_load(db, exchange->caller.tenant, id, &proposal, err))
        return false;
    if (choice < 0)
        return fail_as(err, ERROR_INVALID, "\"decision\" is consent or decline");
    return (choice == 0 ? proposal_consent : proposal_decline)(db, &exchange->caller, id, err) &&
           db_commit(db, err);
}

bool proposals_answer(struct exchange *exchange, struct error *err)
{
    return proposals_decide(exchange, err) &&
           respond_json(&exchange->response, 200,
                        json_pack("{ss ss}", "proposal", exchange->params[0], "decision",
                                  json_get_text(exchange->json, "decision")),
                        err);
}
