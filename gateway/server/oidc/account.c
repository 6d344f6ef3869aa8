#include "server/oidc/account.h"

#include <ctype.h>
#include <stdio.h>

#include "server/oidc/claims.h"
#include "state/users/identity.h"
#include "state/users/user.h"

struct person {
    const struct oidc_settings *settings;
    const json_t *claims;
};

static bool is_member(const struct person *person, const struct grant_rule *rule)
{
    return claims_meet(person->settings, person->claims, rule);
}

/* The one tenant in which the person has a role, or else why there is none. */
static const char *choose_tenant(const struct person *person, const char **refusal)
{
    const struct oidc_settings *settings = person->settings;
    const char *tenant = NULL;

    for (const struct grant_rule *rule = settings->rules;
         rule < settings->rules + settings->rule_count; rule++) {
        if (!is_member(person, rule) || !rule->roles || !rule->roles[0])
            continue;
        if (tenant && strcmp(tenant, rule->tenant) != 0) {
            *refusal = "your groups belong to more than one tenant here. Ask your administrator";
            return NULL;
        }
        tenant = rule->tenant;
    }
    if (!tenant)
        *refusal =
            json_object_get(json_object_get(person->claims, "_claim_names"), settings->groups_claim)
                ? "you are in too many groups for the sign-in provider to list. Ask your "
                  "administrator to send only those that Lazaret uses"
                : "none of your groups has access to Lazaret. Ask your administrator";
    return tenant;
}

static bool add_names(json_t *list, const char *const *names, struct error *err)
{
    for (; names && *names; names++)
        if (!json_array_has_text(list, *names) && !json_push(list, json_string(*names), err))
            return false;
    return true;
}

/* `user` is {tenant, name, email, roles, groups, clearance}. No change leaves no audit event. */
static bool set_permissions(struct db *db, const struct person *person, const json_t *user,
                            struct error *err)
{
    const struct oidc_settings *settings = person->settings;
    const char *tenant = json_get_text(user, "tenant"), *email = claims_email(person->claims);
    enum classification clearance = CLASS_PUBLIC;
    AUTO_JSON json_t *roles = json_array();
    AUTO_JSON json_t *groups = json_array();

    for (const struct grant_rule *rule = settings->rules;
         rule < settings->rules + settings->rule_count; rule++) {
        if (!is_member(person, rule) || strcmp(rule->tenant, tenant) != 0)
            continue;
        clearance = classification_max(clearance, rule->clearance);
        if (!add_names(roles, rule->roles, err) || !add_names(groups, rule->groups, err))
            return false;
    }
    struct user_change change = {
        .tenant = tenant,
        .name = json_get_text(user, "name"),
        .roles = roles,
        .groups = groups,
        .clearance = classification_names[clearance],
        .email = email,
        .actor = ACTOR_PROVIDER,
    };
    bool is_same = json_equal(roles, json_object_get(user, "roles")) &&
                   json_equal(groups, json_object_get(user, "groups")) &&
                   json_text_is(json_object_get(user, "clearance"), change.clearance) &&
                   (!email || json_text_is(json_object_get(user, "email"), email));

    return ((roles && groups) || fail_memory(err)) && (is_same || user_update(db, &change, err));
}

struct user_name account_plain_name(const char *claimed)
{
    struct user_name name = {""};
    size_t len = 0;

    for (const char *c = claimed;
         c && *c && *c != '@' && len + IDENTITY_SUFFIX_BYTES + 1 < NAME_MAX_BYTES; c++) {
        if (isascii(*c) && (isalnum(*c) || (len && strchr("._", *c))))
            name.text[len++] = (char)tolower(*c);
        else if (len && name.text[len - 1] != '-')
            name.text[len++] = '-';
    }
    return len ? name : (struct user_name){"user"};
}

/* A name is for good, so no user is made while the claim that gives it may be missing. */
static bool check_is_known(struct db *db, struct identity identity, const char *tenant,
                           struct error *err)
{
    AUTO_JSON json_t *users = NULL;
    json_t *user;
    size_t i;

    if (!identity_list_users(db, identity, &users, err))
        return false;
    json_array_foreach (users, i, user)
        if (json_text_is(json_object_get(user, "tenant"), tenant))
            return true;
    return fail_as(err, ERROR_UNAVAILABLE,
                   "the sign-in provider's userinfo endpoint did not give your name. Try again");
}

bool account_admit(struct db *db, const struct oidc_settings *settings, const json_t *claims,
                   bool is_partial, struct admission *out, struct error *err)
{
    struct person person = {settings, claims};
    struct identity identity = {settings->issuer, json_get_text(claims, "sub")};
    const char *claimed = claims_name(settings, claims);
    struct user_name name = account_plain_name(claimed);
    const char *tenant = choose_tenant(&person, &out->refusal);
    AUTO_JSON json_t *users = NULL;
    json_t *user;
    size_t i;

    if (tenant && is_partial && !claimed && !check_is_known(db, identity, tenant, err))
        return false;
    if ((tenant && !identity_enrol(db, identity, tenant, name.text, err)) ||
        !identity_list_users(db, identity, &users, err))
        return false;
    json_array_foreach (users, i, user) {
        if (!set_permissions(db, &person, user, err))
            return false;
        if (tenant && json_text_is(json_object_get(user, "tenant"), tenant))
            snprintf(out->user.text, sizeof out->user.text, "%s", json_get_text(user, "id"));
    }
    return true;
}
