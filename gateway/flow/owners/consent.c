#include "flow/owners/consent.h"

#include "flow/access.h"
#include "flow/inputs/input.h"
#include "flow/tasks/terms.h"
#include "state/catalog/catalog.h"

/* {version, document}, or {} for a new name. */
static bool read_newest(struct db *db, const char *tenant, const char *name, json_t **out,
                        struct error *err)
{
    AUTO_POLICY struct policy newest = {0};
    uint64_t version = 0;

    if (catalog_policy(db, tenant, name, &version, &newest, err))
        *out = json_pack("{sI sO}", "version", (json_int_t)version, "document", newest.document);
    else if (err->kind == ERROR_NOT_FOUND)
        *out = json_object();
    else
        return false;
    return *out || fail_memory(err);
}

static bool is_allowed(const json_t *terms, const struct policy *policy)
{
    return json_array_has_text(json_object_get(terms, "policies"), policy->name);
}

static bool publish(struct db *db, const struct principal *author, const struct policy *policy,
                    bool allow, json_t **out, struct error *err)
{
    AUTO_JSON json_t *change = json_pack("{s{s[s]}}", "add", "policies", policy->name);
    AUTO_JSON json_t *before = NULL;
    AUTO_JSON json_t *after = NULL;

    if (!catalog_publish_policy(db, author->tenant, policy, author->name, out, err))
        return false;
    if (!input_defaults(db, author->tenant, &before, err) &&
        (allow || err->kind != ERROR_FORBIDDEN))
        return false;
    if (allow && !is_allowed(before, policy) &&
        !(terms_apply(before, change, &after, err) && input_set_defaults(db, author, after, err)))
        return false;
    return json_put(*out, "allowed_on_new_uploads",
                    json_boolean(is_allowed(after ? after : before, policy)), err);
}

bool policy_publish(struct db *db, const struct principal *owner, const struct policy *policy,
                    bool allow, json_t **out, struct error *err)
{
    AUTO_JSON json_t *after = json_pack("{sO sb}", "document", policy->document, "allow", allow);
    AUTO_JSON json_t *defaults = NULL;
    AUTO_JSON json_t *before = NULL;

    if (!(after || fail_memory(err)) ||
        !read_newest(db, owner->tenant, policy->name, &before, err) ||
        (allow && !input_defaults(db, owner->tenant, &defaults, err)))
        return false;
    bool changes = !json_equal(json_object_get(before, "document"), policy->document) ||
                   (allow && !is_allowed(defaults, policy));

    *out = NULL;
    if (changes &&
        !proposal_make(db, owner,
                       &(struct proposal){PROPOSAL_POLICY, policy->name, before, .after = after},
                       out, err))
        return false;
    return *out || publish(db, owner, policy, allow, out, err);
}

static bool read_subject(struct db *db, const struct principal *owner,
                         const struct proposal *proposal, json_t **out, struct error *err)
{
    AUTO_JSON json_t *input = NULL;

    if (proposal->kind == PROPOSAL_POLICY)
        return read_newest(db, owner->tenant, proposal->subject, out, err);
    if (proposal->kind == PROPOSAL_DEFAULTS)
        return input_defaults(db, owner->tenant, out, err);
    if (!input_find(db, owner, proposal->subject, &input, err))
        return false;
    *out = json_incref(json_object_get(input, "terms"));
    return true;
}

static bool carry_out(struct db *db, const struct principal *proposer,
                      const struct proposal *proposal, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *published = NULL;

    if (proposal->kind == PROPOSAL_TERMS)
        return input_set_terms(db, proposer, proposal->subject, proposal->after, err);
    if (proposal->kind == PROPOSAL_DEFAULTS)
        return input_set_defaults(db, proposer, proposal->after, err);
    return policy_from_json(json_object_get(proposal->after, "document"), &policy, err) &&
           publish(db, proposer, &policy, json_get_bool(proposal->after, "allow"), &published, err);
}

bool proposal_consent(struct db *db, const struct principal *owner, const char *id,
                      struct error *err)
{
    AUTO_PRINCIPAL struct principal proposer = {0};
    AUTO_PROPOSAL struct proposal proposal = {0};
    AUTO_JSON json_t *now = NULL;

    if (!proposal_load(db, owner->tenant, id, &proposal, err) ||
        !principal_by_name(db, owner->tenant, proposal.proposer, &proposer, err) ||
        !read_subject(db, owner, &proposal, &now, err))
        return false;
    if (!may_consent(owner, &proposer))
        return fail_as(err, ERROR_FORBIDDEN, "%s",
                       proposer.roles & ROLE_OWNER
                           ? "you proposed this, so another owner must consent"
                           : "whoever proposed this is no longer an owner. Propose it again");
    if (!json_equal(now, proposal.before))
        return fail_as(err, ERROR_CONFLICT,
                       "what it would change has changed since it was proposed. Propose it again");
    return proposal_end(db, owner, &proposal, "change-consented", err) &&
           carry_out(db, &proposer, &proposal, err);
}

bool proposal_decline(struct db *db, const struct principal *owner, const char *id,
                      struct error *err)
{
    AUTO_PROPOSAL struct proposal proposal = {0};

    return proposal_load(db, owner->tenant, id, &proposal, err) &&
           proposal_end(db, owner, &proposal, "change-declined", err);
}
