#include "flow/agent/sample_inputs.h"

#include "common/base/io.h"
#include "flow/access.h"

struct samples {
    int files[POLICY_MAX_INPUTS];
    size_t count;
};

static void samples_free(struct samples *exports)
{
    while (exports->count)
        close_fd(&exports->files[--exports->count]);
}

static bool refuse(const json_t *findings, struct error *err)
{
    const char *message = json_get_text(json_array_get(findings, 0), "message");

    return fail_as(err, ERROR_CONFLICT, "no inputs could be made up for this policy: %s",
                   message ? message : "they are too large");
}

/* `*plain` is the policy that reads the exports. It is the worker's word, and decides nothing but
 * how made-up rows are staged. */
static bool make_exports(const struct inspector *inspector, const struct policy *policy,
                         bool is_strict, struct samples *exports, struct policy *plain,
                         struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sb}", "strict", is_strict);
    AUTO_REPLY struct reply reply = {0};
    struct named_fd files[POLICY_MAX_INPUTS + 1] = {0};
    struct order order = {"synthetic", "make", NAMES(CHECK_INPUT), policy, args, .writes = files};

    for (size_t i = 0; i < policy->input_count; i++, exports->count++) {
        if (!io_memory_file(&exports->files[i], err))
            return false;
        files[i] = (struct named_fd){policy->inputs[i].name, exports->files[i]};
    }
    if (!call_worker(inspector, &order, &reply, err))
        return false;
    if (json_array_size(reply.findings))
        return refuse(reply.findings, err);
    return policy_from_json(json_object_get(reply.data, "policy"), plain, err) &&
           (plain->input_count == policy->input_count ||
            fail(err, "the synthetic worker changed the number of inputs"));
}

static bool stage(const struct inspector *inspector, const struct policy *policy, bool is_strict,
                  struct staging *out, struct error *err)
{
    AUTO(samples_free) struct samples exports = {0};
    AUTO_POLICY struct policy plain = {0};

    return make_exports(inspector, policy, is_strict, &exports, &plain, err) &&
           stage_inputs(inspector, &plain, exports.files, true, out, err) &&
           stage_pseudonyms(inspector, policy, true, out, err);
}

bool sample_inputs_stage(const struct inspector *inspector, const struct policy *policy,
                         struct staging *out, bool *is_exact, struct error *err)
{
    if ((*is_exact = stage(inspector, policy, true, out, err)) || err->kind != ERROR_BAD_INPUT)
        return *is_exact;
    staging_free(out);
    return stage(inspector, policy, false, out, err) ||
           (err->kind == ERROR_BAD_INPUT && refuse(out->findings, err));
}

static bool add_csv(json_t *inputs, const char *name, int fd, struct error *err)
{
    AUTO_UNMAP struct slice csv = {0};

    return fd < 0 || (io_map(fd, &csv, err) &&
                      json_put(inputs, name, json_stringn((const char *)csv.ptr, csv.len), err));
}

bool sample_inputs_read(struct gateway *gateway, const struct principal *caller, const char *id,
                        json_t **out, struct error *err)
{
    AUTO_STAGING struct staging staging = {0};
    AUTO_JSON json_t *inputs = json_object();
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    bool is_exact;

    if (!db_connect(gateway->store, &db, err) || !task_load(db, id, &task, err))
        return false;
    db_release(&db);
    if (!owns_task(&task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!may_run_jobs(&task, err) ||
        !sample_inputs_stage(&gateway->inspector, &task.policy, &staging, &is_exact, err))
        return false;
    for (size_t i = 0; i < task.policy.input_count; i++)
        if (!add_csv(inputs, task.policy.inputs[i].name, staging.inputs[i].csv, err))
            return false;
    *out = json_pack("{sO sb}", "inputs", inputs, "inputs_meet_constraints", is_exact);
    return *out || fail_memory(err);
}
