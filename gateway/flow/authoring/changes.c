#include "flow/authoring/changes.h"

#include "flow/authoring/spell.h"

/* A list's items by their names. NULL unless each has a name of its own. */
static json_t *by_name(const json_t *list)
{
    AUTO_JSON json_t *named = json_object();
    json_t *item;
    size_t i;

    json_array_foreach (list, i, item)
        if (json_object_set(named, json_get_text(item, "name"), item) != 0)
            return NULL;
    return json_is_array(list) && json_object_size(named) == i ? TAKE(named) : NULL;
}

/* Whether the items that both lists have come in the same order. */
static bool keeps_order(json_t *before, json_t *after)
{
    void *other = json_object_iter(after);
    const char *name;
    json_t *item;

    json_object_foreach (before, name, item) {
        if (!json_object_get(after, name))
            continue;
        while (other && strcmp(json_object_iter_key(other), name) != 0)
            other = json_object_iter_next(after, other);
        if (!other)
            return false;
    }
    return true;
}

static bool compare_members(const char *place, json_t *before, json_t *after, json_t *changes,
                            struct error *err);

static bool compare(const char *place, json_t *before, json_t *after, json_t *changes,
                    struct error *err)
{
    if (json_equal(before, after))
        return true;
    if (json_is_object(before) && json_is_object(after))
        return compare_members(place, before, after, changes, err);
    AUTO_JSON json_t *old = by_name(before);
    AUTO_JSON json_t *new = by_name(after);

    if (old && new &&keeps_order(old, new))
        return compare_members(place, old, new, changes, err);
    return json_push(changes,
                     json_pack("{ss so so}", "place", place, "old",
                               before ? spell_value(before) : json_null(), "new",
                               after ? spell_value(after) : json_null()),
                     err);
}

static bool compare_members(const char *place, json_t *before, json_t *after, json_t *changes,
                            struct error *err)
{
    AUTO_JSON json_t *keys = after ? json_copy(after) : json_object();
    const char *key;
    json_t *value;

    if (!keys || (before && json_object_update_missing(keys, before) != 0))
        return fail_memory(err);
    json_object_foreach (keys, key, value) {
        AUTO_JSON json_t *below = json_sprintf("%s%s%s", place, place[0] ? " › " : "", key);

        if (!below)
            return fail_memory(err);
        if (!compare(json_string_value(below), json_object_get(before, key),
                     json_object_get(after, key), changes, err))
            return false;
    }
    return true;
}

bool changes_between(json_t *before, json_t *after, json_t **out, struct error *err)
{
    *out = json_array();
    return compare_members("", before, after, *out, err);
}
