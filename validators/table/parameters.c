/* The operation `parameters`: a task's values, each held to its field as a cell would be. */
#include "common/base/decimal.h"
#include "validators/table/column.h"
#include "validators/table/operations.h"

static json_t *spell(const struct field *field, const struct cell *cell)
{
    if (cell->kind != CELL_INTEGER)
        return json_stringn((const char *)cell->text.ptr, cell->text.len);
    if (field->type == FIELD_BOOLEAN)
        return json_string(cell->integer ? "true" : "false");
    return json_string(decimal_format(cell->integer, value_scale(field)).text);
}

static bool fail_constraints(const json_t *written, struct error *err)
{
    const json_t *constraints = json_object_get(written, "constraints");
    AUTO_FREE char *text =
        json_dumps(constraints ? constraints : json_object_get(written, "categories"), 0);

    return fail_as(err, ERROR_INVALID, "it must keep to %.400s", text ? text : "its constraints");
}

static bool read_value(const struct policy *policy, size_t at, const char *typed, json_t **out,
                       struct error *err)
{
    const struct field *field = &policy->brief.parameters.fields[at];
    AUTO_ARENA struct arena arena = {0};
    AUTO(column_free) struct column column = {0};
    struct slice text = slice_text(typed);
    struct cell cell = {0};

    if (!column_open(field, &arena, &column, err))
        return false;
    if (!typed)
        return true;
    if (value_read(&column.standard, text, &column.scratch, &cell) != CAUSE_NONE)
        return field->has_scale
                   ? fail_as(err, ERROR_INVALID,
                             "it must be a plain number with at most %u decimals", field->scale)
                   : fail_as(err, ERROR_INVALID, "it must be %s", value_example(field->type));
    if (column_check(&column, text, &cell) != CAUSE_NONE)
        return fail_constraints(parameter_written(policy, at), err);
    return (*out = spell(field, &cell)) || fail_memory(err);
}

bool table_parameters(void *state, const struct request *request, struct reply *reply,
                      struct error *err)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    if (!policy_from_json(request->policy, &policy, err))
        return false;
    for (size_t i = 0; i < policy.brief.parameters.field_count; i++) {
        const char *name = policy.brief.parameters.names[i];
        struct error problem;
        json_t *value = NULL;

        if (read_value(&policy, i, json_get_text(request->args, name), &value, &problem))
            reply_data(reply, name, value);
        else
            reply_finding(reply, &(struct finding){.rule = CHECK_INPUT}, "the parameter %s: %s",
                          name, problem.text);
    }
    findings_finish(&(struct findings){.reply = reply, .rule = CHECK_INPUT});
    return true;
}

void parameters_lint(const struct policy *policy, struct reply *reply)
{
    for (size_t i = 0; i < policy->brief.parameters.field_count; i++) {
        AUTO_ARENA struct arena arena = {0};
        AUTO_JSON json_t *value = NULL;
        const char *text = NULL;
        struct error problem;

        if (!parameter_default(policy, i, &arena, &text, &problem) ||
            !read_value(policy, i, text, &value, &problem))
            reply_finding(reply, &(struct finding){.rule = CHECK_POLICY}, "the parameter %s%s: %s",
                          policy->brief.parameters.names[i], text ? ", or its default" : "",
                          problem.text);
    }
}
