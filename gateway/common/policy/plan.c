#include "common/policy/plan.h"

#include "common/policy/parse.h"

static const char *const plan_keys[] = {"title", "text", "tables", "report", NULL};

bool plan_terms_parse(struct node root, struct policy *policy, struct error *err)
{
    struct node plans = node_get(root, "plans");

    /* Once a plan is merged, its digest stands where `true` did. */
    if (json_is_string(plans.value)) {
        policy->plan_digest = json_string_value(plans.value);
        return true;
    }
    if (!node_bool(plans, &policy->takes_plans, err))
        return false;
    for (const char *const *key = plan_keys; policy->takes_plans && *key; key++)
        if (node_get(root, *key).value)
            return node_fail(node_get(root, *key), err,
                             "with plans: true, each plan brings its own %s. Remove one of the two",
                             *key);
    return !policy->takes_plans || !node_get(root, "outputs").value ||
           node_fail(node_get(root, "outputs"), err,
                     "outputs fixes the question, and plans: true leaves it open. Remove one");
}

bool plan_merge(const struct policy *policy, struct document *plan, const char *digest,
                struct policy *out, struct error *err)
{
    AUTO_JSON json_t *merged = json_deep_copy(policy->document);
    struct node root = node_root(plan);
    const char *key;
    json_t *value;

    if (!policy->takes_plans)
        return fail_as(err, ERROR_INVALID, "the policy %s fixes the question, and takes no plan",
                       policy->name);
    if (!node_mapping(root, plan_keys, err))
        return false;
    json_object_foreach (plan->root, key, value)
        if (!json_put(merged, key, json_incref(value), err) ||
            !document_copy_place(plan, plan->root, merged, key, err))
            return false;
    return json_put(merged, "plans", json_string(digest), err) &&
           policy_build(&(struct document){plan->file, merged, plan->places}, out, err);
}
