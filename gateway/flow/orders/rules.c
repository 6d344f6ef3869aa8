#include "flow/orders/rules.h"

#include <inttypes.h>

#include "flow/lifecycle/dependencies.h"
#include "state/catalog/catalog.h"

static bool fail_unknown_profile(const char *name, struct error *err)
{
    return fail_as(err, ERROR_INVALID,
                   "there is no profile %s in that version. `lazaret profile list` shows them",
                   name);
}

static bool choose_profile(struct db *db, const json_t *order, struct task *task, struct error *err)
{
    bool is_implied = json_object_get(order, "policy") && !json_object_get(order, "profile");
    struct reference reference;

    if (!reference_parse(is_implied ? STANDARD_PROFILE : json_get_text(order, "profile"),
                         &reference))
        return fail_as(err, ERROR_INVALID, "\"profile\" must be a name such as reconciliation@1");
    if (!catalog_profile(db, reference.name, reference.version, &task->profile, err))
        return err->kind == ERROR_NOT_FOUND && fail_unknown_profile(reference.name, err);
    return !task->profile.tenants || names_find(task->profile.tenants, task->tenant) >= 0 ||
           fail_unknown_profile(reference.name, err);
}

/* An input's terms name a policy and no version, so a requester never chooses one: an older version
 * may allow what its owner has since forbidden. */
static bool choose_policy(struct db *db, const json_t *order, struct task *task, struct error *err)
{
    const struct profile *profile = &task->profile;
    struct reference asked = {0};

    if ((json_object_get(order, "policy") || !profile->policy) &&
        !reference_parse(json_get_text(order, "policy"), &asked))
        return fail_as(
            err, ERROR_INVALID,
            "name the policy, with --policy or \"policy\". `lazaret policy list` shows them");
    if (profile->policy && asked.name[0] && strcmp(profile->policy, asked.name) != 0)
        return fail_as(err, ERROR_INVALID, "the profile %s admits only the policy %s",
                       profile->name, profile->policy);
    task->policy_version = profile->policy_version;
    if (!catalog_policy(db, task->tenant, profile->policy ? profile->policy : asked.name,
                        &task->policy_version, &task->policy, err))
        return err->kind == ERROR_NOT_FOUND &&
               fail_as(err, profile->policy ? ERROR_CONFLICT : ERROR_INVALID, "%s", err->text);
    return !asked.version || asked.version == task->policy_version ||
           fail_as(err, ERROR_CONFLICT, "a task gets %s@%" PRIu64 ", and no other version",
                   task->policy.name, task->policy_version);
}

bool task_choose_rules(struct db *db, const json_t *order, struct task *task, struct error *err)
{
    if (!choose_profile(db, order, task, err) || !choose_policy(db, order, task, err))
        return false;
    task->classification =
        classification_max(task->profile.classification, task->policy.classification);
    return dependencies_check_policy(db, task->tenant, task->policy.name, task->policy_version,
                                     err);
}
