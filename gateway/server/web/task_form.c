#include "server/web/task_form.h"

#include <inttypes.h>
#include <stdio.h>

#include "flow/access.h"
#include "flow/inputs/input.h"
#include "flow/orders/rules.h"
#include "server/web/facts.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/task_brief.h"
#include "server/web/task_inputs.h"
#include "state/catalog/catalog.h"
#include "state/users/user.h"

#define RECIPIENT_PREFIX "recipient."

static const char *sent(const struct exchange *exchange, const char *prefix, const char *name)
{
    char field[2 * NAME_MAX_BYTES];

    snprintf(field, sizeof field, "%s%s", prefix, name);
    return page_field(exchange, field);
}

static json_t *describe(const struct task *task)
{
    return json_pack("{ss? so so ss? ss si si}", "chosen_policy",
                     task->profile.policy ? NULL : task->policy.name, "reference",
                     json_sprintf("%s@%" PRIu64, task->profile.name, task->profile.version),
                     "title", facts_title(&task->policy), "description", task->policy.description,
                     "class", classification_names[task->classification], "attempts",
                     (int)task->profile.attempts, "approvals", (int)task->policy.release.approvals);
}

static bool add_inputs(struct db *db, const struct exchange *exchange, const struct task *task,
                       json_t *values, struct error *err)
{
    struct page newest = {.before = INT64_MAX, .limit = PAGE_DEFAULT};
    AUTO_JSON json_t *uploads = NULL;

    if (!input_list(db, &exchange->caller, &newest, &uploads, err))
        return false;
    for (size_t i = json_array_size(uploads); i-- > 0;) {
        const json_t *terms = json_object_get(json_array_get(uploads, i), "terms");

        if (!input_is_usable(json_array_get(uploads, i)) ||
            !json_array_has_text(json_object_get(terms, "policies"), task->policy.name))
            json_array_remove(uploads, i);
    }
    return task_inputs_show(exchange, &task->policy, uploads, values, err);
}

static bool add_recipients(struct db *db, const struct exchange *exchange, const struct task *task,
                           json_t *values, struct error *err)
{
    AUTO_JSON json_t *users = NULL;
    AUTO_JSON json_t *recipients = json_array();
    json_t *row;
    size_t i;

    if (!user_list_reviewers(db, task->tenant, &users, err))
        return false;
    json_array_foreach (users, i, row) {
        AUTO_PRINCIPAL struct principal user = {0};

        if (!principal_by_id(db, json_get_text(row, "id"), &user, err))
            return false;
        bool is_chosen = sent(exchange, RECIPIENT_PREFIX, user.name)[0];

        if (may_download(task, &user) &&
            !json_push(recipients, json_pack("{ss sb}", "name", user.name, "is_chosen", is_chosen),
                       err))
            return false;
    }
    return json_put(values, "recipients", TAKE(recipients), err);
}

struct offering {
    struct db *db;
    const struct exchange *exchange;
    const char *profile, *policy; /* as chosen, or "" */
    json_t *values;
    json_t *named; /* the policies that have a profile of their own */
};

/* Adds a kind of work to those on offer, and its form if it is the chosen one. `policy` is NULL for
 * the profile's own. */
static bool offer(const struct offering *offering, const json_t *listed, const char *policy,
                  struct error *err)
{
    const struct exchange *exchange = offering->exchange;
    AUTO_JSON json_t *order = json_pack(
        "{so ss*}", "profile",
        json_sprintf("%s@%" PRId64, json_get_text(listed, "name"), json_get_int(listed, "version")),
        "policy", policy);
    AUTO_TASK struct task task = {.tenant = exchange->caller.tenant};
    json_t *values = offering->values;

    if (!(order || fail_memory(err)) || !task_choose_rules(offering->db, order, &task, err))
        return err->kind == ERROR_CONFLICT || err->kind == ERROR_INVALID;
    if (task.classification > exchange->caller.clearance)
        return true;
    AUTO_JSON json_t *kind = describe(&task);
    bool is_repeat = policy && json_array_has_text(offering->named, policy) &&
                     strcmp(task.profile.name, STANDARD_PROFILE) == 0;

    if ((!is_repeat && !json_push(json_object_get(values, "profiles"), json_incref(kind), err)) ||
        (!policy && !json_push(offering->named, json_string(task.policy.name), err)))
        return false;
    if (!json_text_is(json_object_get(kind, "reference"), offering->profile) ||
        (policy && strcmp(policy, offering->policy) != 0))
        return true;
    return json_put(values, "profile", TAKE(kind), err) &&
           task_brief_show(exchange, &task.policy, values, err) &&
           add_inputs(offering->db, exchange, &task, values, err) &&
           add_recipients(offering->db, exchange, &task, values, err);
}

static bool admits_any(const json_t *listed)
{
    return json_get_bool(json_object_get(listed, "document"), "anyPolicy");
}

static bool offer_all(const struct offering *offering, struct error *err)
{
    const char *tenant = offering->exchange->caller.tenant;
    AUTO_JSON json_t *profiles = NULL;
    AUTO_JSON json_t *policies = NULL;
    json_t *listed;
    size_t i;

    if (!catalog_list_profiles(offering->db, tenant, &profiles, err) ||
        !catalog_list_newest_policies(offering->db, tenant, &policies, err))
        return false;
    json_array_foreach (profiles, i, listed)
        if (!admits_any(listed) && !offer(offering, listed, NULL, err))
            return false;
    json_array_foreach (profiles, i, listed)
        for (size_t j = 0; admits_any(listed) && j < json_array_size(policies); j++)
            if (!offer(offering, listed, json_get_text(json_array_get(policies, j), "name"), err))
                return false;
    return true;
}

/* Takes `values` over. With nothing chosen, the page offers the kinds of work. */
static bool show(struct exchange *exchange, unsigned status, json_t *values, struct error *err)
{
    const char *(*given)(const struct exchange *, const char *) =
        exchange->route->body == BODY_FORM ? page_field : page_query;
    AUTO_JSON json_t *owned = values;
    AUTO_JSON json_t *named = json_array();
    AUTO_DB struct db *db = NULL;

    if (!json_put(owned, "profiles", json_array(), err) ||
        !db_connect(exchange->gateway->store, &db, err) ||
        !offer_all(&(struct offering){db, exchange, given(exchange, "profile"),
                                      given(exchange, "policy"), owned, named},
                   err))
        return false;
    const char *template = json_object_get(owned, "profile") ? "task-form.html" : "profiles.html";

    return page_respond(exchange, &(struct view){template, "New task", "/tasks", status},
                        TAKE(owned), err);
}

bool web_task_form(struct exchange *exchange, struct error *err)
{
    return show(exchange, 200, json_object(), err);
}

bool task_form_again(struct exchange *exchange, const struct error *cause, json_t *findings,
                     struct error *err)
{
    return task_inputs_offer(findings, err) &&
           show(exchange, status_for(cause->kind),
                json_pack("{so sO*}", "problem", page_sentence(cause->text), "findings", findings),
                err);
}

bool task_form_preview(struct exchange *exchange, json_t *preview, struct error *err)
{
    return task_inputs_offer(json_object_get(preview, "notices"), err) &&
           show(exchange, 200, json_pack("{sO}", "preview", preview), err);
}

bool task_form_read(const struct exchange *exchange, json_t **order, struct error *err)
{
    AUTO_EXPORTS struct exports exports = {0};
    AUTO_JSON json_t *recipients = json_array();
    const char *field;
    json_t *value;

    if (!task_inputs_read(exchange, &exports, err))
        return false;
    json_object_foreach (exchange->json, field, value)
        if (slice_starts_with(slice_text(field), SLICE(RECIPIENT_PREFIX)) &&
            !json_push(recipients, json_string(field + strlen(RECIPIENT_PREFIX)), err))
            return false;
    if (json_array_size(recipients) == 0 && !page_field(exchange, "preview")[0] &&
        !(exchange->caller.roles & ROLE_REVIEWER))
        return fail_as(err, ERROR_INVALID, "choose at least one recipient");
    *order = json_pack("{ss sO* so sO}", "profile", page_field(exchange, "profile"), "policy",
                       json_object_get(exchange->json, "policy"), "inputs", exports_order(&exports),
                       "recipients", recipients);
    return task_brief_read(exchange, *order, err);
}
