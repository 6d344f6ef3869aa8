#include "common/base/decimal.h"
#include "common/base/lines.h"
#include "common/base/utf8.h"
#include "common/policy/parse.h"
#include "common/policy/plan.h"

json_t *parameter_written(const struct policy *policy, size_t at)
{
    return json_array_get(json_object_get(policy->document, "parameters"), at);
}

/* Reading a policy. */

static bool parse_declarations(struct node list, struct policy *policy, struct error *err)
{
    AUTO_JSON json_t *table = json_pack("{s[]}", "fields");
    const char *const *types = NAMES("string", "number", "integer", "boolean", "date", "time",
                                     "datetime", "year", "yearmonth");
    size_t count;

    if (!node_list(list, &count, err))
        return false;
    if (count > BRIEF_MAX_PARAMETERS)
        return node_fail(list, err, "a policy has at most %d parameters", BRIEF_MAX_PARAMETERS);
    for (size_t i = 0; i < count; i++) {
        struct node item = node_at(list, i);
        const char *text = NULL;
        unsigned type;

        if (!node_mapping(item,
                          NAMES("name", "title", "description", "type", "scale", "constraints",
                                "categories", "example", "default"),
                          err) ||
            !node_name(node_get(item, "name"), &text, err) ||
            !node_choice(node_get(item, "type"), types, &type, err) ||
            !scalar_parse(node_get(item, "default"), &policy->arena, &text, err))
            return false;
        json_t *field =
            node_get(item, "default").value ? json_copy(item.value) : json_incref(item.value);

        json_object_del(field, "default");
        if (!json_push(json_object_get(table, "fields"), field, err))
            return false;
    }
    struct node fields = list;

    fields.value = table;
    return !count ||
           schema_parse(fields, TABLE_OUTPUT, &policy->arena, &policy->brief.parameters, err);
}

static bool to_cell(const struct field *field, const char *text, struct cell *out)
{
    *out = (struct cell){field_cell_kind(field), .text = slice_text(text)};
    if (field->type != FIELD_BOOLEAN)
        return out->text.len &&
               (out->kind == CELL_TEXT || decimal_parse(out->text, field->scale, &out->integer));
    out->integer = slice_is(out->text, "true");
    return out->integer || slice_is(out->text, "false");
}

bool brief_parse(struct node root, struct policy *policy, struct error *err)
{
    struct brief *brief = &policy->brief;

    if (!parse_declarations(node_get(root, "parameters"), policy, err))
        return false;
    if (!(brief->written = node_get(root, BRIEF_KEY).value))
        return true;
    const json_t *given = json_object_get(brief->written, "parameters");
    struct cell *values = arena_alloc(&policy->arena, BRIEF_MAX_PARAMETERS, sizeof *values);

    if (!(brief->values = values))
        return fail_memory(err);
    brief->title = json_get_text(brief->written, "title");
    brief->question = json_get_text(brief->written, "question");
    for (size_t i = 0; i < brief->parameters.field_count; i++) {
        const struct field *field = &brief->parameters.fields[i];

        if (!to_cell(field, json_get_text(given, field->name), &values[i]))
            return fail(err, "the parameter %s has no value of its type", field->name);
    }
    return true;
}

static bool is_reserved(const char *name)
{
    return slice_equal_nocase(slice_text(name), SLICE(PARAMETERS_TABLE));
}

bool brief_finish(struct node root, struct policy *policy, struct error *err)
{
    bool is_taken = false;

    if (policy->brief.title)
        policy->report.title = policy->brief.title;
    for (size_t i = 0; i < policy->input_count; i++)
        is_taken |= is_reserved(policy->inputs[i].name) || is_reserved(policy->inputs[i].table);
    for (size_t i = 0; i < policy->output_count; i++)
        is_taken |= is_reserved(policy->outputs[i].name) || is_reserved(policy->outputs[i].table);
    return !is_taken || !policy->brief.parameters.field_count ||
           node_fail(node_get(root, "parameters"), err,
                     "the table " PARAMETERS_TABLE " holds the task's parameters. Give the other "
                     "table of that name another");
}

bool parameter_find(struct node node, const char *name, const json_t **written, const char **value,
                    struct error *err)
{
    const json_t *root = node.document->root, *list = json_object_get(root, "parameters");
    const char *known[BRIEF_MAX_PARAMETERS + 1] = {0};

    for (size_t i = 0; i < json_array_size(list) && i < BRIEF_MAX_PARAMETERS; i++)
        known[i] = json_get_text(json_array_get(list, i), "name");
    int at = names_find(known, name);

    if (!known[0])
        return node_fail(node, err, "the policy declares no parameters");
    if (at < 0)
        return node_fail_unknown(node, "parameter", name, known, err);
    *written = json_array_get(list, (size_t)at);
    *value = json_get_text(json_object_get(json_object_get(root, BRIEF_KEY), "parameters"), name);
    return true;
}

bool parameter_cell(struct node node, const struct field *field, struct cell *out,
                    struct error *err)
{
    const char *name = "", *value = NULL;
    const json_t *written = NULL;

    if (!node_require(node, err) || !node_text(node, &name, err) ||
        !parameter_find(node, name, &written, &value, err))
        return false;
    const char *type = json_get_text(written, "type");

    if (strcmp(type ? type : field_type_names[FIELD_STRING], field_type_names[field->type]) != 0 ||
        json_get_int(written, "scale") != field->scale || (value && !to_cell(field, value, out)))
        return node_fail(node, err, "the parameter %s needs the type and scale of the column %s",
                         name, field->name);
    return true;
}

/* SQL cannot spell a table's name but in its letters. A mention in a comment counts too. */
static bool mentions_parameters(json_t *value)
{
    const char *key;
    json_t *part;
    size_t i;

    json_array_foreach (value, i, part)
        if (mentions_parameters(part))
            return true;
    json_object_foreach (value, key, part)
        if (strcmp(key, "parameter") == 0 || mentions_parameters(part))
            return true;
    return json_is_string(value) && strcasestr(json_string_value(value), PARAMETERS_TABLE);
}

bool parameters_select_rows(const struct policy *policy)
{
    return policy->brief.parameters.field_count && policy_shows_rows(policy) &&
           (mentions_parameters(json_object_get(policy->document, "tables")) ||
            mentions_parameters(json_object_get(policy->document, "outputs")));
}

/* Reading an order. */

static bool is_plain_text(struct slice text)
{
    for (uint32_t code; text.len;)
        if (!utf8_take(&text, &code) || unicode_is_bidi_control(code) ||
            (unicode_is_control(code) && code != '\n' && code != '\t'))
            return false;
    return true;
}

/* A form sends its line ends as CRLF. */
static bool gather_words(const json_t *order, const char *key, size_t most, bool is_line,
                         json_t *brief, struct error *err)
{
    const json_t *given = json_object_get(order, key);
    AUTO_BUFFER struct buffer text = buffer_new(4 * most + 1);
    struct slice rest = slice_trim(slice_of(json_string_value(given), json_string_length(given)));

    for (struct slice line; rest.len;) {
        bool has_end = slice_split(&rest, '\n', &line);

        slice_strip_suffix(&line, SLICE("\r"));
        buffer_add(&text, line);
        buffer_add_text(&text, has_end ? "\n" : "");
    }
    if ((given && !json_is_string(given) && !json_is_null(given)) || text.failed ||
        text_characters(buffer_slice(&text)) > most ||
        !(is_line ? utf8_is_plain_line : is_plain_text)(buffer_slice(&text)))
        return fail_as(err, ERROR_INVALID,
                       "the %s must be %s of at most %zu characters, with no control character",
                       key, is_line ? "one line" : "text", most);
    return !text.len || json_put(brief, key, json_string(buffer_text(&text)), err);
}

static bool scalar_of(json_t *value, struct arena *arena, const char **out, struct error *err)
{
    struct document document = {.file = "parameters", .root = value};

    return scalar_parse((struct node){&document, value, .key = "it"}, arena, out, err);
}

bool parameter_default(const struct policy *policy, size_t at, struct arena *arena,
                       const char **out, struct error *err)
{
    *out = NULL;
    return scalar_of(json_object_get(parameter_written(policy, at), "default"), arena, out, err);
}

static bool gather_value(const struct policy *policy, size_t at, const json_t *given, json_t *out,
                         struct error *err)
{
    const struct field *field = &policy->brief.parameters.fields[at];
    json_t *value = json_object_get(given, field->name);
    AUTO_ARENA struct arena arena = {0};
    const char *text = NULL;

    if (!parameter_default(policy, at, &arena, &text, err))
        return false;
    if (!value && !text)
        return fail_as(err, ERROR_INVALID,
                       "the policy %s needs the parameter %s (%s). Give it with --parameter "
                       "%s=VALUE, or under \"parameters\"",
                       policy->name, field->name, field_type_names[field->type], field->name);
    bool is_scalar = scalar_of(value, &arena, &text, err);
    struct slice typed = slice_trim(slice_text(text));

    if (!is_scalar || !typed.len || text_characters(typed) > BRIEF_VALUE_CHARACTERS ||
        !utf8_is_plain_line(typed))
        return fail_as(err, ERROR_INVALID,
                       "the parameter %s must be one value of 1 to %d characters, with no control "
                       "character",
                       field->name, BRIEF_VALUE_CHARACTERS);
    return json_put(out, field->name, json_stringn((const char *)typed.ptr, typed.len), err);
}

static bool gather_values(const struct policy *policy, json_t *given, json_t *brief,
                          struct error *err)
{
    const struct schema *declared = &policy->brief.parameters;
    AUTO_JSON json_t *values = json_object();
    const char *name;
    json_t *value;

    if (given && !json_is_object(given))
        return fail_as(err, ERROR_INVALID, "\"parameters\" must map each name to its value");
    json_object_foreach (given, name, value)
        if (schema_find(declared, name) == NO_COLUMN)
            return fail_as(err, ERROR_INVALID, "the policy %s has no parameter \"%s\". It has: %s",
                           policy->name, name_is_valid(name) ? name : "",
                           declared->field_count ? names_join(declared->names).text : "none");
    for (size_t i = 0; i < declared->field_count; i++)
        if (!gather_value(policy, i, given, values, err))
            return false;
    return !declared->field_count || json_put(brief, "parameters", TAKE(values), err);
}

bool brief_gather(const struct policy *policy, const json_t *order, json_t **out, struct error *err)
{
    AUTO_JSON json_t *brief = json_object();

    if (!gather_words(order, "title", BRIEF_TITLE_CHARACTERS, true, brief, err) ||
        !gather_words(order, "question", BRIEF_QUESTION_CHARACTERS, false, brief, err) ||
        !gather_values(policy, json_object_get(order, "parameters"), brief, err))
        return false;
    *out = json_object_size(brief) ? TAKE(brief) : NULL;
    return true;
}
