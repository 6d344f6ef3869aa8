#include "common/policy/settings.h"

#include "common/policy/parse.h"

#define invalid(err, ...) fail_as(err, ERROR_INVALID, __VA_ARGS__)

const char *const setting_file_keys[] = {SETTING_FILE_KEYS, NULL};
const char *const setting_field_keys[] = {"column",        "decimalChar", "groupChar", "format",
                                          "missingValues", "type",        "example",   NULL};

static bool check_key(const char *key, const char *const *known, struct error *err)
{
    return names_find(known, key) >= 0 ||
           invalid(err, "there is no setting \"%.64s\". There are: %s", key,
                   names_join(known).text);
}

static bool is_numeric(enum field_type type)
{
    return type == FIELD_NUMBER || type == FIELD_INTEGER;
}

static bool check_declared(const struct field *field, const json_t *given, struct error *err)
{
    bool has_spellings =
        is_numeric(field->type) || (field->type >= FIELD_DATE && field->type <= FIELD_YEARMONTH);

    if (field->compute)
        return invalid(err, "%s is computed, and not read from the file", field->name);
    if (json_object_get(given, "type") || json_object_get(given, "example"))
        return invalid(err, "the policy declares %s, so its type and example are the owner's",
                       field->name);
    if (json_object_get(given, "format") && !has_spellings)
        return invalid(err, "%s is no date or number, so it takes no format", field->name);
    return !field->column || !json_object_get(given, "column") ||
           invalid(err, "the policy fixes the column of %s", field->name);
}

static bool check_field(const char *name, json_t *given, const struct input *input,
                        struct error *err)
{
    const char *key;
    json_t *value;

    if (!json_is_object(given))
        return invalid(err, "each of \"fields\" must map settings to their values");
    json_object_foreach (given, key, value)
        if (!check_key(key, setting_field_keys, err))
            return false;
    if (!input)
        return true;
    size_t at = schema_find(&input->schema, name);

    if (at == NO_COLUMN)
        return invalid(err, "there is no field \"%.200s\". There are: %s", name,
                       names_join(input->schema.names).text);
    return check_declared(&input->schema.fields[at], given, err);
}

bool settings_check(json_t *settings, const struct input *input, struct error *err)
{
    json_t *fields = json_object_get(settings, "fields"), *value;
    const char *key;

    if (!json_is_object(settings) || (fields && !json_is_object(fields)))
        return invalid(err, "settings, and their \"fields\", must be objects");
    json_object_foreach (settings, key, value)
        if (value != fields && !check_key(key, setting_file_keys, err))
            return false;
    json_object_foreach (fields, key, value)
        if (!check_field(key, value, input, err))
            return false;
    return !input || !input->sheets || !json_object_get(settings, "sheet") ||
           invalid(err, "the policy fixes the sheet");
}

static bool append(json_t *list, json_t *value)
{
    return !value || (json_is_array(value) ? json_array_extend(list, value)
                                           : json_array_append(list, value)) == 0;
}

static bool lay_over(json_t *object, const char *key, json_t *value, struct error *err)
{
    if (names_find(NAMES("skipRows", "keepRows", "missingValues", "sheet"), key) < 0)
        return json_put(object, key, json_deep_copy(value), err);
    AUTO_JSON json_t *list = json_array();

    return ((append(list, json_object_get(object, key)) && append(list, value)) ||
            fail_memory(err)) &&
           json_put(object, key, TAKE(list), err);
}

static json_t *branch(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

bool settings_merge(json_t *settings, json_t *more, struct error *err)
{
    const char *key, *name;
    json_t *value, *given;

    json_object_foreach (more, key, value)
        if (strcmp(key, "fields") != 0 && !lay_over(settings, key, value, err))
            return false;
    json_object_foreach (json_object_get(more, "fields"), name, given)
        json_object_foreach (given, key, value)
            if (!lay_over(branch(branch(settings, "fields"), name), key, value, err))
                return false;
    return true;
}

static bool settle_field(json_t *written, const struct field *field, json_t *settings,
                         struct error *err)
{
    json_t *given = json_object_get(json_object_get(settings, "fields"), field->name), *value;
    json_t *mark = json_object_get(settings, "decimalChar");
    json_t *format = json_object_get(settings, "dateFormat");
    const char *key;

    if (mark || json_object_get(given, "decimalChar"))
        json_object_del(written, "groupChar");
    if ((mark && is_numeric(field->type) && !lay_over(written, "decimalChar", mark, err)) ||
        (format && field->type == FIELD_DATE && !lay_over(written, "format", format, err)) ||
        !json_put(written, "missingValues", json_array_of_texts(field->missing_values), err))
        return false;
    json_object_foreach (given, key, value)
        if (strcmp(key, "type") != 0 && !lay_over(written, key, value, err))
            return false;
    return true;
}

static bool has_computed(const struct schema *schema, struct columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        if (schema->fields[columns.at[i]].compute)
            return true;
    return false;
}

/* Keys that span files or computed fields are checked once the table is whole. */
static bool add_columns(const struct policy *policy, const struct input *input, json_t *settings,
                        json_t *out, struct error *err)
{
    struct document document = {.root = policy->document};
    struct node inputs = node_get(node_root(&document), "inputs");
    json_t *written = schema_node(input_definition(inputs, input->name)).value;
    const struct schema *schema = &input->schema;
    AUTO_JSON json_t *fields = json_array();
    AUTO_JSON json_t *key = json_array();

    if (json_object_update(out, node_get(inputs, input->name).value) != 0)
        return fail_memory(err);
    for (const char *const *name = NAMES(SCHEMA_KEYS, "schema", "like", "key", "aggregateOnly");
         *name; name++)
        json_object_del(out, *name);
    for (size_t i = 0; i < schema->field_count; i++) {
        AUTO_JSON json_t *field = json_copy(json_array_get(json_object_get(written, "fields"), i));

        if (!schema->fields[i].compute &&
            (!settle_field(field, &schema->fields[i], settings, err) ||
             !json_push(fields, TAKE(field), err)))
            return false;
    }
    for (size_t i = 0; i < input->key.count && !has_computed(schema, input->key); i++)
        if (!json_push(key, json_string(schema->names[input->key.at[i]]), err))
            return false;
    return json_put(out, "fields", TAKE(fields), err) &&
           (!json_array_size(key) || json_put(out, "key", TAKE(key), err));
}

bool settings_policy(const struct policy *policy, const struct input *input, const char *name,
                     json_t *settings, struct policy *out, struct error *err)
{
    AUTO_JSON json_t *written = json_pack("{s[{ss}]}", "fields", "name", "unread");
    const char *key;
    json_t *value;

    if (input && !add_columns(policy, input, settings, written, err))
        return false;
    json_object_foreach (settings, key, value)
        if (names_find(NAMES("fields", "decimalChar", "dateFormat"), key) < 0 &&
            !lay_over(written, key, value, err))
            return false;
    AUTO_JSON json_t *root = json_pack("{ss s{sO} s{s{}}}", "name", policy->name, "inputs", name,
                                       written, "outputs", "unwritten");
    struct document document = {.file = "settings", .root = root};

    return (root || fail_memory(err)) && policy_build(&document, out, err);
}
