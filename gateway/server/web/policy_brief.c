#include "server/web/policy_brief.h"

static json_t *period(uint64_t ms)
{
    return json_string(ms ? units_format(UNIT_MILLISECONDS, ms).text : "no end");
}

json_t *policy_brief(const struct policy *policy, const json_t *defaults)
{
    const struct retention *keep = &policy->retention;

    return json_pack(
        "{ss ss? ss so si so so so ss sb s{so so so so}}", "name", policy->name, "description",
        policy->description, "class", classification_names[policy->classification], "rules",
        json_array_of_texts(policy->rule_names), "approvals", (int)policy->release.approvals,
        "link_lifetime", period(policy->release.link_lifetime_ms), "coverage",
        policy_coverage(policy), "freedom", policy_freedom(policy), "consequence",
        freedom_consequence(policy), "is_allowed",
        json_array_has_text(json_object_get(defaults, "policies"), policy->name), "kept", "inputs",
        period(keep->inputs_ms), "snapshots", period(keep->snapshots_ms), "logs",
        period(keep->logs_ms), "reports", period(keep->reports_ms));
}
