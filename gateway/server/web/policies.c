/* A data owner's policies: their versions, and what they have been refusing. */
#include "server/web/facts.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/rejections.h"
#include "state/catalog/catalog.h"

bool web_policies(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           catalog_list_newest_policies(db, exchange->caller.tenant, &rows, err) &&
           page_respond(exchange, &(struct view){"policies.html", "Policies", "/policies", 0},
                        json_pack("{sO}", "rows", rows), err);
}

static json_t *describe(const struct policy *policy, uint64_t version)
{
    const struct release_rules *release = &policy->release;
    AUTO_FREE char *text = json_dumps(policy->document, JSON_INDENT(2));

    return json_pack("{ss ss? sI ss so si ss ss so ss}", "name", policy->name, "description",
                     policy->description, "version", (json_int_t)version, "class",
                     classification_names[policy->classification], "rules",
                     json_array_of_texts(policy->rule_names), "approvals", (int)release->approvals,
                     "link_lifetime",
                     units_format(UNIT_MILLISECONDS, release->link_lifetime_ms).text, "text", text,
                     "freedom", policy_freedom(policy), "consequence", freedom_consequence(policy));
}

/* NAME shows the newest version and counts the jobs of all. NAME@VERSION is about that one. */
bool web_policy(struct exchange *exchange, struct error *err)
{
    const char *tenant = exchange->caller.tenant;
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *versions = NULL;
    AUTO_JSON json_t *tally = NULL;
    AUTO_DB struct db *db = NULL;
    struct reference asked;

    if (!reference_parse(exchange->params[0], &asked))
        return fail_as(err, ERROR_NOT_FOUND, "a policy is named NAME or NAME@VERSION");
    uint64_t version = asked.version;

    return db_connect(exchange->gateway->store, &db, err) &&
           catalog_policy(db, tenant, asked.name, &version, &policy, err) &&
           rejections_count(db, tenant, asked.name, (int64_t)asked.version, &tally, err) &&
           facts_label_checks(json_object_get(tally, "rules"), "name", err) &&
           catalog_list_versions(db, tenant, asked.name, &versions, err) &&
           page_respond(exchange, &(struct view){"policy.html", "Policy", "/policies", 0},
                        json_pack("{so sO sO sb}", "policy", describe(&policy, version), "versions",
                                  versions, "tally", tally, "is_one_version", asked.version != 0),
                        err);
}
