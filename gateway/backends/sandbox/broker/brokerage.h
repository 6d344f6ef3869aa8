/* brokerage.h: the life of one job's broker, from the gateway's side.
 *
 * The gateway accepts the job's connections and hands each to the broker unread. broker/serve.h has
 * the messages. */
#pragma once

#include "state/catalog/profile.h"
#include "state/node/gateway.h"

struct brokerage;

/* Starts the broker for the job's `listener`, which is borrowed, and returns at once. If `job` is
 * NULL or no admitted job, as in a rehearsal, the broker gets no upstream and answers with each
 * operation's example. `*out` needs brokerage_close whatever the result. */
MUST_USE bool brokerage_open(const struct gateway *gateway, const struct profile *profile,
                             const char *job, int listener, struct brokerage **out,
                             struct error *err);

/* Returns when the broker is gone, and with it the credential and any call under way. */
#define AUTO_BROKERAGE AUTO(brokerage_close)
void brokerage_close(struct brokerage **address);
