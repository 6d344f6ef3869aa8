/* Changes that wait for a second owner. */
#include "flow/authoring/changes.h"
#include "flow/inputs/input.h"
#include "server/api/handlers.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "state/catalog/proposal.h"
#include "state/users/safeguards.h"

static bool add_heading(struct db *db, const struct principal *owner, json_t *row,
                        struct error *err)
{
    const char *subject = json_get_text(row, "subject");
    const json_t *kind = json_object_get(row, "kind");
    AUTO_JSON json_t *input = NULL;

    if (json_text_is(kind, "terms") && !input_find(db, owner, subject, &input, err))
        return false;
    return json_put(row, "heading",
                    input ? json_sprintf("Loosen the terms of %s", json_get_text(input, "name"))
                    : json_text_is(kind, "policy") ? json_sprintf("Publish the policy %s", subject)
                                                   : json_string("Loosen the terms of new uploads"),
                    err);
}

bool web_proposals(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct safeguards safeguards;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !safeguards_load(db, exchange->caller.tenant, &safeguards, err) ||
        !proposal_list(db, exchange->caller.tenant, &rows, err))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!add_heading(db, &exchange->caller, json_array_get(rows, i), err))
            return false;
    return page_respond(exchange, &(struct view){"proposals.html", "Proposals", "/proposals", 0},
                        json_pack("{sO sb}", "rows", rows, "is_required", safeguards.second_owner),
                        err);
}

bool web_proposal(struct exchange *exchange, struct error *err)
{
    AUTO_PROPOSAL struct proposal proposal = {0};
    AUTO_JSON json_t *changes = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !proposal_load(db, exchange->caller.tenant, exchange->params[0], &proposal, err))
        return false;
    json_t *document = json_object_get(proposal.after, "document");

    return changes_between(document ? json_object_get(proposal.before, "document")
                                    : proposal.before,
                           document ? document : proposal.after, &changes, err) &&
           add_heading(db, &exchange->caller, proposal.row, err) &&
           json_put(proposal.row, "changes", TAKE(changes), err) &&
           json_put(proposal.row, "is_own",
                    json_boolean(strcmp(proposal.proposer, exchange->caller.name) == 0), err) &&
           page_respond(exchange, &(struct view){"proposal.html", "Proposal", "/proposals", 0},
                        TAKE(proposal.row), err);
}

bool web_proposal_answer(struct exchange *exchange, struct error *err)
{
    return proposals_decide(exchange, err) && page_redirect(exchange, "/proposals");
}
