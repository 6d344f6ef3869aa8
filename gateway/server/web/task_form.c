#include "server/web/task_form.h"

#include <inttypes.h>
#include <stdio.h>

#include "flow/access.h"
#include "flow/tasks/input.h"
#include "flow/tasks/task.h"
#include "server/web/facts.h"
#include "server/web/page.h"
#include "server/web/pages.h"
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

/* A task as it would be under this profile. ERROR_NOT_FOUND if the tenant lacks its policy. */
static bool draft_task(struct db *db, const struct principal *caller, const json_t *listed,
                       struct task *out, struct error *err)
{
    out->tenant = caller->tenant;
    if (!catalog_profile(db, json_get_text(listed, "name"),
                         (uint64_t)json_get_int(listed, "version"), &out->profile, err))
        return false;
    out->policy_version = out->profile.policy_version;
    if (!catalog_policy(db, out->tenant, out->profile.policy, &out->policy_version, &out->policy,
                        err))
        return false;
    out->classification =
        classification_max(out->profile.classification, out->policy.classification);
    return true;
}

static json_t *describe(const struct task *task)
{
    return json_pack("{so so ss? ss si si}", "reference",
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

        if (!json_array_has_text(json_object_get(terms, "policies"), task->policy.name))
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

/* Adds the profile to those on offer, and its form if it is the chosen one. */
static bool offer(struct db *db, const struct exchange *exchange, const json_t *listed,
                  const char *chosen, json_t *values, struct error *err)
{
    AUTO_TASK struct task task = {0};

    if (!draft_task(db, &exchange->caller, listed, &task, err))
        return err->kind == ERROR_NOT_FOUND;
    if (task.classification > exchange->caller.clearance)
        return true;
    json_t *profile = describe(&task);

    if (!json_push(json_object_get(values, "profiles"), profile, err))
        return false;
    return !json_text_is(json_object_get(profile, "reference"), chosen) ||
           (json_put(values, "profile", json_incref(profile), err) &&
            add_inputs(db, exchange, &task, values, err) &&
            add_recipients(db, exchange, &task, values, err));
}

/* Takes `values` over. With no profile chosen, the page offers the profiles. */
static bool show(struct exchange *exchange, const char *chosen, unsigned status, json_t *values,
                 struct error *err)
{
    AUTO_JSON json_t *owned = values;
    AUTO_JSON json_t *profiles = NULL;
    AUTO_DB struct db *db = NULL;
    json_t *listed;
    size_t i;

    if (!json_put(owned, "profiles", json_array(), err) ||
        !db_connect(exchange->gateway->store, &db, err) ||
        !catalog_list_profiles(db, exchange->caller.tenant, &profiles, err))
        return false;
    json_array_foreach (profiles, i, listed)
        if (!offer(db, exchange, listed, chosen, owned, err))
            return false;
    const char *template = json_object_get(owned, "profile") ? "task-form.html" : "profiles.html";

    return page_respond(exchange, &(struct view){template, "New task", "/tasks", status},
                        TAKE(owned), err);
}

bool web_task_form(struct exchange *exchange, struct error *err)
{
    return show(exchange, page_query(exchange, "profile"), 200, json_object(), err);
}

bool task_form_again(struct exchange *exchange, const struct error *cause, json_t *findings,
                     struct error *err)
{
    return task_inputs_offer(findings, err) &&
           show(exchange, page_field(exchange, "profile"), status_for(cause->kind),
                json_pack("{so sO*}", "problem", page_sentence(cause->text), "findings", findings),
                err);
}

bool task_form_preview(struct exchange *exchange, json_t *preview, struct error *err)
{
    return task_inputs_offer(json_object_get(preview, "notices"), err) &&
           show(exchange, page_field(exchange, "profile"), 200,
                json_pack("{sO}", "preview", preview), err);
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
    if (json_array_size(recipients) == 0 && !page_field(exchange, "preview")[0])
        return fail_as(err, ERROR_INVALID, "choose at least one recipient");
    *order = json_pack("{ss so sO}", "profile", page_field(exchange, "profile"), "inputs",
                       exports_order(&exports), "recipients", recipients);
    return *order || fail_memory(err);
}
