#include "flow/tasks/terms.h"

const char *const terms_keys[] = {"classification", "users",    "groups", "readers",
                                  "reader_groups",  "policies", NULL};
static const char *const *const list_keys = terms_keys + 1;

enum classification terms_classification(const json_t *terms)
{
    return classification_or(json_get_text(terms, "classification"), CLASS_RESTRICTED);
}

static bool is_name_list(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!name_is_valid(json_string_value(json_array_get(list, i))))
            return false;
    return json_is_array(list);
}

bool terms_apply(const json_t *terms, json_t *change, json_t **out, struct error *err)
{
    AUTO_JSON json_t *merged = json_deep_copy(terms);

    if (json_object_update_existing(merged, change) != 0)
        return fail_memory(err);
    if (names_find(classification_names, json_get_text(merged, "classification")) < 0)
        return fail_as(err, ERROR_INVALID, "\"classification\" must be one of: %s",
                       names_join(classification_names).text);
    for (const char *const *key = list_keys; *key; key++)
        if (!is_name_list(json_object_get(merged, *key)))
            return fail_as(err, ERROR_INVALID, "\"%s\" must be a list of names", *key);
    *out = TAKE(merged);
    return true;
}

bool terms_are_looser(const json_t *before, const json_t *after)
{
    json_t *name;
    size_t i;

    for (const char *const *key = list_keys; *key; key++)
        json_array_foreach (json_object_get(after, *key), i, name)
            if (!json_array_has_text(json_object_get(before, *key), json_string_value(name)))
                return true;
    return terms_classification(after) < terms_classification(before);
}
