#include "server/api/openapi.h"

#include "common/base/embed.h"
#include "common/policy/document.h"

extern const struct embedded_file openapi_parts[];

static bool complete_path(const char *path, json_t *item, struct error *err)
{
    AUTO_JSON json_t *parameters = json_array();
    struct slice rest = slice_text(path), name;
    const char *method;
    json_t *operation;

    json_object_foreach (item, method, operation)
        if (!json_put(json_object_get(operation, "responses"), "default",
                      json_pack("{ss}", "$ref", "#/components/responses/Problem"), err))
            return false;
    while (slice_split(&rest, '{', &name) && slice_split(&rest, '}', &name))
        if (!json_push(parameters,
                       json_pack("{ss% ss sb s{ss}}", "name", name.ptr, name.len, "in", "path",
                                 "required", true, "schema", "type", "string"),
                       err))
            return false;
    return json_array_size(parameters) == 0 || json_put(item, "parameters", TAKE(parameters), err);
}

bool openapi_document(const char *url, json_t **out, struct error *err)
{
    AUTO_JSON json_t *whole =
        json_pack("{s[{ss}] s{ss}}", "servers", "url", url, "info", "version", LAZARET_VERSION);
    const char *path;
    json_t *item;

    for (const struct embedded_file *file = openapi_parts; file->name; file++) {
        AUTO_DOCUMENT struct document part = {0};

        if (!document_parse(file->bytes, file->name, &part, err))
            return false;
        if (json_object_update_recursive(whole, part.root) != 0)
            return fail_memory(err);
    }
    json_object_foreach (json_object_get(whole, "paths"), path, item)
        if (!complete_path(path, item, err))
            return false;
    *out = TAKE(whole);
    return true;
}
