/* handover.h: the two ends of a sandbox that Lazaret does not run: a requester takes the task's
 * staged inputs out, and the agent may send its outputs back as an archive. */
#pragma once

#include "server/http/exchange.h"

extern const struct route handover_routes[];
