#include "backends/backend.h"

#include <stdarg.h>
#include <stdio.h>

#include "backends/pull.h"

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

/* A job that was admitted is not judged again: its backend may since have been removed, and it
 * must still be brought to an end. */
bool backend_for(const struct assignment *job, const struct backend **out, struct error *err)
{
    if (json_object_get(job->source, "pull")) {
        *out = &pull_backend;
        return job->staging || pull_check_order(job, err);
    }
    *out = json_object_get(job->source, "code") ? &executor_backend : &no_job_backend;
    return *out == &no_job_backend || job->profile->runtime ||
           fail_as(err, ERROR_FORBIDDEN, "this task's profile runs no code. Send \"pull\"");
}
