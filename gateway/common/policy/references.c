/* Schemas that a policy keeps in other files. They are copied into the document, so that its
 * digest covers them and no worker needs a path. */
#include "common/base/io.h"
#include "common/base/path.h"
#include "common/policy/parse.h"

struct reference {
    struct node node;
    enum table_role role;
    struct path path;
    struct slice text;
};

/* Read once here, so that an error points into the schema's own file. */
static bool load_table_schema(const struct reference *reference, json_t **out, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    AUTO_ARENA struct arena arena = {0};
    struct schema schema;

    if (!document_parse(reference->text, reference->path.text, &document, err) ||
        !schema_parse_standalone(node_root(&document), reference->role, &arena, &schema, err))
        return false;
    *out = json_incref(document.root);
    return true;
}

static bool load_json_schema(const struct reference *reference, json_t **out, struct error *err)
{
    struct error cause;

    return json_parse(reference->text, out, &cause) ||
           node_fail(reference->node, err, "%s: %s", reference->path.text, cause.text);
}

static bool load_xsd(const struct reference *reference, json_t **out, struct error *err)
{
    struct slice text = reference->text;

    if (slice_starts_with(slice_trim(text), SLICE("<")) &&
        slice_find(text, SLICE("\0")) == SLICE_NOWHERE)
        *out = json_stringn((const char *)text.ptr, text.len);
    return *out || node_fail(reference->node, err, "%s is not XML in UTF-8", reference->path.text);
}

static const struct referring_key {
    const char *key;
    bool (*load)(const struct reference *reference, json_t **out, struct error *err);
} referring_keys[] = {
    {"schema", load_table_schema},
    {"jsonSchema", load_json_schema},
    {"xsd", load_xsd},
};

static bool inline_one(struct node table, enum table_role role, const struct referring_key *key,
                       const char *folder, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);
    struct reference reference = {.node = node_get(table, key->key), .role = role};
    const char *file = json_string_value(reference.node.value);
    json_t *contents = NULL;
    struct error cause;

    if (!file || slice_starts_with(slice_trim(slice_text(file)), SLICE("<")))
        return true;
    if (!folder)
        return node_fail(reference.node, err,
                         "this policy came without its folder, so %s cannot name a file. Write the "
                         "schema inline",
                         key->key);
    if (file[0] == '/' || strstr(file, "://"))
        return node_fail(reference.node, err, "%s must be a path relative to the policy", key->key);
    reference.path = path_join(folder, file);
    if (!reference.path.text[0])
        return node_fail(reference.node, err, "this path is too long");
    if (!io_read_path(reference.path.text, &text, &cause))
        return node_fail(reference.node, err, "%s", cause.text);
    reference.text = buffer_slice(&text);
    slice_strip_prefix(&reference.text, SLICE("\xEF\xBB\xBF"));
    return key->load(&reference, &contents, err) && json_put(table.value, key->key, contents, err);
}

static bool inline_section(struct node section, enum table_role role, const char *folder,
                           struct error *err)
{
    const char *name;
    json_t *value;

    json_object_foreach (section.value, name, value)
        for (size_t i = 0; i < COUNT(referring_keys); i++)
            if (!inline_one(node_get(section, name), role, &referring_keys[i], folder, err))
                return false;
    return true;
}

bool references_inline(struct document *document, const char *folder, struct error *err)
{
    struct node root = node_root(document);

    return inline_section(node_get(root, "inputs"), TABLE_INPUT, folder, err) &&
           inline_section(node_get(root, "tables"), TABLE_OUTPUT, folder, err) &&
           inline_section(node_get(root, "outputs"), TABLE_OUTPUT, folder, err);
}
