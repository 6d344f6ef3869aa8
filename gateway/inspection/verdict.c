#include "inspection/verdict.h"

#include <sys/param.h>

const char *const outcome_names[] = {"error", "fail", "pass", NULL};

bool verdict_open(struct verdict *verdict, struct error *err)
{
    *verdict = (struct verdict){
        .document =
            json_pack("{si ss sn si si s[] s[] s[] s[]}", "format", VERDICT_FORMAT, "verdict",
                      outcome_names[OUTCOME_ERROR], "snapshot", "approvals_needed", 0, "free_bits",
                      0, "freedom", "checks", "findings", "notices"),
    };
    return verdict->document || fail_memory(err);
}

void verdict_free(struct verdict *verdict)
{
    json_release(&verdict->document);
    verdict->outcome = OUTCOME_ERROR;
}

static json_t *part(const struct verdict *verdict, const char *key)
{
    return json_object_get(verdict->document, key);
}

/* The strictest action among the check's findings, or NULL if it has none. */
static const char *strictest_action(const struct reply *reply, const char *check)
{
    int strictest = -1;
    json_t *finding;
    size_t i;

    json_array_foreach (reply->findings, i, finding) {
        int action = names_find(action_names, json_get_text(finding, "action"));

        if (json_text_is(json_object_get(finding, "rule"), check) &&
            (strictest < 0 || action < strictest))
            strictest = action;
    }
    return strictest < 0 ? NULL : action_names[strictest];
}

bool verdict_add(struct verdict *verdict, const struct reply *reply, struct error *err)
{
    const char *name;
    json_t *version;

    verdict->rejects |= reply_has(reply, ACTION_REJECT);
    verdict->holds |= reply_has(reply, ACTION_HOLD);
    json_object_foreach (reply->checks, name, version) {
        const char *action = strictest_action(reply, name);
        json_t *check = json_pack("{ss ss sO ss*}", "name", name, "outcome",
                                  outcome_names[action ? OUTCOME_FAIL : OUTCOME_PASS], "version",
                                  version, "action", action);

        if (!json_push(part(verdict, "checks"), check, err))
            return false;
    }
    if (reply->failed || json_array_extend(part(verdict, "findings"), reply->findings) != 0 ||
        json_array_extend(part(verdict, "notices"), reply->notices) != 0)
        return fail_memory(err);
    return true;
}

bool verdict_add_error(struct verdict *verdict, const char *const *checks, const char *reason,
                       struct error *err)
{
    verdict->unfinished = true;
    for (; *checks; checks++) {
        json_t *check =
            json_pack("{ss ss so}", "name", *checks, "outcome", outcome_names[OUTCOME_ERROR],
                      "reason", json_visible(slice_text(reason), REPLY_MAX_TEXT));

        if (!json_push(part(verdict, "checks"), check, err))
            return false;
    }
    return true;
}

static bool has_check(const struct verdict *verdict, const char *name)
{
    json_t *check;
    size_t i;

    json_array_foreach (part(verdict, "checks"), i, check)
        if (json_text_is(json_object_get(check, "name"), name))
            return true;
    return false;
}

/* How many people must agree before a pass is released. */
static bool settle_approvals(struct verdict *verdict, const struct release_rules *rules,
                             struct error *err)
{
    /* What the owner asked for: always, and when a finding says hold. */
    verdict->approvals_needed =
        MAX(rules->approvals, verdict->holds ? rules->approvals_on_hold : 0);

    /* No check can find what a job hides in its choices, nor what a plan's queries encode in
     * their results, nor which row two reports with different parameters give away together. So
     * each of these needs a person. */
    if (verdict->approvals_needed || (verdict->free_bits == 0 && !verdict->plan_queries_rows &&
                                      !verdict->parameters_select_rows))
        return true;

    /* Unless the owner accepts that, or the recipients may read every input anyway. */
    const char *waiver = rules->accepts_freedom            ? WAIVED_BY_POLICY
                         : verdict->recipients_read_inputs ? WAIVED_FOR_READERS
                                                           : NULL;

    if (waiver)
        return json_put(verdict->document, "approval_waived", json_string(waiver), err);
    verdict->approvals_needed = 1;
    return true;
}

bool verdict_close(struct verdict *verdict, const struct release_rules *rules,
                   const char *const *required, struct error *err)
{
    for (; *required; required++) {
        if (has_check(verdict, *required))
            continue;
        verdict->unfinished = true;
        if (!json_push(part(verdict, "checks"),
                       json_pack("{ss ss}", "name", *required, "outcome", "skipped"), err))
            return false;
    }
    enum outcome outcome = verdict->rejects      ? OUTCOME_FAIL
                           : verdict->unfinished ? OUTCOME_ERROR
                                                 : OUTCOME_PASS;

    if (outcome == OUTCOME_PASS && !settle_approvals(verdict, rules, err))
        return false;
    if (!json_put(verdict->document, "verdict", json_string(outcome_names[outcome]), err) ||
        !json_put(verdict->document, "approvals_needed", json_integer(verdict->approvals_needed),
                  err))
        return false;
    verdict->outcome = outcome;
    return true;
}
