#include "flow/agent/contract.h"

#include "backends/sandbox/environments/catalog.h"
#include "common/base/embed.h"
#include "common/broker/operations.h"
#include "common/policy/resolve.h"
#include "flow/access.h"
#include "flow/jobs/allowance.h"

extern const struct embedded_file contract_texts[];

static json_t *column_names(const struct schema *schema, struct columns columns)
{
    json_t *names = json_array();

    for (size_t i = 0; i < columns.count; i++)
        if (json_array_append_new(names, json_string(schema->names[columns.at[i]])) != 0)
            json_release(&names);
    return names;
}

/* How exports spell a value is left out: the job reads one spelling only. */
static json_t *describe_column(const struct field *field, const json_t *written)
{
    if (field->is_pseudonymous)
        written = NULL;
    return json_pack("{ss ss so* ss* sO* sO* sO* sO*}", "name", field->name, "type",
                     field_type_names[field->type], "scale",
                     field->has_scale ? json_integer(field->scale) : NULL, "description",
                     field->description, "constraints", json_object_get(written, "constraints"),
                     "example", json_object_get(written, "example"), "never_release",
                     field->never_release ? json_true() : NULL, "pseudonyms",
                     field->is_pseudonymous ? json_true() : NULL);
}

static json_t *describe_input(const struct input *input, const json_t *inputs)
{
    const json_t *written = input_written_schema(inputs, input->name);
    const struct schema *schema = input->disguised ? input->disguised : &input->schema;
    json_t *columns = json_array();

    for (size_t i = 0; i < schema->field_count; i++)
        if (json_array_append_new(
                columns, describe_column(&schema->fields[i],
                                         json_array_get(json_object_get(written, "fields"), i))))
            json_release(&columns);
    const json_t *declared = json_object_get(inputs, input->name);

    return json_pack(
        "{ss ss so? sO* so so so sO* sO* sb}", "name", input->name, "table", input->table, "path",
        input->aggregate_only ? NULL : json_sprintf("/inputs/%s.csv", input->name), "description",
        json_object_get(declared, "description"), "columns", columns, "key",
        column_names(schema, input->key), "primary_key", column_names(schema, schema->primary_key),
        "foreign_keys", json_object_get(written, "foreignKeys"), "aggregate_only",
        json_object_get(declared, "aggregateOnly"), "has_other_columns", input->all_columns);
}

static json_t *describe_output(const struct output *output, const json_t *policy)
{
    static const char *const kinds[] = {"file", "table", "json", "xml"};
    json_t *written = output->name
                          ? json_object_get(json_object_get(policy, "tables"), output->name)
                          : json_object_get(json_object_get(policy, "outputs"), output->pattern);

    if (output_is_computed(output))
        return json_pack("{ss so? sO}", "name", output->name, "path",
                         output->from_job ? NULL : json_sprintf("/inputs/%s", output->pattern),
                         "document", written);
    return json_pack("{so ss sb sO*}", "path", json_sprintf("/outputs/%s", output->pattern), "kind",
                     kinds[output->kind], "required", output->required, "document", written);
}

static bool has_rule(const struct policy *policy, enum rule_kind kind)
{
    for (size_t i = 0; i < policy->output_count; i++)
        for (size_t j = 0; j < policy->outputs[i].rule_count; j++)
            if (policy->outputs[i].rules[j].kind == kind)
                return true;
    return false;
}

/* Each line of the file is a paragraph. */
static bool add_text(json_t *guide, const char *name, struct error *err)
{
    struct slice line;

    for (struct slice rest = embedded_find(contract_texts, name)->bytes; rest.len;) {
        slice_split(&rest, '\n', &line);
        if (!json_push(guide, json_stringn((const char *)line.ptr, line.len), err))
            return false;
    }
    return true;
}

static bool add_plan_guide(const struct task *task, json_t *guide, struct error *err)
{
    bool has_rows = false, has_totals = false;

    for (size_t i = 0; i < task->policy.input_count; i++)
        *(task->policy.inputs[i].aggregate_only ? &has_totals : &has_rows) = true;
    return add_text(guide, "plan.txt", err) &&
           (!has_rows || add_text(guide, "plan-example.txt", err)) &&
           (!has_totals || add_text(guide, "plan-totals.txt", err)) &&
           (!task->profile.runtime || add_text(guide, "plan-code.txt", err));
}

/* What the policy's words mean, for a reader who has no manual. */
static bool add_guide(const struct task *task, json_t *contract, struct error *err)
{
    static const char *const rule_texts[RULE_KINDS] = {
        [RULE_RECONCILE] = "reconcile.txt",
        [RULE_COPY] = "copy.txt",
        [RULE_TOTALS] = "totals.txt",
        [RULE_CONTROL_TOTAL] = "control-total.txt",
        [RULE_SQL] = "sql.txt",
    };
    bool has_job = task->policy.takes_plans || policy_needs_job(&task->policy);
    json_t *guide = json_array();

    if (!json_put(contract, "guide", guide, err) ||
        (task->policy.takes_plans && !add_plan_guide(task, guide, err)) ||
        (!has_job && !add_text(guide, "no-job.txt", err)) ||
        (has_job && task->profile.runtime && !add_text(guide, "job.txt", err)) ||
        (task->policy.brief.parameters.field_count && !add_text(guide, "parameters.txt", err)) ||
        (task->profile.broker && !add_text(guide, "broker.txt", err)))
        return false;
    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
        if (has_rule(&task->policy, kind) && !add_text(guide, rule_texts[kind], err))
            return false;
    return true;
}

json_t *contract_inputs(const struct policy *policy)
{
    const json_t *written = json_object_get(policy->document, "inputs");
    json_t *inputs = json_array();

    for (size_t i = 0; i < policy->input_count; i++)
        if (json_array_append_new(inputs, describe_input(&policy->inputs[i], written)) != 0)
            json_release(&inputs);
    return inputs;
}

/* As one more input, of one row. */
static json_t *describe_parameters(const struct policy *policy)
{
    const struct schema *schema = &policy->brief.parameters;
    json_t *columns = json_array();

    for (size_t i = 0; i < schema->field_count; i++)
        if (json_array_append_new(
                columns, describe_column(&schema->fields[i], parameter_written(policy, i))) != 0)
            json_release(&columns);
    return json_pack("{ss ss so}", "table", PARAMETERS_TABLE, "path",
                     "/inputs/" PARAMETERS_TABLE ".csv", "columns", columns);
}

static bool add_brief(const struct task *task, json_t *contract, struct error *err)
{
    return task_add_brief(task, contract, err) &&
           json_put(contract, "expires_at", json_integer(task->expires_at), err) &&
           (!task->policy.brief.parameters.field_count ||
            json_put(contract, "parameters_table", describe_parameters(&task->policy), err));
}

static bool add_files(const struct policy *policy, json_t *contract, struct error *err)
{
    if (!json_put(contract, "inputs", contract_inputs(policy), err))
        return false;
    for (size_t i = 0; i < policy->output_count; i++)
        if (!json_push(json_object_get(contract, output_is_computed(&policy->outputs[i])
                                                     ? "computed"
                                                     : "outputs"),
                       describe_output(&policy->outputs[i], policy->document), err))
            return false;
    return true;
}

static json_t *describe_limits(const struct profile *profile)
{
    const struct {
        const char *name;
        uint64_t value;
    } limits[] = {
        {"cpus", profile->cpus},           {"cpu_ms", profile->cpu_ms},
        {"wall_ms", profile->wall_ms},     {"memory_bytes", profile->memory_bytes},
        {"processes", profile->processes}, {"outputs_bytes", profile->outputs_bytes},
        {"tmp_bytes", profile->tmp_bytes}, {"inodes", profile->inodes},
        {"log_bytes", profile->log_bytes},
    };
    json_t *object = json_object();

    for (size_t i = 0; i < COUNT(limits); i++)
        if (json_object_set_new(object, limits[i].name, json_integer((json_int_t)limits[i].value)))
            json_release(&object);
    return object;
}

static bool add_means(struct db *db, const struct profile *profile, json_t *contract,
                      struct error *err)
{
    AUTO_OPERATIONS struct operations operations = {0};
    json_t *environment = NULL;

    return (!profile->runtime ||
            environment_describe(db, profile->environment, &environment, err)) &&
           json_put(contract, "environment", environment ? environment : json_null(), err) &&
           operations_from_json(profile->broker, &operations, err) &&
           json_put(contract, "broker", operations_describe(&operations), err) &&
           json_put(contract, "backends", json_array_of_texts(profile->backends), err) &&
           json_put(contract, "limits", profile->runtime ? describe_limits(profile) : json_null(),
                    err);
}

static json_t *describe_task(const struct task *task, const json_t *facts,
                             const struct allowance *allowance)
{
    return json_pack(
        "{ss sO sO ss? sO sb sI sO sI sI sI sI si sb s[] s[] s[]}", "task", task->id, "profile",
        json_object_get(facts, "profile"), "policy", json_object_get(facts, "policy"),
        "description", task->policy.description, "classification",
        json_object_get(facts, "classification"), "cleared", viewer_agent(task).is_cleared,
        "clock_ms", (json_int_t)task->profile.clock_ms, "jobs", json_object_get(facts, "jobs"),
        "questions_left", (json_int_t)allowance->questions_left, "attempts_left",
        (json_int_t)allowance->attempts_left, "rehearsals_left",
        (json_int_t)allowance->rehearsals_left, "cpu_ms_left", (json_int_t)allowance->cpu_left_ms,
        "approvals", (int)task->policy.release.approvals, "plans", task->policy.takes_plans,
        "inputs", "computed", "outputs");
}

bool contract_read(struct gateway *gateway, const struct principal *caller, const char *id,
                   json_t **out, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *facts = NULL;
    AUTO_DB struct db *db = NULL;
    struct allowance allowance;

    if (!db_connect(gateway->store, &db, err) || !task_load(db, id, &task, err))
        return false;
    if (!owns_task(&task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!may_run_jobs(&task, err) || !task_describe(db, &task, &facts, err) ||
        !allowance_read(db, &task, &allowance, err))
        return false;
    AUTO_JSON json_t *contract = describe_task(&task, facts, &allowance);

    if (!(contract || fail_memory(err)) || !add_brief(&task, contract, err) ||
        !add_files(&task.policy, contract, err) || !add_means(db, &task.profile, contract, err) ||
        !add_guide(&task, contract, err))
        return false;
    *out = TAKE(contract);
    return true;
}
