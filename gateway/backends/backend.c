#include "backends/backend.h"

#include "backends/pull.h"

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
