/* synthetic_policy: a policy less what only says how real exports are written. */
#include "validators/synthetic/synthetic.h"

static void drop_keys(json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_del(object, *keys);
}

/* Each column goes by its place, so that no heading can be taken for another. */
static bool respell_field(json_t *field, size_t place, bool is_strict, struct error *err)
{
    const char *type = json_get_text(field, "type");

    drop_keys(field, NAMES("aliases"));
    /* An expression may make no sense of made-up values, and its field then gets one of its own. */
    if (!is_strict) {
        drop_keys(field, NAMES("compute"));
        drop_keys(json_object_get(field, "constraints"),
                  NAMES("pattern", "minLength", "maxLength", "minimum", "maximum",
                        "exclusiveMinimum", "exclusiveMaximum"));
    }
    if (!json_object_get(field, "compute") &&
        !json_put(field, "column", json_integer((json_int_t)place), err))
        return false;
    if (!type || names_find(NAMES("number", "integer"), type) < 0)
        return true;
    drop_keys(field, NAMES("format", "groupChar"));
    return json_put(field, "decimalChar", json_string("."), err);
}

static bool respell_input(json_t *input, bool is_strict, struct error *err)
{
    json_t *schema = json_object_get(input, "schema"), *field;
    size_t i;

    drop_keys(input, NAMES("encoding", "sheet", "allColumns", "skipRows"));
    json_array_foreach (json_object_get(schema ? schema : input, "fields"), i, field)
        if (!respell_field(field, i + 1, is_strict, err))
            return false;
    return json_put(input, "delimiter", json_string(","), err) &&
           json_put(input, "header", json_integer(1), err) &&
           json_put(input, "keepRows", json_string(ROW_MARK), err);
}

bool synthetic_policy(const struct policy *policy, bool is_strict, struct policy *out,
                      struct error *err)
{
    AUTO_JSON json_t *document = json_deep_copy(policy->document);
    const char *name;
    json_t *input;

    if (!document)
        return fail_memory(err);
    json_object_foreach (json_object_get(document, "inputs"), name, input)
        if (!respell_input(input, is_strict, err))
            return false;
    return policy_from_json(document, out, err);
}
