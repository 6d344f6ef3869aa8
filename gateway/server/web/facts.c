#include "server/web/facts.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/policy/plan.h"
#include "common/wire/differencing.h"
#include "common/wire/reply.h"
#include "flow/jobs/source.h"

struct label {
    const char *key, *text;
};

static const struct label check_labels[] = {
    {CHECK_INPUT, "Reading the input"},
    {CHECK_SNAPSHOT, "Files collected"},
    {CHECK_FILES, "Only the expected files"},
    {CHECK_TYPE, "File types"},
    {CHECK_CONTENT, "No active content"},
    {CHECK_TABLE, "Columns and values"},
    {CHECK_COMPUTE, "Tables computed by Lazaret"},
    {CHECK_SCHEMA, "Document structure"},
    {CHECK_FOREIGN_KEYS, "References between tables"},
    {"observed", "Seen isolated and stopped"},
    {"pdf-text", "Text read from PDFs"},
    {CHECK_SENSITIVE, "Sensitive data"},
    {CHECK_MALWARE, "Malware scan"},
    {"plan-rules", "The plan's own rules"},
    {CHECK_DIFFERENCING, "No small group by subtraction"},
    {CHECK_RENDER, "Delivery prepared"},
    {0},
};

/* By a check's action if it has one, and otherwise by its outcome. */
static const struct label result_labels[] = {
    {"pass", "Passed"},
    {"reject", "Failed"},
    {"hold", "Asked for approval"},
    {"warn", "Warning"},
    {"error", "Unfinished"},
    {"skipped", "Not run"},
    {0},
};

static const char *label_for(const struct label *labels, const char *key)
{
    for (; labels->key && key; labels++)
        if (strcmp(labels->key, key) == 0)
            return labels->text;
    return key;
}

bool facts_label_checks(json_t *rows, const char *member, struct error *err)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (!json_put(row, member, json_string(label_for(check_labels, json_get_text(row, member))),
                      err))
            return false;
    return true;
}

/* "as_of" as "As of". */
static json_t *name_in_words(const char *name)
{
    char words[NAME_MAX_BYTES + 1];

    snprintf(words, sizeof words, "%s", name);
    words[0] = (char)toupper((unsigned char)words[0]);
    for (char *joint = strpbrk(words, "-_"); joint; joint = strpbrk(joint, "-_"))
        *joint = ' ';
    return json_string(words);
}

json_t *facts_title(const struct policy *policy)
{
    return strcmp(policy->report.title, policy->name) ? json_string(policy->report.title)
                                                      : name_in_words(policy->name);
}

json_t *facts_label(const struct field *field)
{
    return strcmp(field->title, field->name) ? json_string(field->title)
                                             : name_in_words(field->name);
}

static bool add_brief(const struct brief *brief, json_t *origin, struct error *err)
{
    const json_t *values = json_object_get(brief->written, "parameters");
    AUTO_JSON json_t *list = json_array();

    for (size_t i = 0; values && i < brief->parameters.field_count; i++)
        if (!json_push(list,
                       json_pack("{so sO}", "label", facts_label(&brief->parameters.fields[i]),
                                 "value", json_object_get(values, brief->parameters.names[i])),
                       err))
            return false;
    return json_put(origin, "parameters", TAKE(list), err) &&
           json_put(origin, "question",
                    brief->question ? json_string(brief->question) : json_null(), err);
}

bool facts_add_origin(const struct task *task, json_t *values, struct error *err)
{
    AUTO_JSON json_t *inputs = json_array();
    json_t *upload;
    size_t i;

    json_array_foreach (task->uploads, i, upload)
        if (!json_push(inputs,
                       json_pack("{ss ss}", "name", json_get_text(upload, "name"), "file",
                                 json_get_text(upload, "file")),
                       err))
            return false;
    return json_put(
               values, "origin",
               json_pack(
                   "{ss so ss ss so so sO}", "id", task->id, "title", facts_title(&task->policy),
                   "classification", classification_names[task->classification], "requester",
                   task->requester_now.name, "policy",
                   json_sprintf("%s@%" PRIu64, task->policy.name, task->policy_version), "profile",
                   json_sprintf("%s@%" PRIu64, task->profile.name, task->profile.version), "inputs",
                   inputs),
               err) &&
           add_brief(&task->policy.brief, json_object_get(values, "origin"), err);
}

bool facts_add_origin_of(struct db *db, const char *task_id, const char *job, json_t *values,
                         struct error *err)
{
    AUTO_TASK struct task task = {0};

    return task_load(db, task_id, &task, err) &&
           (!job || source_apply_of_job(db, job, &task, err)) &&
           facts_add_origin(&task, values, err);
}

bool facts_add_plan(const json_t *plan, json_t *values, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(PLAN_SHOWN_MAX_BYTES);

    plan_write_out(plan, &text);
    return buffer_ok(&text, err) &&
           (!text.len || json_put(values, "plan_text", json_string(buffer_text(&text)), err));
}

bool facts_add_checks(const json_t *verdict, json_t *values, struct error *err)
{
    const json_t *checks = json_object_get(verdict, "checks"), *check;
    const json_t *signatures = json_object_get(verdict, "signatures");
    AUTO_JSON json_t *list = json_array();
    int passed = 0;
    size_t i;

    json_array_foreach (checks, i, check) {
        const char *action = json_get_text(check, "action");
        const char *outcome = action ? action : json_get_text(check, "outcome");

        passed += json_text_is(json_object_get(check, "outcome"), "pass");
        if (!json_push(list,
                       json_pack("{sb ss ss ss ss? ss?}", "is_failed",
                                 slice_is(slice_text(action), "reject"), "name",
                                 label_for(check_labels, json_get_text(check, "name")), "outcome",
                                 outcome, "word", label_for(result_labels, outcome), "reason",
                                 json_get_text(check, "reason"), "version",
                                 json_get_text(check, "version")),
                       err))
            return false;
    }
    return !checks ||
           json_put(values, "checks",
                    json_pack("{sO sO* si si sb sb}", "list", list, "observed",
                              json_object_get(verdict, "observed"), "count", (int)i, "passed",
                              passed, "is_clean", passed == (int)i, "has_test_signatures",
                              json_text_is(json_object_get(signatures, "source"), "test")),
                    err);
}
