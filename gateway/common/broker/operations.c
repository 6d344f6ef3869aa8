#include "common/broker/operations.h"

#include "common/base/clock.h"

#define ALPHANUMERIC "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define MAX_REPLY_BYTES (16 * MIB)
enum { MAX_TEXT_LENGTH = 1024, MAX_QUOTA = 100000 };

void operations_free(struct operations *operations)
{
    arena_free(&operations->arena);
}

static bool read_bound(struct node node, int64_t *out, struct error *err)
{
    *out = json_integer_value(node.value);
    return node_require(node, err) &&
           (json_is_integer(node.value) || node_fail(node, err, "%s must be an integer", node.key));
}

static bool read_string(struct node node, struct arena *arena, struct parameter *out,
                        struct error *err)
{
    struct node choices = node_get(node, "enum"), length = node_get(node, "maxLength");

    out->characters = ALPHANUMERIC "-_";
    if (!choices.value == !length.value)
        return node_fail(node, err, "a string parameter needs either enum or maxLength");
    if (!node_texts(choices, arena, &out->choices, err) ||
        !node_quantity(length, UNIT_COUNT, 1, MAX_TEXT_LENGTH, &out->max_length, err) ||
        !node_text(node_get(node, "characters"), &out->characters, err))
        return false;
    for (const char *at = out->characters; *at; at++)
        if (*at < ' ' || *at > '~')
            return node_fail(node_get(node, "characters"), err,
                             "characters must be printable ASCII");
    return true;
}

static bool read_parameter(struct node node, struct arena *arena, struct parameter *out,
                           struct error *err)
{
    const char *const *const keys[] = {
        [PARAMETER_STRING] = NAMES("type", "description", "enum", "maxLength", "characters"),
        [PARAMETER_INTEGER] = NAMES("type", "description", "minimum", "maximum"),
        [PARAMETER_BOOLEAN] = NAMES("type", "description"),
        [PARAMETER_DATE] = NAMES("type", "description"),
    };
    unsigned type = PARAMETER_STRING;

    if (!name_is_valid(out->name))
        return node_fail(node, err, "a parameter's name must be " NAME_RULE);
    if (!node_choice(node_get(node, "type"), NAMES("string", "integer", "boolean", "date"), &type,
                     err) ||
        !node_mapping(node, keys[type], err))
        return false;
    out->type = type;
    if (type == PARAMETER_STRING)
        return read_string(node, arena, out, err);
    return type != PARAMETER_INTEGER ||
           (read_bound(node_get(node, "minimum"), &out->minimum, err) &&
            read_bound(node_get(node, "maximum"), &out->maximum, err) &&
            (out->minimum <= out->maximum || node_fail(node, err, "minimum is above maximum")));
}

static bool read_parameters(struct node node, struct arena *arena, struct broker_operation *out,
                            struct error *err)
{
    struct parameter *parameters =
        arena_alloc(arena, json_object_size(node.value), sizeof *parameters);
    const char *name;
    json_t *value;

    if (!(out->parameters = parameters))
        return fail_memory(err);
    if (!node_mapping(node, NULL, err))
        return false;
    if (json_object_size(node.value) > BROKER_MAX_PARAMETERS)
        return node_fail(node, err, "an operation has at most %d parameters",
                         BROKER_MAX_PARAMETERS);
    json_object_foreach (node.value, name, value) {
        parameters[out->parameter_count].name = name;
        if (!read_parameter(node_get(node, name), arena, &parameters[out->parameter_count++], err))
            return false;
    }
    return true;
}

bool operation_path_next(struct slice *path, struct slice *text, struct slice *name)
{
    if (path->len == 0)
        return false;
    slice_split(path, '{', text);
    slice_split(path, '}', name);
    return true;
}

static bool check_path(struct node node, const char *path, const json_t *parameters,
                       struct error *err)
{
    struct slice rest = slice_text(path), text, name;

    if (path[0] != '/' || path[strspn(path, ALPHANUMERIC "/-._~:@,=+{}")])
        return node_fail(node, err,
                         "path must look like /v1/rates/{currency}, with no host or query");
    while (operation_path_next(&rest, &text, &name)) {
        bool is_last_text = text.ptr + text.len == (const uint8_t *)strchr(path, '\0');

        if (slice_find(text, SLICE("}")) != SLICE_NOWHERE ||
            (!is_last_text && (name.ptr[name.len] != '}' ||
                               !json_object_getn(parameters, (const char *)name.ptr, name.len))))
            return node_fail(node, err, "each {NAME} in path must be one of the parameters");
    }
    return true;
}

static bool read_operation(struct node node, struct arena *arena, struct broker_operation *out,
                           struct error *err)
{
    static const char *const methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE", NULL};
    struct node path = node_get(node, "path"), quota = node_get(node, "quota");
    struct node parameters = node_get(node, "parameters");
    unsigned method = 0;

    if (!name_is_valid(out->name))
        return node_fail(node, err, "an operation's name must be " NAME_RULE);
    if (!node_mapping(node,
                      NAMES("description", "method", "path", "parameters", "quota", "replyBytes",
                            "timeout", "example"),
                      err) ||
        !node_choice(node_get(node, "method"), methods, &method, err))
        return false;
    out->method = methods[method];
    return read_parameters(parameters, arena, out, err) && node_require(path, err) &&
           node_text(path, &out->path, err) && check_path(path, out->path, parameters.value, err) &&
           node_require(quota, err) &&
           node_quantity(quota, UNIT_COUNT, 1, MAX_QUOTA, &out->quota, err) &&
           node_quantity(node_get(node, "replyBytes"), UNIT_BYTES, 1, MAX_REPLY_BYTES,
                         &out->reply_bytes, err) &&
           node_quantity(node_get(node, "timeout"), UNIT_MILLISECONDS, 100, 5 * MINUTE_MS,
                         &out->timeout_ms, err) &&
           node_text(node_get(node, "example"), &out->example, err);
}

bool operations_read(struct node section, struct operations *out, struct error *err)
{
    struct node upstream = node_get(section, "upstream"), list = node_get(section, "operations");
    size_t count = json_object_size(list.value);
    const char *name;
    json_t *value;

    if (!(out->section = section.value))
        return true;
    if (!node_mapping(section, NAMES("upstream", "operations"), err) ||
        !node_require(upstream, err) || !node_name(upstream, &out->upstream, err) ||
        !node_require(list, err) || !node_mapping(list, NULL, err))
        return false;
    if (count == 0 || count > BROKER_MAX_OPERATIONS)
        return node_fail(list, err, "a broker has 1 to %d operations", BROKER_MAX_OPERATIONS);
    struct broker_operation *all = arena_alloc(&out->arena, count, sizeof *all);

    if (!(out->all = all))
        return fail_memory(err);
    json_object_foreach (list.value, name, value) {
        all[out->count] = (struct broker_operation){
            .name = name, .example = "", .reply_bytes = MIB, .timeout_ms = 10 * SECOND_MS};
        if (!read_operation(node_get(list, name), &out->arena, &all[out->count++], err))
            return false;
    }
    return true;
}

bool operations_from_json(json_t *section, struct operations *out, struct error *err)
{
    struct document document = {.file = "broker", .root = section};

    return !section || operations_read(node_root(&document), out, err);
}

json_t *operations_describe(const struct operations *operations)
{
    if (!operations->count)
        return json_null();
    json_t *described = json_array();

    for (size_t i = 0; i < operations->count; i++) {
        const struct broker_operation *operation = &operations->all[i];
        const json_t *written =
            json_object_get(json_object_get(operations->section, "operations"), operation->name);

        if (json_array_append_new(
                described, json_pack("{ss sO* sO* sI ss}", "name", operation->name, "description",
                                     json_object_get(written, "description"), "parameters",
                                     json_object_get(written, "parameters"), "quota",
                                     (json_int_t)operation->quota, "example", operation->example)))
            json_release(&described);
    }
    return json_pack("{ss so}", "socket", BROKER_SOCKET_PATH, "operations", described);
}
