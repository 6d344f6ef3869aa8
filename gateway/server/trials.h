/* trials.h: the thread that runs trials for `doctor` and `qualify`, one at a time. See
 * backends/sandbox/qualify/trial.h. */
#pragma once

#include "state/node/gateway.h"

struct trials;

/* `*out` needs trials_stop whatever the result. */
MUST_USE bool trials_start(const struct gateway *gateway, struct trials **out, struct error *err);
/* Cancels the one under way. */
void trials_stop(struct trials *trials);
