/* address.h: turning each noted change of state into one message for each person and channel. */
#pragma once

#include "flow/notify/channel.h"

/* Takes a batch of events, in one transaction. `*count` is how many. */
MUST_USE bool address_events(struct store *store, const struct channels *channels, size_t *count,
                             struct error *err);
