/* refusals.h: refused requests in the audit log, at a rate that no caller can raise.
 *
 * A known caller's first refusals in each window are events of their own. The rest, and every
 * anonymous one, are counted in memory and written as one event when the window ends. */
#pragma once

#include <pthread.h>

#include "server/http/exchange.h"

#define REFUSAL_WINDOW_MS MINUTE_MS
enum { REFUSALS_PER_WINDOW = 60 };

/* It starts zeroed. */
struct refusals {
    pthread_mutex_t lock;
    json_t *tallies; /* for each caller: {log, actor, recorded, statuses: {status: count}} */
};

MUST_USE bool refusals_note(struct refusals *refusals, const struct exchange *exchange,
                            const struct error *cause, struct error *err);
/* Ends the window. */
MUST_USE bool refusals_flush(struct refusals *refusals, struct store *store, struct error *err);
