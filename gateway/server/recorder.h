/* recorder.h: the part of the records that runs by itself. One thread seals the logs, signs
 * receipts, enforces retention, and writes down the refusals that were only counted. */
#pragma once

#include "server/http/exchange.h"

/* Makes the keys if there are none. Call it before serving. */
MUST_USE bool recorder_start(struct gateway *gateway, struct recorder **out, struct error *err);
/* Call it once no request can be under way. It leaves every log sealed. */
void recorder_stop(struct recorder **running);

/* Takes note of a request that was refused. */
void recorder_note_refusal(const struct exchange *exchange, const struct error *cause);
