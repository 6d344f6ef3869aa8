#include "inspection/plan.h"

#include <sys/param.h>

#include "common/policy/fault.h"
#include "common/policy/plan.h"
#include "inspection/inspect.h"

/* Sending a plan costs no attempt, so reading and compiling it get less than a check does. */
#define ACCEPT_MAX_MS (30 * SECOND_MS)
#define ACCEPT_MAX_MEMORY (256 * MIB)

static bool apply(struct policy *policy, struct document *plan, struct error *err)
{
    AUTO_POLICY struct policy merged = {0};
    struct digest digest;

    if (!tables_keep_order(json_object_get(plan->root, "tables"), err) ||
        !digest_json(plan->root, &digest, err) ||
        !plan_merge(policy, plan, digest_format(&digest).text, &merged, err))
        return false;
    policy_free(policy);
    *policy = merged;
    merged = (struct policy){0};
    return true;
}

bool plan_apply(struct policy *policy, json_t *plan, struct error *err)
{
    return !plan || apply(policy, &(struct document){.file = "plan", .root = plan}, err);
}

bool plan_accept(const struct inspector *inspector, struct sent_text sent, struct policy *policy,
                 json_t **plan, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    struct inspector frugal = *inspector;

    frugal.limits.worker_time = MIN(inspector->limits.worker_time, ACCEPT_MAX_MS);
    frugal.limits.worker_memory = MIN(inspector->limits.worker_memory, ACCEPT_MAX_MEMORY);
    if (sent.text.len > PLAN_MAX_BYTES)
        return fail_as(err, ERROR_INVALID, "%s: a plan may have at most %s", sent.file,
                       units_format(UNIT_BYTES, PLAN_MAX_BYTES).text);
    sent.plan_for = policy;
    if (!read_in_worker(&frugal, &sent, &document, err) || !apply(policy, &document, err))
        return false;
    if (!inspect_policy(&frugal, policy, err))
        return err->kind == ERROR_INVALID && fault_place(&document, err);
    *plan = json_incref(document.root);
    return true;
}
