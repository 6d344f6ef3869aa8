/* The operation `lint`: the parts of a policy that only this worker can judge. */
#include "common/base/names.h"
#include "validators/table/column.h"
#include "validators/table/export.h"
#include "validators/table/operations.h"

static void lint_schema(const struct schema *schema, const struct findings *findings)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        AUTO_ARENA struct arena arena = {0};
        AUTO(column_free) struct column column = {0};
        struct error problem;

        if (!column_open(field, &arena, &column, &problem))
            findings_add(findings, 0, field->name, 1, "field %s: %s", field->name, problem.text);
    }
}

bool table_lint(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct findings findings = {.reply = reply, .rule = CHECK_POLICY};

    (void)state;
    if (!policy_from_json(request->policy, &policy, err))
        return false;
    for (size_t i = 0; i < policy.input_count; i++) {
        struct export_settings settings;
        struct error problem;

        findings.file = slice_text(policy.inputs[i].name);
        if (!export_settings_read(&policy.inputs[i], &settings, &problem))
            findings_add(&findings, 0, NULL, 1, "%s", problem.text);
        lint_schema(&policy.inputs[i].schema, &findings);
    }
    for (size_t i = 0; i < policy.output_count; i++) {
        findings.file = slice_text(policy.outputs[i].pattern);
        if (policy.outputs[i].kind == OUTPUT_TABLE)
            lint_schema(&policy.outputs[i].schema, &findings);
    }
    parameters_lint(&policy, reply);
    findings_finish(&findings);
    return true;
}
