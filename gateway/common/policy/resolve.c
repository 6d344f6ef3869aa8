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
