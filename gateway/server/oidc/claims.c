#include "server/oidc/claims.h"

#include "state/users/user.h"

/* A name may hold dots of its own, as a URL or a client's id does, so the longest is taken. */
const json_t *claims_find(const json_t *claims, const char *name)
{
    for (size_t len = strlen(name); len > 0; len--) {
        bool is_step = name[len] == '.' || name[len] == '\0';
        const json_t *found = is_step ? json_object_getn(claims, name, len) : NULL;

        if (!found)
            continue;
        if (name[len] == '\0')
            return found;
        claims = found;
        name += len + 1;
        len = strlen(name) + 1;
    }
    return NULL;
}

const json_t *claims_email_proof(const json_t *claims)
{
    for (const char *const *name = EMAIL_PROOFS; *name; name++)
        if (json_object_get(claims, *name))
            return json_object_get(claims, *name);
    return NULL;
}

const char *claims_email(const json_t *claims)
{
    const char *email = json_get_text(claims, "email");
    const json_t *proof = claims_email_proof(claims);
    bool is_verified = json_is_true(proof) || json_text_is(proof, "true");

    return is_verified && email_is_valid(email) ? email : NULL;
}

const char *claims_name(const struct oidc_settings *settings, const json_t *claims)
{
    if (settings->name_claim)
        return json_string_value(claims_find(claims, settings->name_claim));
    const char *preferred = json_get_text(claims, "preferred_username");

    return preferred ? preferred : claims_email(claims);
}

static bool is_same_address(const char *claimed, const char *wanted)
{
    return claimed && slice_equal_nocase(slice_text(claimed), slice_text(wanted));
}

/* A domain is Google's `hd`, and never the end of an address: anyone who once had a company's
 * address may keep a private account under it. */
bool claims_meet(const struct oidc_settings *settings, const json_t *claims,
                 const struct grant_rule *rule)
{
    const json_t *groups = claims_find(claims, settings->groups_claim);

    if (rule->group && !json_array_has_text(groups, rule->group) &&
        !json_text_is(groups, rule->group))
        return false;
    if (rule->domain && !is_same_address(json_get_text(claims, "hd"), rule->domain))
        return false;
    for (const char *const *email = rule->emails; email && *email; email++)
        if (is_same_address(claims_email(claims), *email))
            return true;
    return !rule->emails;
}

bool claims_settle_grants(const struct oidc_settings *settings, const json_t *claims)
{
    bool knows_email = json_object_get(claims, "email") && claims_email_proof(claims);

    for (size_t i = 0; i < settings->rule_count; i++) {
        const struct grant_rule *rule = &settings->rules[i];

        if ((rule->group && !claims_find(claims, settings->groups_claim)) ||
            (rule->domain && !json_object_get(claims, "hd")) || (rule->emails && !knows_email))
            return false;
    }
    return true;
}
