/* notifier.h: the threads that empty the outbox: one that addresses events, and one for each
 * channel, so that a dead webhook holds up no mail. */
#pragma once

#include "state/node/gateway.h"

struct notifier;

/* Reads the configuration. The gateway must know its URL. `*out` needs notifier_stop whatever the
 * result. */
MUST_USE bool notifier_start(struct gateway *gateway, struct notifier **out, struct error *err);

/* Breaks off what is being sent, which is then tried again. Takes NULL too. */
void notifier_stop(struct notifier *notifier);
