/* operations_check: holding a job's call to what the operator declared. */
#include <time.h>

#include "common/broker/operations.h"

/* In a path, "." and ".." would name another resource, whatever their encoding. */
static bool is_string(const struct parameter *parameter, const json_t *value)
{
    const char *text = json_string_value(value);
    size_t len = json_string_length(value);

    if (!text)
        return false;
    if (parameter->choices)
        return names_find(parameter->choices, text) >= 0;
    return len <= parameter->max_length && strspn(text, parameter->characters) == len &&
           strspn(text, ".") < len;
}

static bool is_integer(const struct parameter *parameter, const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= parameter->minimum &&
           json_integer_value(value) <= parameter->maximum;
}

static bool is_boolean(const struct parameter *parameter, const json_t *value)
{
    (void)parameter;
    return json_is_boolean(value);
}

/* Spelling it again leaves each day one form, and moves one that the calendar lacks. */
static bool is_date(const struct parameter *parameter, const json_t *value)
{
    const char *text = json_string_value(value);
    struct tm day = {0};
    char again[32];

    (void)parameter;
    return text && strptime(text, "%Y-%m-%d", &day) && timegm(&day) != -1 &&
           strftime(again, sizeof again, "%Y-%m-%d", &day) == 10 && strcmp(again, text) == 0;
}

static const struct {
    bool (*fits)(const struct parameter *parameter, const json_t *value);
    const char *expected;
} types[] = {
    [PARAMETER_STRING] = {is_string, "text within its enum, or its maxLength and characters"},
    [PARAMETER_INTEGER] = {is_integer, "an integer from its minimum to its maximum"},
    [PARAMETER_BOOLEAN] = {is_boolean, "true or false"},
    [PARAMETER_DATE] = {is_date, "a date like 2026-03-31"},
};

static bool check_parameters(const struct broker_operation *operation, const json_t *given,
                             struct error *err)
{
    for (size_t i = 0; i < operation->parameter_count; i++) {
        const struct parameter *parameter = &operation->parameters[i];

        if (!types[parameter->type].fits(parameter, json_object_get(given, parameter->name)))
            return fail_as(err, ERROR_INVALID, "the parameter %s must be %s", parameter->name,
                           types[parameter->type].expected);
    }
    return json_object_size(given) == operation->parameter_count ||
           fail_as(err, ERROR_INVALID, "%s takes only the parameters in the contract",
                   operation->name);
}

bool operations_check(const struct operations *operations, json_t *call,
                      const struct broker_operation **out, struct error *err)
{
    const json_t *parameters = json_object_get(call, "parameters");
    const json_t *name = json_object_get(call, "operation");

    if (!name || json_object_size(call) != (json_is_object(parameters) ? 2U : 1U))
        return fail_as(err, ERROR_INVALID,
                       "a call is one line of JSON: {\"operation\": NAME, \"parameters\": {...}}");
    for (size_t i = 0; i < operations->count; i++)
        if (json_text_is(name, operations->all[i].name))
            return check_parameters(*out = &operations->all[i], parameters, err);
    return fail_as(err, ERROR_INVALID, "there is no such operation. The contract lists them");
}
