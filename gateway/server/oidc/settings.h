/* settings.h: the configuration's `oidc` section. docs/operators/sign-in.md describes each key. */
#pragma once

#include "common/policy/classification.h"
#include "state/node/config.h"

/* What someone gets who meets every condition that is not NULL. */
struct grant_rule {
    const char *group, *domain; /* at least one */
    const char *const *emails;
    const char *tenant;
    const char *const *roles;
    const char *const *groups; /* of the gateway's own, which policies and inputs name */
    enum classification clearance;
};

/* It starts zeroed, and borrows from the configuration. */
struct oidc_settings {
    const char *issuer; /* NULL if there is no such section */
    const char *client_id, *client_secret, *ca_file;
    const char *const *scopes;
    const char *groups_claim;
    const char *name_claim; /* or NULL */
    struct grant_rule *rules;
    size_t rule_count;
    struct arena arena;
};

MUST_USE bool oidc_settings_read(const struct config *config, struct oidc_settings *out,
                                 struct error *err);
