#include "flow/tasks/terms.h"

const char *const terms_keys[] = {"add",     "remove",        "classification", "users", "groups",
                                  "readers", "reader_groups", "policies",       NULL};
static const char *const *const list_keys = terms_keys + 3;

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

static void drop_name(json_t *list, const json_t *name)
{
    for (size_t i = json_array_size(list); i-- > 0;)
        if (json_equal(json_array_get(list, i), name))
            json_array_remove(list, i);
}

static bool edit_lists(json_t *terms, const json_t *change, bool adds, struct error *err)
{
    const char *verb = adds ? "add" : "remove", *key;
    json_t *edits = json_object_get(change, verb), *names, *name;
    size_t i, sound = 0;

    json_object_foreach (edits, key, names) {
        json_t *list = json_object_get(terms, key);

        if (names_find(list_keys, key) < 0 || !is_name_list(names))
            break;
        sound++;
        json_array_foreach (names, i, name)
            if (!adds)
                drop_name(list, name);
            else if (!json_array_has_text(list, json_string_value(name)) &&
                     !json_push(list, json_incref(name), err))
                return false;
    }
    return !edits || (json_is_object(edits) && sound == json_object_size(edits)) ||
           fail_as(err, ERROR_INVALID, "\"%s\" takes a list of names for any of: %s", verb,
                   names_join(list_keys).text);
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
    if (!edit_lists(merged, change, true, err) || !edit_lists(merged, change, false, err))
        return false;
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
