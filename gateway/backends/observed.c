#include "backends/observed.h"

#include "wire/fetch.h"

static bool was_observed(const struct assignment *job, const struct instance *instance,
                         const char *what)
{
    return json_object_get(job->source, "code") ||
           json_get_bool(json_object_get(instance->producer, "observed"), what);
}

json_t *observed_describe(const struct assignment *job, const struct instance *instance)
{
    return json_pack("{sb sb}", "stop", was_observed(job, instance, "stop"), "isolation",
                     was_observed(job, instance, "isolation"));
}

void observed_check(const struct assignment *job, const struct instance *instance,
                    struct snapshot *snapshot)
{
    if (!job->policy->require_observed)
        return;
    reply_check(&snapshot->collection, CHECK_OBSERVED, "lazaret " LAZARET_VERSION);
    if (!was_observed(job, instance, "stop") || !was_observed(job, instance, "isolation"))
        reply_finding(&snapshot->collection, &(struct finding){.rule = CHECK_OBSERVED},
                      "the policy has requireObserved, and this backend only tells Lazaret that "
                      "the producer was isolated and stopped. Submit code, or pull from a "
                      "container");
}
