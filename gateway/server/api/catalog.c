#include "state/catalog/catalog.h"
#include "flow/authoring/lint.h"
#include "flow/owners/consent.h"
#include "flow/owners/profiles.h"
#include "inspection/reading.h"
#include "server/api/handlers.h"

bool policies_publish(struct exchange *exchange, struct error *err)
{
    const struct principal *owner = &exchange->caller;
    struct gateway *gateway = exchange->gateway;
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *published = NULL;
    AUTO_DB struct db *db = NULL;
    const char *allow = json_get_text(exchange->target.query, "allow");

    if (allow && names_find(NAMES("true", "false"), allow) < 0)
        return fail_as(err, ERROR_INVALID, "\"allow\" is true or false");
    return lint_text(&gateway->inspector, buffer_slice(&exchange->text), &policy, err) &&
           db_begin(gateway->store, &db, err) &&
           policy_publish(db, owner, &policy, allow && strcmp(allow, "true") == 0, &published,
                          err) &&
           db_commit(db, err) && respond_or_propose(exchange, 201, published, err);
}

bool policies_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *policies = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           catalog_list_policies(db, exchange->caller.tenant, &policies, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "policies", policies), err);
}

bool policies_show(struct exchange *exchange, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_DB struct db *db = NULL;
    struct reference reference;
    struct digest digest;

    if (!reference_parse(exchange->params[0], &reference))
        return fail_as(err, ERROR_NOT_FOUND, "a policy is named NAME or NAME@VERSION");
    return db_connect(exchange->gateway->store, &db, err) &&
           catalog_policy(db, exchange->caller.tenant, reference.name, &reference.version, &policy,
                          err) &&
           policy_digest(&policy, &digest, err) &&
           respond_json(&exchange->response, 200,
                        json_pack("{ss sI ss sO}", "name", policy.name, "version",
                                  (json_int_t)reference.version, "digest",
                                  digest_format(&digest).text, "document", policy.document),
                        err);
}

bool profiles_publish(struct exchange *exchange, struct error *err)
{
    struct sent_text sent = {buffer_slice(&exchange->text), .file = "profile"};
    AUTO_DOCUMENT struct document document = {0};
    AUTO_PROFILE struct profile profile = {0};
    AUTO_JSON json_t *published = NULL;
    AUTO_DB struct db *db = NULL;

    return read_in_worker(&exchange->gateway->inspector, &sent, &document, err) &&
           profile_read(&document, &profile, err) && db_begin(exchange->gateway->store, &db, err) &&
           profile_publish(db, &exchange->gateway->config, &profile, exchange->caller.name,
                           &published, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 201, TAKE(published), err);
}

bool profiles_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *profiles = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           catalog_list_profiles(db, exchange->caller.tenant, &profiles, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "profiles", profiles), err);
}
