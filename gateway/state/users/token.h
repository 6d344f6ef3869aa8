/* token.h: bearer tokens: random, stored as digests, and always with an expiry. */
#pragma once

#include "state/users/principal.h"

struct token {
    struct id id; /* names it without being it */
    struct secret secret;
    int64_t expires_at;
};

struct token_order {
    const struct principal *holder;
    const char *task; /* makes it an agent's token, good for that task alone; or NULL */
    int64_t expires_at;
    const char *actor;
};

MUST_USE bool token_issue(struct db *db, const struct token_order *order, struct token *out,
                          struct error *err);
MUST_USE bool token_disable(struct db *db, const char *id, const char *actor, struct error *err);
MUST_USE bool token_disable_for_task(struct db *db, const char *task, const char *actor,
                                     struct error *err);
/* A person's own tokens: [{id, created_at, expires_at, disabled_at}]. */
MUST_USE bool token_list(struct db *db, const struct principal *holder, json_t **out,
                         struct error *err);

/* An unknown, expired or disabled token, or a disabled holder, is ERROR_UNAUTHENTICATED. */
MUST_USE bool token_authenticate(struct db *db, struct slice secret, struct principal *out,
                                 struct error *err);
/* The same, with the token's id. */
MUST_USE bool token_identify(struct db *db, struct slice secret, struct principal *out,
                             struct id *id, struct error *err);
