#include "backends/observed.h"

#include "common/wire/fetch.h"

/* `origin` is the job's source or its receipt's facts. Unless it was pulled, Lazaret made it. */
static bool was_observed(const json_t *origin, const json_t *producer, const char *what)
{
    bool was_pulled = json_object_get(origin, "pull") || json_object_get(origin, "backend");

    return !was_pulled || json_get_bool(json_object_get(producer, "observed"), what);
}

json_t *observed_describe(const struct assignment *job, const struct instance *instance)
{
    return json_pack("{sb sb}", "stop", was_observed(job->source, instance->producer, "stop"),
                     "isolation", was_observed(job->source, instance->producer, "isolation"));
}

static void check(const struct policy *policy, const json_t *origin, const json_t *producer,
                  struct snapshot *snapshot)
{
    if (!policy->require_observed)
        return;
    reply_check(&snapshot->collection, CHECK_OBSERVED, "lazaret " LAZARET_VERSION);
    if (json_get_text(producer, "unobserved"))
        reply_finding(&snapshot->collection, &(struct finding){.rule = CHECK_OBSERVED},
                      "the policy has requireObserved, and %s",
                      json_get_text(producer, "unobserved"));
    else if (!was_observed(origin, producer, "stop") ||
             !was_observed(origin, producer, "isolation"))
        reply_finding(&snapshot->collection, &(struct finding){.rule = CHECK_OBSERVED},
                      "the policy has requireObserved, and this backend only tells Lazaret that "
                      "the producer was isolated and stopped. Submit code, or pull from a "
                      "container");
}

void observed_check(const struct assignment *job, const struct instance *instance,
                    struct snapshot *snapshot)
{
    check(job->policy, job->source, instance->producer, snapshot);
}

void observed_check_again(const struct policy *policy, const json_t *facts,
                          struct snapshot *snapshot)
{
    check(policy, facts, json_object_get(facts, "producer"), snapshot);
}
