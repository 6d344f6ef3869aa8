/* A data owner's policies: their versions, and what they have been refusing. */
#include "compliance/history/uses.h"
#include "flow/authoring/changes.h"
#include "flow/authoring/spell.h"
#include "flow/inputs/input.h"
#include "server/web/facts.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/policy_brief.h"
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

/* The row of `versions` that the page is about. */
static json_t *find_version(const json_t *versions, uint64_t version)
{
    json_t *row;
    size_t i;

    json_array_foreach (versions, i, row)
        if ((uint64_t)json_get_int(row, "version") == version)
            return row;
    return NULL;
}

/* NAME shows the newest version and counts the jobs of all. NAME@VERSION is about that one. */
bool web_policy(struct exchange *exchange, struct error *err)
{
    const char *tenant = exchange->caller.tenant;
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *versions = NULL;
    AUTO_JSON json_t *defaults = NULL;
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
           uses_of_policy(db, tenant, asked.name, &versions, err) &&
           input_defaults(db, tenant, &defaults, err) &&
           page_respond(exchange, &(struct view){"policy.html", "Policy", "/policies", 0},
                        json_pack("{so so sO sO sO sb sb}", "policy",
                                  policy_brief(&policy, defaults), "yaml",
                                  spell_value(policy.document), "shown",
                                  find_version(versions, version), "versions", versions, "tally",
                                  tally, "is_one_version", asked.version != 0, "has_several",
                                  json_array_size(versions) > 1),
                        err);
}

/* `out` is 0 if the query names none. */
static bool read_version(struct exchange *exchange, const char *key, uint64_t *out,
                         struct error *err)
{
    struct slice text = slice_text(page_query(exchange, key));

    *out = 0;
    return !text.len || slice_to_u64(text, out) ||
           fail_as(err, ERROR_INVALID, "\"%s\" is the number of a version", key);
}

/* Unless the query says otherwise, what the newest version changed. */
bool web_policy_changes(struct exchange *exchange, struct error *err)
{
    const char *tenant = exchange->caller.tenant, *name = exchange->params[0];
    AUTO_POLICY struct policy before = {0};
    AUTO_POLICY struct policy after = {0};
    AUTO_JSON json_t *changes = NULL;
    AUTO_DB struct db *db = NULL;
    uint64_t from, to;

    if (!read_version(exchange, "from", &from, err) || !read_version(exchange, "to", &to, err) ||
        !db_connect(exchange->gateway->store, &db, err) ||
        !catalog_policy(db, tenant, name, &to, &after, err))
        return false;
    if (!from)
        from = to > 1 ? to - 1 : to;
    return catalog_policy(db, tenant, name, &from, &before, err) &&
           changes_between(before.document, after.document, &changes, err) &&
           page_respond(exchange, &(struct view){"policy-changes.html", "Policy", "/policies", 0},
                        json_pack("{ss sI sI sO}", "name", name, "from", (json_int_t)from, "to",
                                  (json_int_t)to, "changes", changes),
                        err);
}
