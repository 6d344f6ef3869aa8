#include "backends/job_inputs.h"

#include <stdio.h>

#include "common/base/io.h"
#include "common/policy/clean_csv.h"
#include "inspection/compute.h"

void job_inputs_free(struct job_inputs *inputs)
{
    while (inputs->count > inputs->borrowed)
        close_fd(&inputs->files[--inputs->count].fd);
}

static bool is_for_code(const struct output *table)
{
    return output_is_computed(table) && !table->from_job;
}

bool job_inputs_check(const struct policy *policy, struct error *err)
{
    size_t count = policy->brief.parameters.field_count > 0;

    for (size_t i = 0; i < policy->table_count; i++)
        count += is_for_code(&policy->outputs[i]);
    return count <= JOB_MAX_COMPUTED ||
           fail_as(err, ERROR_INVALID, "code can be given at most %d computed tables, not %zu",
                   JOB_MAX_COMPUTED, count);
}

static void add(struct job_inputs *inputs, const char *name, int fd)
{
    snprintf(inputs->names[inputs->count], sizeof *inputs->names, "%s.csv", name);
    inputs->files[inputs->count] = (struct named_fd){inputs->names[inputs->count], fd};
    inputs->count++;
}

static bool add_parameters(const struct brief *brief, struct job_inputs *inputs, struct error *err)
{
    struct writer out;

    if (!brief->parameters.field_count)
        return true;
    if (!brief->values)
        return fail(err, "the policy's parameters have no values");
    add(inputs, PARAMETERS_TABLE, -1);
    int *fd = &inputs->files[inputs->count - 1].fd;

    if (!io_memory_file(fd, err))
        return false;
    writer_init(&out, *fd);
    clean_add_header(&out, &brief->parameters);
    clean_add_row(&out, &brief->parameters, brief->values);
    return writer_flush(&out, err);
}

bool job_inputs_make(const struct assignment *job, struct job_inputs *out,
                     struct instance *instance, struct error *err)
{
    const struct inspector *inspector = job->inspector;
    const struct policy *policy = job->policy;
    AUTO_COMPUTED struct computed computed = {0};

    for (size_t i = 0; i < policy->input_count; i++)
        if (!policy->inputs[i].aggregate_only)
            add(out, policy->inputs[i].name, job->staging->inputs[i].csv);
    out->borrowed = out->count;
    if (!add_parameters(&policy->brief, out, err))
        return false;
    if (!policy_computes(policy))
        return true;
    if (!job_inputs_check(policy, err) ||
        !compute_for_job(inspector, policy, job->staging, &computed, err))
        return false;
    const json_t *fault = json_array_get(computed.reply.findings, 0);

    if (fault)
        return instance_reject(instance, CODE_TABLE_FAILED, "%s", json_get_text(fault, "message"));
    for (const struct output *table = policy->outputs;
         table < policy->outputs + policy->table_count; table++) {
        if (!is_for_code(table))
            continue;
        add(out, table->name, -1);
        if (!computed_csv(inspector, &computed, table, &out->files[out->count - 1].fd, err))
            return false;
    }
    return true;
}
