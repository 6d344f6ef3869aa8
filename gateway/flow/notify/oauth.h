/* oauth.h: access tokens for a mail server, from an OAuth 2.0 token endpoint.
 *
 * With a refresh token it acts for the person who gave it, as Gmail wants. Without one it acts as
 * the client itself, as Microsoft 365 allows. It belongs to one thread. */
#pragma once

#include "common/net/outbound.h"
#include "state/node/config.h"

enum { OAUTH_TOKEN_MAX_BYTES = 12 * 1024 };

struct oauth {
    struct outbound endpoint;
    const char *client_id, *client_secret, *scope;
    char refresh_token[OAUTH_TOKEN_MAX_BYTES]; /* the endpoint may replace it */
    char access_token[OAUTH_TOKEN_MAX_BYTES];
    int64_t renew_at; /* monotonic */
};

/* `*out` is in the arena. It stays NULL if the node is absent. */
MUST_USE bool oauth_read(const struct config *config, struct node node, struct arena *arena,
                         struct oauth **out, struct error *err);

/* Replaces `access_token`. A refusal is ERROR_UNAVAILABLE too, since it says nothing of a mail. */
MUST_USE bool oauth_renew(struct oauth *oauth, const atomic_bool *cancel, struct error *err);
