/* The operation `describe`: the closed JSON Schema that a sample fits, for `policy init`. */
#include "common/base/names.h"
#include "validators/schema/operations.h"
#include "validators/schema/value.h"

enum { MAX_PROPERTIES = 200, MAX_DEPTH = 20 };

static bool widen(json_t *schema, const struct value *value, struct error *err);

static const char *type_of(const struct value *value)
{
    static const char *const names[] = {"null", "boolean", "number", "string", "array", "object"};

    for (size_t i = 0; value->type == VALUE_NUMBER && i < value->text.len; i++)
        if (strchr(".eE", value->text.ptr[i]))
            return "number";
    return value->type == VALUE_NUMBER ? "integer" : names[value->type];
}

/* The member `key`, made with `make` if it is new. NULL if memory ran out. */
static json_t *member(json_t *object, struct slice key, json_t *(*make)(void))
{
    const char *name = (const char *)key.ptr;

    if (!json_object_getn(object, name, key.len))
        json_object_setn_new(object, name, key.len, make());
    return json_object_getn(object, name, key.len);
}

static bool widen_type(json_t *schema, const char *type, struct error *err)
{
    json_t *types = member(schema, SLICE("type"), json_array), *known;
    size_t i;

    json_array_foreach (types, i, known) {
        if (json_text_is(known, "integer") && strcmp(type, "number") == 0)
            return json_string_set(known, type) == 0 || fail_memory(err);
        if (json_text_is(known, type) ||
            (json_text_is(known, "number") && strcmp(type, "integer") == 0))
            return true;
    }
    return json_push(types, json_string(type), err);
}

static bool has_key(const struct value *object, const json_t *key)
{
    FOR_CHILDREN (child, object) {
        if (slice_is(child->key, json_string_value(key)))
            return true;
    }
    return false;
}

/* A property is required if every object so far has had it. */
static bool widen_object(json_t *schema, const struct value *object, struct error *err)
{
    bool is_first = !json_object_get(schema, "required");
    json_t *required = member(schema, SLICE("required"), json_array);

    if (!json_put(schema, "additionalProperties", json_false(), err))
        return false;
    json_t *properties = member(schema, SLICE("properties"), json_object);

    for (size_t i = json_array_size(required); i-- > 0;)
        if (!has_key(object, json_array_get(required, i)))
            json_array_remove(required, i);
    FOR_CHILDREN (child, object) {
        if (json_object_size(properties) > MAX_PROPERTIES ||
            slice_find(child->key, SLICE("\0")) != SLICE_NOWHERE)
            return fail_as(err, ERROR_BAD_INPUT,
                           "its keys look like data, not names. Write its jsonSchema by hand");
        if ((is_first &&
             !json_push(required, json_stringn((const char *)child->key.ptr, child->key.len),
                        err)) ||
            !widen(member(properties, child->key, json_object), child, err))
            return false;
    }
    return true;
}

static bool widen(json_t *schema, const struct value *value, struct error *err)
{
    if (!widen_type(schema, type_of(value), err))
        return false;
    if (value->type == VALUE_OBJECT)
        return widen_object(schema, value, err);
    FOR_CHILDREN (item, value) {
        if (!widen(member(schema, SLICE("items"), json_object), item, err))
            return false;
    }
    return true;
}

bool schema_describe(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    AUTO_JSON json_t *schema = json_object();
    AUTO_TREE struct tree tree = {0};
    struct slice bytes;

    (void)state;
    if (!request_map(request, "export", &bytes, err))
        return false;
    if (tree_read(bytes, MAX_DEPTH, request->limits.document_nodes, &tree, err) &&
        widen(schema, tree_root(&tree), err))
        reply_data(reply, "schema", TAKE(schema));
    else if (err->kind == ERROR_BAD_INPUT)
        reply_finding(reply, &(struct finding){.rule = CHECK_INPUT, .row = tree.line}, "%s",
                      err->text);
    else if (err->kind == ERROR_TOO_LARGE)
        reply_finding(reply, &(struct finding){.rule = CHECK_INPUT, .row = tree.line},
                      "it nests more than %d deep, or has a very long number. Write its jsonSchema "
                      "by hand",
                      MAX_DEPTH);
    else
        return false;
    reply_check(reply, CHECK_INPUT, SCHEMA_VERSION);
    return true;
}
