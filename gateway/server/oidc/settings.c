#include "server/oidc/settings.h"

#include "common/net/outbound.h"
#include "state/users/principal.h"

static bool required_text(struct node node, const char **out, struct error *err)
{
    return node_require(node, err) && node_text(node, out, err);
}

static bool check_names(struct node node, const struct grant_rule *rule, struct error *err)
{
    for (const char *const *role = rule->roles; role && *role; role++)
        if (names_find(role_names, *role) < 0)
            return node_fail_unknown(node_get(node, "roles"), "role", *role, role_names, err);
    for (const char *const *group = rule->groups; group && *group; group++)
        if (!name_is_valid(*group))
            return node_fail(node_get(node, "groups"), err, "a group's name must be " NAME_RULE);
    return true;
}

static bool read_conditions(struct node node, struct arena *arena, struct grant_rule *out,
                            struct error *err)
{
    struct node emails = node_get(node, "emails");

    if (!node_text(node_get(node, "group"), &out->group, err) ||
        !node_text(node_get(node, "domain"), &out->domain, err) ||
        !node_texts(emails, arena, &out->emails, err))
        return false;
    if (emails.value && !(out->emails && out->emails[0]))
        return node_fail(emails, err, "emails must list at least one address");
    return out->group || out->domain ||
           node_fail(node, err, "a grant needs a group, or a Google Workspace domain");
}

static bool read_rule(struct node node, struct arena *arena, struct grant_rule *out,
                      struct error *err)
{
    struct node tenant = node_get(node, "tenant");
    unsigned clearance = CLASS_PUBLIC;

    if (!node_mapping(node,
                      NAMES("group", "domain", "emails", "tenant", "roles", "clearance", "groups"),
                      err) ||
        !read_conditions(node, arena, out, err) || !node_require(tenant, err) ||
        !node_name(tenant, &out->tenant, err) ||
        !node_texts(node_get(node, "roles"), arena, &out->roles, err) ||
        !node_texts(node_get(node, "groups"), arena, &out->groups, err) ||
        !node_choice(node_get(node, "clearance"), classification_names, &clearance, err))
        return false;
    out->clearance = (enum classification)clearance;
    return check_names(node, out, err);
}

static bool read_rules(struct node node, struct oidc_settings *out, struct error *err)
{
    if (!node_require(node, err) || !node_list(node, &out->rule_count, err))
        return false;
    if (!(out->rules = arena_alloc(&out->arena, out->rule_count, sizeof *out->rules)))
        return fail_memory(err);
    for (size_t i = 0; i < out->rule_count; i++)
        if (!read_rule(node_at(node, i), &out->arena, &out->rules[i], err))
            return false;
    return out->rule_count || node_fail(node, err, "with no grants, nobody could sign in");
}

bool oidc_settings_read(const struct config *config, struct oidc_settings *out, struct error *err)
{
    static const char *const default_scopes[] = {"profile", "email", NULL};
    struct node node = config_section(config, "oidc");
    struct node issuer = node_get(node, "issuer"), secret = node_get(node, "clientSecretFile");

    out->scopes = default_scopes;
    out->groups_claim = "groups";
    if (!node.value)
        return true;
    return node_mapping(node,
                        NAMES("issuer", "clientId", "clientSecretFile", "caFile", "scopes",
                              "groupsClaim", "nameClaim", "grants"),
                        err) &&
           required_text(issuer, &out->issuer, err) &&
           (url_is_protected(out->issuer) ||
            node_fail(issuer, err, "issuer must start with https://, or http:// on loopback")) &&
           required_text(node_get(node, "clientId"), &out->client_id, err) &&
           config_secret(config, secret, &out->arena, &out->client_secret, err) &&
           config_path(config, node_get(node, "caFile"), &out->arena, &out->ca_file, err) &&
           node_texts(node_get(node, "scopes"), &out->arena, &out->scopes, err) &&
           node_text(node_get(node, "groupsClaim"), &out->groups_claim, err) &&
           node_text(node_get(node, "nameClaim"), &out->name_claim, err) &&
           read_rules(node_get(node, "grants"), out, err);
}
