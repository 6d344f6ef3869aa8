#include "common/policy/resolve.h"

bool policy_resolve(const struct policy *from, json_t *document, struct policy *out,
                    struct error *err)
{
    out->published = json_incref(policy_published(from));
    return policy_from_json(document, out, err);
}

bool policy_declare_inputs(struct policy *policy, json_t *found, struct error *err)
{
    AUTO_JSON json_t *document = json_copy(policy->document);
    AUTO_POLICY struct policy resolved = {0};

    if (!json_put(document, "inputs", json_incref(found), err) ||
        !policy_resolve(policy, document, &resolved, err))
        return false;
    policy_free(policy);
    *policy = resolved;
    resolved = (struct policy){0};
    return true;
}

const json_t *input_written_schema(const json_t *inputs, const char *name)
{
    const char *model = json_get_text(json_object_get(inputs, name), "like");
    const json_t *table = json_object_get(inputs, model ? model : name);

    return json_object_get(table, "schema") ? json_object_get(table, "schema") : table;
}

bool policy_with_fields(const struct policy *policy, const json_t *fields, struct policy *out,
                        struct error *err)
{
    AUTO_JSON json_t *document = json_deep_copy(policy->document);

    if (!document)
        return fail_memory(err);
    for (size_t i = 0; i < policy->table_count; i++) {
        const struct output *output = &policy->outputs[i];
        json_t *table = json_object_get(json_object_get(document, "tables"), output->name);
        const json_t *found = json_object_get(fields, output->name);

        if (found && output_awaits_fields(output) &&
            !json_put(table, "fields", json_deep_copy(found), err))
            return false;
    }
    return policy_resolve(policy, document, out, err);
}

bool brief_apply(struct policy *policy, json_t *brief, struct error *err)
{
    if (!brief && !policy->brief.written)
        return true;
    AUTO_JSON json_t *document = json_copy(policy->document);
    AUTO_POLICY struct policy resolved = {0};

    json_object_del(document, BRIEF_KEY);
    if (!(document || fail_memory(err)) ||
        (brief && !json_put(document, BRIEF_KEY, json_incref(brief), err)) ||
        !policy_resolve(policy, document, &resolved, err))
        return false;
    policy_free(policy);
    *policy = resolved;
    resolved = (struct policy){0};
    return true;
}
