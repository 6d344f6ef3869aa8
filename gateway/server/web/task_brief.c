#include "server/web/task_brief.h"

#include "server/web/facts.h"
#include "server/web/page.h"

#define PARAMETER_PREFIX "parameter."

static const char *sent_or(const struct exchange *exchange, const char *field, const char *usual)
{
    const char *sent = json_get_text(exchange->json, field);

    return sent ? sent : usual ? usual : "";
}

static json_t *show_choices(const struct field *field, const char *value)
{
    const char *const *choices =
        field->type == FIELD_BOOLEAN ? NAMES("true", "false") : field->constraints.choices;
    json_t *list = json_array();

    for (; choices && *choices; choices++)
        if (json_array_append_new(list, json_pack("{ss sb}", "choice", *choices, "is_chosen",
                                                  strcmp(*choices, value) == 0)) != 0)
            json_release(&list);
    return list;
}

static bool add_parameter(const struct exchange *exchange, const struct policy *policy, size_t at,
                          json_t *list, struct error *err)
{
    const struct field *field = &policy->brief.parameters.fields[at];
    AUTO_JSON json_t *key = json_sprintf(PARAMETER_PREFIX "%s", field->name);
    const char *value =
        json_get_text(json_object_get(policy->brief.written, "parameters"), field->name);
    AUTO_ARENA struct arena arena = {0};

    if (!(key || fail_memory(err)) ||
        (!value && !parameter_default(policy, at, &arena, &value, err)))
        return false;
    value = sent_or(exchange, json_string_value(key), value);
    return json_push(list,
                     json_pack("{sO so ss? ss sb ss so}", "field", key, "label", facts_label(field),
                               "hint", field->description, "value", value, "is_date",
                               field->type == FIELD_DATE, "type", field_type_names[field->type],
                               "choices", show_choices(field, value)),
                     err);
}

bool task_brief_show(const struct exchange *exchange, const struct policy *policy, json_t *values,
                     struct error *err)
{
    AUTO_JSON json_t *list = json_array();

    for (size_t i = 0; i < policy->brief.parameters.field_count; i++)
        if (!add_parameter(exchange, policy, i, list, err))
            return false;
    return json_put(values, "brief",
                    json_pack("{ss ss sO}", "title",
                              sent_or(exchange, "title", policy->brief.title), "question",
                              sent_or(exchange, "question", policy->brief.question), "fields",
                              list),
                    err);
}

bool task_brief_read(const struct exchange *exchange, json_t *order, struct error *err)
{
    AUTO_JSON json_t *values = json_object();
    const char *field;
    json_t *value;

    json_object_foreach (exchange->json, field, value)
        if (slice_starts_with(slice_text(field), SLICE(PARAMETER_PREFIX)) &&
            !json_put(values, field + strlen(PARAMETER_PREFIX), json_incref(value), err))
            return false;
    return json_put(order, "title", json_string(page_field(exchange, "title")), err) &&
           json_put(order, "question", json_string(page_field(exchange, "question")), err) &&
           json_put(order, "parameters", TAKE(values), err);
}
