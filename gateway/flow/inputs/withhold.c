#include "flow/inputs/withhold.h"

#include "flow/access.h"

/* The first file that `user` may not read: of the input `name`, or with NULL of any. */
static const json_t *first_unreadable(const struct task *task, const struct principal *user,
                                      const char *name)
{
    json_t *upload;
    size_t i;

    json_array_foreach (task->uploads, i, upload)
        if ((!name || json_text_is(json_object_get(upload, "name"), name)) &&
            !may_read_input(upload, user))
            return upload;
    return NULL;
}

static json_t *whom_to_ask(const char *what, const json_t *upload)
{
    if (!upload)
        return json_sprintf("%s can quote the task's data, to which you no longer have access. Ask "
                            "a data owner",
                            what);
    return json_sprintf("%s can quote rows of the input %s, and you are not among its readers. Ask "
                        "%s, who uploaded it, or ask a data owner to add you with `lazaret input "
                        "terms --reader`",
                        what, json_get_text(upload, "name"), json_get_text(upload, "uploader"));
}

bool fail_withheld(const struct task *task, const struct principal *user, enum error_kind kind,
                   const char *what, struct error *err)
{
    AUTO_JSON json_t *message = whom_to_ask(what, first_unreadable(task, user, NULL));

    return message ? fail_as(err, kind, "%s", json_string_value(message)) : fail_memory(err);
}

static json_t *without_quotes(const json_t *finding, const struct input *input,
                              const json_t *upload)
{
    const char *column = json_get_text(finding, "column");
    bool is_declared = input && column && names_find(input->schema.names, column) >= 0;

    return json_pack("{sO sO sO sn ss? sO so}", "rule", json_object_get(finding, "rule"), "action",
                     json_object_get(finding, "action"), "file", json_object_get(upload, "name"),
                     "row", "column", is_declared ? column : NULL, "count",
                     json_object_get(finding, "count"), "message",
                     whom_to_ask("The export must be mended. The details", upload));
}

bool withhold_input_findings(const struct task *task, const struct principal *user,
                             json_t *findings, struct error *err)
{
    json_t *finding;
    size_t i;

    json_array_foreach (findings, i, finding) {
        const char *file = json_get_text(finding, "file");
        const struct input *input = file ? policy_input(&task->policy, file) : NULL;
        /* One that names no input could be about any. */
        const json_t *upload = first_unreadable(task, user, input ? input->name : NULL);

        if (upload && json_array_set_new(findings, i, without_quotes(finding, input, upload)) != 0)
            return fail_memory(err);
    }
    return true;
}

/* Returns how many it removed. */
static size_t remove_each(json_t *list, const json_t *unwanted)
{
    size_t before = json_array_size(list);

    for (size_t i = 0; i < json_array_size(unwanted); i++)
        for (size_t at = json_array_size(list); at-- > 0;)
            if (json_equal(json_array_get(list, at), json_array_get(unwanted, i)))
                json_array_remove(list, at);
    return before - json_array_size(list);
}

bool withhold_input_notices(const struct task *task, const struct principal *user, json_t *notices,
                            struct error *err)
{
    const char *name;
    json_t *entry;

    json_object_foreach (task->inputs, name, entry) {
        const json_t *upload = first_unreadable(task, user, name);
        size_t count = upload ? remove_each(notices, json_object_get(entry, "notices")) : 0;
        AUTO_JSON json_t *what =
            json_sprintf("Notes on what was skipped or inferred in it: %zu. They", count);

        if (count &&
            !json_push(notices,
                       json_pack("{ss so}", "file", name, "message",
                                 what ? whom_to_ask(json_string_value(what), upload) : NULL),
                       err))
            return false;
    }
    return true;
}

/* From the first double quote to the last, so that no quote inside a cell can end the cut early. A
 * message that was cut off may have lost its last. */
static json_t *without_cells(const char *message)
{
    const char *first = strchr(message, '"'), *last = strrchr(message, '"');
    bool is_whole = last != first && strlen(message) < REPLY_MAX_TEXT / 2;

    if (!first || (last == first + 2 && strchr(",;|", first[1])))
        return json_string(message);
    return json_sprintf("%.*s\"…\"%s", (int)(first - message), message, is_whole ? last + 1 : "");
}

json_t *input_notices_for(const struct task *task, const struct principal *user)
{
    AUTO_JSON json_t *notices = json_array();
    json_t *upload, *notice;
    size_t i, j;

    json_array_foreach (task->uploads, i, upload) {
        bool is_reader = !first_unreadable(task, user, json_get_text(upload, "name"));

        json_array_foreach (json_object_get(upload, "notices"), j, notice) {
            const char *message = json_get_text(notice, "message");

            if (json_array_append_new(
                    notices,
                    json_pack("{sO so}", "file", json_object_get(notice, "file"), "message",
                              is_reader ? json_string(message) : without_cells(message))))
                return NULL;
        }
    }
    return TAKE(notices);
}

static const char *output_of_rule(const struct policy *policy, const json_t *rule)
{
    for (size_t i = 0; i < policy->output_count; i++)
        for (size_t j = 0; j < policy->outputs[i].rule_count; j++)
            if (json_text_is(rule, policy->outputs[i].rules[j].name))
                return policy->outputs[i].pattern;
    return NULL;
}

bool explain_withheld_findings(const struct task *task, const struct principal *user,
                               json_t *findings, struct error *err)
{
    json_t *finding;
    size_t i;

    json_array_foreach (findings, i, finding) {
        const char *file = output_of_rule(&task->policy, json_object_get(finding, "rule"));

        if ((file && !json_put(finding, "file", json_string(file), err)) ||
            !json_put(finding, "message",
                      whom_to_ask("The details", first_unreadable(task, user, NULL)), err))
            return false;
    }
    return true;
}
