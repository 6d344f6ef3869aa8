#include "backends/backend.h"

#include <stdarg.h>
#include <stdio.h>

/* By the field of a job's source that selects them. */
static const struct {
    const char *field;
    const struct backend *backend;
} backends[] = {
    {"code", &executor_backend},
};

struct instance instance_new(void)
{
    return (struct instance){.outputs = -1, .stdout_file = -1, .stderr_file = -1};
}

void instance_free(struct instance *instance)
{
    json_release(&instance->producer);
    close_fd(&instance->outputs);
    close_fd(&instance->stdout_file);
    close_fd(&instance->stderr_file);
}

bool instance_reject(struct instance *instance, const char *code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(instance->reason, sizeof instance->reason, format, args);
    va_end(args);
    instance->code = code;
    return true;
}

bool backend_for(const struct assignment *job, const struct backend **out, struct error *err)
{
    if (json_object_get(job->source, "code") && !job->profile->runtime)
        return fail_as(err, ERROR_FORBIDDEN, "this task's profile runs no code. Send \"pull\"");
    for (size_t i = 0; i < COUNT(backends); i++) {
        *out = backends[i].backend;
        if (json_object_get(job->source, backends[i].field))
            return true;
    }
    return fail_as(err, ERROR_FORBIDDEN, "this task's profile does not allow that backend");
}
