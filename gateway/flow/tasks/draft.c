#include "flow/tasks/draft.h"

#include "flow/agent/contract.h"
#include "flow/jobs/dependencies.h"
#include "flow/tasks/files.h"
#include "flow/tasks/withhold.h"
#include "state/catalog/catalog.h"

void draft_free(struct draft *draft)
{
    staging_free(&draft->staging);
    exports_free(&draft->exports);
    task_free(&draft->task);
}

static bool fail_unknown_profile(const char *name, struct error *err)
{
    return fail_as(err, ERROR_INVALID,
                   "there is no profile %s in that version. `lazaret profile list` shows them",
                   name);
}

static bool choose_profile(struct db *db, struct draft *draft, struct error *err)
{
    struct task *task = &draft->task;
    struct reference reference;

    if (!reference_parse(json_get_text(draft->order, "profile"), &reference))
        return fail_as(err, ERROR_INVALID, "\"profile\" must be a name such as reconciliation@1");
    if (!catalog_profile(db, reference.name, reference.version, &task->profile, err))
        return err->kind == ERROR_NOT_FOUND && fail_unknown_profile(reference.name, err);
    if (task->profile.tenants && names_find(task->profile.tenants, task->tenant) < 0)
        return fail_unknown_profile(reference.name, err);
    task->policy_version = task->profile.policy_version;
    if (!catalog_policy(db, task->tenant, task->profile.policy, &task->policy_version,
                        &task->policy, err))
        return err->kind == ERROR_NOT_FOUND && fail_as(err, ERROR_CONFLICT, "%s", err->text);
    task->classification =
        classification_max(task->profile.classification, task->policy.classification);
    return dependencies_check_policy(db, task->tenant, task->policy.name, task->policy_version,
                                     err);
}

bool draft_check_again(struct db *db, struct draft *draft, struct error *err)
{
    return files_choose(db, &draft->task, draft->requester, json_object_get(draft->order, "inputs"),
                        err);
}

bool draft_open(struct db *db, struct draft *draft, struct error *err)
{
    draft->task.id = draft->id.text;
    draft->task.tenant = draft->requester->tenant;
    draft->task.requester = draft->requester->user.text;
    return id_new("task", &draft->id, err) && choose_profile(db, draft, err) &&
           draft_check_again(db, draft, err);
}

bool draft_stage(struct gateway *gateway, struct draft *draft, bool with_csv, json_t **problem,
                 struct error *err)
{
    struct export_file *file;
    json_t *upload;
    size_t i;

    json_array_foreach (draft->task.uploads, i, upload)
        if (!files_open(gateway->store, upload, json_get_text(upload, "digest"), &draft->exports,
                        &file, err))
            return false;
    if (exports_check_distinct(&draft->exports, err) &&
        stage_exports(&gateway->inspector, &draft->task.policy, &draft->exports, with_csv,
                      &draft->staging, err))
        return true;
    if (err->kind == ERROR_BAD_INPUT &&
        withhold_input_findings(&draft->task, draft->requester, draft->staging.findings, err))
        *problem = json_pack("{sO}", "findings", draft->staging.findings);
    return false;
}

bool draft_describe_inputs(struct draft *draft, json_t *out, struct error *err)
{
    const struct policy *policy = &draft->task.policy;
    json_t *notices = json_array();

    if (!json_put(out, "notices", notices, err))
        return false;
    for (size_t i = 0; i < draft->staging.count; i++) {
        json_t *own = draft->staging.inputs[i].notices;

        if (!json_put(json_object_get(draft->task.inputs, policy->inputs[i].name), "notices",
                      json_incref(own), err))
            return false;
        if (json_array_extend(notices, own) != 0)
            return fail_memory(err);
    }
    return withhold_input_notices(&draft->task, draft->requester, notices, err) &&
           json_put(out, "agent_sees", contract_inputs(policy), err);
}
