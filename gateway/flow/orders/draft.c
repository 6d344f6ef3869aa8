#include "flow/orders/draft.h"

#include "flow/agent/contract.h"
#include "flow/inputs/files.h"
#include "flow/inputs/withhold.h"
#include "flow/orders/rules.h"

void draft_free(struct draft *draft)
{
    staging_free(&draft->staging);
    exports_free(&draft->exports);
    task_free(&draft->task);
    json_release(&draft->order);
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
    return id_new("task", &draft->id, err) &&
           order_complete(db, draft->requester, draft->given, &draft->order, err) &&
           task_choose_rules(db, draft->order, &draft->task, err) &&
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
