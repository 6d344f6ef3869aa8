/* channel.h: a way of telling people: the mail server, or one webhook. */
#pragma once

#include "common/net/outbound.h"
#include "flow/notify/oauth.h"
#include "flow/notify/topic.h"
#include "state/node/config.h"

/* All that a channel may say. No part of it comes from a job, an input or a policy. */
struct message {
    const char *id; /* the same in each attempt, so that a receiver can drop a repeat */
    const struct topic *topic;
    const char *tenant, *job, *url;
    const char *user, *email; /* the second may be NULL */
    int64_t created_at;
};

struct channel {
    const char *name;   /* "email", or the webhook's own. The outbox stores it */
    const char *tenant; /* the only one that it serves, or NULL for all */
    bool needs_email;
    bool (*send)(const struct channel *channel, const struct message *message, struct error *err);
    struct outbound server;
    struct envelope envelope; /* e-mail only */
    struct oauth *oauth;      /* e-mail only, or NULL */
    struct slice key;         /* a webhook only */
};

enum { MAX_WEBHOOKS = 16 };
#define EMAIL_CHANNEL "email"

/* The `notifications` section. It starts zeroed, and borrows from the configuration. */
struct channels {
    struct channel at[1 + MAX_WEBHOOKS];
    size_t count;
    uint64_t retry_for_ms;
    struct arena arena;
};

MUST_USE bool channels_read(const struct config *config, struct channels *out, struct error *err);

/* Each reads its own part of the section. */
MUST_USE bool email_read(const struct config *config, struct node node, struct arena *arena,
                         struct channel *out, struct error *err);
MUST_USE bool webhook_read(const struct config *config, struct node node, struct arena *arena,
                           struct channel *out, struct error *err);
