/* The backend of a job whose tables Lazaret computes all by itself. Nothing runs, and its snapshot
 * has no files. */
#include "backends/backend.h"

static bool produce(const struct assignment *job, struct instance *instance, struct error *err)
{
    (void)job, (void)instance, (void)err;
    return true;
}

static bool collect(const struct assignment *job, struct instance *instance, struct snapshot *out,
                    struct error *err)
{
    (void)instance;
    return snapshot_of_nothing(&job->gateway->inspector, out, err);
}

static bool dispose(const struct assignment *job, struct instance *instance, struct error *err)
{
    (void)job, (void)instance, (void)err;
    return true;
}

const struct backend no_job_backend = {.produce = produce, collect, dispose};
