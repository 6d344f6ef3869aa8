#include "flow/access.h"

#include "flow/tasks/terms.h"

static bool is_listed(const json_t *input, const struct principal *user, const char *users,
                      const char *groups)
{
    const json_t *terms = json_object_get(input, "terms");

    return principal_is_listed(user, json_object_get(terms, users), json_object_get(terms, groups));
}

static bool is_uploader(const json_t *input, const struct principal *user)
{
    return json_text_is(json_object_get(input, "uploader"), user->name);
}

static bool is_reader(const json_t *input, const struct principal *user)
{
    return user->roles & ROLE_PERSON &&
           (is_uploader(input, user) || is_listed(input, user, "readers", "reader_groups"));
}

static bool is_user(const json_t *input, const struct principal *user)
{
    return is_reader(input, user) ||
           (user->roles & ROLE_PERSON && is_listed(input, user, "users", "groups"));
}

bool may_see_input(const json_t *input, const struct principal *user)
{
    return user->roles & ROLE_OWNER || is_user(input, user);
}

bool is_cleared_for_input(const json_t *input, const struct principal *user)
{
    return user->clearance >= terms_classification(json_object_get(input, "terms"));
}

bool may_read_input(const json_t *input, const struct principal *user)
{
    return is_reader(input, user) && is_cleared_for_input(input, user);
}

bool may_change_terms(const json_t *input, const struct principal *user, const json_t *after)
{
    return user->roles & ROLE_OWNER ||
           (is_uploader(input, user) && !terms_are_looser(json_object_get(input, "terms"), after));
}

bool may_remove_input(const json_t *input, const struct principal *user)
{
    return user->roles & ROLE_OWNER || is_uploader(input, user);
}

bool may_consent(const struct principal *user, const struct principal *proposer)
{
    return user->roles & proposer->roles & ROLE_OWNER &&
           strcmp(user->user.text, proposer->user.text) != 0;
}

bool may_use_input(const json_t *input, const struct principal *user, const char *policy,
                   struct error *err)
{
    const json_t *terms = json_object_get(input, "terms");
    enum classification class = terms_classification(terms);

    if (!is_user(input, user))
        return fail_as(err, ERROR_FORBIDDEN, "its terms do not list you among its users");
    if (!is_cleared_for_input(input, user))
        return fail_as(err, ERROR_FORBIDDEN, "it is %s, and you are cleared for %s",
                       classification_names[class], classification_names[user->clearance]);
    return json_array_has_text(json_object_get(terms, "policies"), policy) ||
           fail_as(err, ERROR_FORBIDDEN,
                   "its owner does not allow the policy %s. An owner can add it with `lazaret "
                   "input terms --add --policy %s`",
                   policy, policy);
}

static bool is_member(const struct task *task, const struct principal *user)
{
    return user->roles & ROLE_PERSON && strcmp(user->tenant, task->tenant) == 0;
}

static bool is_cleared_for(const struct principal *user, const struct task *task)
{
    return is_member(task, user) && user->clearance >= task->classification;
}

bool is_agent_of(const struct principal *caller, const char *task)
{
    return caller->roles & ROLE_AGENT && strcmp(caller->task.text, task) == 0;
}

bool is_requester_of(const struct principal *user, const struct task *task)
{
    return user->roles & ROLE_PERSON && strcmp(user->user.text, task->requester) == 0;
}

bool owns_task(const struct task *task, const struct principal *caller)
{
    return is_agent_of(caller, task->id) ||
           (caller->roles & ROLE_REQUESTER && is_requester_of(caller, task));
}

bool may_use_task(const struct task *task, const struct principal *user, struct error *err)
{
    json_t *upload;
    size_t i;

    json_array_foreach (task->uploads, i, upload)
        if (!may_use_input(upload, user, task->policy.name, err))
            return fail_within(err, "the input %s", json_get_text(upload, "name"));
    return is_cleared_for(user, task) ||
           fail_as(err, ERROR_FORBIDDEN, "the task is %s, and you are not cleared for that",
                   classification_names[task->classification]);
}

bool may_run_jobs(const struct task *task, struct error *err)
{
    if (task->closed_at)
        return fail_as(err, ERROR_CONFLICT, "the task is closed. Its requester can order it again");
    return (owns_task(task, &task->requester_now) &&
            may_use_task(task, &task->requester_now, err)) ||
           fail_as(err, ERROR_FORBIDDEN,
                   "the task's requester may no longer use its inputs under its policy");
}

bool may_follow_job(const struct task *task, const struct principal *caller)
{
    struct error ignored;

    /* Access to all of no inputs is no access. */
    return owns_task(task, caller) ||
           (json_array_size(task->uploads) > 0 && may_use_task(task, caller, &ignored));
}

bool is_reader_of(const struct principal *user, const struct task *task)
{
    for (size_t i = 0; i < json_array_size(task->uploads); i++)
        if (!may_read_input(json_array_get(task->uploads, i), user))
            return false;
    return is_cleared_for(user, task);
}

static bool reads_every_input(const struct task *task, const struct principal *user)
{
    struct error ignored;

    return is_reader_of(user, task) && may_use_task(task, user, &ignored);
}

/* The requester holds the agent's token too, so the agent never sees more than they may. */
bool agent_may_read_rows(const struct task *task)
{
    return task->profile.agent_clearance >= task->classification &&
           owns_task(task, &task->requester_now) && reads_every_input(task, &task->requester_now);
}

bool may_read_rows(const struct task *task, const struct principal *caller)
{
    return is_agent_of(caller, task->id) ? agent_may_read_rows(task)
                                         : reads_every_input(task, caller);
}

bool may_read_code(const struct task *task, const struct principal *caller)
{
    struct error ignored;

    return may_read_rows(task, caller) ||
           (is_requester_of(caller, task) && may_use_task(task, caller, &ignored));
}

bool recipients_read_inputs(struct db *db, const struct task *task, bool *out, struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;

    *out = false;
    if (!task_recipients(db, task, &recipients, err))
        return false;
    for (size_t i = 0; i < json_array_size(recipients); i++) {
        AUTO_PRINCIPAL struct principal user = {0};

        if (!principal_by_id(db, json_get_text(json_array_get(recipients, i), "id"), &user, err))
            return false;
        if (!reads_every_input(task, &user))
            return true;
    }
    *out = json_array_size(task->uploads) > 0 && json_array_size(recipients) > 0;
    return true;
}

const char *approver_problem(const struct task *task, const struct principal *user)
{
    if (!is_member(task, user))
        return "is not an active user of this tenant";
    if (!(user->roles & ROLE_APPROVER))
        return "does not have the role approver";
    if (!is_cleared_for(user, task))
        return "is not cleared for the task's classification";
    return is_requester_of(user, task) ? "made the task" : NULL;
}

bool may_approve(const struct task *task, const struct principal *user)
{
    return !approver_problem(task, user);
}

static bool policy_admits(const struct release_rules *rules, const struct principal *user)
{
    for (const char *const *group = rules->recipient_groups; group && *group; group++)
        if (json_array_has_text(user->groups, *group))
            return true;
    return rules->recipient_users ? names_find(rules->recipient_users, user->name) >= 0
                                  : !rules->recipient_groups;
}

const char *recipient_problem(const struct task *task, const struct principal *user)
{
    if (!is_member(task, user))
        return "is not an active user of this tenant";
    if (!(user->roles & ROLE_REVIEWER))
        return "does not have the role reviewer";
    if (!is_cleared_for(user, task))
        return "is not cleared for the task's classification";
    return policy_admits(&task->policy.release, user) ? NULL : "is not one that the policy allows";
}

bool may_download(const struct task *task, const struct principal *user)
{
    return !recipient_problem(task, user);
}

bool may_open_link(const struct task *task, const struct principal *user, bool is_for_readers)
{
    return may_download(task, user) && (!is_for_readers || is_reader_of(user, task));
}

bool may_cancel(const struct task *task, const struct principal *caller)
{
    return owns_task(task, caller) ||
           (is_member(task, caller) && caller->roles & (ROLE_OWNER | ROLE_ADMIN));
}

bool may_revoke(const struct task *task, const struct principal *caller)
{
    return is_member(task, caller) && (caller->roles & ROLE_OWNER || is_requester_of(caller, task));
}

bool may_audit(const struct task *task, const struct principal *caller)
{
    return is_requester_of(caller, task) ? is_reader_of(caller, task)
                                         : is_cleared_for(caller, task);
}

bool may_try_draft(const struct task *task, const struct principal *owner, bool needs_consent)
{
    return !needs_consent || is_reader_of(owner, task);
}

bool may_read_history(const struct task *task, const struct principal *caller, unsigned roles,
                      bool has_link)
{
    unsigned as_party = is_requester_of(caller, task) ? ROLE_REQUESTER : 0;

    roles &= caller->roles;
    if (roles & (as_party | ROLE_REVIEWER) && has_link && may_download(task, caller))
        return true;
    return roles & (as_party | ROLE_AUDITOR | ROLE_OWNER) && may_audit(task, caller);
}
